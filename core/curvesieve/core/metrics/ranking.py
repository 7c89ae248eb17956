"""The order of curves by entropy."""

from collections.abc import Sequence

import numpy as np

from curvesieve.core.numerics.axis import DEFAULT_POINTS


def entropy_ranks(
    apen: Sequence[float], sampen: Sequence[float], points: int = DEFAULT_POINTS
) -> list[int | None]:
    """Rank pairs of ApEn and SampEn from 1, lowest first. Ties share a rank; an undefined pair has none.

    Values are rounded to four decimals on the default grid. A smooth curve's entropy is proportional to
    the grid step, so on other grids the rounding scales with it.
    """
    scale = 1e4 * (points - 1) / (DEFAULT_POINTS - 1)
    # Complex numbers order by their real parts, then by their imaginary parts, with any NaN last.
    keys = np.round(np.multiply(apen, scale)) + 1j * np.round(np.multiply(sampen, scale))
    ranks = np.where(np.isnan(keys), 0, np.searchsorted(np.sort(keys), keys) + 1)
    return [rank or None for rank in ranks.tolist()]
