"""Values replaced by their ranks, so that the matches of each value are one window of ranks."""

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.metrics.sorting import sort_into

_STREAMS = 8


def rank_windows(values: Floats, r: float, few_runs: bool) -> tuple[Ints, Ints32]:
    """The order that sorts the values, and for each rank the start and stop of the ranks that it matches.

    One more rank at the top stands for a point that matches nothing.
    """
    size = len(values)
    ascending = scratch("values", np.float64, size + 1)
    order = sort_into(values, few_runs, ascending[:size])
    ascending[size] = np.inf
    windows = scratch("windows", np.int32, size + 1, 2)
    windows[size] = size
    _find_windows(ascending, r, windows.ravel(), np.empty(_STREAMS, np.int64))
    return order, windows


@kernel
def _find_windows(ascending: Floats, r: float, edges: Ints32, ranks: Ints) -> None:
    """Rank k matches the ranks from `edges[2k]` to just before `edges[2k + 1]`. O(points).

    Rounded subtraction is monotone, so one walk that advances either a rank or its window's end finds all
    edges. Its steps are unpredictable, so they are taken without branching, in several stretches at once.
    Invariant: rank + end is the number of steps taken, which lets bisection find where each stretch starts.
    """
    size = len(ascending) - 1
    steps = (2 * size + _STREAMS - 1) // _STREAMS
    for stream in range(_STREAMS):
        step = min(stream * steps, 2 * size - steps)
        first, last = max(0, step - size), step >> 1
        while first < last:
            rank = (first + last) >> 1
            if ascending[step - rank - 1] - ascending[rank] <= r:
                last = rank
            else:
                first = rank + 1
        ranks[stream] = first
    for step in range(steps):
        for stream in range(_STREAMS):
            rank = ranks[stream]
            end = min(stream * steps, 2 * size - steps) + step - rank
            beyond = ascending[unsigned(end)] - ascending[unsigned(rank)] > r
            # Either `end` stops the window of `rank`, or `rank` starts the window of `end`.
            swap = (end - rank) & -beyond
            edges[unsigned(2 * (end - swap) + beyond)] = rank + swap
            ranks[stream] = rank + beyond
