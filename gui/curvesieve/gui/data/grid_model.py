"""The measurements as rows and columns, with what becomes of each row in front."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from curvesieve.core.formulas.printer import number_text
from curvesieve.core.project.data_edits import with_cells
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.table import Column
from curvesieve.gui.controls import tip
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.qt_models import ROOT, Index, Role
from curvesieve.gui.theme import themes

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable


def cell_text(column: Column, row: int, exact: bool) -> str:
    value = column.values[row]
    if column.kind != "number":
        return format_date(value) if column.kind == "datetime" else str(value)
    return "" if math.isnan(value) else number_text(value) if exact else f"{value:.10g}"


class GridModel(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self._data = document.project.data
        self.outliers: frozenset[int] = frozenset()

    def refresh(self, outliers: frozenset[int]) -> None:
        old, new = self._data, self.document.project.data
        self.outliers = outliers
        if (old.table.rows, len(old.table.columns)) != (new.table.rows, len(new.table.columns)):
            self.beginResetModel()
            self._data = new
            self.endResetModel()
        else:
            self._data = new
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def column_at(self, section: int) -> Column | None:
        return self._data.table.columns[section - 1] if section > 0 else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._data.table.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._data.table.columns) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole and role != Role.ToolTipRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1)
        column = self.column_at(section)
        if column is None:
            return "Use"
        if role == Role.DisplayRole:
            return f"{column.identifier} ({column.unit})" if column.unit else column.identifier
        formula = next(
            (f"= {c.formula}" for c in self._data.computed if c.identifier == column.identifier), ""
        )
        return tip(f"{formula or column.header}\n{column.question or 'Right-click for options.'}")

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if 0 < index.column() <= len(self._data.measured.columns) else _FIXED

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column, data = index.row(), self.column_at(index.column()), self._data
        if role == Role.DisplayRole or role == Role.EditRole:
            return cell_text(column, row, role == Role.EditRole) if column else self._use(row)
        if role == Role.TextAlignmentRole:
            return _RIGHT if column and column.kind != "text" else None
        if role == Role.ForegroundRole and not data.is_used[row]:
            return themes.current.colour("muted", 0.7)
        if role == Role.BackgroundRole and row in self.outliers:
            return themes.current.colour("warning", 0.18)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        column, row, document = self.column_at(index.column()), index.row(), self.document
        if column and value != cell_text(column, row, exact=True):
            label = f"Edit {column.identifier} in row {row + 1}"
            problem = attempt(
                lambda: document.edit_data(label, with_cells(self._data, column.identifier, row, value))
            )
            document.announced.emit(problem)
        return True

    def _use(self, row: int) -> str:
        data, response = self._data, self.document.project.response
        if not data.is_used[row]:
            return "excluded" if data.excluded[row] else "filtered out"
        needed = (data.table.find(name) for name in (response.column, *response.inputs))
        if any(column and column.values[row] != column.values[row] for column in needed):
            return "incomplete"
        return ("test" if data.is_test[row] else "training") + ", outlier?" * (row in self.outliers)
