"""Sets of points with ranks for coordinates: halving a large one, and counting in a small one.

A set has a row for each axis: a permutation, then LANES spare entries. The first row ascends.
A box is a start and a stop for each axis; those of the first axis never decrease from box to box.
Kernels take `axes` as a tuple because its length is known to the compiler, which unrolls the loops over it.
"""

import numpy as np

from curvesieve.core.arrays import Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import LANES, WORD, count_bits, unsigned
from curvesieve.core.metrics.scratch import scratch

_WORDS = 8
SMALL_SET = WORD * _WORDS
SHARE = 50_000
"""One pass over fewer points or boxes than this is too short to hand to another core."""


def size_of(points: Ints32) -> int:
    """The number of points in a set."""
    return int(points.shape[1]) - LANES


def middle_of(points: Ints32) -> int:
    """A rank near the middle that leaves whole small sets below it."""
    return -(-size_of(points) // (2 * SMALL_SET)) * SMALL_SET


def halve(points: Ints32, axis: int, middle: int) -> tuple[Ints32, Ints32, Ints32]:
    """The points under `middle` on an axis and the rest, each ranked afresh, and a table of the new ranks.

    Rank k on axis a becomes `ranks[a, k]` in the lower half and `k - ranks[a, k]` in the upper.
    """
    size = size_of(points)
    lower, upper = (np.empty((len(points), part + LANES), np.int32) for part in (middle, size - middle))
    ranks = np.empty((len(points), size + 1), np.int32)
    _split_points(points, axis, lower, upper, ranks)
    return lower, upper, ranks


def count_in_small_set(points: Ints32, boxes: Ints32, counts: Ints32) -> None:
    """Fill `counts` with the number of points in each box, for at most SMALL_SET points."""
    below = scratch("bitsets", np.int64, len(points), size_of(points) + 1, _WORDS)
    below.fill(0)
    _count_with_bitsets(points, boxes, tuple(range(len(points))), below, counts)


@kernel
def add_at(counts: Ints32, rows: Ints32, amounts: Ints32) -> None:
    """Hand the counts of a half's boxes back to the rows that they came from."""
    for place in range(len(amounts)):
        counts[unsigned(rows[place])] += amounts[place]


@kernel
def _split_points(points: Ints32, axis: int, lower: Ints32, upper: Ints32, ranks: Ints32) -> None:
    size, middle = points.shape[1] - LANES, lower.shape[1] - LANES
    for other in range(len(points)):
        if other == axis:
            for rank in range(size + 1):
                ranks[other, rank] = min(rank, middle)
        else:
            for point in range(size):
                ranks[other, unsigned(points[other, point] + 1)] = points[axis, point] < middle
            ranks[other, 0] = total = 0
            for rank in range(size + 1):
                total += ranks[other, rank]
                ranks[other, rank] = total
    for point in range(middle):
        lower[0, point] = point
    for point in range(size - middle):
        upper[0, point] = point
    for other in range(1, len(points)):
        for point in range(size):
            rank, place = points[other, point], ranks[0, point]
            under = ranks[other, unsigned(rank)]
            # Writing to both halves avoids a branch; the wrong entry is overwritten next.
            lower[other, unsigned(place)] = under
            upper[other, unsigned(point - place)] = rank - under


@kernel
def _count_with_bitsets(
    points: Ints32, boxes: Ints32, axes: tuple[int, ...], below: Ints, counts: Ints32
) -> None:
    """`below[a, k]` has a bit for each point under k on axis a, so a box is an AND of differences."""
    for axis in range(len(points)):
        for point in range(points.shape[1] - LANES):
            below[axis, points[axis, point] + 1, point >> 6] = 1 << (point & 63)
        for rank in range(below.shape[1] - 1):
            for word in range(_WORDS):
                below[axis, rank + 1, word] |= below[axis, rank, word]
    for box in range(len(boxes)):
        total = 0
        for word in range(_WORDS):
            inside = -1
            for axis in range(len(axes)):
                start, stop = unsigned(boxes[box, 2 * axis]), unsigned(boxes[box, 2 * axis + 1])
                inside &= below[axis, start, word] ^ below[axis, stop, word]
            total += count_bits(inside)
        counts[box] = total
