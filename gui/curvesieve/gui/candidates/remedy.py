"""The one click that mends a formula with unknown names: fit them, or make inputs of them."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from curvesieve.core.analysis.models import NotAnInput
from curvesieve.core.analysis.results import Assessment
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.formulas.formula import UnknownName
from curvesieve.core.project.candidates import with_inputs_of
from curvesieve.core.project.response import Candidate
from curvesieve.gui.document import Document, attempt


class RemedyButton(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._mended: Candidate | None = None
        self.clicked.connect(self._apply)
        self.hide()

    def offer(self, row: Assessment | None) -> InputError | None:
        """Appear if the row can be mended, and give its error; a typing slip gets its own, sharper one."""
        analysis, error, self._mended = self._document.analysis, row.error if row else None, None
        if row and isinstance(error, NotAnInput):
            self._mended = row.candidate
            self.setText(f"Use {', '.join(error.columns)[:24]} as input")
        elif row and analysis and isinstance(error, UnknownName):
            try:
                constants = read_equation(row.candidate.text, analysis.study.scope).constants
            except InputError as slip:
                error = slip.with_traceback(None)
            else:
                self._mended = replace(row.candidate, constants=())
                self.setText(f"Fit {', '.join(constants)[:30]}")
        self.setVisible(self._mended is not None)
        return error

    def _apply(self) -> None:
        document, mended = self._document, self._mended
        present = document.project.response.candidate(mended.key) if mended else None
        if mended and present and present.text == mended.text:
            project = with_inputs_of(document.project, replace(present, constants=mended.constants))
            document.announced.emit(attempt(lambda: document.edit(self.text(), project)))
