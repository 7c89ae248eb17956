"""For each template, the exact number of templates that match it.

A series with few turns is counted run by run. Any other is sorted, which makes each value's matches one
window of ranks: a template becomes a point, and the templates that match it are the points in a box.
"""

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import LANES, unsigned
from curvesieve.core.metrics.kd_tree import count_in_hyperboxes
from curvesieve.core.metrics.monotone_runs import count_by_runs, split_into_runs
from curvesieve.core.metrics.plane_sweep import count_in_rectangles
from curvesieve.core.metrics.point_sets import SHARE
from curvesieve.core.metrics.rank_windows import rank_windows
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.metrics.wavelet_tree import count_in_cuboids
from curvesieve.core.progress import Progress, in_shares

_FEW_RUNS = 48
_SHORT = 200
_COUNTERS = {2: count_in_rectangles, 3: count_in_cuboids}


def match_counts(values: Floats, m: int, r: float, progress: Progress) -> tuple[Ints32, Ints32, Ints | None]:
    """The counts for templates of m and of m + 1 values, and where each starts (None: in series order).

    A template matches itself, so only one that would pass the end of the series has a count of zero.
    The arrays are scratch: they hold until this thread's next call.
    """
    size = len(values)
    short, long = both = scratch("counts", np.int32, 2, size)
    stops = split_into_runs(values, _FEW_RUNS) if size > _SHORT else []
    # Each run costs a pass over the series; these limits are where sorting becomes cheaper.
    if size <= _SHORT or 0 < len(stops) <= (3 if m == 1 else size // 128):
        count_by_runs(values, m, r, stops, both, progress)
        return short, long, None
    order, windows = rank_windows(values, r, few_runs=bool(stops))
    ranks = scratch("ring", np.int32, size + 1 + m)
    _rank_ring(order, ranks)
    for length, counts in (m, short), (m + 1, long):
        if length == 1:
            np.subtract(windows[:size, 1], windows[:size, 0], out=counts)
        else:
            points, boxes = _templates(order, ranks, windows, length)
            _COUNTERS.get(length, count_in_hyperboxes)(points, boxes, counts, progress)
    return short, long, order


def _templates(order: Ints, ranks: Ints32, windows: Ints32, length: int) -> tuple[Ints32, Ints32]:
    """Each template as a point and a box, in the order of its first value. See `point_sets`."""
    size, axes = len(order), tuple(range(length))
    points = scratch("points", np.int32, length, size + 1 + LANES)
    boxes = scratch("boxes", np.int32, size, 2 * length)
    points[:, size] = ranks[size : size + length]
    in_shares(
        lambda part: _embed(order, ranks, windows, axes, points, boxes, part.start, part.stop), size, SHARE
    )
    return points, boxes


@kernel
def _rank_ring(order: Ints, ranks: Ints32) -> None:
    """Each point's rank, in a series closed into a ring by the point that matches nothing.

    Every point then starts a template, which makes every axis a permutation.
    """
    size = len(order)
    for rank in range(size):
        ranks[unsigned(order[rank])] = rank
    ranks[size] = size
    for point in range(size + 1, len(ranks)):
        ranks[point] = ranks[point - size - 1]


@kernel
def _embed(
    order: Ints,
    ranks: Ints32,
    windows: Ints32,
    axes: tuple[int, ...],
    points: Ints32,
    boxes: Ints32,
    start: int,
    stop: int,
) -> None:
    for axis in range(len(axes)):
        for first in range(unsigned(start), unsigned(stop)):
            points[axis, first] = ranks[unsigned(order[first] + axis)] if axis else np.int32(first)
    for first in range(unsigned(start), unsigned(stop)):
        for axis in range(len(axes)):
            rank = unsigned(points[axis, first])
            boxes[first, 2 * axis], boxes[first, 2 * axis + 1] = windows[rank, 0], windows[rank, 1]
