"""What the formula dialog lists: the formulas as translated, and the names with their columns."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from curvesieve.core.importers.results import ImportedFormula, Variable
from curvesieve.core.tables.table import Table
from curvesieve.gui.controls import Choice
from curvesieve.gui.qt_models import Index, Role
from curvesieve.gui.theme import themes

_LONGEST_CELL = 300


class _Listed(QAbstractTableModel):
    HEADINGS: tuple[str, ...]

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        is_heading = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.HEADINGS[section] if is_heading else None


class FormulaList(_Listed):
    """Formulas with a check box each. Those with an error cannot be chosen."""

    HEADINGS = ("Name", "Formula as it will be used", "Stated loss", "Recomputed")
    choice_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.formulas: Sequence[ImportedFormula] = ()
        self._left_out: set[int] = set()

    @property
    def chosen(self) -> list[ImportedFormula]:
        return [f for row, f in enumerate(self.formulas) if not f.error and row not in self._left_out]

    def show(self, formulas: Sequence[ImportedFormula]) -> None:
        """Another reading of the same formulas keeps the ticks and the place in the list."""
        if len(formulas) == len(self.formulas):
            self.formulas = formulas
        else:
            self.beginResetModel()
            self.formulas, self._left_out = formulas, set()
            self.endResetModel()
        self._changed()

    def choose_all(self, chosen: bool) -> None:
        self._left_out = set() if chosen else set(range(len(self.formulas)))
        self._changed()

    def _changed(self) -> None:
        if self.formulas:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        self.choice_changed.emit()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.formulas)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        can_choose = index.column() == 0 and not self.formulas[index.row()].error
        return flags | Qt.ItemFlag.ItemIsUserCheckable if can_choose else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column = index.row(), index.column()
        formula = self.formulas[row]
        if role == Role.DisplayRole:
            return _cells(formula, row)[column][:_LONGEST_CELL]
        if role == Role.CheckStateRole and column == 0:
            is_chosen = not formula.error and row not in self._left_out
            return Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and formula.error:
            return QColor(themes.current.fault)
        if role == Role.ForegroundRole and column == 3:
            return QColor(themes.current.good if formula.loss_matches else themes.current.warning)
        return None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        self._left_out ^= {index.row()}
        self._changed()
        return True


def _cells(formula: ImportedFormula, row: int) -> tuple[str, ...]:
    stated, again = formula.stated_loss, formula.recomputed_loss
    value = f"{again:.6g}" if again is not None and math.isfinite(again) else "undefined"
    return (
        formula.name or str(row + 1),
        f"✗ {formula.text}" if formula.error else formula.text,
        "" if stated is None else f"{stated:.6g}",
        "" if again is None else f"{'✓' if formula.loss_matches else '≠'} {value}",
    )


class VariableList(_Listed):
    """The names in the formulas. Choosing a column for one is passed on, and shown once it is read."""

    HEADINGS = ("Name", "Column")
    mapped = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.variables: Sequence[Variable] = ()

    def show(self, variables: Sequence[Variable]) -> None:
        if variables != self.variables:
            self.beginResetModel()
            self.variables = variables
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.variables)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled
        return flags | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        variable = self.variables[index.row()]
        if variable.column:
            text, colour = variable.column, None
        elif variable.proposal:
            text, colour = f"{variable.proposal} (proposed)", themes.current.warning
        elif variable.may_be_constant:
            text, colour = "a constant to fit", themes.current.muted
        else:
            text, colour = "choose a column", themes.current.fault
        if role == Role.DisplayRole:
            return (f"▾ {text}" if index.column() else variable.name)[:_LONGEST_CELL]
        if role == Role.EditRole:
            return variable.column or variable.proposal
        return QColor(colour) if role == Role.ForegroundRole and colour and index.column() else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        self.mapped.emit(self.variables[index.row()].name, value)
        return True


class ColumnPicker(QStyledItemDelegate):
    """A drop-down list that exists only while it is open, so that thousands of names cost nothing."""

    def __init__(self, table: Table, response: str, parent: QWidget) -> None:
        super().__init__(parent)
        inputs = [c for c in table.columns if c.kind != "text" and c.identifier != response]
        self._options = [("Automatic", ""), *((column.label, column.identifier) for column in inputs)]

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choice = Choice("Column", self._options)
        choice.setParent(parent)
        choice.pick(index.data(Role.EditRole))
        target = QModelIndex(index.model().index(index.row(), index.column()))

        def finish(identifier: str) -> None:
            self.closeEditor.emit(choice)
            target.model().setData(target, identifier)

        choice.chosen.connect(finish)
        QTimer.singleShot(0, choice, choice.showPopup)
        return choice

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The list is filled when it is made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Only a choice counts; merely leaving the list must not confirm a proposal."""
