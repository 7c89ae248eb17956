"""The Export menu, and copying from the workbench's tables."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence

from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.analysis.using import used_axes
from curvesieve.core.errors import InputError
from curvesieve.core.export.candidate_table import candidate_cells, field_cells
from curvesieve.core.export.cells import TABLE_KINDS
from curvesieve.core.export.value_tables import curve_cells, data_cells
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.figures.figure import Figure
from curvesieve.gui.controls import action, selected_blocks
from curvesieve.gui.exporting.code_dialog import CodeDialog
from curvesieve.gui.exporting.errands import Errands
from curvesieve.gui.exporting.paper import Window
from curvesieve.gui.exporting.plots import copy_figure, export_figure
from curvesieve.gui.exporting.reports import REPORT_KINDS, write_report
from curvesieve.gui.exporting.tables import copy_table, export_table, save_table
from curvesieve.gui.file_dialogs import choose_target
from curvesieve.gui.workbench import Workbench

if TYPE_CHECKING:
    from curvesieve.gui.bayes.view import BayesView


class Exports(QObject):
    """`actions` fill the menu, with None for a separator. Problems arrive through `job.failed`."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench, self._document = bench, bench.document
        self._errands = Errands(bench)
        self._errands.announced.connect(self._document.announced)
        self.job = self._errands.job
        self._waiting: list[Callable[[Analysis], object]] = []
        self._retry = QTimer(self, singleShot=True, interval=30)
        self._retry.timeout.connect(self._go_on)
        self.actions: list[QAction | None] = [
            action(self, "&Report…", self.report, "Ctrl+R", "report", "A PDF or HTML report to sign"),
            action(
                self,
                "&Formula as code…",
                self.code,
                "Ctrl+K",
                hint="For Excel, Python, C, a controller and more",
            ),
            action(self, "&Workbook…", self.workbook, hint="The data, live cell formulas and a chart"),
            None,
            action(self, "&Plot…", self.plot, "Ctrl+Shift+E", hint="As PNG, SVG or PDF"),
            action(self, "&Copy the plot", self.copy_plot, "Ctrl+Shift+C"),
            None,
            action(
                self,
                "&Table of candidates…",
                self.table,
                "Ctrl+E",
                hint="As sorted and filtered, with every measure",
            ),
            action(self, "Cop&y the table", self.copy_candidates),
            action(
                self, "Curve &values…", self.curves, hint="The curves that are shown, on the entropy grid"
            ),
            action(self, "&Data…", self.data, hint="With computed columns, and the use of each row"),
        ]
        copies = (
            (bench.table, lambda: self.copy_candidates(only_selected=True)),
            (bench.plots.grid.view, self.copy_data),
        )
        for view, copy in copies:
            view.addAction(entry := action(view, "&Copy", copy, QKeySequence.StandardKey.Copy))
            entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def report(self) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            view, fit = self._document.view, None
            if (page := self._bayes_page) and (page.session.has_fitted or page.session.fit_job.busy):
                view, fit = replace(view, bayes=True), page.session.result
            self._errands.write(path, lambda progress: write_report(path, analysis, view, progress, fit))

        self._to_file("Write a report", REPORT_KINDS, "report", write)

    def code(self) -> None:
        """Offer the formula whose details are shown."""

        def show(analysis: Analysis) -> None:
            if (chosen := self._document.focus) is None:
                raise InputError("There is no formula to export yet. Type one, or let CurveSieve find some.")
            used_axes(analysis, chosen)  # It refuses what is no working formula.
            CodeDialog(self._bench, analysis, chosen, self._document.view).open()

        self._when_finished(show)

    def workbook(self) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            view, rows = self._document.view, self._rows()
            self._errands.write(path, lambda progress: write_workbook(path, analysis, view, rows, progress))

        self._to_file("Export a workbook", {"Excel workbook": ".xlsx"}, "workbook", write)

    def plot(self) -> None:
        self._with_plot(lambda figure, window: export_figure(self._bench, figure, self._stem("plot"), window))

    def copy_plot(self) -> None:
        self._with_plot(lambda figure, window: copy_figure(self._bench, figure, window))

    def table(self) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            rows = self._rows()
            save_table(self._bench, lambda: candidate_cells(analysis, rows), path)

        self._to_file("Export the table", TABLE_KINDS, "candidates", write)

    def curves(self) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            view = self._document.view
            rows = [
                row for row in self._rows() if row.candidate.visible or row.candidate.key in view.selected
            ]
            save_table(self._bench, lambda: curve_cells(analysis, view, rows), path)

        self._to_file("Export the curves' values", TABLE_KINDS, "curves", write)

    def data(self) -> None:
        project = self._document.project
        export_table(self._bench, lambda: data_cells(project), "data")

    def copy_candidates(self, only_selected: bool = False) -> None:
        """The columns that are shown, under their titles."""

        def copy(analysis: Analysis) -> None:
            keys, fields = (
                set(self._document.view.selected if only_selected else ()),
                self._bench.table.candidates.fields,
            )
            rows = [row for row in self._rows() if row.candidate.key in keys] or self._rows()
            copy_table(self._bench, lambda: field_cells(analysis, rows, fields))

        self._when_finished(copy)

    def copy_data(self) -> None:
        """The rows and columns that hold selected cells; whole columns come with their headers."""
        grid, project = self._bench.plots.grid, self._document.project
        rows = grid.selected_rows()
        sections = sorted(
            {i for block in selected_blocks(grid.view) for i in range(block.left(), block.right() + 1)}
        )

        if sections:
            cells = data_cells(project, rows, sections)
            is_whole = len(rows) == project.data.table.rows
            copy_table(self._bench, lambda: cells if is_whole else replace(cells, header=()))

    @property
    def _bayes_page(self) -> "BayesView | None":
        return cast("BayesView | None", self._bench.bayes)

    def _rows(self) -> list[Assessment]:
        """The candidates as the table sorts and filters them."""
        return self._bench.table.candidates.rows

    def _stem(self, what: str) -> str:
        return f"{self._document.project.response.column} {what}"

    def _to_file(
        self, title: str, kinds: dict[str, str], what: str, write: Callable[[Analysis, Path], None]
    ) -> None:
        def chosen(path: Path) -> None:
            self._when_finished(lambda analysis: write(analysis, path))

        choose_target(self._bench, title, kinds, self._stem(what), chosen)

    def _with_plot(self, use: Callable[[Figure, Window | None], None]) -> None:
        canvas = self._bench.plots.canvas
        if self._document.view.bayes and (page := self._bayes_page):
            canvas = page.plots.leading.canvas
        elif self._document.view.plot not in PLOTS:
            self._document.look(plot="Curves")
        self._when_finished(lambda _: use(canvas.figure, canvas.in_view() if canvas.is_zoomed else None))

    def _when_finished(self, then: Callable[[Analysis], object]) -> None:
        """Go on once the screen shows the finished analysis of the project as it stands."""
        self._waiting.append(then)
        if self._document.job.busy:
            self._document.announced.emit("The export will follow as soon as the analysis is finished.")
        self._go_on()

    def _go_on(self) -> None:
        document = self._document
        page = self._bayes_page
        if document.job.busy or not self._bench.plots.is_drawn or (page and page.plots.job.busy):
            self._retry.start()
            return
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            try:
                if not (document.analysis and document.is_current and document.analysis.recommendation):
                    raise InputError(f"There are no results to export. {document.problem}".rstrip())
                then(document.analysis)
            except InputError as error:
                self.job.failed.emit(str(error))
