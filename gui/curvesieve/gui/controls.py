"""The small widgets that every panel is made of. None of them reads users' text as markup."""

import html
import math
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import (
    QItemSelectionModel,
    QItemSelectionRange,
    QObject,
    QSignalBlocker,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QAction, QKeySequence, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from curvesieve.core.errors import InputError
from curvesieve.core.tables.dates import format_date, parse_date
from curvesieve.core.tables.numbers import parse_number
from curvesieve.gui.theme import TONES, icon

Made = TypeVar("Made", bound=QObject)
Item = QWidget | QLayout | None
"""None is empty space that stretches."""


def tip(text: str) -> str:
    """A tooltip that wraps, and shows the text as it is."""
    return "<qt>" + html.escape(text[:2000]).replace("\n", "<br>") + "</qt>" if text else ""


def caption(text: str) -> str:
    """Text for a button or a menu, where `&` would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def configured(made: Made, **properties: object) -> Made:
    """The object with Qt properties set; the type stubs know only those of its own class."""
    for name, value in properties.items():
        made.setProperty(name, value)
    return made


def selected_blocks(view: QAbstractItemView) -> list[QItemSelectionRange]:
    """The selection as rectangles, however many cells they hold."""
    selection = view.selectionModel().selection()
    return [selection.at(index) for index in range(selection.count())]


def ignore_selection(header: QHeaderView) -> None:
    """Keep a header from asking about every selected row each time it is painted."""
    header.setSelectionModel(QItemSelectionModel(header.model(), header))


def set_tone(text: QLabel, tone: str) -> None:
    """`tone` is `heading`, one of the `TONES`, or empty."""
    text.setForegroundRole(TONES.get(tone, QPalette.ColorRole.WindowText))
    font = text.font()
    if font.bold() != (tone == "heading"):
        font.setBold(tone == "heading")
        text.setFont(font)


def label(text: str = "", tone: str = "", wrap: bool = False, hint: str = "") -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    set_tone(made, tone)
    made.setToolTip(tip(hint))
    return made


class Message(QLabel):
    """Wrapped text that takes no room while it is empty."""

    def __init__(self, tone: str = "fault") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        set_tone(self, tone)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text[:3000])
        self.setVisible(bool(text))
        if isinstance(self.window(), QDialog):
            QTimer.singleShot(0, self, self._make_room)

    def _make_room(self) -> None:
        """A dialog does not grow by itself for text that wraps."""
        dialog = self.window()
        if dialog.isVisible() and (needed := dialog.heightForWidth(dialog.width())) > dialog.height():
            dialog.resize(dialog.width(), min(needed, dialog.screen().availableSize().height() - 40))


def button(text: str, clicked: Callable[[], object], hint: str = "", picture: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(tip(hint))
    if picture:
        made.setIcon(icon(picture))
    made.clicked.connect(lambda: clicked())
    return made


def small_button(picture: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    made = configured(QToolButton(autoRaise=True), icon=icon(picture), toolTip=tip(name), accessibleName=name)
    made.clicked.connect(lambda: clicked())
    return made


def action(
    parent: QObject,
    text: str,
    triggered: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
    picture: str = "",
    hint: str = "",
) -> QAction:
    made = QAction(text, parent)
    made.setShortcuts(
        [QKeySequence(shortcut)] if isinstance(shortcut, str) else QKeySequence.keyBindings(shortcut)
    )
    if picture:
        made.setIcon(icon(picture))
    if hint:
        made.setToolTip(tip(hint))
    made.triggered.connect(lambda: triggered())
    return made


def _filled(layout: QBoxLayout, items: Iterable[Item], margin: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def row(*items: Item, margin: int = 0) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), items, margin)
    return layout


def column(*items: Item, margin: int = 0) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), items, margin)
    return layout


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    """Delete the widgets in a layout that holds only widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Choice(QComboBox):
    """A drop-down list whose `chosen` fires for the user's choices only, and never for the mouse wheel."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Iterable[tuple[str, object]] = (), hint: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(hint))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._options: list[tuple[str, object]] = []
        self.offer(options)
        self.activated.connect(lambda _: self.chosen.emit(self.value))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self._options else None

    def offer(self, options: Iterable[tuple[str, object]], current: object = None) -> None:
        """Show these texts, each standing for a value."""
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _ in options])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        self.pick(current)

    def pick(self, current: object) -> None:
        self.setCurrentIndex(next((i for i, (_, value) in enumerate(self._options) if value == current), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberField(QLineEdit):
    """A number or a date. `entered` fires on Enter and after a short pause in typing; NaN means empty."""

    entered = Signal(float)
    refused = Signal(str)

    def __init__(self, name: str, hint: str = "", is_date: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(hint))
        self.setMinimumWidth(40)
        self._is_date = is_date
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._send)
        self.textEdited.connect(lambda _: self._pause.start())
        self.editingFinished.connect(lambda: self._send() if self._pause.isActive() else None)

    def value(self) -> float:
        return (parse_date if self._is_date else parse_number)(self.text())

    def show_value(self, value: float, digits: int = 10) -> None:
        """Show a value, unless the user is still typing it."""
        if self.hasFocus() and (self._pause.isActive() or self._means(value)):
            return
        with QSignalBlocker(self):
            self.setText(
                ""
                if not math.isfinite(value)
                else format_date(value)
                if self._is_date
                else f"{value:.{digits}g}"
            )
            self.setCursorPosition(0)

    def _means(self, value: float) -> bool:
        try:
            return self.value() == value or not self.text().strip()
        except InputError:
            return False

    def _send(self) -> None:
        self._pause.stop()
        try:
            self.entered.emit(self.value())
        except InputError as error:
            self.refused.emit(str(error))
