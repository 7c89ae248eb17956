"""How many points lie in each of many boxes of three or more dimensions, by halving the points."""

import numpy as np

from curvesieve.core.arrays import Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.machine_words import count_bits
from curvesieve.core.metrics.plane_sweep import count_in_rectangles
from curvesieve.core.progress import Progress

_WORDS = 8
_LEAF = 64 * _WORDS


def count_in_boxes(points: Ints32, span: int, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Add to each box's owner the number of points inside it."""
    progress.check()
    axes = len(points)
    if axes == 2:
        count_in_rectangles(points[1], span, boxes, counts)
    elif span <= _LEAF:
        _count_with_bitsets(points, boxes, counts, np.zeros((axes, span + 1, _WORDS), np.int64))
    else:
        axis = 2 if axes == 3 else _tightest_axis(boxes)
        middle = -(-span // (2 * _LEAF)) * _LEAF
        for start, stop in (0, middle), (middle, span):
            size = int(np.count_nonzero((points[axis] >= start) & (points[axis] < stop)))
            half = np.empty((axes, size), np.int32)
            ranks = np.zeros((axes, span + 1), np.int32)
            _keep_points(points, axis, start, stop, half, ranks)
            kept = np.empty((len(boxes) + 1, boxes.shape[1]), np.int32)
            through = np.empty((len(boxes) + 1 if axes == 3 else 0, 5), np.int32)
            n_kept, n_through = _keep_boxes(boxes, axis, start, stop, ranks, kept, through, counts)
            del ranks
            if n_through:
                count_in_rectangles(half[1], size, through[:n_through], counts)
            del through
            if n_kept:
                count_in_boxes(half, size, kept[:n_kept], counts, progress)


def _tightest_axis(boxes: Ints32) -> int:
    sample = boxes[:: len(boxes) // 64 + 1]
    return int((sample[:, 2::2] - sample[:, 1::2]).sum(axis=0).argmin())


@kernel
def _keep_points(points: Ints32, axis: int, start: int, stop: int, half: Ints32, ranks: Ints32) -> None:
    size = 0
    for point in range(points.shape[1]):
        if size < half.shape[1]:
            half[-1, size] = point
        size += (start <= points[axis, point]) & (points[axis, point] < stop)
    for other in range(len(points)):
        for place in range(size):
            half[other, place] = points[other, half[-1, place]]
            ranks[other, half[other, place] + 1] = 1
        total = 0
        for rank in range(ranks.shape[1]):
            total += ranks[other, rank]
            ranks[other, rank] = total
        for place in range(size):
            half[other, place] = ranks[other, half[other, place]]


@kernel
def _keep_boxes(
    boxes: Ints32,
    axis: int,
    start: int,
    stop: int,
    ranks: Ints32,
    kept: Ints32,
    through: Ints32,
    counts: Ints32,
) -> tuple[int, int]:
    n_kept = n_through = 0
    size = ranks[0, -1]
    for box in range(len(boxes)):
        if (boxes[box, 2 * axis + 1] >= stop) | (boxes[box, 2 * axis + 2] <= start):
            continue
        kept[n_kept, 0] = boxes[box, 0]
        narrowest, cutting, width = size, 0, 0
        for other in range(len(ranks)):
            low, high = ranks[other, boxes[box, 2 * other + 1]], ranks[other, boxes[box, 2 * other + 2]]
            kept[n_kept, 2 * other + 1] = low
            kept[n_kept, 2 * other + 2] = high
            width = high - low
            narrowest = min(narrowest, width)
            cutting += width < size
        if cutting <= 1 or narrowest == 0:
            counts[boxes[box, 0]] += narrowest
        elif len(through) and width == size:
            for column in range(5):
                through[n_through, column] = kept[n_kept, column]
            n_through += 1
        else:
            n_kept += 1
    return n_kept, n_through


@kernel
def _count_with_bitsets(points: Ints32, boxes: Ints32, counts: Ints32, below: Ints) -> None:
    for axis in range(len(points)):
        for point in range(points.shape[1]):
            below[axis, points[axis, point] + 1, point >> 6] = 1 << (point & 63)
        for rank in range(1, below.shape[1]):
            for word in range(_WORDS):
                below[axis, rank, word] |= below[axis, rank - 1, word]
    for box in range(len(boxes)):
        total = 0
        for word in range(_WORDS):
            inside = -1
            for axis in range(len(points)):
                inside &= (
                    below[axis, boxes[box, 2 * axis + 1], word] ^ below[axis, boxes[box, 2 * axis + 2], word]
                )
            total += count_bits(inside)
        counts[boxes[box, 0]] += total
