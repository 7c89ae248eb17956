"""Where formulas are typed. Every keystroke is an edit of the project."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from curvesieve.core.analysis.models import NotAnInput
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.formulas.definitions import defined_name, is_definition
from curvesieve.core.formulas.formula import UnknownName
from curvesieve.core.project.candidates import columns_used, with_definition
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.gui.candidates.formula_field import FormulaField
from curvesieve.gui.controls import button, column, label, row, set_tone, tip
from curvesieve.gui.document import Document, attempt


class FormulaBar(QWidget):
    """Typing starts a new candidate, or changes the one picked in the table. Enter ends; Escape takes it back."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._key: int | None = None
        self._original: Candidate | None = None
        self._gesture = object()
        self._remedy: tuple[str, Callable[[Project, Candidate], Project]] | None = None
        self.title = label(tone="heading")
        self.field = FormulaField("Formula", "")
        self.new = button("New", self.start_new, "Start another formula", "add")
        self.hint = label(tone="muted")
        self.hint.setMinimumWidth(1)
        self.remedy = button("", self._apply_remedy)
        self.remedy.hide()
        self.hint.setMinimumHeight(self.remedy.sizeHint().height())
        self.first_row, self.second_row = (
            row(self.title, self.field, self.new),
            row(self.hint, self.remedy, None),
        )
        self.setLayout(column(self.first_row, self.second_row))

        self.field.textEdited.connect(self._typed)
        self.field.returnPressed.connect(self._finish)
        self.field.escaped.connect(self._take_back)
        document.project_changed.connect(self._follow)
        document.view_changed.connect(self._follow)
        document.analysis_changed.connect(self._explain)
        self._follow()

    def start_new(self) -> None:
        self._begin(None)
        self.field.setFocus()

    def edit_selected(self) -> None:
        selected = self.document.view.selected
        candidate = self.document.project.response.candidate(selected[0]) if len(selected) == 1 else None
        self._begin(None if candidate is None or candidate.is_prediction else candidate)

    def _begin(self, candidate: Candidate | None) -> None:
        self._key, self._original, self._gesture = candidate.key if candidate else None, candidate, object()
        self.field.setText(candidate.text if candidate else "")
        self.field.setCursorPosition(0)
        self._follow()

    def _is_definition(self) -> bool:
        columns = [c.identifier for c in self.document.project.data.table.columns]
        return self._original is None and is_definition(self.field.text(), columns)

    def _typed(self, text: str) -> None:
        document, key = self.document, self._key
        response = document.project.response
        candidate = response.candidate(key)
        if self._original is None and (not text.strip() or self._is_definition()):
            self._key = None
            document.edit_response("Add formula", response.removing({key or 0}), self._gesture)
            self._explain()
        elif candidate:
            changed = (
                self._original if self._original and text == self._original.text else candidate.retyped(text)
            )
            document.edit_response(f"Edit {candidate.name}", response.changing(changed), self._gesture)
        elif not attempt(
            lambda: document.edit_response("Add formula", response.adding([Candidate(text)]), self._gesture)
        ):
            self._key = document.project.response.candidates[-1].key
            document.look(selected=(self._key,))
            self._follow()

    def _finish(self) -> None:
        text, document = self.field.text(), self.document
        if self._is_definition():
            name = defined_name(text)
            if problem := attempt(
                lambda: document.edit(f"Define {name}", with_definition(document.project, text))
            ):
                self._say(problem, "fault")
                return
            document.announced.emit(f"Formulas can now call {name}.")
        elif self._remedy:
            self._apply_remedy()
        elif self._error():
            return
        self._begin(None)

    def _take_back(self) -> None:
        response = self.document.project.response
        before = response.changing(self._original) if self._original else response.removing({self._key or 0})
        self.document.edit_response("Take back", before, self._gesture)
        self._begin(None)

    def _follow(self) -> None:
        """Keep up with undo, with removals and with a selection made elsewhere."""
        project = self.document.project
        candidate = project.response.candidate(self._key)
        if self._key is not None and (candidate is None or self.document.view.selected != (self._key,)):
            self._begin(None)
            return
        if candidate and candidate.text != self.field.text():
            self.field.setText(candidate.text)
        name = f"{candidate.name[:24]}: " if candidate else ""
        self.title.setText(f"{name}{project.response.column[:24]} =")
        x = (*project.response.inputs, "x")[0]
        self.field.setPlaceholderText(f"Type a formula, such as 2.5 + 0.3*ln({x}), or a*{x}^b to fit a and b")
        columns = [c.identifier for c in project.data.table.columns if c.kind != "text"]
        self.field.offer([*columns, *(f"{defined_name(text)}(" for text in project.definitions)])
        self.new.setEnabled(candidate is not None)
        self._explain()

    def _error(self) -> Exception | None:
        """What the analysis found wrong with the text as it stands."""
        analysis = self.document.analysis
        found = analysis.by_key.get(self._key) if analysis and self._key else None
        return found.error if found and found.candidate.text == self.field.text() else None

    def _explain(self) -> None:
        error = self._error()
        self.field.underline(error)
        self._remedy = None
        candidate = self.document.project.response.candidate(self._key)
        if isinstance(error, NotAnInput):
            self._remedy = f"Use {', '.join(error.columns)[:40]} as input", _with_inputs
        elif isinstance(error, UnknownName) and candidate and self.document.analysis:
            try:
                constants = read_equation(candidate.text, self.document.analysis.study.scope).constants
            except InputError as slip:
                self.field.underline(error := slip)
            else:
                self._remedy = f"Fit {', '.join(constants)[:40]}", _with_fit
        self.remedy.setVisible(bool(self._remedy))
        if self._remedy:
            self.remedy.setText(self._remedy[0])
        if error:
            self._say(str(error), "fault")
        elif self._is_definition():
            self._say(
                f"Press Enter to define {defined_name(self.field.text())} for use in formulas.", "muted"
            )
        else:
            self._say("Enter finishes; Esc takes the change back." if self._key else "", "muted")

    def _say(self, text: str, tone: str) -> None:
        self.hint.setText(text[:300])
        self.hint.setToolTip(tip(text))
        set_tone(self.hint, tone)

    def _apply_remedy(self) -> None:
        document = self.document
        candidate = document.project.response.candidate(self._key)
        if self._remedy and candidate:
            label, change = self._remedy
            document.announced.emit(
                attempt(lambda: document.edit(label, change(document.project, candidate)))
            )
            self.field.setFocus()


def _with_inputs(project: Project, candidate: Candidate) -> Project:
    """Make inputs of the columns that the formula uses. A first formula overrides the first guess."""
    response, used = project.response, columns_used(project, [candidate])
    kept = response.inputs if response.candidates[1:] or response.rules else ()
    return project.with_response(replace(response, inputs=tuple(dict.fromkeys(kept + used))))


def _with_fit(project: Project, candidate: Candidate) -> Project:
    fitted = replace(candidate, constants=())
    return _with_inputs(project.with_response(project.response.changing(fitted)), fitted)
