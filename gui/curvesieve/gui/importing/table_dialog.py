"""The dialog that shows how a table is read, and lets the user correct it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from curvesieve.core.tables.notes import without_options
from curvesieve.core.tables.options import FIND_OUT, ReadOptions
from curvesieve.core.tables.reading import Reading, examine
from curvesieve.core.tables.table import Table
from curvesieve.gui.importing.table_preview import PREVIEW_ROWS, PreviewView, SourcePreview, TablePreview
from curvesieve.gui.importing.table_settings import CHOICES, TableSettings
from curvesieve.gui.jobs import Job
from curvesieve.gui.panes import split

_ROW_ACTIONS = {
    "header_row": "Names",
    "units_row": "Units",
    "first_row": "First data",
    "last_row": "Last data",
    "skip_rows": "Skipped",
}
_PAUSE_MS = 120


class TableDialog(QDialog):
    """Imports a file, or pasted text if `source` is a string.

    After acceptance `table` holds the result and `options` what is needed to read it again. A `reading`
    already made with the same options is shown at once.
    """

    def __init__(
        self,
        source: Path | str,
        options: ReadOptions = FIND_OUT,
        parent: QWidget | None = None,
        reading: Reading | None = None,
    ) -> None:
        super().__init__(parent)
        self._source = source
        self._reading = Reading(None)
        self.table: Table | None = None
        self.options = options
        self.setWindowTitle(f"Import {source.name}" if isinstance(source, Path) else "Import pasted cells")
        self.settings = TableSettings(options, pasted=isinstance(source, str))
        self._build()
        self.resize(1080, 640)

        self._job = Job(self)
        self._job.progressed.connect(lambda fraction, _: self._progress.setValue(round(100 * fraction)))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self.settings.changed.connect(self._read_soon)
        if reading:
            self._show(reading)
        else:
            self._read_soon()
            self._read()

    def _build(self) -> None:
        settings = QScrollArea(widgetResizable=True)
        settings.setFrameShape(QFrame.Shape.NoFrame)
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        settings.setWidget(self.settings)
        settings.setFixedWidth(self.settings.sizeHint().width() + 16)

        self.banner = _Banner()
        self.table_view = PreviewView("The table as it will be imported")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.table_view, "&Table")
        self.tabs.addTab(self._source_tab(), "As &written")
        self.notes = QPlainTextEdit(readOnly=True, placeholderText="Nothing was skipped or rearranged.")
        self.notes.setAccessibleName("Skipped rows and cells")
        splitter = split(Qt.Orientation.Vertical, {self.tabs: 440, self.notes: 120})
        splitter.setStretchFactor(0, 1)

        self.summary = QLabel()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(160)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.reset_button = QPushButton("All automati&c", autoDefault=False)
        self.reset_button.clicked.connect(lambda: self.settings.set_options(FIND_OUT))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        right = QVBoxLayout()
        right.addWidget(self.banner)
        right.addWidget(splitter, 1)
        top = QHBoxLayout()
        top.addWidget(settings)
        top.addLayout(right, 1)
        bottom = QHBoxLayout()
        for widget in (self.reset_button, self.summary, self._progress):
            bottom.addWidget(widget)
        bottom.addWidget(buttons, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top, 1)
        layout.addLayout(bottom)
        self.import_button.setDefault(True)

    def _source_tab(self) -> QWidget:
        self.source_view = PreviewView("The rows of the file")
        self.source_view.setSelectionBehavior(PreviewView.SelectionBehavior.SelectRows)
        self.source_view.setSelectionMode(PreviewView.SelectionMode.SingleSelection)
        actions = QHBoxLayout()
        actions.addWidget(QLabel("Mark the selected row as"))
        self.row_buttons = {
            field: QPushButton(text, autoDefault=False) for field, text in _ROW_ACTIONS.items()
        }
        for field, button in self.row_buttons.items():
            button.clicked.connect(partial(self._mark_row, field))
            actions.addWidget(button)
        actions.addStretch()
        tab = QWidget()
        layout = QVBoxLayout(tab)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addWidget(self.source_view)
        layout.addLayout(actions)
        return tab

    def _mark_row(self, field: str) -> None:
        number = self._reading.source_rows[self.source_view.currentIndex().row()].number
        skipped = tuple(sorted(set(self.settings.options.skip_rows) ^ {number}))
        self.settings.choose(field, skipped if field == "skip_rows" else number)

    def _enable_row_buttons(self, enabled: bool) -> None:
        for button in self.row_buttons.values():
            button.setEnabled(enabled)

    def _read_soon(self) -> None:
        self._job.cancel()
        self.import_button.setEnabled(False)
        self.summary.setText("Reading…")
        self._progress.setValue(0)
        self._progress.show()
        self._pause.start()

    def _read(self) -> None:
        self._pause.stop()
        self._job.start(partial(examine, self._source, self.settings.options), self._show)

    def _show(self, reading: Reading) -> None:
        same_rows = bool(self._reading.source_rows) and reading.found.sheet == self._reading.found.sheet
        scrolled = self.source_view.verticalScrollBar().value()
        self._reading, table = reading, reading.table
        self.settings.show_reading(reading)
        self.table_view.show_model(TablePreview(table or Table(())))
        start = next((i for i, row in enumerate(reading.source_rows) if row.role != "skipped"), 0)
        source = SourcePreview(reading.source_rows)
        self.source_view.show_model(source, start)
        self.source_view.scrollTo(
            source.index(scrolled if same_rows else max(0, start - 3), 0),
            PreviewView.ScrollHint.PositionAtTop,
        )
        self.source_view.selectionModel().currentChanged.connect(
            lambda index, _: self._enable_row_buttons(index.isValid())
        )
        self._enable_row_buttons(False)
        self.notes.setPlainText("\n".join(map(without_options, table.notes)) if table else "")
        self.notes.setVisible(table is not None)
        self._progress.hide()
        self.import_button.setEnabled(table is not None)
        self.summary.setText(_summary(table) if table else "")
        self.banner.show_reading(reading, self.settings)
        if table is None:
            self.tabs.setCurrentIndex(1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field confirms the field, whose effect the user has yet to see.
        editing = isinstance(self.focusWidget(), QLineEdit | QSpinBox)
        if not (editing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        if self.import_button.isEnabled():
            self.table, self.options = self._reading.table, self._reading.again(self.settings.options)
            super().accept()

    def done(self, result: int) -> None:
        self._pause.stop()
        self._job.cancel()
        super().done(result)


class _Banner(QFrame):
    """Why nothing could be read, or the next question with a button for each answer."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setStyleSheet("#banner { border: 2px solid palette(highlight); border-radius: 4px; }")
        self.label = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.answers: list[QPushButton] = []
        self._layout = QHBoxLayout(self)
        self._layout.addWidget(self.label, 1)
        self.hide()

    def show_reading(self, reading: Reading, settings: TableSettings) -> None:
        while self.answers:
            button = self.answers.pop()
            button.hide()
            button.deleteLater()
        question = reading.questions[0] if reading.questions else None
        self.label.setText(without_options(question.text if question else reading.problem))
        if question:
            for answer in question.answers:
                button = QPushButton(CHOICES[question.field][answer], autoDefault=False)
                button.clicked.connect(partial(settings.choose, question.field, answer))
                self._layout.addWidget(button)
                self.answers.append(button)
        self.setVisible(bool(self.label.text()))


def _summary(table: Table) -> str:
    cut = f"; the first {PREVIEW_ROWS:,} rows are shown" if table.rows > PREVIEW_ROWS else ""
    width = len(table.columns)
    return f"{table.rows:,} row{'s' * (table.rows > 1)}, {width:,} column{'s' * (width > 1)}{cut}"
