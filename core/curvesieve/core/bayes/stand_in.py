"""A polynomial that stands in for the log likelihood of many rows, near the mode.

The more rows there are, the dearer each point of the sampler is, but also the narrower the posterior and the
nearer its log to a polynomial. A few hundred exact points then do the work of tens of thousands.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints

TOLERANCE = 0.01
"""The largest error in log density at any trial point. Most of those lie far out, where the error is largest."""
_MARGIN = 4.0
"""How many deviations the region reaches beyond a typical draw."""
_MOST_TERMS, _TRIALS = 700, 96


@dataclass(frozen=True, eq=False)
class StandIn:
    """It holds within the ellipsoid that `whiten` turns into the unit ball around `centre`."""

    centre: Floats
    whiten: Floats
    factors: Ints
    """For each term, the coordinates that it multiplies, counted from 1; 0 is the number one."""
    coefficients: Floats

    def covers(self, points: Floats) -> Bools:
        return np.asarray((self._scores(points) ** 2).sum(axis=0) <= 1)

    def heights(self, points: Floats) -> Floats:
        return np.asarray(np.einsum("t,tn->n", self.coefficients, self.monomials(points)))

    def monomials(self, points: Floats) -> Floats:
        return np.asarray(
            np.vstack([np.ones(points.shape[1]), self._scores(points)])[self.factors].prod(axis=1)
        )

    def _scores(self, points: Floats) -> Floats:
        return np.asarray(np.einsum("ab,bn->an", self.whiten, points - self.centre))


def stand_in_for(exact: Callable[[Floats], Floats], mode: Floats, root: Floats) -> StandIn | None:
    """The polynomial of lowest degree that matches `exact` at points it was not fitted to, if any does."""
    size, centre, random = len(mode), mode[:, np.newaxis], np.random.default_rng(0)
    reach = root * (math.sqrt(size) + _MARGIN)

    def scattered(count: int) -> tuple[Floats, Floats]:
        directions = random.standard_normal((size, count))
        lengths = np.minimum(1.3 * np.sqrt(random.random(count)), 1) / np.linalg.norm(directions, axis=0)
        points = centre + reach @ (directions * lengths)
        return points, exact(points)

    points, heights = np.empty((size, 0)), np.empty(0)
    for degree in (3, 4, 6):
        if math.comb(size + degree, degree) > _MOST_TERMS:
            break
        factors = np.array(list(combinations_with_replacement(range(size + 1), degree)), np.int64)
        more, found = scattered(_TRIALS + 2 * len(factors) - len(heights))
        points, heights = np.hstack([points, more]), np.append(heights, found)
        if not np.isfinite(heights).all():
            break
        made = StandIn(centre, np.asarray(np.linalg.inv(reach), np.float64), factors, np.empty(0))
        solution = np.linalg.lstsq(made.monomials(points[:, _TRIALS:]).T, heights[_TRIALS:])[0]
        made = replace(made, coefficients=np.asarray(solution, np.float64))
        if np.abs(made.heights(points[:, :_TRIALS]) - heights[:_TRIALS]).max() <= TOLERANCE:
            return made
    return None
