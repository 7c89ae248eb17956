"""The data tab: cells to edit, rows to exclude, columns to add."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTableView,
    QWidget,
)

from curvesieve.core.arrays import Ints
from curvesieve.core.export.summary import data_notes
from curvesieve.core.project.data_edits import with_block, with_cells
from curvesieve.gui.controls import action, button, column, ignore_selection, row, selected_blocks
from curvesieve.gui.data.column_actions import add_column_actions, ask_computed
from curvesieve.gui.data.grid_model import GridModel
from curvesieve.gui.data.row_actions import add_row_actions
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.dialogs import FormDialog
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.jobs import Job


class _RowNumbers(QHeaderView):
    def sizeHint(self) -> QSize:
        """That of the last row. Qt would ask the model about two hundred rows, at every change of layout."""
        return self.sectionSizeFromContents(self.count() - 1) if self.count() else QSize(0, 0)


class DataGrid(QWidget):
    def __init__(self, document: Document, sources: Sources) -> None:
        super().__init__()
        self.document, self._sources = document, sources
        self.job = Job(self)
        self.model, self.view = GridModel(document), QTableView()
        view = self.view
        view.setAccessibleName("Measurements")
        view.setVerticalHeader(_RowNumbers(Qt.Orientation.Vertical, view, sectionsClickable=True))
        view.setModel(self.model)
        view.setWordWrap(False)
        view.setCornerButtonEnabled(False)
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        ignore_selection(view.horizontalHeader())
        view.horizontalHeader().setSectionsClickable(False)
        for part, fill in ((view, self._row_menu), (view.verticalHeader(), self._row_menu)):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(lambda _, fill=fill: self._pop_up(fill))
        view.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.horizontalHeader().customContextMenuRequested.connect(self._header_menu)
        blank = action(view, "Clear cells", self._clear_cells, QKeySequence.StandardKey.Delete)
        blank.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.addAction(blank)
        view.installEventFilter(self)

        self.rows = self._menu_button("Rows", self._row_menu)
        self.columns = self._menu_button(
            "Column", lambda menu: self._column_menu(menu, view.currentIndex().column())
        )
        self.add = button("Add column…", lambda: ask_computed(self, document), "Computed from the others")
        self.reload = button(
            "Reload",
            sources.reload,
            "Read the file again, keeping formulas and marks. Edited cells go back to the file's values.",
        )
        self.reading = button(
            "Import settings…", sources.change_reading, "See and change how the file is read"
        )
        self.notes = button("Notes", self._show_notes, "What was skipped while reading")
        tools = row(self.rows, self.columns, self.add, None, self.notes, self.reload, self.reading)
        self.setLayout(column(view, tools))
        document.project_changed.connect(self._refresh)
        document.analysis_changed.connect(self._find_outliers)
        self._refresh()

    def show_row(self, number: int) -> None:
        self.document.look(plot="Data")
        self.view.selectRow(number)

    def selected_rows(self) -> Ints:
        chosen = np.zeros(self.model.rowCount(), bool)
        for block in selected_blocks(self.view):
            chosen[block.top() : block.bottom() + 1] = True
        return np.flatnonzero(chosen)

    def showEvent(self, event: QShowEvent) -> None:
        self._find_outliers()

    def _refresh(self, outliers: frozenset[int] | None = None) -> None:
        self.model.refresh(self.model.outliers if outliers is None else outliers)
        self.view.viewport().update()
        self.view.setColumnWidth(0, self.fontMetrics().horizontalAdvance("training, outlier?") + 16)
        for section, shown in enumerate(self.document.project.data.table.columns, 1):
            if shown.kind == "datetime":
                self.view.setColumnWidth(
                    section, self.fontMetrics().horizontalAdvance("2000-00-00T00:00:00") + 16
                )
        for each in (self.reload, self.reading):
            each.setEnabled(self._sources.has_file)

    def _find_outliers(self) -> None:
        analysis = self.document.analysis
        if analysis and self.isVisible():
            self.job.start(lambda _: frozenset(analysis.study.rows.outliers.tolist()), self._refresh)
            self.notes.setText(f"Notes ({len(data_notes(analysis))})")
            self.notes.setVisible(bool(data_notes(analysis)))

    def _menu_button(self, text: str, fill: Callable[[QMenu], None]) -> QPushButton:
        made, menu = QPushButton(text), QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: fill(menu))
        made.setMenu(menu)
        return made

    def _pop_up(self, fill: Callable[[QMenu], None]) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu)
        menu.popup(self.cursor().pos())

    def _row_menu(self, menu: QMenu) -> None:
        add_row_actions(menu, self.document, self.selected_rows())
        if self.model.outliers:
            menu.addSection("Possible outliers")
            add_row_actions(
                menu.addMenu("All possible outliers"), self.document, np.array(sorted(self.model.outliers))
            )

    def _header_menu(self, place: QPoint) -> None:
        section = self.view.horizontalHeader().logicalIndexAt(place)
        self._pop_up(lambda menu: self._column_menu(menu, section))

    def _column_menu(self, menu: QMenu, section: int) -> None:
        if chosen := self.model.column_at(section):
            add_column_actions(menu, self, self.document, chosen)
        else:
            menu.addAction("Click a cell of a column first").setEnabled(False)

    def _clear_cells(self) -> None:
        def clear() -> None:
            data = self.document.project.data
            for block in selected_blocks(self.view):
                for chosen in data.measured.columns[max(block.left() - 1, 0) : block.right()]:
                    data = with_cells(data, chosen.identifier, slice(block.top(), block.bottom() + 1), "")
            self.document.edit_data("Clear cells", data)

        self.document.announced.emit(attempt(clear))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Paste in the grid fills cells, ahead of the window's own Paste, which would open a table."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            if event.type() == QEvent.Type.KeyPress:
                self._paste_cells()
            event.accept()
            return True
        return False

    def _paste_cells(self) -> None:
        blocks, document = selected_blocks(self.view), self.document
        lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
        if blocks and lines:
            top, left = blocks[0].top(), max(blocks[0].left() - 1, 0)
            document.announced.emit(
                attempt(
                    lambda: document.edit_data(
                        "Paste cells", with_block(document.project.data, top, left, lines)
                    )
                )
            )

    def _show_notes(self) -> None:
        analysis = self.document.analysis
        text = QPlainTextEdit("\n".join(data_notes(analysis) if analysis else ()), readOnly=True)
        FormDialog(self, "Notes on the data", column(text), lambda: None).open()
