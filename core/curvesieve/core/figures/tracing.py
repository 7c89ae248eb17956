"""A formula sampled densely across a view, and reduced to the extremes of each sliver of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import Program

SLIVERS = 6000
"""Across the view and its margins: two or more to a pixel."""
_PER_SLIVER = 4
_APPROACH = np.concatenate([0.5 ** np.arange(10, 60, 0.25), [0], -(0.5 ** np.arange(10, 60, 0.25))])


@dataclass(frozen=True, eq=False)
class Trace:
    """A line through points of rising x, broken wherever y is NaN."""

    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Sampling:
    """Where to evaluate curves for one view; each sliver starts at one of the indexes `starts`."""

    along: str
    x: Floats
    starts: Ints


def sample_view(view: Axis, grid: Axis, points: int) -> Sampling:
    """Even points across `view`, plus every point of the entropy grid in it.

    Zooming in therefore shows more, and zooming out never hides what the entropy saw.
    """
    even = view.grid(SLIVERS * _PER_SLIVER + 1)
    dense = grid.grid(points)
    inside = dense[np.searchsorted(dense, view.low) : np.searchsorted(dense, view.high)]
    x = np.sort(np.concatenate([even, inside]), kind="stable")
    return Sampling(view.name, x, np.append(np.searchsorted(x, even[:-1:_PER_SLIVER]), len(x)))


def trace(
    program: Program,
    sampling: Sampling,
    others: Mapping[str, float],
    places: Sequence[float] = (),
    breaks: Sequence[float] = (),
) -> Trace:
    """The curve, closing in on `places` such as spikes too narrow for any grid, and cut at `breaks`."""
    values = evaluate(program, {**others, sampling.along: sampling.x}, len(sampling.x))
    x, y = _extremes(sampling.x, values, sampling.starts)
    if not places:
        return Trace(x, y)
    near = np.add.outer(places, _APPROACH * (sampling.x[-1] - sampling.x[0])).ravel()
    near = near[(near > sampling.x[0]) & (near < sampling.x[-1])]
    x = np.concatenate([x, near, breaks])
    y = np.concatenate(
        [y, evaluate(program, {**others, sampling.along: near}, len(near)), np.full(len(breaks), np.nan)]
    )
    order = np.argsort(x, kind="stable")
    return Trace(x[order], y[order])


@kernel
def _extremes(x: Floats, y: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """Keep each sliver's lowest, highest and first undefined point, in their order: O(points).

    Every value that is dropped lies between two kept ones of its sliver.
    """
    kept_x, kept_y = np.empty(3 * len(starts)), np.empty(3 * len(starts))
    kept = 0
    for sliver in range(len(starts) - 1):
        low, high = math.inf, -math.inf
        lowest = highest = undefined = -1
        for i in range(starts[sliver], starts[sliver + 1]):
            value = y[np.uint64(i)]
            if value <= low:
                low, lowest = value, i
            if value >= high:
                high, highest = value, i
            if value != value and undefined < 0:
                undefined = i
        first, last = min(lowest, highest, undefined), max(lowest, highest, undefined)
        previous = -1
        for i in (first, lowest + highest + undefined - first - last, last):
            if i > previous:
                kept_x[kept], kept_y[kept] = x[i], y[i]
                kept, previous = kept + 1, i
    return kept_x[:kept], kept_y[:kept]
