"""Walks along one input, from low to high, in cells as wide as their enclosures allow.

A line is a box that is thin in every other input. Each walk takes its work from `fuel[0]`, stops when that
is used up, and says how far it came.
"""

import math

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.cells import DEPTH, NEIGHBOURS, is_atom, middle
from curvesieve.core.numerics.enclosures import Machine, enclose, value_at
from curvesieve.core.numerics.intervals import EMPTY, FLAGS, INF, POLE

_MERGED = 1e-4
"""Suspect cells further apart than this share of the range are never one stretch."""
_LUCK = 1e-7
"""A wider cell than this share is not cleared by luck."""

Suspect = tuple[float, float, float, float, float, float, int]
"""Low and high end, the middle of its poles, the width without any value, lowest and highest value, flags."""


@kernel
def next_suspect(
    machine: Machine,
    plain: Machine,
    fuel: Ints,
    target: int,
    mask: int,
    line: Floats,
    grain: Floats,
    axis: int,
    start: float,
    stop: float,
    first_width: float,
) -> tuple[float, Suspect]:
    """How far the walk came, and the first stretch that keeps a flag of `mask`; its flags are 0 if none does.

    Flagged cells are halved until they are a few numbers wide, so a suspect costs about 100 cells. Where
    rounding flags a whole stretch, the stretch grows by doubling. `plain`, a machine without passes, tells
    where that is. Everything passed is free of the flags.
    """
    ends = np.empty(DEPTH + 32)
    ends[0], depth = stop, 0
    while depth < 24 and ends[depth] - start > 8.0 * first_width:
        depth += 1
        ends[depth] = start + (ends[depth - 1] - start) / 8.0
    x, found = start, 0
    low = high = first_pole = last_pole = math.nan
    lost, bottom, top = 0.0, INF, -INF
    while depth >= 0:
        if fuel[0] <= 0:
            x, found = low if found else x, 0
            break
        fuel[0] -= machine.cost
        end = ends[depth]
        line[axis, 0], line[axis, 1] = x, end
        flags = enclose(machine, line, target) & FLAGS
        if flags & mask:
            cell_bottom, cell_top = machine.bounds[target, 0], machine.bounds[target, 1]
            settled = (flags & EMPTY) != 0 or is_atom(x, end, grain[axis, 0])
            if not settled and found and end - x <= high - low:
                at_end = _flags_before(plain, target, line, grain, axis, low, end)
                settled = (at_end & mask) != 0 and (flags & ~at_end & POLE) == 0
            if not settled:
                depth += 1
                ends[depth] = middle(x, end)
                continue
            low, high, found = low if found else x, end, found | flags
            bottom, top = min(bottom, cell_bottom), max(top, cell_top)
            if flags & EMPTY:
                lost += end - x
            if flags & POLE:
                first_pole, last_pole = first_pole if first_pole == first_pole else x, end
        x, depth = end, depth - 1
        apart = min(high - low, _MERGED * min(grain[axis, 1], abs(high) + high - low))
        if found and x - high > max(apart, 8.0 * max(grain[axis, 0], NEIGHBOURS * abs(high))):
            # Where rounding decides, cells are cleared by luck, and the stretch has not ended.
            lucky = x - high < _LUCK * min(grain[axis, 1], abs(high))
            if not (lucky and _flags_before(plain, target, line, grain, axis, low, x) & mask):
                break
            high = x
    return x, (low, high, 0.5 * first_pole + 0.5 * last_pole, lost, bottom, top, found)


@subkernel
def _flags_before(
    plain: Machine, target: int, line: Floats, grain: Floats, axis: int, low: float, x: float
) -> int:
    """The flags of the last few numbers up to `x`, or none if they are simply outside a domain."""
    line[axis, 0], line[axis, 1] = max(low, x - 4.0 * max(grain[axis, 0], NEIGHBOURS * abs(x))), x
    flags = enclose(plain, line, target)
    return 0 if flags & EMPTY else flags


@kernel
def trace_turns(
    machine: Machine,
    fuel: Ints,
    target: int,
    line: Floats,
    axis: int,
    start: float,
    stop: float,
    finest: float,
    holes: tuple[float, float, float],
    swing: float,
    tolerance: float,
    turns: Floats,
    count: int,
) -> tuple[float, int]:
    """Extend `turns`, rows of position and value, and give how far the walk came and the rows now in use.

    The first and last rows are the outermost extremes, those between are turning points, and neighbours
    differ by more than `swing`. A cell is passed once its slope or its bounds show that the curve turns back
    by at most `tolerance` in it, so no wave can hide between samples. The walk stops when `turns` is full.
    The machine's first row of slopes must be along `axis`. `holes` are a position below the walk, one above
    it, and a distance from them within which the curve is sampled, ever more finely towards them.
    """
    ends = np.empty(DEPTH)
    ends[0], ends[1], depth, x = stop, start, 1, start
    slope, bounds = machine.slopes[0, target], machine.bounds
    while depth >= 0 and fuel[0] > 0 and count < len(turns):
        fuel[0] -= machine.cost
        end = ends[depth]
        distance = min(x - holes[0], holes[1] - end)
        if not is_atom(x, end, max(finest, distance / 16.0 if distance < holes[2] else 0.0)):
            line[axis, 0], line[axis, 1] = x, end
            flags = enclose(machine, line, target)
            back = bounds[target, 1] - bounds[target, 0]
            if flags == 0:
                back = min(back, min(bounds[slope, 1], -bounds[slope, 0]) * (end - x)) if slope >= 0 else 0.0
            if back > tolerance:
                depth += 1
                ends[depth] = middle(x, end)
                continue
        x, depth = end, depth - 1
        line[axis, 0] = x
        value = value_at(machine, line, target)
        if abs(value) < INF:
            count = _record(turns, count, x, value, swing)
    return x, count


@subkernel
def _record(turns: Floats, count: int, x: float, value: float, swing: float) -> int:
    """Until the curve has moved by `swing`, the two rows are its lowest and highest point so far."""
    if count == 0:
        turns[0, 0], turns[0, 1], count = x, value, 2
    else:
        before, latest = turns[count - 2, 1], turns[count - 1, 1]
        retreat = latest - value if latest >= before else value - latest
        if abs(latest - before) <= swing and retreat > abs(latest - before):
            turns[0, 0], turns[0, 1] = turns[1, 0], latest
        elif retreat > swing:
            count += 1
        elif retreat >= 0.0:
            return count
    turns[count - 1, 0], turns[count - 1, 1] = x, value
    return count
