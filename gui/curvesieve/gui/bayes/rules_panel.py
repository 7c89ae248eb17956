"""The rules of the fit, each with its confidence."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from curvesieve.core.analysis.bayes_case import inputs_of
from curvesieve.core.bayes.setup import CONFIDENCES, BayesRule
from curvesieve.core.project.bayes_edits import curves_of, with_edited_rule
from curvesieve.gui.bayes.card_list import CardList
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.cards import Card
from curvesieve.gui.controls import (
    Choice,
    button,
    column,
    configured,
    label,
    panel,
    row,
    small_button,
    tip,
)
from curvesieve.gui.setup.rule_dialog import RuleDialog

_CONFIDENCES = dict(
    zip(CONFIDENCES, ("a hunch", "probably true", "I am sure", "a law of the process"), strict=True)
)
_TERMS = (
    ("How often it is broken (proportion)", "proportion"),
    ("How far it is broken (distance)", "distance"),
    ("Its value on each row, for y = … (piecewise)", "piecewise"),
)


class BayesRuleDialog(RuleDialog):
    """The rule dialog, with how the rule enters the fit."""

    def __init__(self, parent: QWidget, session: Session, rule: BayesRule) -> None:
        project = session.document.project
        curves, inputs = curves_of(project), inputs_of(project)
        super().__init__(parent, curves, inputs, rule.text, partial(self._take, session, rule))
        words = [(f"{word.capitalize()}: {meaning}", word) for word, meaning in _CONFIDENCES.items()]
        self.confidence, self.term = Choice("Confidence", words), Choice("Judged by", _TERMS)
        self.confidence.pick(rule.confidence)
        self.term.pick(rule.term)
        self.effect_only = configured(
            QCheckBox("Constrain this input's effect only"), checked=rule.effect_only
        )
        self.effect_only.setToolTip(
            tip("The rule gets a free offset, so it holds the slope and leaves the level alone.")
        )
        self.adopted = configured(
            QCheckBox("Adopt: recommend the fit with it, earned or not"), checked=rule.adopted
        )
        if session.setup.model == "logistic":
            self.form.addRow(
                "", label("Here the response is the probability of class 1, as in y >= 0.5.", "muted")
            )
        elif curves[1:]:
            self.form.addRow("", label(f"Curves can be compared, as in {curves[0]} <= {curves[1]}.", "muted"))
        self.form.addRow("Confidence", self.confidence)
        self.form.addRow("Judged by", self.term)
        self.form.addRow("", self.effect_only)
        self.form.addRow("", self.adopted)

    def _take(self, session: Session, old: BayesRule, text: str) -> None:
        new = replace(
            old,
            text=text,
            confidence=self.confidence.value,
            term=self.term.value,
            effect_only=self.effect_only.isChecked(),
            adopted=self.adopted.isChecked(),
        )
        document = session.document
        document.edit("Edit rule" if old.text else "Add rule", with_edited_rule(document.project, old, new))


class RulesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.cards = session, CardList[tuple[BayesRule, bool]](lambda pair: self._card(*pair))
        self.add = button("Add rule…", lambda: self._ask(BayesRule()), "What you know about the curve", "add")
        self.setLayout(column(self.cards, self.add))
        session.document.project_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        shared = self.session.document.project.response.rules
        self.cards.offer([(rule, rule.text in shared) for rule in self.session.setup.all_rules(shared)])

    def _card(self, rule: BayesRule, shared: bool) -> QWidget:
        origin = "Of the response" if shared else "Discovered" if rule.grammar else "Typed"
        facts = [
            origin + ("" if rule.cost is None else f", cost {rule.cost:.6g}"),
            f"{rule.confidence} confidence",
        ]
        facts += ["effect only"] * rule.effect_only + ["adopted"] * rule.adopted
        used = configured(
            QCheckBox(), checked=rule.used, accessibleName=f"Use {rule.text}", toolTip=tip("Use this rule")
        )
        session = self.session
        used.clicked.connect(
            lambda on: session.edit("Use rule", session.setup.with_rule(replace(rule, used=on)))
        )
        card = Card(rule.text, " · ".join(facts), partial(self._ask, rule), hint="Click to edit")
        remove = small_button(
            "remove",
            "Remove this rule",
            lambda: session.edit("Remove rule", session.setup.without_rule(rule.text)),
        )
        remove.setEnabled(not shared)
        layout = row(used, card, remove)
        layout.setStretch(1, 1)
        return panel(layout)

    def _ask(self, rule: BayesRule) -> None:
        BayesRuleDialog(self, self.session, rule).open()
