"""How many points lie in each of many three-dimensional boxes, in O(n log n).

A box is the difference of two that stand on the floor of the third axis. The points are halved along that
axis again and again, and such a box follows its lid down. Each time the lid is in the upper half, the box
spans the lower one, which leaves a problem in the plane.
"""

import numpy as np

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.metrics.plane_sweep import count_in_rectangles
from curvesieve.core.metrics.point_sets import (
    SHARE,
    SMALL_SET,
    add_at,
    count_in_small_set,
    halve,
    middle_of,
    size_of,
)
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.progress import Progress, in_shares, side_by_side

_WORTH_A_CORE = 10_000
"""Boxes in a half."""


def count_in_cuboids(points: Ints32, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Fill `counts` with the number of points in each box. `point_sets` describes both."""
    if size_of(points) <= SMALL_SET:
        count_in_small_set(points, boxes, counts)
        return
    standing, spare = np.empty((2, 2 * len(boxes), 6), np.int32)
    in_shares(
        lambda part: _stand(boxes[part], standing[2 * part.start :], spare[2 * part.start :]),
        len(boxes),
        SHARE,
    )
    found = _count_standing(points, standing, spare, progress)
    np.subtract(found[1::2], found[::2], out=counts)


def _count_standing(points: Ints32, boxes: Ints32, spare: Ints32, progress: Progress) -> Ints32:
    """The counts for boxes that start at zero on the third axis. `boxes` and `spare` swap at each level."""
    progress.check()
    counts = np.zeros(len(boxes), np.int32)
    if size_of(points) <= SMALL_SET:
        count_in_small_set(points, boxes, counts)
        return counts
    lower, upper, ranks = halve(points, 2, middle_of(points))
    rows, flat_rows = np.empty(len(boxes), np.int32), np.empty(len(boxes), np.int32)
    flat = scratch("rectangles", np.int32, len(boxes), 4)
    split, lower_end, upper_end, n_flat = _deal_boxes(boxes, ranks, spare, rows, flat, flat_rows, counts)
    if n_flat:
        found = np.empty(n_flat, np.int32)
        count_in_rectangles(lower, flat[:n_flat], found, progress)
        add_at(counts, flat_rows, found)
        del found
    del ranks, flat, flat_rows

    def descend(branch: tuple[Ints32, slice]) -> None:
        half, part = branch
        if part.start < part.stop:
            add_at(counts, rows[part], _count_standing(half, spare[part], boxes[part], progress))

    branches = (lower, slice(0, lower_end)), (upper, slice(split, upper_end))
    if min(lower_end, upper_end - split) > _WORTH_A_CORE:
        side_by_side(descend, branches)
    else:
        for branch in branches:
            descend(branch)
    return counts


@kernel
def _stand(boxes: Ints32, standing: Ints32, spare: Ints32) -> None:
    """For each box, the two that stand on the floor and reach its bottom and its top."""
    for row in range(2 * len(boxes)):
        for edge in range(4):
            standing[row, edge] = boxes[row >> 1, edge]
        standing[row, 4] = spare[row, 4] = 0
        standing[row, 5] = boxes[row >> 1, 4 + (row & 1)]


@kernel
def _deal_boxes(
    boxes: Ints32, ranks: Ints32, dealt: Ints32, rows: Ints32, flat: Ints32, flat_rows: Ints32, counts: Ints32
) -> tuple[int, int, int, int]:
    """Renumber each box for the half that holds its lid, and drop it if it is empty there.

    `dealt` gets the lower half's boxes, then from `split` on the upper's. Each of those leaves a rectangle of
    the lower half in `flat`, unless its count is plain to see. The rows say where each entry came from.
    """
    middle = ranks[0, -1]
    split = 0
    for box in range(len(boxes)):
        split += boxes[box, 5] < middle
    lower_end, upper_end, n_flat = 0, split, 0
    for box in range(len(boxes)):
        left, right = ranks[0, unsigned(boxes[box, 0])], ranks[0, unsigned(boxes[box, 1])]
        bottom, top = ranks[1, unsigned(boxes[box, 2])], ranks[1, unsigned(boxes[box, 3])]
        lid = boxes[box, 5]
        if lid < middle:
            row = unsigned(lower_end)
            lower_end += (left < right) & (bottom < top) & (lid > 0)
        else:
            narrowest = min(right - left, top - bottom)
            if narrowest == 0 or max(right - left, top - bottom) == middle:
                counts[box] = narrowest
            else:
                row = unsigned(n_flat)
                flat[row, 0], flat[row, 1], flat[row, 2], flat[row, 3] = left, right, bottom, top
                flat_rows[row] = box
                n_flat += 1
            left, right = boxes[box, 0] - left, boxes[box, 1] - right
            bottom, top = boxes[box, 2] - bottom, boxes[box, 3] - top
            lid -= middle
            row = unsigned(upper_end)
            upper_end += (left < right) & (bottom < top)
        dealt[row, 0], dealt[row, 1], dealt[row, 2], dealt[row, 3], dealt[row, 5] = (
            left,
            right,
            bottom,
            top,
            lid,
        )
        rows[row] = box
    return split, lower_end, upper_end, n_flat
