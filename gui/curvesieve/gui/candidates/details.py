"""Everything about the selected candidate: its form, its verdict and what to do next."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from curvesieve.core.analysis.fields import MAIN_FIELDS, applicable, undefined_reasons, verdict_text
from curvesieve.core.analysis.finding_formulas import refitted, rounded
from curvesieve.core.analysis.results import Assessment, Study
from curvesieve.core.errors import InputError
from curvesieve.core.project.response import Candidate, Overruling
from curvesieve.core.verdicts.verdict import Finding
from curvesieve.gui.candidates.constants import Constants
from curvesieve.gui.candidates.remedy import RemedyButton
from curvesieve.gui.candidates.table_model import MARKS
from curvesieve.gui.candidates.typeset import Typeset
from curvesieve.gui.candidates.use_dialog import UseDialog
from curvesieve.gui.cards import Card
from curvesieve.gui.controls import (
    Message,
    button,
    caption,
    clear,
    column,
    panel,
    row,
    set_tone,
)
from curvesieve.gui.dialogs import ask_text
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.jobs import Job

_EMPTY = "Type a formula below, or import a file of them. Its form, verdict and findings will appear here."
_PROVEN = (
    "Proven defined, bounded and continuous over the operating range, with a shape that the data supports."
)


class Details(QScrollArea):
    zoom_wanted = Signal(int, Finding)
    code_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document = document
        self._listed: object = None
        self.name, self.verdict = Message("heading"), Message()
        self.typeset, self.explanation, self.remarks = Typeset(), Message(""), Message("muted")
        self.findings = column()
        self.use = button(
            "Use…", self._use, "Its value at given inputs, its extremes, solving for a target, predictions"
        )
        self.overrule = button(
            "Overrule…", self._overrule, "Replace the verdict with your own, giving a reason"
        )
        self.refit = button(
            "Refit",
            lambda: self._derive("Refit", refitted),
            "Add a copy whose numbers are fitted to your data",
        )
        self.round = button(
            "Round constants",
            lambda: self._derive("Round constants", rounded),
            "Add a copy with as few digits as the curve allows",
        )
        self.code = button(
            "Code…", self.code_wanted.emit, "The formula for Excel, Python, C, a controller and others"
        )
        self.constants, self.job = Constants(document), Job(self)
        self.job.failed.connect(document.announced)
        self.remedy = RemedyButton(document)
        self.buttons = panel(column(row(self.use, self.code, self.overrule), row(self.refit, self.round)))
        parts = (
            self.name,
            self.typeset,
            self.verdict,
            self.explanation,
            self.remedy,
            self.findings,
            self.buttons,
            self.constants,
            self.remarks,
        )
        self.body = column(*parts, None, margin=8)
        self.setWidget(panel(self.body))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(285)
        document.analysis_changed.connect(self._refresh)
        document.view_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis, shown = self.document.analysis, self.document.focus
        is_formula = bool(shown and shown.model and not shown.candidate.is_prediction)
        self.name.say(shown.name if shown else "")
        self.buttons.setVisible(is_formula)
        tree = shown.model.formula.tree if shown and shown.model and is_formula else None
        self.typeset.show_formula(self.document.project.response.column, tree)
        self._list_findings(shown)
        self.remedy.offer(shown)
        if analysis is None or shown is None:
            self.verdict.say("")
            self.explanation.say("")
            self.remarks.say(_EMPTY if analysis else "")
            return
        mark, tone = MARKS[shown.status]
        words, overruling = verdict_text(shown), shown.overruling
        self.verdict.say(f"{mark} {words[:1].upper()}{words[1:]}" if words else "")
        set_tone(self.verdict, tone)
        proven = (
            _PROVEN + " It keeps your rules." * bool(analysis.study.rules)
            if shown.status == "accepted"
            else ""
        )
        reason = shown.verdict and shown.verdict.reason
        self.explanation.say(
            f"Your reason: {overruling.reason}" if overruling else str(shown.error or reason or proven)
        )
        fields = applicable(self.document.view.fields or MAIN_FIELDS, analysis)
        fit = shown.model.fit if shown.model else None
        self.refit.setEnabled(fit is None)
        said = [
            *(fit.notes if fit else ()),
            *undefined_reasons(shown, analysis, fields),
            shown.candidate.note,
        ]
        if shown.entropy_along and len(analysis.study.grid.axes) > 1:
            said.append(f"Its entropy is highest along {shown.entropy_along}.")
        self.remarks.say("\n".join(filter(None, said)))
        self.overrule.setText("Withdraw" if overruling else "Overrule…")
        self.overrule.setEnabled(shown.verdict is not None)

    def _list_findings(self, shown: Assessment | None) -> None:
        listed = shown and (shown.candidate.key, shown.findings)
        if listed == self._listed:
            return
        self._listed = listed
        clear(self.findings)
        for finding in shown.findings if shown else ():
            assert shown
            heading = f"{finding.kind.capitalize()}{', a warning' if finding.severity == 'warning' else ''}"
            zoom = partial(self.zoom_wanted.emit, shown.candidate.key, finding)
            self.findings.addWidget(
                Card(heading, finding.message, zoom, finding.severity, "Click to zoom to it")
            )
            if finding.safe_range and finding.severity == "fault":
                self.findings.addWidget(self._narrowing(*finding.safe_range))

    def _narrowing(self, name: str, low: float, high: float) -> QWidget:
        def narrow() -> None:
            response = self.document.project.response
            narrower = response.with_range(replace(response.range_of(name), low=low, high=high))
            if problem := attempt(lambda: self.document.edit_response("Narrow the range", narrower)):
                self.document.announced.emit(problem)

        text = caption(f"Limit {name[:10]} to {low:.5g} … {high:.5g}")
        return button(text, narrow, "Narrow the operating range so that it avoids this fault")

    def _derive(self, label: str, make: Callable[[Assessment, Study], Candidate]) -> None:
        document = self.document
        analysis, shown = document.analysis, document.focus

        def add(candidate: Candidate) -> None:
            if analysis and document.project.response.column == analysis.project.response.column:
                document.edit_response(label, document.project.response.adding([candidate]))
                document.look(selected=(document.project.response.candidates[-1].key,))

        if analysis and shown and shown.model:
            self.job.start(lambda _: make(shown, analysis.study), add)

    def _use(self) -> None:
        analysis, shown = self.document.analysis, self.document.focus
        if analysis and shown and shown.model:
            UseDialog(self, analysis, shown).open()

    def _overrule(self) -> None:
        shown, document = self.document.focus, self.document
        candidate = document.project.response.candidate(shown.candidate.key) if shown else None
        if shown is None or candidate is None:
            return
        accepted = shown.status != "accepted"

        def apply(reason: str | None) -> None:
            if reason is not None and not reason.strip():
                raise InputError("Give a reason. The report prints it.")
            overruling = Overruling(accepted, reason.strip(), shown.faults) if reason else None
            changed = document.project.response.changing(replace(candidate, overruling=overruling))
            document.edit_response("Overrule" if reason else "Withdraw overruling", changed)

        # A running search leaves the selected candidate alone.
        document.look(selected=(candidate.key,))
        if shown.overruling:
            apply(None)
        else:
            prompt = (
                f"Why do you {'accept' if accepted else 'reject'} {candidate.name} in spite of its verdict?"
            )
            ask_text(self, "Overrule the verdict", prompt, "", apply)
