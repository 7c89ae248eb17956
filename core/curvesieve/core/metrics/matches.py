"""For each template, the exact number of templates that match it."""

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.box_tree import count_in_boxes
from curvesieve.core.metrics.windows import Windows, rank_windows
from curvesieve.core.progress import Progress


def match_counts(values: Floats, m: int, r: float, progress: Progress) -> tuple[Ints32, Ints32]:
    """The counts for templates of m and of m + 1 values, in series order. A template matches itself."""
    windows = rank_windows(values, r)
    return _counts(windows, m, progress), _counts(windows, m + 1, progress)


def _counts(windows: Windows, length: int, progress: Progress) -> Ints32:
    size = len(windows.order)
    if length == 1:
        return (windows.high - windows.low).take(windows.rank)
    counts = np.zeros(size - length + 1, np.int32)
    points = np.empty((length, size), np.int32)
    boxes = np.empty((len(counts), 2 * length + 1), np.int32)
    _embed(windows.order, windows.rank, windows.low, windows.high, points, boxes)
    count_in_boxes(points, size + length, boxes, counts, progress)
    return counts


@kernel
def _embed(order: Ints, rank: Ints32, low: Ints32, high: Ints32, points: Ints32, boxes: Ints32) -> None:
    box = 0
    for place in range(len(order)):
        start = order[place]
        for axis in range(len(points)):
            points[axis, place] = rank[start + axis] if start + axis < len(rank) else start + axis
        if start < len(boxes):
            boxes[box, 0] = start
            for axis in range(len(points)):
                boxes[box, 2 * axis + 1] = low[points[axis, place]]
                boxes[box, 2 * axis + 2] = high[points[axis, place]]
            box += 1
