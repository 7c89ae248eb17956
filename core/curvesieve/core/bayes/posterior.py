"""The posterior density: log prior + log likelihood + the rules' terms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.checks import Check, Equality, rule_checks
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.model import Model
from curvesieve.core.bayes.stand_in import StandIn, stand_in_for
from curvesieve.core.progress import CORES, Progress, in_parallel

SMOOTH, STEPPED, GUIDE = range(3)
"""The rows of `Posterior.terms`."""
_WORTH_SHARING = 400_000
"""Nanoseconds of work that pay for waking another thread."""
_LONGEST_PIECE = 10_000_000
"""Nanoseconds of work between looks at the Stop button."""
_WORTH_A_STAND_IN = 20_000
"""Nanoseconds for a point."""
_BATCH = 512


@dataclass(frozen=True)
class _Pool:
    """Checks whose violations count together: those of all rules with one term and confidence."""

    term: str
    strength: float
    checks: Sequence[Check]


class Posterior:
    """A point holds the model's coordinates, then the free offset of each rule on an effect only."""

    def __init__(
        self, model: Model, rules: Sequence[ReadRule], progress: Progress, threads: int = CORES
    ) -> None:
        """`threads` must be 1 where the caller itself runs on the thread pool."""
        self.model, self._progress, self._threads = model, progress, threads
        self._stand_in: StandIn | None = None
        self._checks: list[list[Check]] = []
        """By rule."""
        self._equalities: list[Equality] = []
        self.unchecked: list[str] = []
        """The rules that apply nowhere in their range."""
        pools: dict[tuple[str, float], list[Check]] = {}
        size = len(model.start)
        for rule in rules:
            progress.check()
            checks, equalities = rule_checks(rule, model, size)
            size += bool(rule.effect_of)
            self._checks.append(checks)
            self._equalities += equalities
            self.unchecked += [] if checks or equalities else [rule.choice.text]
            for check in checks:
                pools.setdefault((check.term, rule.strength), []).append(check)
        self._pools = [_Pool(*key, checks) for key, checks in pools.items()]
        self.start = np.append(model.start, np.zeros(size - len(model.start)))
        self._row_cost = model.cost + sum(model.misses_cost(each.count) for each in self._equalities)
        self.cost = self._row_cost + 100 * sum(map(len, self._checks)) + size**2

    @property
    def is_stepped(self) -> bool:
        return bool(self._pools)

    @property
    def is_dear(self) -> bool:
        """Whether the user waits long for each thousand points."""
        return self._row_cost > 5 * _WORTH_A_STAND_IN and self._stand_in is None

    def terms(self, points: Floats, natural: bool = False, smooth_only: bool = False) -> Floats:
        """For each column: the smooth part of the log density, the stepped part, and a guide.

        The guide is minus the sum of the squared violations. It is no part of the density, but unlike the share of
        broken checks it shows the way to the curves that obey the rules.
        """

        def work(likelihood: Callable[[Floats, Floats], Floats]) -> Callable[[Floats], Floats]:
            return lambda part: self._terms(part, likelihood, natural, smooth_only)

        if not (stand_in := self._stand_in):
            return self._in_pieces(work(self._likelihood), points, self._row_cost)
        near, terms = stand_in.covers(points), np.empty((3, points.shape[1]))
        ways = (near, lambda _, part: stand_in.heights(part), 0.0), (~near, self._likelihood, self._row_cost)
        for chosen, likelihood, cost in ways:
            if chosen.any():
                terms[:, chosen] = self._in_pieces(work(likelihood), points[:, chosen], cost)
        return terms

    def focus_on(self, mode: Floats, root: Floats) -> None:
        """Where the rows make a point dear, try to spare them near the mode, whose covariance has this root."""

        def exact(part: Floats) -> Floats:
            with np.errstate(all="ignore"):
                return self._likelihood(self.values(part), part)

        if self._row_cost > _WORTH_A_STAND_IN:
            self._stand_in = stand_in_for(lambda p: self._in_pieces(exact, p, self._row_cost), mode, root)

    def values(self, points: Floats) -> Floats:
        """The model's parameter values."""
        return self.model.values(np.ascontiguousarray(points))

    def broken_shares(self, points: Floats) -> list[float]:
        """For each rule, the mean share of its checks that are broken; NaN if it has none."""
        values, shares = self.values(points), []
        for checks in self._checks:
            tally = np.zeros((3, points.shape[1]))
            with np.errstate(all="ignore"):
                for check in checks:
                    check.add_violations(values, points, tally)
            shares.append(float(tally[0].mean()) / sum(c.count for c in checks) if checks else math.nan)
        return shares

    def _in_pieces(self, work: Callable[[Floats], Floats], points: Floats, cost: float) -> Floats:
        def piece(part: Floats) -> Floats:
            self._progress.check()
            return work(np.ascontiguousarray(part))

        count = points.shape[1]
        shared = min(self._threads, int(cost * count / _WORTH_SHARING) + 1)
        pieces = max(-(-count // _BATCH), min(max(shared, int(cost * count / _LONGEST_PIECE)), count // 16))
        if pieces <= 1:
            return piece(points)
        each = in_parallel if self._threads > 1 else map
        return np.hstack(list(each(piece, np.array_split(points, pieces, axis=1))))

    def _likelihood(self, values: Floats, points: Floats) -> Floats:
        """All that takes a pass over the rows."""
        return sum(
            (each.log_density(values, points) for each in self._equalities), self.model.likelihood(values)
        )

    def _terms(
        self, points: Floats, likelihood: Callable[[Floats, Floats], Floats], natural: bool, smooth_only: bool
    ) -> Floats:
        terms = np.zeros((3, points.shape[1]))
        with np.errstate(all="ignore"):
            values, prior = self.model.prior(points, natural)
            terms[SMOOTH] = prior + likelihood(values, points)
            for offset in points[len(self.model.start) :]:
                terms[SMOOTH] -= 0.5 * offset**2
            for pool in () if smooth_only else self._pools:
                tally = np.zeros((3, points.shape[1]))
                for check in pool.checks:
                    check.add_violations(values, points, tally)
                broken, distance, guide = tally
                terms[GUIDE] -= guide
                if pool.term == "distance":
                    terms[STEPPED] -= pool.strength / 10 * distance
                else:
                    terms[STEPPED] += (pool.strength - 1) * np.log1p(
                        -broken / sum(c.count for c in pool.checks)
                    )
        terms[~(terms < np.inf)] = -np.inf
        return terms
