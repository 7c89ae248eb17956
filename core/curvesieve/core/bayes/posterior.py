"""The posterior density: log prior + log likelihood + the rules' terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.checks import Check, Equality, rule_checks
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.model import Model
from curvesieve.core.progress import CORES, in_parallel

SMOOTH, STEPPED, GUIDE = range(3)
"""The rows of `Posterior.terms`."""
_WORTH_SHARING = 400_000
"""Nanoseconds of work that pay for waking another thread."""
_BATCH = 512


@dataclass(frozen=True)
class _Pool:
    """Checks whose violations count together: those of all rules with one term and confidence."""

    term: str
    strength: float
    checks: Sequence[Check]


class Posterior:
    """A point holds the model's coordinates, then the free offset of each rule on an effect only."""

    def __init__(self, model: Model, rules: Sequence[ReadRule] = (), threads: int = CORES) -> None:
        """`threads` must be 1 where the caller itself runs on the thread pool."""
        self.model, self._threads = model, threads
        self._checks: list[list[Check]] = []
        """By rule."""
        self._equalities: list[Equality] = []
        self.unchecked: list[str] = []
        """The rules that apply nowhere in their range."""
        pools: dict[tuple[str, float], list[Check]] = {}
        size = len(model.start)
        for rule in rules:
            checks, equalities = rule_checks(rule, model, size)
            size += bool(rule.effect_of)
            self._checks.append(checks)
            self._equalities += equalities
            self.unchecked += [] if checks or equalities else [rule.choice.text]
            for check in checks:
                pools.setdefault((check.term, rule.strength), []).append(check)
        self._pools = [_Pool(*key, checks) for key, checks in pools.items()]
        self.start = np.append(model.start, np.zeros(size - len(model.start)))
        self.cost = model.cost * (1 + len(self._equalities)) + 100 * sum(map(len, self._checks)) + size**2

    @property
    def is_stepped(self) -> bool:
        return bool(self._pools)

    def terms(self, points: Floats, natural: bool = False, smooth_only: bool = False) -> Floats:
        """For each column: the smooth part of the log density, the stepped part, and a guide.

        The guide is minus the sum of the squared violations. It is no part of the density, but unlike the share of
        broken checks it shows the way to the curves that obey the rules.
        """
        count = points.shape[1]
        pieces = max(
            -(-count // _BATCH),
            min(self._threads, count // 16, int(self.model.cost * count / _WORTH_SHARING) + 1),
        )
        if pieces <= 1:
            return self._terms(points, natural, smooth_only)
        parts = np.array_split(points, pieces, axis=1)
        each = in_parallel if self._threads > 1 else map
        return np.hstack(list(each(lambda part: self._terms(part, natural, smooth_only), parts)))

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

    def _terms(self, points: Floats, natural: bool, smooth_only: bool) -> Floats:
        points = np.ascontiguousarray(points)
        terms = np.zeros((3, points.shape[1]))
        with np.errstate(all="ignore"):
            values, terms[SMOOTH] = self.model.density(points, natural)
            for offset in points[len(self.model.start) :]:
                terms[SMOOTH] -= 0.5 * offset**2
            for equality in self._equalities:
                terms[SMOOTH] += equality.log_density(values, points)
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
