"""Whether linear inequalities have a common solution."""

import numpy as np

from curvesieve.core.arrays import Floats

_SLACK = 1e-7
"""An inequality that fails by less than this holds."""
_SMALLEST_PIVOT = 1e-9
_ROUNDING = 1e-12


def solvable(rows: Floats) -> bool:
    """Whether some z has r·(z, 1) <= 0 for every row r. Coefficients should be of about unit size.

    This is the dual simplex method. Each row gives its slack in terms of the columns, which stand for the
    unknowns at first, and all columns are taken as zero. The most negative slack swaps places with a column
    that can raise it; if none can, the rows conflict. Slacks get random prices, which keeps the swaps from
    going round in a circle. A swap costs O(rows x unknowns).
    """
    slopes, slacks = -rows[:, :-1], -rows[:, -1]
    sizes = np.abs(slacks)
    free = np.ones(slopes.shape[1], bool)
    prices: Floats = np.random.default_rng(0).uniform(1, 2, len(free))
    for _ in range(100 * (1 + len(free))):
        shortfalls = slacks + _SLACK + _ROUNDING * sizes
        if shortfalls.min(initial=0) >= 0:
            break
        row = shortfalls.argmin()
        own, slack = slopes[row].copy(), slacks[row]
        is_free = np.abs(own * free).max() > _SMALLEST_PIVOT
        usable = np.abs(own * free) if is_free else np.where(own > _SMALLEST_PIVOT, own / prices, 0)
        if not usable.any():
            return False
        column = usable.argmax()
        if not is_free:
            price = prices[column] / own[column]
            prices = np.maximum(prices - price * own * ~free, _ROUNDING)
            prices[column] = price
        # The row goes on to stand for the column's slack. An unknown may have any sign, so it needs none.
        slopes[row], slacks[row], free[column] = 0, 0, False
        slopes[row, column] = not is_free
        touched = np.flatnonzero(slopes[:, column])
        factors = slopes[touched, column] / own[column]
        slopes[touched] -= np.outer(factors, own)
        slopes[touched, column] = factors
        slacks[touched] -= factors * slack
        sizes[touched] = np.maximum(sizes[touched], np.abs(factors) * sizes[row])
    return True
