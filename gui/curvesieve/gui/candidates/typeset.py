"""A formula shown as in a book."""

from PySide6.QtCore import QRectF, QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from curvesieve.core.figures.typesetting import typeset
from curvesieve.core.formulas.tree import Node
from curvesieve.gui.jobs import Job
from curvesieve.gui.theme import themes

_LEADING = 5


class Typeset(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[QSvgRenderer] = []
        self.job = Job(self)
        self._subject: tuple[str, Node] | None = None
        # Typesetting is pure Python and would compete with the analysis of the next keystroke.
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._set)
        themes.changed.connect(self._set)

    def show_formula(self, response: str, tree: Node | None) -> None:
        subject = (response, tree) if tree else None
        if subject != self._subject:
            self._subject = subject
            self._pause.start()

    def _set(self) -> None:
        subject, colour, width = self._subject, themes.current.text, self.width()
        self.job.start(lambda _: typeset(*subject, colour, width) if subject else [], self._show)

    def _show(self, pictures: list[bytes]) -> None:
        self.lines = [QSvgRenderer(picture) for picture in pictures]
        self._fit()
        self.update()

    def _boxes(self) -> list[QRectF]:
        widest = max((line.viewBoxF().width() for line in self.lines), default=1)
        scale, top, boxes = min(1, self.width() / widest), float(_LEADING), []
        for line in self.lines:
            size = line.viewBoxF().size() * scale
            boxes.append(QRectF(0, top, size.width(), size.height()))
            top += size.height() + _LEADING
        return boxes

    def _fit(self) -> None:
        self.setFixedHeight(round(self._boxes()[-1].bottom()) + _LEADING if self.lines else 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width() and self._subject:
            self._fit()
            self._pause.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, box in zip(self.lines, self._boxes(), strict=True):
                line.render(painter, box)
