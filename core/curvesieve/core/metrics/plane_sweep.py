"""How many points lie in each of many rectangles, by sliding a window across the plane."""

import numpy as np

from curvesieve.core.arrays import Ints, Ints32
from curvesieve.core.kernels import inlined, kernel
from curvesieve.core.metrics.machine_words import LANE_BITS, LANES, add_after, count_bits


def count_in_rectangles(heights: Ints32, span: int, boxes: Ints32, counts: Ints32) -> None:
    """Point x is at (x, heights[x]), below `span`. A box is (owner, left, right, bottom, top, ...)."""
    words = (span >> 6) + 1
    levels = max(1, -(-(words - 1).bit_length() // LANE_BITS))
    stride = -(-words // LANES) * LANES
    _sweep(heights, boxes, counts, np.zeros(words, np.int64), np.zeros(levels * stride, np.int32), stride)


@kernel
def _sweep(heights: Ints32, boxes: Ints32, counts: Ints32, bits: Ints, sums: Ints32, stride: int) -> None:
    left = right = 0
    for box in range(len(boxes)):
        while right < boxes[box, 2]:
            _toggle(bits, sums, stride, heights[right], 1)
            right += 1
        while left < boxes[box, 1]:
            _toggle(bits, sums, stride, heights[left], -1)
            left += 1
        inside = _below(bits, sums, stride, boxes[box, 4]) - _below(bits, sums, stride, boxes[box, 3])
        counts[boxes[box, 0]] += inside


@inlined
def _toggle(bits: Ints, sums: Ints32, stride: int, height: int, change: int) -> None:
    group = height >> 6
    bits[group] ^= 1 << (height & 63)
    for level in range(0, len(sums), stride):
        add_after(sums, level + group, change)
        group >>= LANE_BITS


@inlined
def _below(bits: Ints, sums: Ints32, stride: int, height: int) -> int:
    group = height >> 6
    total: int = count_bits(bits[group] & ((1 << (height & 63)) - 1))
    for level in range(0, len(sums), stride):
        total += sums[level + group]
        group >>= LANE_BITS
    return total
