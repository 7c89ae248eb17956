"""The key to a figure, laid out in rows above it so that it hides nothing."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from curvesieve.core.figures.figure import Band, Figure, Line, Map, Points
from curvesieve.gui.plots.painting import FAINT, band_colour, map_colours, paint_symbols
from curvesieve.gui.theme import Theme

_SAMPLE, _GAP, _BAR, _LONGEST = 24, 12, 120, 340

Entry = Line | Points | Band | Map


class Legend:
    """Every layer that fits. Emphasised curves are the last to be left out, and the rest are counted."""

    def __init__(self, figure: Figure, metrics: QFontMetricsF, width: float, most_rows: int) -> None:
        self._metrics, self._line = metrics, metrics.height() + 2
        lines = sorted(figure.lines, key=lambda line: line.candidate or 0)
        layers: list[Entry] = [
            *([figure.map] if figure.map else []),
            *lines,
            *figure.points[::-1],
            *figure.bands,
        ]
        entries = [(layer, *self._measure(layer, layer.label, width)) for layer in layers if layer.label]
        spare = [entry for entry in entries if isinstance(entry[0], Line) and entry[0].width <= 2]
        dropped = 0
        while True:
            more = [(None, *self._measure(None, f"and {dropped} more", width))] if dropped else []
            self._placed: list[tuple[QRectF, Entry | None, str]] = []
            left = top = 0.0
            for layer, text, room in (*entries, *more):
                if left and left + room > width:
                    left, top = 0.0, top + self._line
                self._placed.append((QRectF(left, top, room, self._line), layer, text))
                left += room + _GAP
            if top < (most_rows - 0.5) * self._line or len(entries) < 2:
                break
            entries.remove(spare.pop() if spare else entries[-1])
            dropped += 1
        self.width = max((box.right() for box, _, _ in self._placed), default=0.0)
        self.height = max((box.bottom() for box, _, _ in self._placed), default=0.0)

    def paint(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        """In the painter's font, which is the one that was measured."""
        for box, layer, text in self._placed:
            left, middle = corner.x() + box.left(), corner.y() + box.center().y()
            texts = [(left + _SAMPLE * bool(layer), text)]
            if isinstance(layer, Map):
                (low, high), colours = _ends(layer), map_colours(layer, theme)
                start = left + self._metrics.horizontalAdvance(text + low)
                for step, colour in enumerate(colours):
                    share = step / len(colours)
                    painter.fillRect(QRectF(start + share * _BAR, middle - 5, (1 - share) * _BAR, 10), colour)
                texts = [(left, text + low), (start + _BAR, high)]
            elif isinstance(layer, Band):
                painter.fillRect(QRectF(left, middle - 5, 18, 10), band_colour(layer, theme))
            elif layer:
                colour = theme.colour(layer.ink, FAINT if layer.faint else 1)
                if isinstance(layer, Line):
                    painter.fillRect(QRectF(left, middle - layer.width / 2, 18, layer.width), colour)
                else:
                    paint_symbols(painter, [QPointF(left + 9, middle)], layer.symbol, colour, theme)
            painter.setPen(theme.colour("text"))
            for x, words in texts:
                painter.drawText(QPointF(x, middle + self._metrics.capHeight() / 2), words)

    def _measure(self, layer: Entry | None, label: str, width: float) -> tuple[str, float]:
        """The label as it will be shown, and the width of the whole entry."""
        advance = self._metrics.horizontalAdvance
        room = _BAR + advance("".join(_ends(layer))) if isinstance(layer, Map) else _SAMPLE
        text = " ".join(label[:500].split())
        text = self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, min(width - room, _LONGEST))
        return text, room + advance(text)


def _ends(picture: Map) -> tuple[str, str]:
    # SVG would drop ordinary spaces at the ends of a text.
    return f"\xa0\xa0\xa0{picture.levels[0]:.6g}\xa0", f"\xa0{picture.levels[-1]:.6g}"
