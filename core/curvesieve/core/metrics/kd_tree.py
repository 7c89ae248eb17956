"""How many points lie in each of many boxes of four or more dimensions, by halving along the axes in turn.

A box goes down only into the halves that it cuts. On a curve that makes O(log n) steps for each box;
on noise the work grows faster than the points, but slower than their square.
"""

from collections.abc import Iterator

import numpy as np

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.metrics.point_sets import (
    SMALL_SET,
    add_at,
    count_in_small_set,
    halve,
    middle_of,
    size_of,
)
from curvesieve.core.progress import Progress


def count_in_hyperboxes(points: Ints32, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Fill `counts` with the number of points in each box. `point_sets` describes both."""
    counts.fill(0)
    waiting = [(points, boxes, np.arange(len(boxes), dtype=np.int32))]
    while waiting:
        progress.check()
        points, boxes, owners = waiting.pop()
        if len(boxes) > max(8 * size_of(points), 1 << 16):
            # Wide boxes reach into both halves, and every waiting half would hold a copy of them all.
            parts = slice(len(boxes) // 2), slice(len(boxes) // 2, None)
            waiting += [(points, boxes[part], owners[part]) for part in parts]
            continue
        found = np.zeros(len(boxes), np.int32)
        if size_of(points) <= SMALL_SET:
            count_in_small_set(points, boxes, found)
        else:
            # Taking the smaller half first keeps the list short.
            waiting += sorted(_halves(points, boxes, owners, found), key=lambda half: -size_of(half[0]))
        add_at(counts, owners, found)


def _halves(
    points: Ints32, boxes: Ints32, owners: Ints32, counts: Ints32
) -> Iterator[tuple[Ints32, Ints32, Ints32]]:
    """Each half with the boxes still to be counted there, and their owners."""
    axes, rows = tuple(range(len(points))), np.empty(len(boxes), np.int32)
    axis, middle = _choose_cut(points, boxes)
    lower, upper, ranks = halve(points, axis, middle)
    for half, start in (lower, 0), (upper, middle):
        reaching = _find_reaching(boxes, axis, start, start + size_of(half), rows)
        kept = np.empty((reaching, boxes.shape[1]), np.int32)
        if left := _clip_boxes(boxes, axes, ranks, half is upper, size_of(half), rows, kept, counts):
            yield half, kept[:left], owners.take(rows[:left])


def _choose_cut(points: Ints32, boxes: Ints32) -> tuple[int, int]:
    """An axis and a rank on it, such that few boxes cut both halves."""
    size, middle, sample = size_of(points), middle_of(points), boxes[:: len(boxes) // 64 + 1]
    axis = int((sample[:, 1::2] - sample[:, ::2]).sum(axis=0).argmin())
    edges = sample[:, 2 * axis : 2 * axis + 2].ravel()
    nearest = int(edges[np.abs(edges - size // 2).argmin()])
    # Where most values are alike, as on a baseline with spikes, only a cut at an edge separates anything.
    return axis, nearest if 0 < min(nearest, size - nearest) < size // 8 else middle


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
