"""The status bar: passing remarks, and progress with a way to stop."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from curvesieve.gui.controls import button, configured, label, panel, row
from curvesieve.gui.jobs import Job


@dataclass
class _Task:
    text: str
    can_stop: bool
    fraction: float | None = None


class Status(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self._busy: dict[Job, _Task] = {}
        self.task, self.bar = (
            label(tone="muted"),
            configured(QProgressBar(textVisible=False), maximumWidth=160, maximumHeight=14),
        )
        self.stop = button("Stop", self._stop, "Stop, keeping what has been found", "stop")
        self.stop.setMaximumHeight(22)
        self._progress = panel(row(self.task, self.bar, self.stop))
        self.addPermanentWidget(self._progress)
        self._progress.hide()
        self.setMinimumHeight(26)
        # Work that ends within a moment is not worth a flashing bar.
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(lambda: self._progress.setVisible(bool(self._busy)))

    def say(self, text: str) -> None:
        self.showMessage(text, 10_000)

    def watch(self, job: Job, text: str, can_stop: bool = True) -> None:
        """Show this job's progress whenever it runs."""
        job.busy_changed.connect(partial(self._changed, job, text, can_stop))
        job.progressed.connect(partial(self._advance, job))
        self._changed(job, text, can_stop, job.busy)

    def _changed(self, job: Job, text: str, can_stop: bool, busy: bool) -> None:
        self._busy.pop(job, None)
        if busy:
            self._busy[job] = _Task(text, can_stop)
            self._delay.start()
        elif not self._busy:
            self._progress.hide()
        self._show()

    def _advance(self, job: Job, fraction: float, text: str) -> None:
        if task := self._busy.get(job):
            task.fraction, task.text = fraction, text or task.text
            self._show()
            self._progress.show()

    def _show(self) -> None:
        """The latest job that the user asked for, or else the one that has run longest."""
        tasks = list(self._busy.values())
        asked = [task for task in tasks if task.can_stop]
        self.stop.setVisible(bool(asked))
        for task in asked[-1:] or tasks[:1]:
            self.task.setText(task.text)
            self.bar.setRange(0, 0 if task.fraction is None else 1000)
            self.bar.setValue(round(1000 * (task.fraction or 0)))

    def _stop(self) -> None:
        for job, task in list(self._busy.items()):
            if task.can_stop:
                job.stop()
