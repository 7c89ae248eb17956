"""The key to a figure, laid out in rows above it so that it hides nothing."""

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from curvesieve.core.figures.figure import Band, Figure, Line, Map, Points
from curvesieve.gui.plots.painting import FAINT, band_colour, map_colours, paint_symbols
from curvesieve.gui.theme import Theme

MOST_LINES = 10
"""With more curves than this only the emphasised ones are named; the table names the rest."""
_SAMPLE, _GAP, _BAR = 24, 14, 200

Entry = Line | Points | Band | Map


class Legend(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self._entries: list[Entry] = []
        self._places: list[tuple[QRectF, str]] = []

    def describe(self, figure: Figure) -> None:
        lines = sorted((line for line in figure.lines if line.label), key=lambda line: line.candidate or 0)
        if len(lines) > MOST_LINES:
            lines = [line for line in lines if line.width > 2][:MOST_LINES]
        layers: list[Entry] = [
            *lines,
            *figure.points[::-1],
            *figure.bands,
            *([figure.map] if figure.map else []),
        ]
        self._entries = [layer for layer in layers if layer.label]
        self._arrange()

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def _arrange(self) -> None:
        metrics = QFontMetricsF(self.font())
        height, left, top = metrics.height() + 3, 0.0, 0.0
        self._places = []
        for entry in self._entries:
            text = metrics.elidedText(entry.label, Qt.TextElideMode.ElideRight, 260)
            width = _SAMPLE + metrics.horizontalAdvance(text) + _GAP
            if isinstance(entry, Map):
                width += _BAR + sum(metrics.horizontalAdvance(end) for end in _ends(entry))
            if left and left + width > self.size().width():
                left, top = 0.0, top + height
            self._places.append((QRectF(left, top, width, height), text))
            left += width
        self.setFixedHeight(top + height + 3)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        theme = self.theme
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for entry, (box, text) in zip(self._entries, self._places, strict=True):
            middle = QPointF(box.left() + 9, box.center().y())
            if isinstance(entry, Map):
                self._paint_scale(painter, entry, box, text)
                continue
            if isinstance(entry, Band):
                painter.fillRect(QRectF(-9, -5, 18, 10).translated(middle), band_colour(entry, theme))
            elif isinstance(entry, Line):
                painter.setPen(
                    QPen(theme.colour(entry.ink, FAINT if entry.faint else 1), max(entry.width, 2))
                )
                painter.drawLine(QLineF(-8, 0, 8, 0).translated(middle))
            else:
                paint_symbols(
                    painter,
                    [middle],
                    entry.symbol,
                    theme.colour(entry.ink, FAINT if entry.faint else 1),
                    theme,
                )
            painter.setPen(theme.colour("text"))
            painter.drawText(box.adjusted(_SAMPLE, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_scale(self, painter: QPainter, picture: Map, box: QRectF, text: str) -> None:
        low, high = _ends(picture)
        start = box.left() + painter.fontMetrics().horizontalAdvance(text + low)
        colours = map_colours(picture, self.theme)
        for step, colour in enumerate(colours):
            width = _BAR / len(colours)
            painter.fillRect(
                QRectF(start + step * width, box.top() + 3, width + 0.5, box.height() - 6), colour
            )
        painter.setPen(self.theme.colour("text"))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text + low)
        painter.drawText(
            box.adjusted(start + _BAR - box.left(), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, high
        )


def _ends(picture: Map) -> tuple[str, str]:
    step = "" if picture.monochrome else f", in steps of {picture.levels[1] - picture.levels[0]:.3g}"
    return f"   {picture.levels[0]:.6g} ", f" {picture.levels[-1]:.6g}{step}"
