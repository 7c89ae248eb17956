"""A formula in another language, to look at, copy or save."""

from pathlib import Path

from PySide6.QtCore import QLocale, QSettings, Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTabBar, QWidget

from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.analysis.using import is_proven
from curvesieve.core.export.code.catalogue import EXCEL, LANGUAGES, formula_code, write_code
from curvesieve.core.export.code.handover import Handover, hand_over, verdict_sentence
from curvesieve.core.export.code.language import Code
from curvesieve.core.export.code.source_file import default_name
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View
from curvesieve.gui.controls import Message, button, column, label, row
from curvesieve.gui.exporting.errands import errands_for
from curvesieve.gui.file_dialogs import choose_target
from curvesieve.gui.jobs import Job

_SETTING = "export/language"
_LONGEST_PREVIEW = 30_000


class CodeDialog(QDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, chosen: Assessment, view: View) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export “{chosen.name[:80]}”")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 620)
        self._owner, self._analysis, self._row, self._view = parent, analysis, chosen, view
        self._handover: Handover | None = None
        self._text = ""
        self.job = Job(self)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        names = [EXCEL, *LANGUAGES]
        for name in names:
            self.tabs.addTab(name)
        last = str(QSettings().value(_SETTING))
        self.tabs.setCurrentIndex(names.index(last) if last in names else 0)
        self.verdict = Message(
            "good" if is_proven(chosen) else "fault" if chosen.status == "rejected" else "warning"
        )
        self.verdict.say(verdict_sentence(chosen)[:500])
        self.precision, self.problem, self.copied = label(wrap=True), Message(), label(tone="good")
        self.preview, self.notes = QPlainTextEdit(readOnly=True), QPlainTextEdit(readOnly=True)
        self.preview.setAccessibleName("Code")
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.notes.setAccessibleName("Notes")
        self.copy, self.save = button("&Copy", self._copy), button("&Save…", self._choose_file)
        self.copy.setDefault(True)
        buttons = row(self.copied, None, self.copy, self.save, button("Close", self.reject))
        parts = self.verdict, self.precision, self.tabs, self.preview, self.notes, self.problem, buttons
        self.setLayout(column(*parts, margin=12))
        self.tabs.currentChanged.connect(self._write)
        self.job.failed.connect(self.problem.say)
        self._write()

    @property
    def language(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    def save_as(self, path: Path) -> None:
        handover, view = self._handover, self._view
        assert handover
        if self.language == EXCEL:
            errands_for(self._owner).write(
                path, lambda progress: write_workbook(path, handover.analysis, view, [handover.row], progress)
            )
        else:
            errands_for(self._owner).write(path, lambda _: write_code(path, handover))
        self.accept()

    def _write(self) -> None:
        known, analysis, chosen = self._handover, self._analysis, self._row
        language, decimal = self.language, QLocale().decimalPoint()
        QSettings().setValue(_SETTING, language)

        def work(_: Progress) -> tuple[Handover, Code]:
            handover = known or hand_over(analysis, chosen)
            return handover, formula_code(handover, language, decimal)

        for each in (self.copy, self.save):
            each.setEnabled(False)
        self.preview.clear()
        self.copied.clear()
        self.problem.say("")
        self.notes.setVisible(language == EXCEL)
        self.save.setText("&Save as a workbook…" if language == EXCEL else "&Save…")
        self.job.start(work, lambda found: self._show(*found))

    def _show(self, handover: Handover, code: Code) -> None:
        self._handover, self._text = handover, code.text
        self.precision.setText(" ".join(handover.precision.sentences(handover.response.unit)[:2]))
        rest = "\n… The copy and the file hold the rest." * (len(code.text) > _LONGEST_PREVIEW)
        self.preview.setPlainText(code.text[:_LONGEST_PREVIEW] + rest)
        self.notes.setPlainText("\n".join(code.notes)[:_LONGEST_PREVIEW])
        for each in (self.copy, self.save):
            each.setEnabled(True)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
        self.copied.setText("Copied.")

    def _choose_file(self) -> None:
        language, stem = self.language, default_name(self._analysis.study.rows.response.identifier)
        kinds = {"Excel workbook": ".xlsx"} if language == EXCEL else {language: LANGUAGES[language][0]}
        choose_target(self, "Save the formula", kinds, stem, self.save_as)
