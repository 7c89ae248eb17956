"""Widgets that paint a background of their own around some text."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from curvesieve.gui.controls import column, label, tip
from curvesieve.gui.theme import themes


class Card(QPushButton):
    """A button with a heading and wrapped text."""

    def __init__(
        self, heading: str, text: str, clicked: Callable[[], object], tone: str = "", hint: str = ""
    ) -> None:
        super().__init__(autoDefault=False)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAccessibleName(f"{heading}. {text}")
        self.setToolTip(tip(hint))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        title = label(heading, tone, wrap=True)
        font = title.font()
        font.setBold(True)
        title.setFont(font)
        self._body = column(
            title, *([label(text, "" if tone else "muted", wrap=True)] if text else []), margin=7
        )
        self._body.setSpacing(2)
        self.setLayout(self._body)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = themes.current
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.underMouse() or self.hasFocus() else "line"))
            painter.setBrush(theme.colour("paper"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


class Notice(QFrame):
    """A strip in one of the `TONES`, for the sentence that matters most."""

    def __init__(self) -> None:
        super().__init__()
        self._tone = "muted"
        self.setContentsMargins(4, 0, 0, 0)

    def set_tone(self, tone: str) -> None:
        self._tone = tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), themes.current.colour(self._tone, 0.13))
            painter.fillRect(0, 0, 4, self.height(), themes.current.colour(self._tone))
