"""The fitted constants of the selected formula: values, errors, sliders, starts and bounds."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSlider, QToolButton, QWidget

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.fit import Estimate
from curvesieve.core.formulas.formula import read_formula
from curvesieve.gui.controls import Message, NumberField, clear, column, configured, label, row, tip
from curvesieve.gui.dialogs import FormDialog
from curvesieve.gui.document import Document, attempt

_MOST = 30
_STEPS = 200


class ConstantRow(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.value = NumberField(name, "Type a value to fix the constant at it.")
        self.error = label(tone="muted", hint="The standard error.")
        self.fixed = configured(QCheckBox("Fix"), toolTip=tip("Keep this value while the others are fitted."))
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), minimum=-_STEPS, maximum=_STEPS, singleStep=5, pageStep=40
        )
        self.slider.setAccessibleName(f"Drag {name}")
        self.more = configured(QToolButton(), text="…", toolTip=tip("Start value and bounds"))
        self.middle, self.reach = 0.0, 1.0
        self.setLayout(
            column(
                row(label(name[:12], "heading"), self.value, self.error),
                row(self.slider, self.fixed, self.more),
            )
        )

    def show_state(self, setting: Constant, estimate: Estimate | None) -> None:
        value = estimate.value if estimate else setting.start if setting.fixed else None
        stderr = estimate.stderr if estimate else math.nan
        self.value.show_value(math.nan if value is None else value, 7)
        self.error.setText("fixed" if setting.fixed else f"± {stderr:.3g}" if stderr == stderr else "± ?")
        self.fixed.setChecked(setting.fixed)
        self.fixed.setEnabled(value is not None)
        self.slider.setEnabled(value is not None)
        if value is not None and not self.slider.isSliderDown():
            if not setting.fixed or abs(value - self.middle) > self.reach:
                self.middle, self.reach = value, 5 * stderr if 0 < stderr < abs(value) else abs(value) or 1.0
            with QSignalBlocker(self.slider):
                self.slider.setValue(round((value - self.middle) / self.reach * _STEPS))

    def dragged_to(self) -> float:
        return self.middle + self.reach * self.slider.value() / _STEPS


class Constants(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.rows: dict[str, ConstantRow] = {}
        self._key = 0
        self._list, self.problem = column(), Message()
        self.setLayout(column(self._list, self.problem))
        document.analysis_changed.connect(self._refresh)
        document.view_changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis, shown = self.document.analysis, self.document.focus
        names: tuple[str, ...] = ()
        if analysis and shown and shown.candidate.constants is not None:
            try:  # A fit that failed has no model, yet its constants must stay within reach.
                names = read_formula(
                    shown.candidate.text, analysis.study.scope, with_constants=True
                ).constants
            except InputError:
                names = ()
        key = shown.candidate.key if shown else 0
        if (key, names[:_MOST]) != (self._key, tuple(self.rows)):
            clear(self._list)
            self._key, self.rows = key, {name: self._add(name) for name in names[:_MOST]}
            self.problem.say("")
        fit = shown.model.fit if shown and shown.model else None
        for name, line in self.rows.items():
            line.show_state(self._setting(name), fit.constants.get(name) if fit else None)

    def _add(self, name: str) -> ConstantRow:
        line = ConstantRow(name)
        line.value.entered.connect(lambda v: self._try(name, start=v if v == v else None, fixed=v == v))
        line.value.refused.connect(self.problem.say)
        line.slider.valueChanged.connect(lambda _: self._try(name, start=line.dragged_to(), fixed=True))
        line.fixed.clicked.connect(lambda fixed: self._fix(name, fixed))
        line.more.clicked.connect(lambda: self._ask_bounds(name))
        self._list.addWidget(line)
        return line

    def _setting(self, name: str) -> Constant:
        candidate = self.document.project.response.candidate(self._key)
        return next((c for c in (candidate and candidate.constants) or () if c.name == name), Constant(name))

    def _set(self, name: str, **changes: Any) -> None:
        response = self.document.project.response
        if candidate := response.candidate(self._key):
            setting = replace(self._setting(name), **changes)
            setting.check()
            constants = (*(c for c in candidate.constants or () if c.name != name), setting)
            # The panel would otherwise jump to whichever formula is recommended next.
            self.document.look(selected=(self._key,))
            changed = response.changing(replace(candidate, constants=constants, overruling=None))
            self.document.edit_response(f"Set {name}", changed, (self._key, name, changes.get("fixed")))

    def _try(self, name: str, **changes: Any) -> None:
        self.problem.say(attempt(lambda: self._set(name, **changes)))

    def _fix(self, name: str, fixed: bool) -> None:
        shown = self.document.focus
        fit = shown.model.fit if shown and shown.model else None
        self._try(name, fixed=fixed, start=fit.constants[name].value if fit and fixed else None)

    def _ask_bounds(self, name: str) -> None:
        setting, form = self._setting(name), QFormLayout()
        empty = {"start": None, "low": -math.inf, "high": math.inf}
        fields = {
            key: NumberField(text)
            for key, text in zip(empty, ("Start at", "At least", "At most"), strict=True)
        }
        for key, field in fields.items():
            field.setPlaceholderText("found from the data" if key == "start" else "no bound")
            field.show_value(math.nan if getattr(setting, key) is None else getattr(setting, key), 15)
            form.addRow(field.accessibleName(), field)

        def apply() -> None:
            self._set(
                name, **{key: empty[key] if math.isnan(f.value()) else f.value() for key, f in fields.items()}
            )

        FormDialog(self, f"Constant {name}", column(form), apply).open()
