"""What the import dialog shows: the table as it will be, and the file as it is."""

import math

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QTableView

from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.reading import SourceRow
from curvesieve.core.tables.table import Table
from curvesieve.gui.qt_models import Index, Role

PREVIEW_ROWS = 5000
_KINDS = {"number": "number", "datetime": "date or time", "text": "text"}
_LONGEST_CELL, _WIDEST_COLUMN, _FITTED_COLUMNS = 200, 280, 30


class TablePreview(QAbstractTableModel):
    """The first rows of a table, under each column's label and kind."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table

    def rowCount(self, parent: Index | None = None) -> int:
        return min(self._table.rows, PREVIEW_ROWS)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        column = self._table.columns[index.column()]
        if role == Role.TextAlignmentRole and column.kind == "number":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Role.DisplayRole:
            return None
        value = column.values[index.row()]
        if column.kind == "text":
            return value[:_LONGEST_CELL]
        if math.isnan(value):
            return "–"
        return f"{value:.15g}" if column.kind == "number" else format_date(value).replace("T", " ")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return section + 1
        column = self._table.columns[section]
        label = column.label if len(column.label) <= 32 else f"{column.label[:15]}…{column.label[-16:]}"
        return f"{label}\n{'ambiguous' if column.question else _KINDS[column.kind]}"


class SourcePreview(QAbstractTableModel):
    """The rows of the file, each marked with what becomes of it."""

    def __init__(self, rows: tuple[SourceRow, ...]) -> None:
        super().__init__()
        self.rows = rows
        self._width = max((len(row.cells) for row in rows), default=0)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return self._width

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row = self.rows[index.row()]
        if role == Role.DisplayRole and index.column() < len(row.cells):
            return row.cells[index.column()][:_LONGEST_CELL]
        if role == Role.ForegroundRole and row.role == "skipped":
            return QGuiApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == Role.FontRole and row.role in ("names", "units"):
            font = QFont()
            font.setBold(True)
            return font
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return section + 1
        return f"{self.rows[section].number}  {self.rows[section].role}"


class PreviewView(QTableView):
    """A read-only grid that fits its columns to a new model at a bounded cost."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model: QAbstractTableModel | None = None
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)

    def show_model(self, model: QAbstractTableModel, around_row: int = 0) -> None:
        """Show the model, with the columns as wide as a few rows from `around_row` on need."""
        self.setModel(model)
        self._model = model
        rows = range(around_row, min(around_row + 12, model.rowCount()))
        for column in range(min(model.columnCount(), _FITTED_COLUMNS)):
            texts = [str(model.data(model.index(row, column)) or "") for row in rows]
            texts += str(model.headerData(column, Qt.Orientation.Horizontal)).split("\n")
            width = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.setColumnWidth(column, min(max(width + 28, 64), _WIDEST_COLUMN))
