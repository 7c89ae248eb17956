"""A rule put together by pointing and clicking. Its text is always shown, and can be typed too."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.printer import number_text
from curvesieve.core.rules.reading import read_rule
from curvesieve.gui.candidates.formula_field import FormulaField
from curvesieve.gui.controls import Choice, NumberField, column, configured, label, panel, row
from curvesieve.gui.dialogs import FormDialog

_KINDS = (
    ("stays within bounds", "bounds"),
    ("increases", "increasing"),
    ("decreases", "decreasing"),
    ("bends upwards (convex)", "convex"),
    ("bends downwards (concave)", "concave"),
    ("has a limited number of peaks and dips", "turning points"),
)


class RuleDialog(FormDialog):
    """`take` gets the text of a rule that reads. The first of `curves` is the one that the controls speak of."""

    def __init__(
        self,
        parent: QWidget,
        curves: Sequence[str],
        inputs: Sequence[str],
        text: str,
        take: Callable[[str], object],
    ) -> None:
        self.form = QFormLayout()
        body = column(self.form)
        super().__init__(parent, "Rule", body, lambda: take(read_rule(self.text.text(), inputs, curves).text))
        self._curves, self._inputs = curves, inputs
        names = [(name, name) for name in inputs]
        self.kind, self.along, self.where = (
            Choice("Kind", _KINDS),
            Choice("Along", names),
            Choice("Where", names),
        )
        self.low, self.high, self.start, self.stop = map(NumberField, ("Lowest", "Highest", "From", "To"))
        self.count = QSpinBox(maximum=99, value=1)
        self.conditional = configured(QCheckBox("Only where"), enabled=bool(inputs))
        self.text = FormulaField("Rule", "such as: if t >= 950 then decreasing")
        self.text.offer([*curves, *inputs, *(word for _, word in _KINDS[1:])])
        self._bounds = panel(row(self.low, label("to"), self.high))
        self._stretch = panel(row(self.where, label("is from"), self.start, label("to"), self.stop))
        self.form.addRow(label(curves[0]), self.kind)
        self.form.addRow("From", self._bounds)
        self.form.addRow("At most", self.count)
        self.form.addRow("Along", self.along)
        self.form.addRow(self.conditional, self._stretch)
        self.form.addRow("As text", self.text)
        for field in (self.low, self.high, self.start, self.stop):
            field.setPlaceholderText("no limit")
            field.textEdited.connect(self._compose)
        for changed in (
            self.kind.chosen,
            self.along.chosen,
            self.where.chosen,
            self.count.valueChanged,
            self.conditional.toggled,
        ):
            changed.connect(self._compose)
        self.text.textEdited.connect(self._check)
        self._compose()
        if text:
            self.text.setText(text)
            self.text.setFocus()

    def _compose(self) -> None:
        kind = self.kind.value
        self.form.setRowVisible(self._bounds, kind == "bounds")
        self.form.setRowVisible(self.count, kind == "turning points")
        self.form.setRowVisible(self.along, kind != "bounds")
        self._stretch.setEnabled(self.conditional.isChecked())
        try:
            claim = f"{kind} in {self.along.value}" + f" <= {self.count.value()}" * (kind == "turning points")
            claim = _between(self.low, self._curves[0], self.high) if kind == "bounds" else claim
            condition = (
                _between(self.start, self.where.value, self.stop) if self.conditional.isChecked() else ""
            )
        except InputError as error:
            self.text.clear()
            self.problem.say(str(error))
            return
        self.text.setText(f"if {condition} then {claim}" if condition and claim else claim)
        self._check()

    def _check(self) -> None:
        problem = None
        try:
            if self.text.text():
                read_rule(self.text.text(), self._inputs, self._curves)
        except InputError as error:
            problem = error
        self.text.underline(problem)
        self.problem.say(str(problem or ""))


def _between(low_field: NumberField, name: str, high_field: NumberField) -> str:
    low, high = low_field.value(), high_field.value()
    if low > high:
        raise InputError(f"The range of {name} is empty: {low:g} is above {high:g}.")
    if math.isnan(high):
        return "" if math.isnan(low) else f"{name} >= {number_text(low)}"
    return ("" if math.isnan(low) else f"{number_text(low)} <= ") + f"{name} <= {number_text(high)}"
