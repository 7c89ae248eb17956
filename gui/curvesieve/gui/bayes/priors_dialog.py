"""The prior of each parameter, in the data's units."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QFrame, QGridLayout, QScrollArea, QWidget

from curvesieve.core.bayes.priors import FAMILIES, Default
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.errors import about
from curvesieve.gui.controls import Choice, NumberField, column, configured, label, panel
from curvesieve.gui.dialogs import FormDialog


class PriorRow:
    """The controls for one parameter."""

    def __init__(self, default: Default, prior: Prior) -> None:
        self.default, name = default, default.prior.parameter
        allowed = (
            ["normal"]
            if default.normal_only
            else [f for f in FAMILIES if f != "normal" or not default.positive]
        )
        self.family = Choice(f"Prior of {name}", [(family, family) for family in allowed])
        self.family.setMinimumContentsLength(10)
        self.fields = NumberField(f"First number of {name}"), NumberField(f"Second number of {name}")
        self.words = label(tone="muted"), label(tone="muted")
        self.widgets = (
            label(name, hint=default.meaning),
            self.family,
            self.words[0],
            self.fields[0],
            self.words[1],
            self.fields[1],
        )
        self.family.chosen.connect(self._name_numbers)
        self.show(prior)

    def show(self, prior: Prior) -> None:
        self.family.pick(prior.family)
        self._name_numbers()
        for field, value in zip(self.fields, (prior.first, prior.second), strict=True):
            field.setText(f"{value:.5g}" if field.isEnabled() else "")
        self._shown = prior, self._texts()

    def prior(self) -> Prior:
        """What was shown, to the last digit, unless the user changed it."""
        prior, texts = self._shown
        if texts == self._texts():
            return prior
        with about(f"In the prior of {prior.parameter}"):
            numbers = [field.value() for field in self.fields[: len(FAMILIES[self.family.value])]]
        return self.default.check(Prior(prior.parameter, self.family.value, *numbers))

    def _texts(self) -> tuple[str, ...]:
        return self.family.value, *(field.text() for field in self.fields)

    def _name_numbers(self) -> None:
        for word, shown, field in zip(
            (*FAMILIES[self.family.value], ""), self.words, self.fields, strict=False
        ):
            shown.setText(word)
            field.setEnabled(bool(word))
            if not word or (self.family.value == "half-normal" and field is self.fields[1]):
                field.setText("0" * bool(word))


class PriorsDialog(FormDialog):
    """`take` gets the priors that differ from the defaults."""

    def __init__(
        self,
        parent: QWidget,
        defaults: Sequence[Default],
        edited: Sequence[Prior],
        take: Callable[[tuple[Prior, ...]], object],
    ) -> None:
        given = {prior.parameter: prior for prior in edited if prior.family in FAMILIES}
        self.rows = [PriorRow(d, given.get(d.prior.parameter, d.prior)) for d in defaults]
        grid = QGridLayout()
        for line, each in enumerate(self.rows):
            for place, widget in enumerate(each.widgets):
                grid.addWidget(widget, line, place)
        area = configured(QScrollArea(widgetResizable=True), minimumWidth=620)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidget(panel(column(grid, None)))
        area.setMinimumHeight(min(grid.sizeHint().height() + 4, 420))
        first = defaults[0]
        text = f"In the data's own units. {first.prior.parameter}: {first.meaning[0].lower()}{first.meaning[1:]}."
        super().__init__(
            parent, "Priors", column(label(text, "muted", wrap=True), area), lambda: take(self._edited())
        )
        self.buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(self._restore)

    def _edited(self) -> tuple[Prior, ...]:
        return tuple(prior for each in self.rows if (prior := each.prior()) != each.default.prior)

    def _restore(self) -> None:
        for each in self.rows:
            each.show(each.default.prior)
