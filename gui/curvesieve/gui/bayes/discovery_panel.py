"""Searching for rules, and the proposals to accept or discard."""

from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from curvesieve.core.analysis.bayes_case import inputs_of, kind_to_discover
from curvesieve.core.bayes.trial import Proposal, suitable_kinds
from curvesieve.core.discovery.discover import check_grammar
from curvesieve.core.discovery.kinds import KINDS, kind_named
from curvesieve.gui.bayes.card_list import CardList
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.cards import Card
from curvesieve.gui.controls import Choice, button, column, configured, panel, row, small_button
from curvesieve.gui.dialogs import FormDialog


class GrammarDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        kind = kind_named(kind_to_discover(session.setup))
        edited = session.setup.edited_grammar(kind.name)
        self.text = configured(QPlainTextEdit(edited or kind.grammar), minimumWidth=700, minimumHeight=260)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setAccessibleName("Grammar")

        def apply() -> None:
            text = self.text.toPlainText()
            check_grammar(text, kind)
            session.edit(
                "Edit grammar", session.setup.with_grammar(kind.name, None if text == kind.grammar else text)
            )

        super().__init__(parent, f"Grammar of {kind.name} rules", column(self.text), apply)
        restore = self.buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults)
        restore.clicked.connect(lambda: self.text.setPlainText(kind.grammar))


class DiscoveryPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.cards = session, CardList(self._card)
        self.kind = Choice("Kind of rule", hint="\n".join(f"{k.name}: {k.summary}." for k in KINDS.values()))
        self.input = Choice("Input to search")
        self.grammar = button(
            "Grammar…", lambda: GrammarDialog(self, session).open(), "The rules that are tried"
        )
        self.start = button("Discover", session.discover, "Search the training rows for a rule", "search")
        self.setLayout(column(row(self.kind, self.input), row(self.start, self.grammar), self.cards))
        self.kind.chosen.connect(lambda kind: session.edit("Choose the kind of rule", discover=kind))
        self.input.chosen.connect(lambda name: session.edit("Choose the input to search", discover_on=name))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, setup = self.session, self.session.setup
        kind, inputs = kind_to_discover(setup), inputs_of(session.document.project)
        self.kind.offer([(f"{name.capitalize()} rule", name) for name in suitable_kinds(setup)], kind)
        self.input.offer(
            [("On each input", ""), *((f"On {name}", name) for name in inputs)], setup.discover_on
        )
        self.input.setVisible(len(inputs) > 1)
        self.grammar.setText("Grammar…" if setup.edited_grammar(kind) is None else "Grammar (edited)…")
        self.start.setEnabled(not session.search_job.busy)
        self.cards.offer(session.proposals)

    def _card(self, proposal: Proposal) -> QWidget:
        found, session = proposal.found, self.session
        text = f"Cost {found.cost:.7g} ({KINDS[proposal.rule.grammar].cost})"
        proof = (
            "No rule of the grammar is cheaper."
            if found.proven
            else "The grammar is too large to try every rule."
        )
        hint = f"Click to see it on the plot. Evolved for {found.generations:,} generations. {proof}"
        card = Card(found.text, text, partial(session.show_proposal, proposal), hint=hint)
        accept = button("Accept", partial(session.accept, proposal), "Use this rule in the fit")
        accept.setMaximumWidth(accept.fontMetrics().horizontalAdvance("Accept") + 16)
        return panel(
            row(card, accept, small_button("remove", "Discard this rule", partial(session.discard, proposal)))
        )
