"""How many points lie in each of many boxes, by halving the points again and again.

Coordinates are ranks among the points at hand, renumbered in each half. With three axes the third is always
the one halved, and a box that spans a half along it leaves a plane problem: O(n log n) in all. With more axes
that would multiply the work by log n for each, so the axes take turns, as in a k-d tree.

Kernels take `axes` as a tuple because its length is known to the compiler, which unrolls the loops over it.
"""

import numpy as np

from curvesieve.core.arrays import Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.machine_words import LANES, WORD, count_bits, unsigned
from curvesieve.core.metrics.plane_sweep import count_in_rectangles
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.progress import Progress

_WORDS = 8
_LEAF = WORD * _WORDS


def count_in_boxes(points: Ints32, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Fill `counts` with the number of points in each box.

    `points` has a row for each axis: a permutation, then LANES spare entries. The first row ascends.
    A box is a start and a stop for each axis; those of the first axis never decrease from box to box.
    """
    progress.check()
    axes, size = tuple(range(len(points))), points.shape[1] - LANES
    if len(axes) == 2:
        count_in_rectangles(points[1], size, boxes, counts)
    elif size <= _LEAF:
        _count_with_bitsets(
            points, boxes, axes, scratch("bitsets", np.int64, len(axes), size + 1, _WORDS), counts
        )
    elif len(boxes) > max(8 * size, 1 << 16):
        # Wide boxes reach into both halves, and every level of the recursion would hold a copy of them all.
        for part in slice(len(boxes) // 2), slice(len(boxes) // 2, None):
            count_in_boxes(points, boxes[part], counts[part], progress)
    else:
        axis = 2 if len(axes) == 3 else _tightest_axis(boxes)
        middle = -(-size // (2 * _LEAF)) * _LEAF
        lower, upper = (np.empty((len(axes), part + LANES), np.int32) for part in (middle, size - middle))
        ranks = np.empty((len(axes), size + 1), np.int32)
        _split_points(points, axis, lower, upper, ranks)
        counts.fill(0)
        _add_half(lower, False, boxes, axis, ranks, counts, progress)
        _add_half(upper, True, boxes, axis, ranks, counts, progress)


def _add_half(
    half: Ints32, upper: bool, boxes: Ints32, axis: int, ranks: Ints32, counts: Ints32, progress: Progress
) -> None:
    axes = tuple(range(len(half)))
    owners = np.empty((2, len(boxes)), np.int32)
    size = half.shape[1] - LANES
    start = ranks.shape[1] - 1 - size if upper else 0
    reaching = _find_reaching(boxes, axis, start, start + size, owners[0])
    kept = np.empty((reaching, 2 * len(axes)), np.int32)
    flat = scratch("rectangles", np.int32, reaching if len(axes) == 3 else 0, 4)
    n_kept, n_flat = _clip_boxes(boxes, axes, ranks, upper, size, owners, kept, flat, counts)
    for points, inner, rows in (half[:2], flat[:n_flat], owners[1]), (half, kept[:n_kept], owners[0]):
        if len(inner):
            found = np.empty(len(inner), np.int32)
            count_in_boxes(points, inner, found, progress)
            _add_at(counts, rows, found)


def _tightest_axis(boxes: Ints32) -> int:
    """The axis along which the boxes are narrowest, so that the fewest reach into both halves."""
    sample = boxes[:: len(boxes) // 64 + 1]
    return int((sample[:, 1::2] - sample[:, ::2]).sum(axis=0).argmin())


@kernel
def _split_points(points: Ints32, axis: int, lower: Ints32, upper: Ints32, ranks: Ints32) -> None:
    """Deal the points to the halves in order; `ranks[a, k]` counts the lower half's under k on axis a."""
    size, middle = points.shape[1] - LANES, lower.shape[1] - LANES
    halved = points[axis]
    for other in range(len(points)):
        for point in range(size):
            ranks[other, unsigned(points[other, point] + 1)] = halved[point] < middle
        ranks[other, 0] = total = 0
        for rank in range(size + 1):
            total += ranks[other, rank]
            ranks[other, rank] = total
        for point in range(size):
            rank, place = points[other, point], ranks[0, point]
            under = ranks[other, unsigned(rank)]
            # Writing to both halves avoids a branch; the wrong entry is overwritten next.
            lower[other, unsigned(place)] = under
            upper[other, unsigned(point - place)] = rank - under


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
    owners: Ints32,
    kept: Ints32,
    flat: Ints32,
    counts: Ints32,
) -> tuple[int, int]:
    """Renumber the boxes `owners[0]` for one half, and count those that cut it along one axis at most.

    The rest go to `flat` if they have become rectangles, else to `kept`; `owners` lists where both came from.
    Every box is written to both, and only the lengths say which copy stays, since branches would mispredict.
    """
    n_kept = n_flat = 0
    for place in range(len(kept)):
        box, row, flat_row = unsigned(owners[0, place]), unsigned(n_kept), unsigned(n_flat)
        narrowest, cuts, width = size, 0, 0
        for axis in range(len(axes)):
            start, stop = boxes[box, 2 * axis], boxes[box, 2 * axis + 1]
            low, high = ranks[axis, unsigned(start)], ranks[axis, unsigned(stop)]
            if upper:
                low, high = start - low, stop - high
            kept[row, 2 * axis], kept[row, 2 * axis + 1] = low, high
            if len(axes) == 3 and axis < 2:
                flat[flat_row, 2 * axis], flat[flat_row, 2 * axis + 1] = low, high
            width = high - low
            narrowest += (width - narrowest) & ((width - narrowest) >> 63)
            cuts += width < size
        owners[0, row] = owners[1, flat_row] = box
        pending = (cuts > 1) & (narrowest > 0)
        is_flat = pending & (len(axes) == 3) & (width == size)
        counts[box] += narrowest & (pending - 1)
        n_flat += is_flat
        n_kept += pending - is_flat
    return n_kept, n_flat


@kernel
def _add_at(counts: Ints32, rows: Ints32, amounts: Ints32) -> None:
    for place in range(len(amounts)):
        counts[unsigned(rows[place])] += amounts[place]


@kernel
def _count_with_bitsets(
    points: Ints32, boxes: Ints32, axes: tuple[int, ...], below: Ints, counts: Ints32
) -> None:
    """`below[a, k]` has a bit for each point under k on axis a, so a box is an AND of differences."""
    for axis in range(len(points)):
        for rank in range(below.shape[1]):
            for word in range(_WORDS):
                below[axis, rank, word] = 0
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
