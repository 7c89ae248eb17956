"""How many points lie in each of many boxes of four or more dimensions, by halving along the axes in turn.

A box goes down only into the halves that it cuts. On a curve that makes O(log n) steps for each box;
on noise the work grows faster than the points, but slower than their square.
"""

import numpy as np

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.machine_words import unsigned
from curvesieve.core.metrics.point_sets import SMALL_SET, add_at, count_in_small_set, halve, size_of
from curvesieve.core.progress import Progress


def count_in_hyperboxes(points: Ints32, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Fill `counts` with the number of points in each box. `point_sets` describes both."""
    progress.check()
    size = size_of(points)
    if size <= SMALL_SET:
        count_in_small_set(points, boxes, counts)
    elif len(boxes) > max(8 * size, 1 << 16):
        # Wide boxes reach into both halves, and every level of the recursion would hold a copy of them all.
        for part in slice(len(boxes) // 2), slice(len(boxes) // 2, None):
            count_in_hyperboxes(points, boxes[part], counts[part], progress)
    else:
        axes, axis = tuple(range(len(points))), _tightest_axis(boxes)
        lower, upper, ranks = halve(points, axis)
        counts.fill(0)
        rows = np.empty(len(boxes), np.int32)
        for half, start in (lower, 0), (upper, size_of(lower)):
            reaching = _find_reaching(boxes, axis, start, start + size_of(half), rows)
            kept = np.empty((reaching, boxes.shape[1]), np.int32)
            if left := _clip_boxes(boxes, axes, ranks, half is upper, size_of(half), rows, kept, counts):
                found = np.empty(left, np.int32)
                count_in_hyperboxes(half, kept[:left], found, progress)
                add_at(counts, rows, found)


def _tightest_axis(boxes: Ints32) -> int:
    """The axis along which the boxes are narrowest, so that the fewest reach into both halves."""
    sample = boxes[:: len(boxes) // 64 + 1]
    return int((sample[:, 1::2] - sample[:, ::2]).sum(axis=0).argmin())


@kernel
def _find_reaching(boxes: Ints32, axis: int, start: int, stop: int, rows: Ints32) -> int:
    found = 0
    for box in range(len(boxes)):
        rows[unsigned(found)] = box
        found += (boxes[box, unsigned(2 * axis)] < stop) & (boxes[box, unsigned(2 * axis + 1)] > start)
    return found


@kernel
def _clip_boxes(
    boxes: Ints32,
    axes: tuple[int, ...],
    ranks: Ints32,
    upper: bool,
    size: int,
    rows: Ints32,
    kept: Ints32,
    counts: Ints32,
) -> int:
    """Renumber the boxes at `rows` for one half, and count those that cut it along one axis at most.

    The rest stay in `kept` and `rows`; their number is returned.
    """
    left = 0
    for place in range(len(kept)):
        box, row = unsigned(rows[place]), unsigned(left)
        narrowest, cuts = size, 0
        for axis in range(len(axes)):
            start, stop = boxes[box, 2 * axis], boxes[box, 2 * axis + 1]
            low, high = ranks[axis, unsigned(start)], ranks[axis, unsigned(stop)]
            if upper:
                low, high = start - low, stop - high
            kept[row, 2 * axis], kept[row, 2 * axis + 1] = low, high
            narrowest = min(narrowest, high - low)
            cuts += high - low < size
        pending = (cuts > 1) & (narrowest > 0)
        counts[box] += narrowest * (1 - pending)
        rows[row] = box
        left += pending
    return left
