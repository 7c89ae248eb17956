"""What the dialogs for tables and for formulas share: they read in the background whenever a choice changes."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QWidget

from curvesieve.core.progress import Progress
from curvesieve.gui.cards import Notice
from curvesieve.gui.controls import Message, button, clear, column, label, row
from curvesieve.gui.jobs import Job

_PAUSE_MS = 200


class ImportDialog(QDialog):
    """A banner for questions and problems, a preview, and a line with the summary and the buttons."""

    def __init__(self, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(1080, 640)
        self.message, self.answers = Message(""), row()
        self.banner = Notice()
        self.banner.setLayout(column(self.message, row(self.answers, None), margin=7))
        self.banner.hide()
        self.summary = label()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(160)
        self._progress.hide()
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = self._buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self._job = Job(self)
        self._job.progressed.connect(lambda fraction, _: self._progress.setValue(round(100 * fraction)))
        self._job.busy_changed.connect(self._progress.setVisible)
        self._job.failed.connect(self._fail)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)

    def _work(self) -> Callable[[Progress], object]:
        """The reading that the present choices ask for."""
        raise NotImplementedError

    def _show(self, result: Any) -> None:
        """Preview what the work returned, and enable the import if it can be used."""
        raise NotImplementedError

    def _start(self, body: QWidget, tools: Iterable[QWidget], result: object) -> None:
        """Lay the dialog out, and show a result that is already there or else read."""
        bottom = row(*tools, self.summary, self._progress, None, self._buttons)
        layout = column(self.banner, body, bottom, margin=9)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self.import_button.setDefault(True)
        if result:
            self._show(result)
        else:
            self._read()

    def _read_soon(self) -> None:
        self._job.cancel()
        self.import_button.setEnabled(False)
        self.summary.setText("Reading…")
        self._pause.start()

    def _read(self) -> None:
        self._read_soon()
        self._pause.stop()
        self._progress.setValue(0)
        self._job.start(self._work(), self._show)

    def _say(self, text: str, tone: str, answers: Iterable[tuple[str, Callable[[], object]]] = ()) -> None:
        self.message.say(text)
        clear(self.answers)
        for caption, chosen in answers:
            self.answers.addWidget(button(caption, chosen))
        self.banner.set_tone(tone)
        self.banner.setVisible(bool(text))

    def _fail(self, problem: str) -> None:
        self.summary.setText("")
        self._say(problem, "fault")

    def done(self, result: int) -> None:
        self._pause.stop()
        self._job.cancel()
        super().done(result)
