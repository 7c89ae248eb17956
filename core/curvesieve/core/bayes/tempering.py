"""A population of points that is carried, by sequential Monte Carlo, from a first guess to the posterior."""

from collections.abc import Callable

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.bayes.posterior import STEPPED
from curvesieve.core.bayes.proposal import Mixture, fitted

Weights = tuple[float, float, float]
"""Of the posterior's smooth and stepped terms and of the first guess, in the log density that a population follows."""
GUESS: Weights = (0, 0, 1)
WITHOUT_STEPS: Weights = (1, 0, 0)
POSTERIOR: Weights = (1, 1, 0)
_STEPS = np.array([1.0, 0.6, 0.3, 0.12, 0.04, 0.01])
_MOST_STAGES, _MOST_MOVES = 40, 12


class Population:
    """Points as columns, their terms, and the Metropolis moves that keep them on a tempered density."""

    def __init__(
        self, density: Callable[[Floats], Floats], guess: Mixture, points: Floats, random: np.random.Generator
    ) -> None:
        self._density, self.guess, self.mixture, self.random = density, guess, guess, random
        self.weights = GUESS
        self.points = np.ascontiguousarray(points)
        self.terms = self._terms(self.points)
        self._odds = np.array([0.5, 0.2, 0.1, 0.1, 0.05, 0.05])
        self._tried, self._taken = np.zeros((2, len(_STEPS)))

    @property
    def count(self) -> int:
        return int(self.points.shape[1])

    @property
    def is_stepped(self) -> bool:
        """Whether the rules cost any of the points anything."""
        return bool(self.terms[STEPPED].any())

    def level(self, weights: Weights, terms: Floats | None = None) -> Floats:
        terms = self.terms if terms is None else terms
        return sum(
            (weight * term for weight, term in zip(weights, terms, strict=True) if weight), np.zeros(1)
        )

    def move(self) -> float:
        """One Metropolis move of each point. Gives about how much of their memory the points lost."""
        rungs = np.searchsorted(self._odds.cumsum()[:-1], self.random.random(self.count))
        steps = _STEPS[rungs]
        moved, correction = self.mixture.propose(self.points, steps, self.random)
        terms = self._terms(moved)
        with np.errstate(invalid="ignore"):
            gain = self.level(self.weights, terms) - self.level(self.weights) + correction
        taken = gain > -self.random.standard_exponential(self.count)
        np.copyto(self.points, moved, where=taken)
        np.copyto(self.terms, terms, where=taken)
        self._tried += np.bincount(rungs, minlength=len(_STEPS))
        self._taken += np.bincount(rungs, taken, len(_STEPS))
        return float(steps[taken] @ steps[taken]) / self.count

    def tune(self) -> float:
        """Favour the step lengths that carried points furthest, and give the share of fresh draws taken."""
        rates = (self._taken + 0.01) / (self._tried + 1)
        gains = (rates * (1 - np.sqrt(1 - _STEPS**2))) ** 2
        self._odds = 0.03 + (1 - 0.03 * len(_STEPS)) * gains / gains.sum()
        self._tried[:] = self._taken[:] = 0
        return float(rates[0])

    def refit(self, points: Floats, effective: float, components: int) -> None:
        """Fit the proposal to some points.

        Under stepped terms it keeps a part as wide as the first guess, so that a neighbouring step which
        holds none of the points can still be found.
        """
        mixture = fitted(points, effective, self.mixture, components, self.random)
        self.mixture = (
            mixture.guarded(self.guess.roots[0]) if self.weights[STEPPED] and self.is_stepped else mixture
        )

    def temper(self, goal: Weights) -> bool:
        """Move the weights towards `goal` in stages that each keep half of the points' effective number.

        False if no point has any density there.
        """
        for stage in range(_MOST_STAGES):
            if self.weights == goal:
                break
            with np.errstate(invalid="ignore"):
                change = self.level(goal) - self.level(self.weights)
            alive = np.flatnonzero(np.isfinite(change))
            if not len(alive):
                return False
            change = change[alive] - change[alive].max()
            share = 1.0 if stage == _MOST_STAGES - 1 else _largest_share(change)
            a, b, c = (old + share * (new - old) for old, new in zip(self.weights, goal, strict=True))
            self.weights = goal if share == 1 else (a, b, c)
            chosen = alive[self._resampled(np.exp(share * change))]
            self.points, self.terms = self.points.take(chosen, axis=1), self.terms.take(chosen, axis=1)
            self.refit(self.points, self.count / 3, 1)
            forgotten = 0.0
            for _ in range(_MOST_MOVES):
                if (forgotten := forgotten + self.move()) > 1:
                    break
            self.tune()
        return True

    def _terms(self, points: Floats) -> Floats:
        terms = self._density(points)
        terms[2] = self.guess.weigh(points)[0] if self.weights[2] else 0.0
        return terms

    def _resampled(self, weights: Floats) -> Ints:
        ladder = (np.arange(self.count) + self.random.random()) * (weights.sum() / self.count)
        return np.asarray(np.searchsorted(weights.cumsum()[:-1], ladder, side="right"), np.int64)


def _largest_share(change: Floats) -> float:
    """The most of a change in log weights that leaves an effective half of the points."""

    def keeps_half(share: float) -> bool:
        weights = np.exp(share * change)
        return bool(weights.sum() ** 2 >= 0.5 * len(change) * (weights @ weights))

    low, high = -20.0, 0.0
    if keeps_half(1.0):
        return 1.0
    for _ in range(9):
        middle = (low + high) / 2
        low, high = (middle, high) if keeps_half(10**middle) else (low, middle)
    return float(10**low)
