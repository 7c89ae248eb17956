"""The dialog that shows how a table is read, and lets the user correct it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit, QScrollArea, QSpinBox, QTabWidget, QWidget

from curvesieve.core.progress import Progress
from curvesieve.core.tables.notes import without_options
from curvesieve.core.tables.options import FIND_OUT, ReadOptions
from curvesieve.core.tables.reading import Reading, examine
from curvesieve.core.tables.table import Table
from curvesieve.gui.controls import button, column, label, panel, row
from curvesieve.gui.importing.import_dialog import ImportDialog
from curvesieve.gui.importing.table_preview import PREVIEW_ROWS, PreviewView, SourcePreview, TablePreview
from curvesieve.gui.importing.table_settings import CHOICES, TableSettings
from curvesieve.gui.panes import split

_ROW_ACTIONS = {
    "header_row": "Names",
    "units_row": "Units",
    "first_row": "First data",
    "last_row": "Last data",
    "skip_rows": "Skipped",
}


class TableDialog(ImportDialog):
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
        super().__init__(
            f"Import {source.name}" if isinstance(source, Path) else "Import pasted cells", parent
        )
        self._source = source
        self._reading = Reading(None)
        self.table: Table | None = None
        self.options = options
        self.settings = TableSettings(options, pasted=isinstance(source, str))
        self.settings.changed.connect(self._read_soon)
        self.reset_button = button("All automati&c", lambda: self.settings.set_options(FIND_OUT))
        self._start(self._body(), [self.reset_button], reading)

    def _body(self) -> QWidget:
        settings = QScrollArea(widgetResizable=True)
        settings.setFrameShape(QFrame.Shape.NoFrame)
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        settings.setWidget(self.settings)
        settings.setFixedWidth(self.settings.sizeHint().width() + 16)

        self.table_view = PreviewView("The table as it will be imported")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.table_view, "&Table")
        self.tabs.addTab(self._source_tab(), "As &written")
        self.notes = QPlainTextEdit(readOnly=True, placeholderText="Nothing was skipped or rearranged.")
        self.notes.setAccessibleName("Skipped rows and cells")
        splitter = split(Qt.Orientation.Vertical, {self.tabs: 440, self.notes: 120})
        splitter.setStretchFactor(0, 1)
        layout = row(settings, splitter)
        layout.setStretchFactor(splitter, 1)
        return panel(layout)

    def _source_tab(self) -> QWidget:
        self.source_view = PreviewView("The rows of the file")
        self.source_view.setSelectionBehavior(PreviewView.SelectionBehavior.SelectRows)
        self.source_view.setSelectionMode(PreviewView.SelectionMode.SingleSelection)
        self.row_buttons = {
            field: button(text, partial(self._mark_row, field)) for field, text in _ROW_ACTIONS.items()
        }
        actions = row(label("Mark the selected row as"), *self.row_buttons.values(), None)
        return panel(column(self.source_view, actions, margin=4))

    def _mark_row(self, field: str) -> None:
        number = self._reading.source_rows[self.source_view.currentIndex().row()].number
        skipped = tuple(sorted(set(self.settings.options.skip_rows) ^ {number}))
        self.settings.choose(field, skipped if field == "skip_rows" else number)

    def _enable_row_buttons(self, enabled: bool) -> None:
        for each in self.row_buttons.values():
            each.setEnabled(enabled)

    def _work(self) -> Callable[[Progress], Reading]:
        return partial(examine, self._source, self.settings.options)

    def _show(self, reading: Reading) -> None:
        same_rows = bool(self._reading.source_rows) and reading.found.sheet == self._reading.found.sheet
        scrolled = self.source_view.verticalScrollBar().value()
        self._reading, table = reading, reading.table
        self.settings.show_reading(reading)
        self.table_view.show_model(TablePreview(table or Table(())))
        start = next((i for i, each in enumerate(reading.source_rows) if each.role != "skipped"), 0)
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
        self.import_button.setEnabled(table is not None)
        self.summary.setText(_summary(table) if table else "")
        if reading.questions:
            question = reading.questions[0]
            choose, captions = partial(self.settings.choose, question.field), CHOICES[question.field]
            answers = [(captions[answer], partial(choose, answer)) for answer in question.answers]
            self._say(without_options(question.text), "warning", answers)
        else:
            self._say(without_options(reading.problem), "fault")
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


def _summary(table: Table) -> str:
    cut = f"; the first {PREVIEW_ROWS:,} rows are shown" if table.rows > PREVIEW_ROWS else ""
    width = len(table.columns)
    return f"{table.rows:,} row{'s' * (table.rows > 1)}, {width:,} column{'s' * (width > 1)}{cut}"
