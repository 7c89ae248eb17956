"""A plot widget that shows a `Figure`. pyqtgraph gives the axes, the grid, panning and zooming."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter

from curvesieve.core.figures.figure import Figure, Scale, message_figure
from curvesieve.gui.plots.axis import PlotAxis
from curvesieve.gui.plots.frame import Frame, from_axis, to_axis
from curvesieve.gui.plots.legend import Legend
from curvesieve.gui.plots.painting import paint_figure
from curvesieve.gui.plots.pointing import Target, target_at
from curvesieve.gui.theme import themes

Window = tuple[float, float]

_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Down: (0, -1), Qt.Key.Key_Up: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.7, Qt.Key.Key_Equal: 0.7, Qt.Key.Key_Minus: 1 / 0.7}


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    pointed = Signal(str)
    clicked = Signal(Target, QPoint)
    moved = Signal()
    """The stretch of x in view has changed."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, axisItems={side: PlotAxis(side) for side in ("bottom", "left")})
        self.figure = message_figure("")
        self.is_zoomed = False
        self.box = self.getViewBox()
        self.box.disableAutoRange()
        self.box.setDefaultPadding(0)
        plot = self.getPlotItem()
        plot.hideButtons()
        plot.layout.setContentsMargins(6, 6, 14, 4)
        self.key = _Key(self)
        plot.layout.removeItem(plot.titleLabel)
        plot.layout.addItem(self.key, 0, 1)
        plot.layout.setRowMaximumHeight(0, 1000)
        self._picture = _Picture(self)
        self.box.sigRangeChanged.connect(lambda *_: self._picture.update())
        self.box.sigXRangeChanged.connect(lambda *_: self.moved.emit())
        self.box.sigRangeChangedManually.connect(self._zoomed_by_hand)
        self.box.sigResized.connect(lambda *_: self._picture.prepareGeometryChange())
        self.scene().sigMouseMoved.connect(self._point)
        self.scene().sigMouseClicked.connect(self._click)
        themes.changed.connect(self._restyle)
        self._restyle()

    @property
    def frame(self) -> Frame:
        (left, right), (bottom, top) = self.box.viewRange()
        size = max(self.box.width(), 1), max(self.box.height(), 1)
        return Frame(self.figure.x, self.figure.y, left, right, bottom, top, *size)

    def in_view(self) -> tuple[Window, Window]:
        """The stretches of x and y in view, in the data's units."""
        frame = self.frame
        x = from_axis(frame.x, frame.left), from_axis(frame.x, frame.right)
        return x, (from_axis(frame.y, frame.bottom), from_axis(frame.y, frame.top))

    def show_figure(self, figure: Figure) -> None:
        """The user's zoom is kept for as long as the axes mean the same."""
        old, self.figure = self.figure, figure
        if (_meaning(old.x), _meaning(old.y)) != (_meaning(figure.x), _meaning(figure.y)):
            self._restyle()
            self.show_whole()
        elif not self.is_zoomed and (old.x, old.y) != (figure.x, figure.y):
            self.show_whole()
        self.key.arrange()
        self._picture.update()

    def show_whole(self) -> None:
        x, y = self.figure.x, self.figure.y
        self.zoom_to((x.low, x.high), (y.low, y.high))
        self.is_zoomed = False

    def zoom_to(self, x: Window, y: Window) -> None:
        self.is_zoomed = True
        ranges = []
        for scale, (low, high) in ((self.figure.x, x), (self.figure.y, y)):
            low = high / 1e3 if scale.logarithmic and low <= 0 else low
            ranges.append([float(to_axis(scale, end)) for end in (low, high)])
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def place_of(self, x: float, y: float) -> QPoint:
        """Where a value is shown in this widget."""
        frame = self.frame
        place: QPoint = self.mapFromScene(self.box.mapToScene(QPointF(frame.across(x), frame.down(y))))
        return place

    def keyPressEvent(self, event: QKeyEvent) -> None:
        frame, key = self.frame, Qt.Key(event.key())
        if key in _PANS:
            across, up = _PANS[key]
            self.box.translateBy(
                x=across * (frame.right - frame.left) / 10, y=up * (frame.top - frame.bottom) / 10
            )
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
        else:
            event.ignore()
            return
        self.is_zoomed = True

    def _zoomed_by_hand(self) -> None:
        self.is_zoomed = True

    def _restyle(self) -> None:
        theme, plot = themes.current, self.getPlotItem()
        self.setBackground(theme.paper)
        for side, scale in (("bottom", self.figure.x), ("left", self.figure.y)):
            axis = plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.meaning, axis.picture = scale, None
            axis.setPen(theme.muted)
            axis.setTextPen(theme.text)
            axis.setStyle(hideOverlappingLabels=True)
            axis.setGrid(50)
            axis.setZValue(-1000)
            axis.setLabel(html.escape(scale.label[:120]), color=theme.text)
            plot.showAxis(side, bool(scale.label))
            limits = [-300, 300] if scale.logarithmic else [-6e5, 2.9e6] if scale.is_date else [-1e302, 1e302]
            name = "x" if side == "bottom" else "y"
            self.box.setLimits(**{f"{name}Min": limits[0], f"{name}Max": limits[1]})
        self.key.update()

    def _target(self, scene_place: QPointF) -> Target | None:
        place = self.box.mapFromScene(scene_place)
        if not self.figure.x.label or not self.box.rect().contains(place):
            return None
        return target_at(self.figure, self.frame, place)

    def _point(self, scene_place: QPointF) -> None:
        if self.scene().dragButtons:
            return
        target = self._target(scene_place)
        active = target and (target.row is not None or target.candidate is not None)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if active else Qt.CursorShape.CrossCursor)
        self.pointed.emit(target.text if target else "")

    def _click(self, event: Any) -> None:
        if event.double():
            self.show_whole()
        elif target := self._target(event.scenePos()):
            self.clicked.emit(target, self.mapToGlobal(self.mapFromScene(event.scenePos())))


def _meaning(scale: Scale) -> tuple[str, bool, bool]:
    return scale.label, scale.logarithmic, scale.is_date


class _Key(pg.GraphicsWidget):  # type: ignore[misc]
    """The legend's place in the layout, above the view."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.arrange()

    def arrange(self) -> None:
        self._legend = Legend(
            self._canvas.figure, QFontMetricsF(self.font()), self.size().width(), most_rows=2
        )
        self.setFixedHeight(self._legend.height + 4)
        self.update()

    def resizeEvent(self, event: object) -> None:
        self.arrange()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._legend.paint(painter, QPointF(), themes.current)


class _Picture(pg.GraphicsObject):  # type: ignore[misc]
    """The whole figure as one item, in the pixels of the view."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setParentItem(canvas.box)

    def boundingRect(self) -> QRectF:
        return QRectF(self._canvas.box.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        canvas, area = self._canvas, self.boundingRect()
        figure = canvas.figure
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.setFont(canvas.font())
        paint_figure(painter, figure, canvas.frame, themes.current)
        corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
        flags = (corner if figure.x.label else Qt.AlignmentFlag.AlignCenter) | Qt.TextFlag.TextWordWrap
        if figure.note:
            box = painter.boundingRect(area.adjusted(8, 4, -8, -4), flags, figure.note)
            painter.fillRect(box.adjusted(-3, -1, 3, 1), themes.current.colour("paper"))
            painter.setPen(themes.current.colour("muted"))
            painter.drawText(box, flags, figure.note)
