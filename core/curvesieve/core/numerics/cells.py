"""How boxes are cut into cells.

A box has a row of low and high for each input. Its `grain` has a row too: the width below which nothing is
cut, which matters only around zero, and the width of the whole range.
"""

import math

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import subkernel
from curvesieve.core.numerics.enclosures import INPUT_BITS

DEPTH = 160
"""More than the cuts that one input can take."""
FINEST = 1e-18
"""The share of a range around zero that is not cut further."""
NEIGHBOURS = 4e-16
"""A range this narrow beside its size holds only two or three numbers."""


@subkernel
def middle(low: float, high: float) -> float:
    """Zero, where much goes wrong; else the middle, in the logarithm if the ends are far apart."""
    if low < 0.0 < high:
        return 0.0
    if 0.0 < 16.0 * low < high or low < 16.0 * high < 0.0:
        return math.copysign(math.sqrt(abs(low)) * math.sqrt(abs(high)), low)
    return 0.5 * low + 0.5 * high


@subkernel
def is_atom(low: float, high: float, finest: float) -> bool:
    """Whether a range is too narrow to cut."""
    return high - low <= max(max(finest, 1e-320), NEIGHBOURS * max(high, -low))


@subkernel
def share(cell: Floats, grain: Floats, k: int) -> float:
    """A cell's share of an input's range, or 0 if it cannot be cut. Decades far from zero count in full."""
    low, high = cell[k, 0], cell[k, 1]
    if is_atom(low, high, grain[k, 0]):
        return 0.0
    return float((high - low) / (grain[k, 1] if grain[k, 0] > 0.0 else min(grain[k, 1], max(high, -low))))


@subkernel
def widest(cell: Floats, grain: Floats, inputs: int) -> int:
    """The input of a set along which the cell is widest, or -1 if it cannot be cut along any."""
    best, most = -1, 0.0
    for k in range(len(cell)):
        width = share(cell, grain, k) if inputs >> (k % INPUT_BITS) & 1 else 0.0
        if width > most:
            best, most = k, width
    return best


@subkernel
def copy_cell(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k, 0], target[k, 1] = source[k, 0], source[k, 1]


@subkernel
def cut(cell: Floats, lower: Floats, k: int) -> None:
    """Leave the upper half along an input in `cell`, and put the other in `lower`."""
    copy_cell(cell, lower)
    cell[k, 0] = lower[k, 1] = middle(cell[k, 0], cell[k, 1])


@subkernel
def meets_any(cell: Floats, zones: Floats, inputs: Ints) -> bool:
    """Whether the cell overlaps one of the boxes `zones` in all of these inputs. O(zones)."""
    for zone in range(len(zones)):
        meets = True
        for k in inputs:
            if cell[k, 0] > zones[zone, k, 1] or cell[k, 1] < zones[zone, k, 0]:
                meets = False
                break
        if meets:
            return True
    return False
