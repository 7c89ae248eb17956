"""A figure laid out for print: black on white, framed, with its key above.

No widget takes part, so a worker can paint it, and the axes and the curves share one `Frame` on any device.
"""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from curvesieve.core.export.thinning import points_to_keep
from curvesieve.core.figures.figure import Figure, Line, Scale
from curvesieve.core.figures.ticks import Ticks, ticks
from curvesieve.gui.plots.frame import Frame, to_axis
from curvesieve.gui.plots.legend import Legend
from curvesieve.gui.plots.painting import paint_figure
from curvesieve.gui.theme import LIGHT

PAPER = replace(LIGHT, text="#000000", muted="#555b64")
TEXT = 12
"""The height of the letters, in the units that everything here is laid out in."""
FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")

_LINE, _EDGE, _TICK = 16, 4, 4
_GAP = 12

Window = tuple[tuple[float, float], tuple[float, float]]


def paper_font() -> QFont:
    font = QFont(list(FAMILIES))
    font.setPixelSize(TEXT)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    # Text that is searched or copied in a PDF must have its own letters: `flow`, not one sign for `fl`.
    font.setFeature(QFont.Tag("liga"), 0)
    return font


class PaperPlot:
    """`figure` within `size`. `window` is the stretch of x and of y to show, by default the whole."""

    def __init__(self, figure: Figure, size: QSizeF, window: Window | None = None) -> None:
        self.figure, self.size = figure, size
        self._font = paper_font()
        self._metrics = QFontMetricsF(self._font)
        ends = window or ((figure.x.low, figure.x.high), (figure.y.low, figure.y.high))
        x, y = (
            replace(s, low=low, high=high) for s, (low, high) in zip((figure.x, figure.y), ends, strict=True)
        )
        width, height = size.width(), size.height()
        self._key = Legend(figure, self._metrics, width - 2 * _EDGE, max(int(height / 3 / _LINE), 1))
        self._x_label, self._note = (self._wrapped(text, width * 0.8) for text in (x.label, figure.note))
        top = self._key.height + 2 * _EDGE
        bottom = height - _EDGE - _LINE * (1 + len(self._x_label) + len(self._note)) - _TICK
        bottom = max(bottom, top + _LINE)
        self._y_label = self._wrapped(y.label, bottom - top)
        self._y_ticks = ticks(y, max(int((bottom - top) / 30), 3))
        widest = max((self._width(text) for _, text in self._y_ticks), default=0)
        left = 2 * _EDGE + _LINE * len(self._y_label) + widest + 2 * _TICK
        right = max(width - 2 * _EDGE, left + _LINE)
        self.area = QRectF(QPointF(left, top), QPointF(right, bottom))
        limits = (float(to_axis(scale, end)) for scale in (x, y) for end in (scale.low, scale.high))
        x_low, x_high, y_low, y_high = limits
        self.frame = Frame(figure.x, figure.y, x_low, x_high, y_low, y_high, right - left, bottom - top)
        self._x_ticks = self._spaced_ticks(x)

    def paint(self, painter: QPainter, vector: bool) -> None:
        """From the painter's origin. `vector` keeps the curves as paths."""
        page, area, white = QRectF(QPointF(), self.size), self.area, QColor(PAPER.paper)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.setFont(self._font)
        painter.fillRect(page, white)
        painter.save()
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.translate(area.topLeft())
        painter.setPen(QPen(PAPER.colour("text", 0.09), 0.6))
        painter.drawLines(
            [line.translated(-area.topLeft()) for line in self._rules(area.width(), area.height())]
        )
        lines = tuple(map(self._thinned, self.figure.lines)) if vector else self.figure.lines
        # In a PDF, an image takes on the transparency of the last brush, so the bands are painted apart.
        behind = Figure(self.figure.x, self.figure.y, bands=self.figure.bands, map=self.figure.map)
        for layers in (behind, replace(self.figure, lines=lines, bands=(), map=None)):
            painter.setBrush(white)
            paint_figure(painter, layers, self.frame, PAPER, vector)
        painter.restore()
        # Some programs ignore the clipping in an SVG file.
        margins = QPainterPath()
        margins.addRect(page)
        margins.addRect(area)
        painter.fillPath(margins, white)
        self._paint_axes(painter)
        indent = min(area.left(), self.size.width() - _EDGE - self._key.width)
        self._key.paint(painter, QPointF(indent, _EDGE), PAPER)
        painter.restore()

    def _width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def _elided(self, text: str, width: float) -> str:
        return self._metrics.elidedText(" ".join(text[:500].split()), Qt.TextElideMode.ElideMiddle, width)

    def _wrapped(self, text: str, width: float) -> list[str]:
        """Two lines at most."""
        words = text[:500].split()
        count = len(words)
        while count > 1 and self._width(" ".join(words[:count])) > width:
            count -= 1
        return [self._elided(" ".join(part), width + 1) for part in (words[:count], words[count:]) if part]

    def _spaced_ticks(self, scale: Scale) -> Ticks:
        for most in range(max(int(self.area.width() / 55), 4), 0, -1):
            found = ticks(scale, most)
            gaps = np.diff([self.frame.across(value) for value, _ in found])
            if not len(gaps) or gaps.min() > max(self._width(text) for _, text in found) + _GAP:
                break
        return found

    def _rules(self, across: float, up: float) -> list[QLineF]:
        """A line from each tick into the plot, of these lengths."""
        area, frame = self.area, self.frame
        xs = [area.left() + float(frame.across(value)) for value, _ in self._x_ticks]
        ys = [area.top() + float(frame.down(value)) for value, _ in self._y_ticks]
        upright = [QLineF(x, area.bottom(), x, area.bottom() - up) for x in xs]
        return upright + [QLineF(area.left(), y, area.left() + across, y) for y in ys]

    def _thinned(self, line: Line) -> Line:
        x, y = self.frame.across(line.x), self.frame.down(line.y)
        # Beyond the edges a line need only lead to the right place.
        inside = (x >= 0) & (x <= self.frame.width)
        start, stop = np.searchsorted(x, [0, self.frame.width]) if inside.any() else (0, len(x))
        part = slice(max(start - 1, 0), stop + 1)
        kept = points_to_keep(x[part], y[part], 0.1)
        return replace(line, x=line.x[part][kept], y=line.y[part][kept])

    def _write(self, painter: QPainter, x: float, middle: float, text: str, anchor: float = 0.5) -> None:
        """`anchor` is the share of the text that lies left of `x`."""
        painter.drawText(QPointF(x - anchor * self._width(text), middle + 0.36 * TEXT), text)

    def _paint_axes(self, painter: QPainter) -> None:
        area, frame = self.area, self.frame
        painter.setPen(QPen(PAPER.colour("text"), 0.9))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        painter.drawLines(self._rules(-_TICK, -_TICK))
        down = area.bottom() + _TICK + _LINE / 2
        for value, text in self._x_ticks:
            half = self._width(text) / 2 + 1
            x = min(max(area.left() + float(frame.across(value)), half), self.size.width() - half)
            self._write(painter, x, down, text)
        for value, text in self._y_ticks:
            self._write(painter, area.left() - 2 * _TICK, area.top() + float(frame.down(value)), text, 1)
        for index, text in enumerate((*self._x_label, *self._note), 1):
            middle = min(area.center().x(), self.size.width() - self._width(text) / 2 - _EDGE)
            painter.setPen(PAPER.colour("text" if index <= len(self._x_label) else "muted"))
            self._write(painter, middle, down + index * _LINE, text)
        painter.setPen(PAPER.colour("text"))
        painter.rotate(-90)
        for index, text in enumerate(self._y_label):
            self._write(painter, -area.center().y(), _EDGE + (index + 0.5) * _LINE, text)
        painter.rotate(90)
