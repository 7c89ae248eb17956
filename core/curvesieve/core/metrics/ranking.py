"""The order of curves by entropy."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from curvesieve.core.numerics.axis import DEFAULT_POINTS


def entropy_ranks(entropies: Sequence[tuple[float, float]], points: int = DEFAULT_POINTS) -> list[int | None]:
    """Rank pairs of ApEn and SampEn from 1, lowest first. Ties share a rank; an undefined pair has none.

    Values are rounded to four decimals on the default grid. A smooth curve's entropy is proportional to
    the grid step, so on other grids the rounding scales with it.
    """
    scale = 1e4 * (points - 1) / (DEFAULT_POINTS - 1)
    keys = [None if math.isnan(a + s) else (round(a * scale), round(s * scale)) for a, s in entropies]
    ordered = sorted(key for key in keys if key is not None)
    return [None if key is None else bisect_left(ordered, key) + 1 for key in keys]
