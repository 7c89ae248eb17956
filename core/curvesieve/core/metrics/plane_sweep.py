"""How many points lie in each of many rectangles, by sliding a window across the plane."""

import numpy as np

from curvesieve.core.arrays import Ints, Ints32
from curvesieve.core.kernels import inlined, kernel
from curvesieve.core.machine_words import (
    LANE_BITS,
    LANES,
    add_after,
    add_after_each,
    count_before,
    count_bits,
    unsigned,
)
from curvesieve.core.metrics.point_sets import SHARE, size_of
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.progress import Progress, in_shares

# Four levels of LANES above words of 64 bits hold 2^26 heights.
_LEVELS = 4


def count_in_rectangles(points: Ints32, boxes: Ints32, counts: Ints32, progress: Progress) -> None:
    """Fill `counts` with the number of points in each box, on the first two axes. See `point_sets`."""
    progress.check()
    size = size_of(points)
    stride = ((size >> 6) + LANES) & -LANES

    def sweep(part: slice) -> None:
        sums = scratch("sums", np.int32, _LEVELS * stride)
        sums.fill(0)
        _sweep(points[1], size, boxes[part], counts[part], np.zeros(stride, np.int64), sums, stride)

    in_shares(sweep, len(boxes), SHARE)


@kernel
def _sweep(
    heights: Ints32, size: int, boxes: Ints32, counts: Ints32, bits: Ints, sums: Ints32, stride: int
) -> None:
    """O(points + boxes), with few branches to mispredict.

    Invariant: `bits` marks the heights of the points from `left` to `right`, which are the box's edges
    rounded down to whole groups. An entry of `sums` counts the marks under earlier entries of its group.
    The points between the rounded and the true edges are compared directly.
    """
    left = right = boxes[0, 0] & -LANES
    for box in range(len(boxes)):
        start, stop, bottom, top = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        while right + LANES <= stop:
            _toggle(bits, sums, stride, size, heights, right, 1)
            right += LANES
        while left + LANES <= start:
            _toggle(bits, sums, stride, size, heights, left, -1)
            left += LANES
        marked = _marks_below(bits, sums, stride, top) - _marks_below(bits, sums, stride, bottom)
        fringes = count_before(heights, stop, bottom, top) - count_before(heights, start, bottom, top)
        counts[box] = marked + fringes


@inlined
def _toggle(
    bits: Ints, sums: Ints32, stride: int, size: int, heights: Ints32, start: int, change: int
) -> None:
    """Mark or unmark one group of points."""
    lowest, highest = size, 0
    for point in range(start, start + LANES):
        height = heights[unsigned(point)]
        bits[unsigned(height >> 6)] ^= 1 << (height & 63)
        lowest, highest = min(lowest, height), max(highest, height)
    origin, shift = 0, 6
    while size >> shift:
        first, last = (lowest >> shift) & -LANES, highest >> shift
        if last - first < 4 * LANES:
            # On a smooth curve the heights are close, and separate updates would queue for the same entries.
            while first <= last:
                add_after_each(sums, origin, first, heights, start, shift, change)
                first += LANES
        else:
            for point in range(start, start + LANES):
                add_after(sums, origin + (heights[unsigned(point)] >> shift), change)
        origin += stride
        shift += LANE_BITS


@inlined
def _marks_below(bits: Ints, sums: Ints32, stride: int, height: int) -> int:
    total: int = count_bits(bits[unsigned(height >> 6)] & ((1 << (height & 63)) - 1))
    for level in range(_LEVELS):
        total += sums[unsigned(level * stride + (height >> (6 + level * LANE_BITS)))]
    return total
