"""Exports run one after another, so that asking for a second never cancels the first."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from curvesieve.core.progress import Progress
from curvesieve.gui.dialogs import tell
from curvesieve.gui.jobs import Job

Result = TypeVar("Result")


class Errands(QObject):
    """Problems arrive through `job.failed`."""

    announced = Signal(str)

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.job = Job(self)
        self._queue: deque[tuple[Callable[[Progress], Any], Callable[[Any], object]]] = deque()
        self.job.busy_changed.connect(self._next, Qt.ConnectionType.QueuedConnection)

    def run(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        self._queue.append((work, done))
        self._next()

    def write(self, path: Path, work: Callable[[Progress], object]) -> None:
        """Run work that writes this file, and say when it is there."""
        self.run(work, lambda _: self.announced.emit(f"Exported {path.name}."))

    def _next(self) -> None:
        if self._queue and not self.job.busy:
            self.job.start(*self._queue.popleft())


def errands_for(widget: QWidget) -> Errands:
    """Those of the nearest widget around this one that has any. New ones report to the widget's window."""
    around: QWidget | None = widget
    while around:
        if found := around.findChildren(Errands, options=Qt.FindChildOption.FindDirectChildrenOnly):
            return next(iter(found))
        around = around.parentWidget()
    errands = Errands(widget)
    errands.job.failed.connect(lambda problem: tell(widget, "CurveSieve", problem))
    if isinstance(window := widget.window(), QMainWindow):
        errands.announced.connect(window.statusBar().showMessage)
    return errands
