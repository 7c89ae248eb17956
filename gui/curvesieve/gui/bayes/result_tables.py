"""The parameters of both fits, and the figures that compare them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QWidget

from curvesieve.core.analysis.bayes_tables import (
    ResultTable,
    confusion_table,
    exported_cells,
    parameter_table,
    score_table,
)
from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.bayes.learning import TITLES, BayesResult
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.controls import Choice, button, column, label, row, tip
from curvesieve.gui.exporting.tables import copy_table, export_table


class Grid(QTableWidget):
    """A read-only view of a `ResultTable`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )
        self.horizontalHeader().setHighlightSections(False)

    def fill(self, table: ResultTable | None) -> None:
        self.clear()
        self.setRowCount(len(table.rows) if table else 0)
        self.setColumnCount(len(table.header) if table else 0)
        if table is None:
            return
        self.setHorizontalHeaderLabels(
            ["", *(text.replace("Without rules", "Without") for text in table.header[1:])]
        )
        for line, cells in enumerate(table.rows):
            for place, cell in enumerate(cells):
                # With its zeros or its exponent, a small number would crowd out the last column.
                item = QTableWidgetItem(
                    cell_text(cell, 3 if isinstance(cell, float) and abs(cell) < 0.01 else 4)
                )
                item.setToolTip(tip(table.hints[line] if table.hints and not place else cell_text(cell, 8)))
                if place:
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(line, place, item)
        self.resizeColumnsToContents()


class ResultTables(QWidget):
    parameter_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._shown: BayesResult | None = None
        self.parameters = {name: Grid(f"Parameters {title.lower()}") for name, title in TITLES.items()}
        self.figures = Grid("Figures")
        self.kind = Choice("Table", [("Figures", False), ("Confusion matrix", True)])
        self.kind.setMinimumContentsLength(13)
        self.heading = label("Figures", "heading")
        self.copy = button("Copy", lambda: self._send(False), "Copy all the tables")
        self.export = button(
            "Export…", lambda: self._send(True), "Save all the tables as a workbook or CSV", "export"
        )
        layout = row()
        for name, grid in self.parameters.items():
            heading = label(
                f"Parameters {TITLES[name].lower()}", "heading", hint="Click one to see its histogram."
            )
            heading.setFixedHeight(self.export.sizeHint().height())
            layout.addLayout(column(heading, grid), 17)
            grid.cellClicked.connect(
                lambda line, _, grid=grid: self.parameter_chosen.emit(grid.item(line, 0).text())
            )
        layout.addLayout(column(row(self.heading, self.kind, None, self.copy, self.export), self.figures), 11)
        self.setLayout(layout)
        self.kind.chosen.connect(self._fill)
        session.changed.connect(lambda: self._fill() if session.result is not self._shown else None)
        self._fill()

    def _fill(self) -> None:
        result = self._shown = self.session.result
        for name, grid in self.parameters.items():
            grid.fill(parameter_table(result, name) if result and name in result.fits else None)
        confusion = confusion_table(result) if result else None
        self.figures.fill(
            confusion if confusion and self.kind.value else score_table(result) if result else None
        )
        self.kind.setVisible(confusion is not None)
        self.heading.setVisible(confusion is None)
        for widget in (self.copy, self.export):
            widget.setEnabled(result is not None)

    def _send(self, to_file: bool) -> None:
        if result := self.session.result:
            if to_file:
                export_table(self, lambda: exported_cells(result), "Bayesian fit")
            else:
                copy_table(self, lambda: exported_cells(result))
