"""A series checked for template matching, with its tolerance settled."""

import math
import sys
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.numerics.axis import MAX_POINTS

MAX_M = 10
DEFAULT_R_FACTOR = 0.2

# Values this close, relative to their size, differ only by the rounding of a few operations.
_ROUNDING = 16 * sys.float_info.epsilon
_PIECE = 1 << 16


@dataclass(frozen=True)
class Series:
    """Contiguous values, the template length and the absolute tolerance. `reason` says why it is unusable."""

    values: Floats
    m: int
    r: float
    flat: bool = False
    """Every value is within r of every other."""
    reason: str = ""


def checked_series(
    values: ArrayLike,
    m: int,
    r: float | None,
    max_points: int = MAX_POINTS,
    r_factor: float = DEFAULT_R_FACTOR,
) -> Series:
    """Validate the arguments. Without r, the tolerance is `r_factor` sample standard deviations."""
    if isinstance(m, bool) or not isinstance(m, Integral) or not 1 <= m <= MAX_M:
        raise InputError(f"The template length m must be a whole number from 1 to {MAX_M}, not {m!r}.")
    for tolerance in (r_factor,) if r is None else (r,):
        if not isinstance(tolerance, Real) or not 0 <= tolerance <= sys.float_info.max:
            raise InputError(f"The tolerance r must be a finite number, zero or more, not {tolerance!r}.")
    array, m = _as_floats(values, max_points), int(m)
    given = math.nan if r is None else float(r)
    if len(array) <= m:
        reason = f"With m = {m} the series needs at least {m + 1} points, but it has {len(array)}."
        return Series(array, m, given, reason=reason)
    low, high = float(array.min()), float(array.max())
    if not (math.isfinite(low) and math.isfinite(high)):
        first = int(np.argmin(np.isfinite(array))) + 1
        return Series(array, m, given, reason=f"Point {first:,} of the series is undefined or infinite.")
    r = (
        min(_relative_tolerance(array, low, high, float(r_factor)), sys.float_info.max)
        if r is None
        else given
    )
    return Series(array, m, r, flat=high - low <= r)


def _as_floats(values: ArrayLike, max_points: int) -> Floats:
    """The values in the one array layout that the kernels are compiled for."""
    try:
        size = len(values)  # type: ignore[arg-type]
        array = np.asarray(values) if size <= max_points else None
        if array is not None and array.ndim == 1 and array.dtype.kind in "biufO":
            return np.require(array, np.float64, ["C", "A", "W"])
    except (TypeError, ValueError, OverflowError):
        size = 0
    if size > max_points:
        raise InputError(f"The series has {size:,} points; the limit is {max_points:,}.")
    raise InputError("The series must be a one-dimensional sequence of real numbers.")


def _relative_tolerance(values: Floats, low: float, high: float, factor: float) -> float:
    peak = max(-low, high)
    if high - low <= _ROUNDING * peak:
        # sin(x)^2 + cos(x)^2 is a constant, however irregular its last digit.
        return high - low
    if 1e-100 < peak < 1e100:
        return factor * _standard_deviation(values)
    # The squares would overflow or vanish. Scaling by a power of two changes no digit.
    unit = math.ldexp(0.5, math.frexp(peak)[1])
    with np.errstate(under="ignore"):
        return factor * _standard_deviation(values / unit) * unit


def _standard_deviation(values: Floats) -> float:
    """`values.std(ddof=1)`, in pieces that fit the cache."""
    mean, squares = values.sum() / len(values), 0.0
    for start in range(0, len(values), _PIECE):
        piece = values[start : start + _PIECE]
        deviations = np.subtract(piece, mean, out=scratch("values", np.float64, len(piece)))
        squares += np.square(deviations, out=deviations).sum()
    return math.sqrt(squares / (len(values) - 1))
