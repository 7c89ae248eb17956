"""The list of what the engineer knows about the response."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from curvesieve.core.rules.reading import with_input_named
from curvesieve.gui.cards import Card
from curvesieve.gui.controls import button, clear, column, panel, row, small_button
from curvesieve.gui.document import Document
from curvesieve.gui.setup.rule_dialog import RuleDialog
from curvesieve.gui.setup.thresholds import ask_thresholds


class Rules(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._listed: object = None
        self.cards = column()
        self.add = button(
            "Add rule…", lambda: self._ask(""), "Bounds, trends and shapes that a formula must keep"
        )
        self.thresholds = button(
            "Thresholds…", lambda: ask_thresholds(self, document), "When a swing counts as a fault"
        )
        self.setLayout(column(self.cards, row(self.add, self.thresholds)))
        document.project_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        listed = self.document.project.response.rules
        if listed == self._listed:
            return
        self._listed = listed
        clear(self.cards)
        for text in listed:
            card = Card(text, "", partial(self._ask, text), hint="Click to edit")
            remove = small_button("remove", f"Remove {text}", partial(self._swap, text, ""))
            self.cards.addWidget(panel(row(card, remove)))

    def _ask(self, text: str) -> None:
        response = self.document.project.response
        RuleDialog(self, [response.column], response.inputs, text, partial(self._swap, text)).open()

    def _swap(self, old: str, new: str) -> None:
        response = self.document.project.response
        new = with_input_named(new, response.inputs)
        texts = [new if text == old else text for text in response.rules] if old else [*response.rules, new]
        label = "Edit rule" if old and new else "Add rule" if new else "Remove rule"
        self.document.edit_response(label, replace(response, rules=tuple(dict.fromkeys(filter(None, texts)))))
