"""A line for typing a formula or a rule, with completion and the error underlined in place."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit

from curvesieve.core.formulas.functions import NAMED
from curvesieve.core.formulas.tokens import MAX_LENGTH, NAME
from curvesieve.core.formulas.tree import FormulaError
from curvesieve.gui.theme import themes

_LAST_WORD = re.compile(rf"(?<![\w.]){NAME}$")


class FormulaField(QLineEdit):
    escaped = Signal()
    pasted_lines = Signal(str)
    """Several lines were pasted, which one line cannot hold."""

    def __init__(self, name: str, example: str) -> None:
        # One more than the limit, so that too long a formula is refused and not silently cut.
        super().__init__(placeholderText=example, maxLength=MAX_LENGTH + 1)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.fault: tuple[int, int] | None = None
        self._words = QStringListModel(self)
        self.choices = QCompleter(self._words, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        self.choices.setWidget(self)
        self.choices.activated.connect(self._complete)
        self.textEdited.connect(self._suggest)

    def offer(self, names: Sequence[str]) -> None:
        """Complete these names as well as the functions."""
        words = [*names, *(f"{function}(" for function in sorted(NAMED))]
        if words != self._words.stringList():
            self._words.setStringList(words)

    def underline(self, error: Exception | None) -> None:
        self.fault = (error.start, error.end) if isinstance(error, FormulaError) else None
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # The project's undo covers typing; the field's own would fight it.
            keys = QKeySequence.StandardKey
            if not self.window().isModal() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                event.ignore()
                return True
        popup = self.choices.popup() if isinstance(event, QKeyEvent) else None
        if (
            popup
            and popup.isVisible()
            and isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
        ):
            key, highlighted = event.key(), popup.currentIndex().data()
            if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
                popup.hide()
                if key == Qt.Key.Key_Tab or (highlighted and key != Qt.Key.Key_Escape):
                    self._complete(highlighted or self.choices.currentCompletion())
                if highlighted or key in (Qt.Key.Key_Tab, Qt.Key.Key_Escape):
                    event.accept()
                    return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and "\n" in QApplication.clipboard().text().strip():
            self.pasted_lines.emit(QApplication.clipboard().text())
            return
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.fault is None:
            return
        text, advance = self.text(), self.fontMetrics().horizontalAdvance
        origin = self.cursorRect().center().x() + 1 - advance(text[: self.cursorPosition()])
        left, right = (origin + advance(text[:index]) for index in self.fault)
        foot = self.cursorRect().bottom() + 0.5
        steps = range(max(left, 2), min(max(right, left + 8), self.width() - 2) + 1, 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(themes.current.colour("fault"), 1.2))
            painter.drawPolyline(QPolygonF([QPointF(x, foot + i % 2 * 2 - 1) for i, x in enumerate(steps)]))

    def _word(self) -> str:
        word = _LAST_WORD.search(self.text()[: self.cursorPosition()][-80:])
        return word[0] if word else ""

    def _suggest(self) -> None:
        word, popup = self._word(), self.choices.popup()
        self.choices.setCompletionPrefix(word)
        if (
            popup
            and len(word) > 1
            and word not in self._words.stringList()
            and self.choices.completionCount()
        ):
            place = self.cursorRect()
            place.setWidth(popup.sizeHintForColumn(0) + 40)
            self.choices.complete(place)
        elif popup:
            popup.hide()

    def _complete(self, word: str) -> None:
        self.cursorBackward(True, len(self._word()))
        self.insert(word)
        if popup := self.choices.popup():
            popup.hide()
