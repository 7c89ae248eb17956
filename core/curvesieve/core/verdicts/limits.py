"""Where a formula heads as it nears a point at which interval arithmetic cannot tell."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.intervals import EMPTY
from curvesieve.core.verdicts.subject import Subject

_DISTANCES = 4.0 ** np.arange(28)
_SETTLING = 1.1
"""Changes that shrink by less than this factor with each quartering of the distance add up without bound."""
_NEGLIGIBLE, _CLEAR = 1e-12, 1e-3


@dataclass(frozen=True)
class Limit:
    """`value` is infinite towards a pole, and NaN where the curve keeps swinging."""

    value: float
    error: float
    clearance: float
    """The distance from which rounding no longer blurs the curve."""


def approach(
    subject: Subject, origin: Floats, direction: Floats, nearest: float, furthest: float
) -> Limit | None:
    """The limit at a box from one direction, or None if the curve does not come from there.

    The distance is quartered again and again. The nearest changes that stand out from rounding decide: they
    shrink towards a limit, stay level towards a logarithmic pole, and grow towards any other.
    """
    distances = nearest * _DISTANCES[: int(math.log(furthest / nearest, 4)) + 1 if furthest > nearest else 0]
    boxes = origin + np.multiply.outer(distances, direction)[..., np.newaxis]
    rows = subject.probe(boxes).tolist()
    if not rows or int(rows[0][2]) & EMPTY:
        return None
    points = [
        (low / 2 + high / 2, high - low, distance)
        for (low, high, _, _), distance in zip(rows, distances.tolist(), strict=True)
        if high - low < math.inf
    ]
    if not points:
        return Limit(math.copysign(math.inf, rows[0][3]), 0, nearest) if math.isinf(rows[0][3]) else None
    # Some points are exact by luck. Each counts as blurred as the next few, with which it is compared.
    blurs = [blur for _, blur, _ in points]
    points = [(value, max(blurs[i : i + 7]), distance) for i, (value, _, distance) in enumerate(points)]
    clearance = next((d for _, blur, d in points if blur < _CLEAR * subject.scale), nearest)
    changes = [(near[0] - far[0], near[1] + far[1]) for near, far in pairwise(points)]
    first = next((i for i, (change, blur) in enumerate(changes) if abs(change) > 4 * blur), len(changes))
    still = sum(abs(change) + blur for change, blur in changes[:3])
    if still <= _NEGLIGIBLE * max(subject.scale, abs(points[0][0])):
        return Limit(points[0][0], still + points[0][1], clearance)
    half = min(3, (len(changes) - first) // 2)
    if half == 0:
        value, blur, _ = min(points[: first + 1], key=lambda point: point[1])
        return Limit(value, blur + sum(abs(change) for change, _ in changes[first:]), clearance)
    telling = [change for change, _ in changes[first : first + 2 * half]]
    near, far = max(map(abs, telling[:half])), max(map(abs, telling[half:]))
    steady = all(change * telling[0] >= 0 for change in telling[:half])
    ratio = (far / near) ** (1 / half)
    if ratio > (_SETTLING if all(change * telling[0] > 0 for change in telling) else 2):
        value, blur, _ = points[first]
        return Limit(value, blur + near * ratio / (ratio - 1), clearance)
    if far == 0:
        # A lone change is a step further on, and the curve is level up to it.
        return Limit(points[first][0], points[first][1], clearance)
    return Limit(math.copysign(math.inf, telling[0]) if steady else math.nan, 0, clearance)


def sides(
    subject: Subject, line: Floats, axis: int, low: float, high: float
) -> tuple[Limit | None, Limit | None]:
    """The limits from below and from above at a stretch of a line."""
    ranges, limits = subject.ranges, []
    for edge, sign, end in ((low, -1, ranges.axes[axis].low), (high, 1, ranges.axes[axis].high)):
        origin, direction = line.copy(), np.zeros(len(line))
        origin[axis], direction[axis] = edge, sign
        extent = ranges.extent(axis, edge)
        nearest = max(ranges.atom(axis, edge), min(high - low, 1e-6 * extent))
        limits.append(approach(subject, origin, direction, nearest, min(abs(end - edge), extent / 4)))
    return limits[0], limits[1]
