"""Numbers and places as they read in a sentence."""

import math
from collections.abc import Sequence

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.numerics.axis import Axis

_MOST_NAMED = 6


def amount(value: float, unit: str = "", digits: int = 4) -> str:
    """A number with its unit, written out in full up to a million."""
    rounded = significant(value, digits) + 0.0
    text = f"{rounded:.{max(digits, 6)}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return f"{text} {unit}" if unit else text


def coordinate(value: float, axis: Axis, apart: float = math.inf) -> str:
    """A value of an input, to five digits of its range and finely enough to tell it from one `apart`."""
    fine = min(apart / 2 or math.inf, (axis.high - axis.low) / 1e4 or math.inf)
    if axis.low <= 0 <= axis.high and abs(value) < 1e-15 * (axis.high - axis.low):
        return "0"
    if not value or fine == math.inf:
        return amount(value, digits=6)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(fine)) + 1
    return amount(value, digits=min(17, max(5 if axis.logarithmic else 3, digits)))


def place(axis: Axis, value: float) -> str:
    """`t = 915.01 °C`."""
    return f"{axis.name} = {coordinate(value, axis)} {axis.unit}".rstrip()


def stretch(axis: Axis, low: float, high: float) -> str:
    """`from t = 700 to 740.63 °C`."""
    start, stop = (coordinate(end, axis, high - low) for end in (low, high))
    return f"from {axis.name} = {start} to {stop} {axis.unit}".rstrip()


def places(axes: Sequence[Axis], point: Floats, chosen: Sequence[int]) -> str:
    """Several inputs of a point."""
    listed = ", ".join(place(axes[k], float(point[k])) for k in chosen[:_MOST_NAMED])
    return listed + (", ..." if len(chosen) > _MOST_NAMED else "")


def times(count: int, exact: bool = True) -> str:
    """`once`, `twice`, `at least 6 times`."""
    return ("" if exact else "at least ") + {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def rounded_within(one: float, other: float) -> float:
    """A number with few digits between two."""
    low, high = sorted((one, other))
    candidates = (significant(low / 2 + high / 2, digits) for digits in range(1, 18))
    return next((number for number in candidates if low <= number <= high), low)
