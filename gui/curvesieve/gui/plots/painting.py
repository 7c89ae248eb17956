"""A figure painted into a frame."""

import math
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from curvesieve.core.arrays import Floats
from curvesieve.core.figures.figure import Band, Figure, Flag, Line, Map, Points, Span, Symbol
from curvesieve.core.figures.raster import Pixels, draw_dots, draw_line
from curvesieve.gui.plots.frame import Frame, to_axis
from curvesieve.gui.theme import Theme

FAINT = 0.45
MOST_SYMBOLS = 1500
"""With more points in view than this, they are drawn as plain dots, beneath the curves."""
_FLAG_INSET = 9

_coordinates: WeakKeyDictionary[Line | Points, tuple[object, Floats, Floats]] = WeakKeyDictionary()


def paint_figure(painter: QPainter, figure: Figure, frame: Frame, theme: Theme, vector: bool = False) -> None:
    """Paint with the frame's top left corner at the origin. `vector` keeps curves as paths, for SVG and PDF."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if figure.map:
        _paint_map(painter, figure.map, frame, theme)
    for band in figure.bands:
        _paint_band(painter, band, frame, theme)
    ratio = 3.0 if vector else abs(painter.deviceTransform().m11())
    pixels = np.zeros((math.ceil(frame.width * ratio), math.ceil(frame.height * ratio)), np.uint32)
    in_view = [frame.inside(layer.x, layer.y, 8) for layer in figure.points]
    counts = [int(np.count_nonzero(inside)) for inside in in_view]
    crowded = [sum(counts) > MOST_SYMBOLS and count > MOST_SYMBOLS / 10 for count in counts]
    for layer, count, is_crowded in zip(figure.points, counts, crowded, strict=True):
        if is_crowded:
            colour = theme.colour(layer.ink, FAINT if layer.faint or layer.symbol == "ring" else 1)
            size = round((3 if count < 20_000 else 1.6) * ratio)
            draw_dots(pixels, *_on_axes(layer, frame), frame.placement(ratio), colour.rgba(), size)
    for line in () if vector else figure.lines:
        colour = theme.colour(line.ink, FAINT if line.faint else 1)
        draw_line(pixels, *_on_axes(line, frame), frame.placement(ratio), colour.rgba(), line.width * ratio)
    if any(crowded) or (figure.lines and not vector):
        painter.drawImage(QRectF(0, 0, pixels.shape[0] / ratio, pixels.shape[1] / ratio), _image(pixels))
    for line in figure.lines if vector else ():
        painter.strokePath(
            _path(frame, line), _pen(theme.colour(line.ink, FAINT if line.faint else 1), line.width)
        )
    for layer, inside, is_crowded in zip(figure.points, in_view, crowded, strict=True):
        if not is_crowded:
            places = zip(
                frame.across(layer.x[inside]).tolist(), frame.down(layer.y[inside]).tolist(), strict=True
            )
            colour = theme.colour(layer.ink, FAINT if layer.faint else 1)
            paint_symbols(painter, [QPointF(*place) for place in places], layer.symbol, colour, theme)
    for level, span in enumerate(figure.spans):
        _paint_span(painter, span, level, frame, theme)
    for level, flag in enumerate(sorted(figure.flags, key=lambda flag: (not flag.labelled, flag.x))):
        _paint_flag(painter, flag, level, frame, theme)


def paint_symbols(
    painter: QPainter, places: list[QPointF], symbol: Symbol, colour: QColor, theme: Theme
) -> None:
    is_open = symbol in ("ring", "halo", "cross")
    painter.setPen(
        _pen(colour, 1.9 if symbol == "cross" else 1.4) if is_open else _pen(theme.colour("paper"), 0.8)
    )
    painter.setBrush(Qt.BrushStyle.NoBrush if is_open else colour)
    radius = {"halo": 7.5, "ring": 3.6, "star": 9}.get(symbol, 4.2)
    for place in places:
        if symbol == "cross":
            painter.drawLines(
                [QLineF(-4, -4, 4, 4).translated(place), QLineF(-4, 4, 4, -4).translated(place)]
            )
        elif symbol == "square":
            painter.drawRect(QRectF(-3.5, -3.5, 7, 7).translated(place))
        elif symbol == "star":
            rays = [QLineF.fromPolar(radius / (1 + k % 2 * 1.3), 90 + 36 * k).p2() for k in range(10)]
            painter.drawPolygon(QPolygonF(rays).translated(place))
        else:
            painter.drawEllipse(place, radius, radius)


def band_colour(band: Band, theme: Theme) -> QColor:
    colour = theme.colour(band.ink)
    colour.setAlphaF(0.12)
    return colour


def map_colours(picture: Map, theme: Theme) -> list[QColor]:
    """One colour for each step between levels."""
    shares = np.linspace(0, 1, len(picture.levels) - 1)
    if picture.monochrome:
        return [theme.colour("text", share) for share in shares]
    # The darkest part of viridis would hide the measurements.
    return list(pg.colormap.get("viridis").map(0.22 + 0.78 * shares, mode="qcolor"))


def flag_place(flag: Flag, frame: Frame) -> QPointF:
    down = float(frame.down(flag.y))
    down = _FLAG_INSET if math.isnan(down) else min(max(down, _FLAG_INSET), frame.height - _FLAG_INSET)
    return QPointF(float(frame.across(flag.x)), down)


def _pen(colour: QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _on_axes(layer: Line | Points, frame: Frame) -> tuple[Floats, Floats]:
    """A layer's points in axis coordinates, which are kept while the user pans and zooms."""
    known = _coordinates.get(layer)
    if known is None or known[0] != (frame.x, frame.y):
        x, y = (
            np.require(to_axis(*pair), float, ["C", "W"]) for pair in ((frame.x, layer.x), (frame.y, layer.y))
        )
        known = _coordinates[layer] = (frame.x, frame.y), x, y
    return known[1], known[2]


def _path(frame: Frame, line: Line) -> QPainterPath:
    return QPainterPath(pg.arrayToQPath(frame.across(line.x), frame.down(line.y), connect="finite"))


def _image(pixels: Pixels) -> QImage:
    rows = np.ascontiguousarray(pixels.T)
    return QImage(rows.data, rows.shape[1], rows.shape[0], QImage.Format.Format_ARGB32_Premultiplied)


def _paint_map(painter: QPainter, picture: Map, frame: Frame, theme: Theme) -> None:
    colours = np.array([colour.rgba() for colour in map_colours(picture, theme)], np.uint32)
    pixels = np.where(
        np.isfinite(picture.values), colours[np.digitize(picture.values, picture.levels[1:-1])], 0
    )
    corners = [
        QPointF(frame.across(x), frame.down(y))
        for x, y in ((frame.x.low, frame.y.high), (frame.x.high, frame.y.low))
    ]
    painter.drawImage(QRectF(*corners), _image(pixels[:, ::-1]))


def _paint_band(painter: QPainter, band: Band, frame: Frame, theme: Theme) -> None:
    # On a logarithmic axis, whatever is not positive lies below everything.
    x, low, high = (
        np.maximum(values, 0) if scale.logarithmic else values
        for scale, values in ((frame.x, band.x), (frame.y, band.low), (frame.y, band.high))
    )
    x, low, high = frame.across(x), frame.down(low), frame.down(high)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(band_colour(band, theme))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for start, stop in np.flatnonzero(np.diff(~np.isnan(low + high), prepend=False, append=False)).reshape(
        -1, 2
    ):
        run = slice(start, stop)
        outline = np.append(x[run], x[run][::-1]), np.append(low[run], high[run][::-1])
        painter.drawPath(pg.arrayToQPath(*outline))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_span(painter: QPainter, span: Span, level: int, frame: Frame, theme: Theme) -> None:
    left, right = float(frame.across(span.low)), float(frame.across(span.high))
    height = painter.fontMetrics().height()
    down = frame.height - 8 - level % 4 * (height + 6)
    painter.setPen(_pen(theme.colour("muted"), 1))
    painter.drawLines(
        [QLineF(left, down, right, down), *(QLineF(x, down - 4, x, down + 4) for x in (left, right))]
    )
    seen = QRectF(QPointF(max(left, 0), down - height - 1), QPointF(min(right, frame.width), down - 1))
    painter.drawText(seen, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, span.text)


def _paint_flag(painter: QPainter, flag: Flag, level: int, frame: Frame, theme: Theme) -> None:
    place, finding = flag_place(flag, frame), flag.finding
    colour = theme.colour(finding.severity)
    if not -_FLAG_INSET < place.x() < frame.width + _FLAG_INSET:
        return
    if flag.labelled:
        painter.setPen(_pen(colour, 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(place.x(), 0, place.x(), frame.height))
        size = painter.fontMetrics().size(0, finding.kind)
        box = QRectF(
            place.x() + 10, 22 + level % 5 * (size.height() + 4), size.width() + 8, size.height() + 2
        )
        if box.right() > frame.width:
            box.moveRight(place.x() - 10)
        painter.fillRect(box, theme.colour(finding.severity, 0.12))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, finding.kind)
    painter.setPen(_pen(theme.colour(flag.candidate), 1.8))
    painter.setBrush(theme.colour("paper"))
    painter.drawPolygon(QPolygonF([QPointF(0, -8), QPointF(8, 7), QPointF(-8, 7)]).translated(place))
    painter.setPen(_pen(colour, 1.9))
    painter.drawLines([QLineF(0, -2, 0, 1.4).translated(place), QLineF(0, 4.3, 0, 4.4).translated(place)])
