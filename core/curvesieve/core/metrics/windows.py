"""Values replaced by ranks, so that the matches of each value are one window of ranks."""

from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.kernels import kernel


@dataclass(frozen=True)
class Windows:
    """Points i and j match exactly when `low[rank[i]] <= rank[j] < high[rank[i]]`."""

    order: Ints
    rank: Ints32
    low: Ints32
    high: Ints32


def rank_windows(values: Floats, r: float) -> Windows:
    """Sort the values and find each one's window."""
    order = np.argsort(values)
    rank, low, high = np.empty((3, len(values)), np.int32)
    _find_windows(values.take(order), order, r, rank, low, high)
    return Windows(order, rank, low, high)


@kernel
def _find_windows(ascending: Floats, order: Ints, r: float, rank: Ints32, low: Ints32, high: Ints32) -> None:
    """One pass, O(n). Rounded subtraction is monotone, so the end of the window never moves back."""
    end = 0
    for place in range(len(order)):
        rank[order[place]] = place
        while end < len(order) and ascending[end] - ascending[place] <= r:
            low[end] = place
            end += 1
        high[place] = end
