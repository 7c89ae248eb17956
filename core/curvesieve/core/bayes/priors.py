"""Families of priors, and the map from the sampler's unbounded coordinates to parameter values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.errors import InputError
from curvesieve.core.kernels import kernel

FAMILIES = {
    "normal": ("mean", "deviation"),
    "lognormal": ("median", "deviation of ln"),
    "uniform": ("from", "to"),
    "fixed": ("value",),
    "exponential": ("mean",),
    "half-normal": ("scale", "from"),
    "half-cauchy": ("scale",),
}
"""What a prior's numbers mean. With a negative median, mean or scale a family is mirrored."""
_NORMAL, _LOGNORMAL, _UNIFORM, _FIXED, _EXPONENTIAL, _HALF_NORMAL, _HALF_CAUCHY = range(7)


@dataclass(frozen=True)
class Default:
    """A parameter's prior if the user gives none, and what any other must respect."""

    prior: Prior
    meaning: str
    positive: bool = False
    normal_only: bool = False

    def check(self, prior: Prior) -> Prior:
        """The prior, if this parameter can have it."""
        name, family, first, second = prior.parameter, prior.family, prior.first, prior.second
        if family not in FAMILIES:
            raise InputError(f"There is no prior '{family}'. Choose from: {', '.join(FAMILIES)}.")
        words, cause = FAMILIES[family], ""
        lowest = {"normal": -1.0, "half-normal": min(first, second)}.get(family, first)
        if not math.isfinite(first + second):
            cause = "needs finite numbers"
        elif self.normal_only and family != "normal":
            cause = "must be normal"
        elif family in ("normal", "lognormal") and second <= 0:
            cause = f"needs a {words[1]} above zero"
        elif family == "uniform" and first >= second:
            cause = f"is empty: {first:g} is not below {second:g}"
        elif family not in ("normal", "uniform", "fixed") and not first:
            cause = f"needs a {words[0]} other than zero"
        elif self.positive and (lowest < 0 or (family == "fixed" and not first)):
            cause = "must allow only values above zero"
        if cause:
            raise InputError(f"The prior of {name} {cause}.")
        return prior


def chosen_priors(defaults: Sequence[Default], edited: Sequence[Prior]) -> list[Prior]:
    """The user's prior for each parameter that has one. Those meant for another model are passed over."""
    given = {prior.parameter: prior for prior in edited}
    return [default.check(given.get(default.prior.parameter, default.prior)) for default in defaults]


class Priors:
    """Independent priors. Each parameter that is not fixed has one coordinate, which may be any number."""

    def __init__(self, priors: Sequence[Prior]) -> None:
        self.priors = tuple(priors)
        self.size = sum(prior.family != "fixed" for prior in priors)
        self._families = np.array([list(FAMILIES).index(prior.family) for prior in priors], np.int64)
        self._numbers = np.array([(prior.first, prior.second) for prior in priors], np.float64)

    def unpack(self, points: Floats, values: Floats, natural: bool) -> Floats:
        """Fill the first rows of `values` from those of `points`, and give each column's log density.

        It is a density of the coordinates or, if `natural`, of the values.
        """
        density = np.zeros(points.shape[1])
        _unpack(self._families, self._numbers, points, natural, values, density)
        return density

    def coordinates(self, values: Sequence[float]) -> Floats:
        """A point with these values; for one that its prior rules out, a typical value of that prior."""
        point = []
        for prior, value in zip(self.priors, values, strict=True):
            first, second = prior.first, prior.second
            if prior.family == "normal":
                point.append((value - first) / second)
            elif prior.family == "uniform":
                share = min(max((value - first) / (second - first), 1e-3), 1 - 1e-3)
                point.append(math.log(share / (1 - share)))
            elif prior.family != "fixed":
                ratio = (value - second * (prior.family == "half-normal")) / first
                point.append(
                    math.log(ratio) / (second if prior.family == "lognormal" else 1) if ratio > 0 else 0
                )
        return np.array(point, np.float64)


@kernel
def _unpack(
    families: Ints, numbers: Floats, points: Floats, natural: bool, values: Floats, density: Floats
) -> None:
    """Normal values are scaled, one-sided ones go through exp and uniform ones through the logistic curve.

    `stretch` is the log of the value's slope by its coordinate, up to a constant. O(parameters x points).
    """
    row = 0
    for k in range(len(families)):
        family, first, second = families[k], numbers[k, 0], numbers[k, 1]
        for i in range(points.shape[1]):
            if family == _FIXED:
                values[k, i] = first
                continue
            t = points[row, i]
            if family == _NORMAL:
                value, stretch, own = first + second * t, 0.0, -0.5 * t * t
            elif family == _LOGNORMAL:
                value, stretch, own = first * math.exp(second * t), second * t, -0.5 * t * t - second * t
            elif family == _UNIFORM:
                value = first + (second - first) / (1 + math.exp(-t))
                stretch, own = -abs(t) - 2 * math.log1p(math.exp(-abs(t))), 0.0
            else:
                size = math.exp(t)
                value, stretch, own = first * size, t, -size
                if family == _HALF_NORMAL:
                    value, own = value + second, -0.5 * size * size
                elif family == _HALF_CAUCHY:
                    own = -math.log1p(size * size)
            values[k, i] = value
            density[i] += own if natural else own + stretch
        row += family != _FIXED
