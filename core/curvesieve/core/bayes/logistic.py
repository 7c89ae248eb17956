"""Two classes whose log odds are linear in the inputs."""

import math

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.linear import Slopes
from curvesieve.core.bayes.priors import Priors
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tree import Node, call
from curvesieve.core.kernels import inlined, kernel

SEPARATED = (
    "The classes are perfectly separated on the training rows. The data then give the direction of the "
    "slopes but set no limit on their size, which comes from the priors."
)
_FEW_ROWS = 4000
"""Of more, a part is tried first: if it cannot be separated, neither can the whole."""
_RUN = 512
"""Factors of at most 2 that can be multiplied without overflow."""


class Logistic(Slopes):
    classifies = True
    is_linear = False

    def __init__(self, case: Case) -> None:
        classes, curve = case.first.response, case.curves[0]
        ones = int(classes.sum())
        if len(classes) and ones in (0, len(classes)):
            raise InputError(
                f"There is only one class: all {len(classes):,} training rows are of class {int(ones > 0)}. "
                "Change the class condition or the training rows, so that both classes occur."
            )
        super().__init__(case)
        self.centres = {**self.centres, curve: 0.0}
        self.scales = {**self.scales, curve: 1.0}
        self.priors = Priors(self._choose(self.slope_defaults()))
        self._signed = self.design(case.inputs) * (2 * classes - 1)[:, np.newaxis]
        if _separable(self._signed):
            self.notes += (SEPARATED,)
        if case.setup.upsample and (missing := abs(len(classes) - 2 * ones)):
            smaller = np.flatnonzero(classes == (2 * ones < len(classes)))
            copies = np.random.default_rng(case.setup.seed).choice(smaller, missing)
            self._signed = np.concatenate([self._signed, self._signed[copies]])
            self.notes += (
                f"Upsampling added {missing:,} copies of rows of the smaller class. The probabilities are "
                "those for equally common classes, and the intervals are narrower than the data justify.",
            )
        self.cost = len(self._signed) * (1 + len(self.names) / 8)
        self.start = self.priors.coordinates([0.0] * len(self.names))

    def likelihood(self, values: Floats) -> Floats:
        density = np.zeros(values.shape[1])
        _add_likelihood(self._signed, values, density, np.empty(len(density)), np.ones(len(density)))
        return density

    def tree(self, curve: str, values: Floats) -> Node:
        return call("/", 1, call("+", 1, call("exp", call("negate", super().tree(curve, values)))))


def probability(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(log_odds, -700))))


def _separable(signed: Floats) -> bool:
    """Whether Newton's method, without priors, comes to a plane with every row on its own side."""
    if len(signed) > _FEW_ROWS and not _separable(signed[::4]):
        return False
    signed = signed / np.maximum(np.linalg.norm(signed, axis=0), 1e-300)
    margins = np.zeros(len(signed))
    for _ in range(40):
        wrong = probability(-margins)
        curvature = (signed.T * (wrong * (1 - wrong))) @ signed
        change = signed @ np.linalg.lstsq(curvature, signed.T @ wrong, rcond=1e-14)[0]
        margins += change
        if margins.min() > 0 or np.abs(change).max() < 1e-3:
            break
    return bool(margins.min() > 0)


@inlined
def _decay(size: float) -> float:
    """exp(-size) for size >= 0, to 1e-13 absolute, in arithmetic that vectorises: a series, squared 6 times."""
    t = (size if size < 40.0 else 40.0) * (-1 / 64)
    square = t * t
    low = 1 + t + square * (1 / 2 + t * (1 / 6))
    high = 1 / 24 + t * (1 / 120) + square * (1 / 720 + t * (1 / 5040) + square * (1 / 40320))
    value = low + square * square * high
    value *= value
    value *= value
    value *= value
    value *= value
    value *= value
    return value * value


@kernel
def _add_likelihood(
    signed: Floats, values: Floats, density: Floats, margins: Floats, factors: Floats
) -> None:
    """Add the sum over rows of ln(1/(1 + exp(-m))), where m is the log odds of the row's own class.

    That is min(m, 0) - ln(1 + exp(-|m|)), and the logarithms of a run of rows are taken as one, of their
    product in `factors`. O(rows x inputs x points).
    """
    rows, count = len(signed), len(density)
    for row in range(rows):
        for i in range(count):
            margins[i] = signed[row, 0] * values[0, i]
        for k in range(1, signed.shape[1]):
            factor = signed[row, k]
            for i in range(count):
                margins[i] += factor * values[k, i]
        for i in range(count):
            margin = margins[i]
            density[i] += 0.0 if margin > 0 else margin
            factors[i] *= 1 + _decay(abs(margin))
        if row % _RUN == _RUN - 1 or row == rows - 1:
            for i in range(count):
                density[i] -= math.log(factors[i])
                factors[i] = 1.0
