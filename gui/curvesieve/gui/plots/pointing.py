"""What lies under the mouse in a figure."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from curvesieve.core.figures.figure import Figure, Flag, Line, Scale
from curvesieve.core.tables.dates import format_date
from curvesieve.gui.plots.frame import Frame
from curvesieve.gui.plots.painting import flag_place

REACH = 8
"""Pixels."""


@dataclass(frozen=True)
class Target:
    """The read-out for a place, and whatever a click there would be about."""

    text: str
    row: int | None = None
    candidate: int | None = None
    flag: Flag | None = None


def target_at(figure: Figure, frame: Frame, place: QPointF) -> Target:
    """A finding, else a point, else the nearest curve, else just the coordinates."""
    for flag in figure.flags:
        if (flag_place(flag, frame) - place).manhattanLength() < 1.5 * REACH:
            return Target(flag.finding.message, None, flag.candidate, flag)
    x, y = frame.value_at(place.x(), place.y())
    if found := _nearest_point(figure, frame, place):
        return found
    where = _reading(figure.x, x)
    curves = [(_distance(line, frame, place), i) for i, line in enumerate(figure.lines) if line.candidate]
    if curves:
        distance, index = min(curves)
        near = figure.lines[index] if distance <= REACH else None
        shown = [near] if near else sorted(figure.lines, key=lambda line: (-line.width, line.faint))[:4]
        values = [f"{line.label}: {_height(line, x)}" for line in shown if line.candidate]
        return Target("    ".join([where, *values]), None, near.candidate if near else None)
    text = f"{where}    {_reading(figure.y, y)}"
    if figure.map:
        left, right = frame.across(np.array([figure.x.low, figure.x.high]))
        bottom, top = frame.down(np.array([figure.y.low, figure.y.high]))
        shares = (place.x() - left) / (right - left), (place.y() - bottom) / (top - bottom)
        if all(0 <= share < 1 for share in shares):
            cell = tuple(
                int(share * size) for share, size in zip(shares, figure.map.values.shape, strict=True)
            )
            text += f"    {figure.map.label} ≈ {figure.map.values[cell]:.3g}"
    return Target(text)


def _reading(scale: Scale, value: float) -> str:
    return f"{scale.label} = {format_date(value) if scale.is_date and 0 < value < 2e6 else f'{value:.6g}'}"


def _height(line: Line, x: float) -> str:
    y = (
        line.exact(x)
        if line.exact
        else np.interp(x, line.x, line.y, math.nan, math.nan)
        if len(line.x)
        else math.nan
    )
    return "undefined" if math.isnan(y) else f"{y:.6g}"


def _nearest_point(figure: Figure, frame: Frame, place: QPointF) -> Target | None:
    left, top = frame.value_at(place.x() - REACH, place.y() - REACH)
    right, bottom = frame.value_at(place.x() + REACH, place.y() + REACH)
    best, found = math.inf, None
    for layer in figure.points:
        if layer.rows is None and layer.candidates is None:
            continue
        near = np.flatnonzero((layer.x >= left) & (layer.x <= right) & (layer.y >= bottom) & (layer.y <= top))
        distances = np.hypot(frame.across(layer.x[near]) - place.x(), frame.down(layer.y[near]) - place.y())
        if len(near) and distances.min() <= best:
            best, index = distances.min(), near[distances.argmin()]
            row = None if layer.rows is None else int(layer.rows[index])
            key = None if layer.candidates is None else int(layer.candidates[index])
            name = layer.label if row is None else f"Row {row + 1}"
            found = Target(
                f"{name}    {_reading(figure.x, layer.x[index])}    {_reading(figure.y, layer.y[index])}",
                row,
                key,
            )
    return found


def _distance(line: Line, frame: Frame, place: QPointF) -> float:
    """Pixels from the heights that the line covers near this place."""
    ends = [frame.value_at(place.x() + side, 0)[0] for side in (-3, 3)]
    start, stop = np.searchsorted(line.x, ends)
    if start == len(line.x) or stop == 0:
        return math.inf
    around = slice(max(start - 1, 0), stop + 1)
    with np.errstate(all="ignore"):
        heights = frame.down(np.append(line.y[start:stop], np.interp(ends, line.x[around], line.y[around])))
    heights = heights[~np.isnan(heights)]
    return float(max(heights.min() - place.y(), place.y() - heights.max(), 0)) if len(heights) else math.inf
