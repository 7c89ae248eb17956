"""The operating range of each input."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from curvesieve.core.errors import InputError
from curvesieve.gui.controls import Message, NumberField, clear, column, configured, label, tip
from curvesieve.gui.document import Document, attempt

_AT_ONCE = 15
"""Lines to add before the window gets a turn."""
_HINT = "Formulas must hold over this range. Leave a field empty to follow the data."


class Ranges(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.fields: dict[str, tuple[NumberField, NumberField, QCheckBox]] = {}
        self.problem = Message()
        self._grid = configured(QGridLayout(), verticalSpacing=3)
        self.setLayout(column(self._grid, self.problem))
        document.analysis_changed.connect(self._refresh)
        document.project_changed.connect(lambda: self.problem.say(""))
        self._refresh()

    def _refresh(self) -> None:
        analysis = self.document.analysis
        if analysis is None or analysis.project is not self.document.project:
            return
        axes = analysis.study.grid.axes
        names = [axis.name for axis in axes]
        if names[: len(self.fields)] != list(self.fields):
            clear(self._grid)
            self.fields = {}
        for name in names[len(self.fields) :][:_AT_ONCE]:
            self.fields[name] = self._add(name, len(self.fields))
        if len(self.fields) < len(names):
            QTimer.singleShot(30, self, self._refresh)
        if not self.problem.text():
            for axis in axes[: len(self.fields)]:
                low, high, logarithmic = self.fields[axis.name]
                low.show_value(axis.low)
                high.show_value(axis.high)
                logarithmic.setChecked(axis.logarithmic)

    def _add(self, name: str, line: int) -> tuple[NumberField, NumberField, QCheckBox]:
        source = self.document.project.data.table.column(name)
        is_date = source.kind == "datetime"
        low, high = (NumberField(f"{end} {name}", _HINT, is_date) for end in ("Lowest", "Highest"))
        logarithmic = configured(
            QCheckBox("Log"), toolTip=tip("Use a logarithmic grid and axis for this input.")
        )
        for field in (low, high):
            field.entered.connect(partial(self._typed, name, "low" if field is low else "high"))
            field.refused.connect(self.problem.say)
            field.editingFinished.connect(self._refresh)
        logarithmic.clicked.connect(lambda on: self._set(name, logarithmic=on))
        title = label(name if len(name) < 10 else f"{name[:8]}…", hint=source.label)
        # Dates are long, so each gets a line of its own.
        cells = (
            [(0, 0, 1), (0, 1, 3), (1, 1, 3), (1, 0, 1)] if is_date else [(0, place, 1) for place in range(4)]
        )
        for widget, (down, place, width) in zip((title, low, high, logarithmic), cells, strict=True):
            self._grid.addWidget(widget, 2 * line + down, place, 1, width)
        logarithmic.setVisible(not is_date)
        return low, high, logarithmic

    def _typed(self, name: str, end: str, value: float) -> None:
        ends = {end: None if math.isnan(value) else value}
        if self.problem.text():
            # The other end may have been refused only because this one had not moved yet.
            try:
                typed = [field.value() for field in self.fields[name][:2]]
            except InputError:
                return
            ends = {key: None if math.isnan(v) else v for key, v in zip(("low", "high"), typed, strict=True)}
        self._set(name, **ends)

    def _set(self, name: str, **changes: Any) -> None:
        response = self.document.project.response
        changed = response.with_range(replace(response.range_of(name), **changes))
        gesture = "range", name, *changes
        self.problem.say(
            attempt(lambda: self.document.edit_response(f"Change the range of {name}", changed, gesture))
        )
        if self.problem.text() and "logarithmic" in changes:
            self.fields[name][2].setChecked(not changes["logarithmic"])
