"""Where formulas are typed. Every keystroke is an edit of the project."""

from PySide6.QtWidgets import QWidget

from curvesieve.core.analysis.results import Assessment
from curvesieve.core.formulas.definitions import defined_name, is_definition
from curvesieve.core.project.candidates import with_definition
from curvesieve.core.project.response import Candidate
from curvesieve.gui.candidates.formula_field import FormulaField
from curvesieve.gui.candidates.remedy import RemedyButton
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
        self._written: Candidate | None = None
        self._finish_wanted = False
        self.title = label(tone="heading")
        self.field = FormulaField("Formula", "")
        self.new = button("New", self.start_new, "Start another formula", "add")
        self.hint = label(tone="muted")
        self.hint.setMinimumWidth(1)
        self.remedy = RemedyButton(document)
        self.remedy.clicked.connect(lambda: self.field.setFocus())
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
        document.analysis_changed.connect(self._analysed)
        self._follow()

    def start_new(self) -> None:
        self.document.look(bayes=False)
        self._begin(None)
        self.field.setFocus()

    def edit_selected(self) -> None:
        selected = self.document.view.selected
        candidate = self.document.project.response.candidate(selected[0]) if len(selected) == 1 else None
        self._begin(None if candidate is None or candidate.is_prediction else candidate)

    def _begin(self, candidate: Candidate | None) -> None:
        self._key, self._original, self._gesture = candidate.key if candidate else None, candidate, object()
        self._written = candidate
        self.field.setText(candidate.text if candidate else "")
        self.field.setCursorPosition(0)
        self._follow()

    def _is_definition(self) -> bool:
        columns = [c.identifier for c in self.document.project.data.table.columns]
        return self._original is None and is_definition(self.field.text(), columns)

    def _typed(self, text: str) -> None:
        document, key, self._finish_wanted = self.document, self._key, False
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
            self._written = changed
            document.edit_response(f"Edit {candidate.name}", response.changing(changed), self._gesture)
        elif not attempt(
            lambda: document.edit_response("Add formula", response.adding([Candidate(text)]), self._gesture)
        ):
            self._key = document.project.response.candidates[-1].key
            document.look(selected=(self._key,))
            self._follow()

    def _finish(self) -> None:
        text, document, self._finish_wanted = self.field.text(), self.document, False
        if self._is_definition():
            name = defined_name(text)
            if problem := attempt(
                lambda: document.edit(f"Define {name}", with_definition(document.project, text))
            ):
                self._say(problem, "fault")
                return
            document.announced.emit(f"Formulas can now call {name}.")
        elif self._key and self._row() is None and not self.document.problem:
            self._finish_wanted = True  # Enter has overtaken the analysis.
            return
        elif self.remedy.isVisible():
            self.remedy.click()
        elif (found := self._row()) and found.error:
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
        if candidate and candidate != (self._written or candidate):
            # It was changed elsewhere, and Escape takes back only what is typed from here on.
            self._original, self._gesture = candidate, object()
        self._written = candidate
        if candidate and candidate.text != self.field.text():
            self.field.setText(candidate.text)
        name = f"Editing {candidate.name[:24]}:  " if candidate else ""
        self.title.setText(f"{name}{project.response.column[:24]} =")
        x = (*project.response.inputs, "x")[0]
        self.field.setPlaceholderText(f"Type a formula, such as 2.5 + 0.3*ln({x}), or a*{x}^b to fit a and b")
        columns = [c.identifier for c in project.data.table.columns if c.kind != "text"]
        self.field.offer([*columns, *(f"{defined_name(text)}(" for text in project.definitions)])
        self.new.setEnabled(candidate is not None)
        self._explain()

    def _row(self) -> Assessment | None:
        """The analysis of the text as it stands, if it has arrived."""
        found = self.document.analysis.find(self._key) if self.document.analysis else None
        return found if found and found.candidate.text == self.field.text() else None

    def _analysed(self) -> None:
        self._explain()
        if self._finish_wanted and self._row():
            self._finish()

    def _explain(self) -> None:
        error = self.remedy.offer(self._row())
        self.field.underline(error)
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
