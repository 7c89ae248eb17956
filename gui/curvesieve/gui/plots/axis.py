"""Ticks and their labels for numbers, logarithms and dates."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg

Ticks = list[tuple[Any, list[float]]]

_EPOCH = np.datetime64("1899-12-30", "s")
_DAY = 86_400
_DATE_WIDTH, _DECADE_WIDTH = 110, 36
"""Pixels for one label."""
# Each calendar unit with its rough length in seconds, the multiples of it that make good ticks, and a format.
_UNITS = (
    ("s", 1, (1, 2, 5, 15, 30), "%H:%M:%S"),
    ("m", 60, (1, 2, 5, 15, 30), "%H:%M"),
    ("h", 3600, (1, 2, 3, 6, 12), "%d %b %H:%M"),
    ("D", _DAY, (1, 2, 7, 14), "%Y-%m-%d"),
    ("M", 30 * _DAY, (1, 3, 6), "%b %Y"),
    ("Y", 365 * _DAY, (1, 2, 5, 10, 50, 200, 1000, 5000), "%Y"),
)


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    """Labels keep enough digits to differ, however far the user zooms in."""

    logMode: bool
    is_date = False
    _format = ""

    def tickValues(self, low: float, high: float, size: float) -> Ticks:
        if self.is_date:
            return self._date_ticks(low, high, size)
        if not self.logMode:
            ticks: Ticks = super().tickValues(low, high, size)
            return ticks
        if high - low < 1:
            self.logMode = False
            even = super().tickValues(10**low, 10**high, size)
            self.logMode = True
            return [(step, [math.log10(value) for value in values if value > 0]) for step, values in even]
        stride = math.ceil((high - low) * _DECADE_WIDTH / max(size, _DECADE_WIDTH))
        decades = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
        between = [decade + math.log10(lead) for decade in decades for lead in range(2, 10) if stride == 1]
        return [
            (step, [v for v in values if low <= v <= high])
            for step, values in ((stride, decades), (None, between))
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float | None) -> list[str]:
        if self.is_date:
            return [format(_moment(value).item(), self._format) for value in values]
        decades = abs(self.range[1] - self.range[0])
        if self.logMode and decades >= 1:
            leads = [round(10 ** (value % 1), 3) for value in values]
            named = (1, 10) if spacing else (2, 5) if decades < 3 else ()
            return [
                f"{10**value:.4g}" if lead in named else "" for value, lead in zip(values, leads, strict=True)
            ]
        values = [10**value for value in values] if self.logMode else values
        step = spacing or 1.0
        digits = math.ceil(math.log10(max(step, *map(abs, values), step) / step)) + 2
        return [f"{0 if abs(value) < step / 1e3 else value:.{min(max(digits, 6), 16)}g}" for value in values]

    def _date_ticks(self, low: float, high: float, size: float) -> Ticks:
        least = (high - low) * _DAY * _DATE_WIDTH / max(size, _DATE_WIDTH)
        choices = [(unit, seconds, count, form) for unit, seconds, counts, form in _UNITS for count in counts]
        unit, seconds, count, self._format = next((c for c in choices if c[1] * c[2] >= least), choices[-1])
        first, last = (int(_moment(end).astype(f"M8[{unit}]").astype(np.int64)) for end in (low, high))
        moments = np.arange(first // count * count, last + 1, count).astype(f"M8[{unit}]").astype("M8[s]")
        days = (moments - _EPOCH).astype(np.int64) / _DAY
        return [(seconds * count / _DAY, [day for day in days.tolist() if low <= day <= high])]


def _moment(days: float) -> np.datetime64:
    return _EPOCH + np.timedelta64(round(days * _DAY), "s")
