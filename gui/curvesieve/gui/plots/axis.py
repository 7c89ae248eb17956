"""An axis of the canvas, with the same ticks as an exported plot."""

from dataclasses import replace

import pyqtgraph as pg

from curvesieve.core.figures.figure import Scale
from curvesieve.core.figures.ticks import ticks
from curvesieve.gui.plots.frame import from_axis, to_axis

_ROOM_ACROSS, _ROOM_UP, _ROOM_FOR_DATES = 70, 34, 150
"""Pixels for one label."""


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    meaning = Scale("", 0, 1)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        scale = self.meaning
        room = _ROOM_UP if self.orientation == "left" else _ROOM_FOR_DATES if scale.is_date else _ROOM_ACROSS
        found = ticks(
            replace(scale, low=from_axis(scale, low), high=from_axis(scale, high)), max(int(size / room), 3)
        )
        self._labels = {float(to_axis(scale, value)): text for value, text in found}
        return [(1, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels[value] for value in values]
