"""The one screen on which a project is worked on."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from curvesieve.core.progress import Progress
from curvesieve.core.project.candidates import with_candidates, with_definition
from curvesieve.core.project.response import Candidate
from curvesieve.gui.banner import Banner
from curvesieve.gui.candidates.details import Details
from curvesieve.gui.candidates.finder import Finder
from curvesieve.gui.candidates.formula_bar import FormulaBar
from curvesieve.gui.candidates.table import CandidateTable
from curvesieve.gui.controls import Choice, button, column, configured, label, panel
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.dialogs import FormDialog
from curvesieve.gui.document import Document
from curvesieve.gui.file_dialogs import ANY, choose_file
from curvesieve.gui.importing.opening import FormulaOpener
from curvesieve.gui.jobs import Job
from curvesieve.gui.panes import sections, split
from curvesieve.gui.plots.plot_area import PlotArea
from curvesieve.gui.setup.columns import ColumnPickers
from curvesieve.gui.setup.entropy_grid import EntropyGrid
from curvesieve.gui.setup.ranges import Ranges
from curvesieve.gui.setup.rows import RowPickers
from curvesieve.gui.setup.rules import Rules
from curvesieve.gui.theme import icon


class Workbench(QStackedWidget):
    """It owns its document; opening another project replaces the whole workbench."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        document.setParent(self)
        self.sources, self.formulas = Sources(self, document), FormulaOpener(self, document)
        self.finder = Finder(self, document)
        self.long_jobs = {
            self.sources.opener.job: "Reading",
            self.formulas.job: "Importing",
            self.finder.library_job: "Fitting the library",
            self.finder.search_job: "Searching",
        }
        self.banner, self.plots, self.details = (
            Banner(document),
            PlotArea(document, self.sources),
            Details(document),
        )
        self.bar, self.table = FormulaBar(document), CandidateTable(document)
        self.columns, self.rows = ColumnPickers(document, self.sources), RowPickers(document, self.sources)
        self.ranges, self.rules, self.entropy_grid = Ranges(document), Rules(document), EntropyGrid(document)

        self.search = configured(
            QLineEdit(placeholderText="Filter", clearButtonEnabled=True), maximumWidth=130
        )
        self.search.setAccessibleName("Filter the candidates")
        self.status = Choice(
            "Verdicts", [("All", ""), *((s.title(), s) for s in ("accepted", "rejected", "undecided"))]
        )
        self.status.setMinimumContentsLength(9)
        self.choose_columns = QPushButton(icon("columns"), "Columns")
        self.choose_columns.setMenu(self.table.columns_menu)
        self.remove = button("Remove", self.table.remove.trigger, "Remove the selected candidates", "remove")
        self.bar.first_row.addWidget(self.remove)
        for widget in (self.search, self.status, self.choose_columns):
            self.bar.second_row.addWidget(widget)

        data = panel(column(self.columns, self.rows))
        setup = sections(
            {
                "Data": data,
                "Operating range": self.ranges,
                "Rules": self.rules,
                "Entropy grid": self.entropy_grid,
            }
        )
        upper = split(Qt.Orientation.Horizontal, {self.plots: 760, self.details: 300})
        right = split(
            Qt.Orientation.Vertical, {upper: 430, panel(column(self.bar, self.table, margin=2)): 220}
        )
        whole = split(Qt.Orientation.Horizontal, {setup: 275, right: 1080})
        self._splitters = {"layout/upper": upper, "layout/right": right, "layout/whole": whole}
        for key, splitter in self._splitters.items():
            if isinstance(state := QSettings().value(key), QByteArray):
                splitter.restoreState(state)
        upper.setStretchFactor(0, 1)
        right.setStretchFactor(0, 2)
        right.setStretchFactor(1, 1)
        whole.setStretchFactor(1, 1)
        self.addWidget(panel(layout := column(self.banner, whole, margin=4)))
        layout.setStretch(1, 1)
        self.bayes: QWidget | None = None
        self._loading = Job(self)
        document.view_changed.connect(self._turn_page)
        self._turn_page()

        self.table.picked.connect(self.bar.edit_selected)
        self.table.remove.enabledChanged.connect(self.remove.setEnabled)
        self.remove.setEnabled(self.table.remove.isEnabled())
        self.details.zoom_wanted.connect(self.plots.zoom_to)
        self.search.textChanged.connect(self._filter)
        self.status.chosen.connect(self._filter)

    def closeEvent(self, event: QCloseEvent) -> None:
        for job in self.findChildren(Job):
            job.cancel()
        for key, splitter in self._splitters.items():
            QSettings().setValue(key, splitter.saveState())

    def show_plot(self, name: str) -> None:
        self.document.look(plot=name, bayes=False)

    def edit_definitions(self) -> None:
        text = QPlainTextEdit(
            "\n".join(self.document.project.definitions), placeholderText="damping(x, k) = x/(1 + k*x)"
        )

        def apply() -> None:
            lines = [line for line in text.toPlainText().splitlines() if line.strip()]
            self.document.edit(
                "Define functions", with_definition(replace(self.document.project, definitions=()), *lines)
            )

        FormDialog(
            self,
            "Your own functions",
            column(label("One on each line. Formulas can call them."), text),
            apply,
        ).open()

    def import_formulas(self) -> None:
        choose_file(self, "Import formulas", ANY, self.formulas.open)

    def add_predictions(self) -> None:
        """Ask for a column of predictions made elsewhere, and make it a candidate."""
        project = self.document.project
        taken = project.response.column, *project.response.inputs
        free = [c for c in project.data.table.columns if c.kind == "number" and c.identifier not in taken]
        if not free:
            self.document.announced.emit("The table has no further column of numbers to take as predictions.")
            return
        choice = Choice("Column", [(c.label, c) for c in free])

        def apply() -> None:
            candidate = Candidate(choice.value.identifier, choice.value.name, is_prediction=True)
            self.document.edit("Add predictions", with_candidates(self.document.project, [candidate]))

        prompt = "A column of predictions from a simulator, a network or a forecast. It is scored on its own points."
        FormDialog(self, "Add predictions", column(label(prompt, wrap=True), choice), apply).open()

    def _turn_page(self) -> None:
        if self.bayes is not None:
            self.setCurrentIndex(self.document.view.bayes)
        elif self.document.view.bayes and not self._loading.busy:
            self._loading.start(_import_bayes_page, self._add_bayes_page)

    def _add_bayes_page(self, page: Callable[[Document, Sources], QWidget]) -> None:
        self.bayes = page(self.document, self.sources)
        self.addWidget(self.bayes)
        self._turn_page()

    def _filter(self) -> None:
        model = self.table.candidates
        model.search, model.status = self.search.text().strip(), self.status.value
        model.refresh()


def _import_bayes_page(_: Progress) -> Callable[[Document, Sources], QWidget]:
    """Most projects never need this page, and it is slow to import."""
    from curvesieve.gui.bayes.view import BayesView

    return BayesView
