"""The Export menu."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QObject
from PySide6.QtGui import QAction

from curvesieve.core.export.candidate_table import candidate_cells, write_csv
from curvesieve.core.files import replacing
from curvesieve.gui.controls import action
from curvesieve.gui.file_dialogs import choose_target
from curvesieve.gui.jobs import Job
from curvesieve.gui.workbench import Workbench


class Exports(QObject):
    """`actions` fill the menu, with None for a separator. Problems arrive through `job.failed`."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench, self._document = bench, bench.document
        self.job = Job(self)
        self.actions: list[QAction | None] = [
            action(self, "&Plot…", self.plot, "Ctrl+Shift+E"),
            action(self, "&Table…", self.table, "Ctrl+E"),
        ]

    def plot(self) -> None:
        def write(path: Path) -> None:
            content = QBuffer()
            self._bench.plots.canvas.grab().save(content, "PNG")
            data = bytes(content.data().data())

            def work() -> None:
                with replacing(path) as file:
                    file.write(data)

            self._run(path, work)

        choose_target(self._bench, "Export the plot", {"PNG image": ".png"}, "plot", write)

    def table(self) -> None:
        def write(path: Path) -> None:
            analysis, rows = self._document.analysis, self._bench.table.candidates.rows
            if analysis is None or not self._document.is_current:
                self.job.failed.emit("The table is still being computed. Export it once it is complete.")
            else:
                self._run(path, lambda: write_csv(path, candidate_cells(analysis, rows)))

        choose_target(self._bench, "Export the table", {"CSV": ".csv"}, "candidates", write)

    def _run(self, path: Path, work: Callable[[], None]) -> None:
        self.job.start(lambda _: work(), lambda _: self._document.announced.emit(f"Exported {path.name}."))
