"""The candidates as rows and columns, sorted and filtered."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFont

from curvesieve.core.analysis.fields import FIELDS, MAIN_FIELDS, Field, applicable, cell_text, remarks
from curvesieve.core.analysis.results import Assessment
from curvesieve.gui.controls import tip
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.qt_models import ROOT, Index, Role
from curvesieve.gui.theme import themes

MARKS = {
    "accepted": ("✓", "good"),
    "rejected": ("✕", "fault"),
    "undecided": ("?", "warning"),
    None: ("!", "fault"),
}
"""A sign and a tone for each verdict, so that colour never speaks alone."""
_ORDER = {"accepted": 0, "undecided": 1, "rejected": 2, None: 3}


class CandidateModel(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.rows: list[Assessment] = []
        self.keys: list[int] = []
        self.fields: list[Field] = [FIELDS["name"]]
        self.search = ""
        self.status = ""
        self._sorting: tuple[str, bool] | None = None

    def refresh(self) -> None:
        """Catch up with the analysis. The view is reset only if rows or columns have moved."""
        analysis = self.document.analysis
        rows = list(analysis.candidates) if analysis else []
        fields = (
            applicable({"name", *(self.document.view.fields or MAIN_FIELDS)}, analysis)
            if analysis
            else self.fields
        )
        if self.status:
            rows = [row for row in rows if row.status == self.status]
        if self.search:
            words = self.search.casefold()
            rows = [row for row in rows if words in f"{row.name} {row.candidate.text}".casefold()]
        if analysis and self._sorting:
            key, descending = self._sorting
            field, best = FIELDS[key], analysis.recommended
            values: list[Any] = [
                (row.name not in best, _ORDER[row.status]) if key == "verdict" else field.value(row, analysis)
                for row in rows
            ]
            # Empty and undefined cells go last in both directions.
            known = [i for i, value in enumerate(values) if value is not None and value == value]
            order = sorted(known, key=values.__getitem__, reverse=descending)
            rows = [rows[i] for i in (*order, *sorted(set(range(len(rows))).difference(known)))]
        keys = [row.candidate.key for row in rows]
        if fields == self.fields and keys == self.keys:
            self.rows = rows
            if rows:
                self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(fields) - 1))
        else:
            self.beginResetModel()
            self.rows, self.keys, self.fields = rows, keys, fields
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        chosen = 0 <= column < len(self.fields)
        self._sorting = (self.fields[column].key, order == Qt.SortOrder.DescendingOrder) if chosen else None
        self.refresh()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == Role.TextAlignmentRole:
            return _alignment(field)
        return (
            field.title
            if role == Role.DisplayRole
            else tip(field.explanation)
            if role == Role.ToolTipRole
            else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _NAME_FLAGS if index.column() == 0 else _FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        handler = _HANDLERS.get(role)
        if handler is None or self.document.analysis is None:
            return None
        return handler(self, self.rows[index.row()], self.fields[index.column()])

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        document = self.document
        response = document.project.response
        candidate = response.candidate(self.rows[index.row()].candidate.key)
        if candidate is None:
            return False
        if role == Role.CheckStateRole:
            shown = Qt.CheckState(value) == Qt.CheckState.Checked
            changed = response.changing(replace(candidate, visible=shown))
            document.edit_response(f"{'Show' if shown else 'Hide'} {candidate.name}", changed)
            if not shown:  # A selected curve is always drawn.
                document.look(selected=tuple(key for key in document.view.selected if key != candidate.key))
        elif problem := attempt(
            lambda: document.edit_response("Rename", response.renaming(candidate, value))
        ):
            document.announced.emit(problem)
        return True

    def _value(self, row: Assessment, field: Field) -> Any:
        return self.document.analysis and field.value(row, self.document.analysis)

    def _is_recommended(self, row: Assessment) -> bool:
        return self.document.analysis is not None and row.name in self.document.analysis.recommended

    def _text(self, row: Assessment, field: Field) -> str:
        text = cell_text(self._value(row, field))[:300]
        if field.key != "verdict":
            return text
        if self._is_recommended(row):
            return "★ recommended" + " (overruled)" * bool(row.overruling)
        return f"{MARKS[row.status][0]} {text}" if text else "…"

    def _tooltip(self, row: Assessment, field: Field) -> str:
        value = self._value(row, field)
        if field.key == "verdict":
            return tip("\n".join(remarks(row)))
        return tip(field.reason(row) if value != value else cell_text(value, 12))

    def _colour(self, row: Assessment, field: Field) -> Any:
        if field.key == "verdict" and (row.verdict or row.error):
            return themes.current.colour(MARKS[row.status][1])
        value = self._value(row, field)
        return themes.current.colour("muted") if value != value or not row.candidate.visible else None

    def _font(self, row: Assessment, field: Field) -> QFont | None:
        if field.key not in ("name", "verdict") or not self._is_recommended(row):
            return None
        font = QFont()
        font.setBold(True)
        return font


def _alignment(field: Field) -> Qt.AlignmentFlag:
    return _LEFT if field.is_text else Qt.AlignmentFlag.AlignCenter if field.key == "entropy_rank" else _RIGHT


_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NAME_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsEditable
_CHECKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
_HANDLERS: dict[int, Callable[[CandidateModel, Assessment, Field], Any]] = {
    Role.DisplayRole: CandidateModel._text,
    Role.EditRole: CandidateModel._text,
    Role.ToolTipRole: CandidateModel._tooltip,
    Role.ForegroundRole: CandidateModel._colour,
    Role.FontRole: CandidateModel._font,
    Role.TextAlignmentRole: lambda _, row, field: _alignment(field),
    Role.CheckStateRole: lambda _, row, field: (
        _CHECKS[row.candidate.visible] if field.key == "name" else None
    ),
    Role.DecorationRole: lambda _, row, field: (
        themes.current.colour(row.candidate.key) if field.key == "name" else None
    ),
}
