"""Confidence and prediction bands of a fit, from its slopes by the constants."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.equation import LEVEL
from curvesieve.core.fitting.fit import Fit, Solution
from curvesieve.core.fitting.problem import SEARCH_ROWS, Problem
from curvesieve.core.numerics.evaluator import Values, evaluate
from curvesieve.core.numerics.program import assemble

_CHUNK = 8192


@dataclass(frozen=True, eq=False)
class Bands:
    """Each band is a low and a high edge, and holds for one place at a time."""

    curve: Floats
    confidence: tuple[Floats, Floats]
    """Where the true curve lies."""
    prediction: tuple[Floats, Floats]
    """Where one new measurement would lie."""


def bands(fit: Fit, values: Values, level: float = 0.95) -> Bands:
    """The bands where `values` gives each input as an array or as one number for all points."""
    if not 0 < level < 1:
        raise InputError(f"The level of a band must lie between 0 and 1, not {level:g}.")
    solution = fit.solution
    if solution is None:
        raise InputError("No constant was fitted, so there are no bands.")
    count = max((len(v) for v in values.values() if isinstance(v, np.ndarray)), default=1)
    inputs = {name: np.broadcast_to(values[name], count) for name in fit.formula.inputs}
    edges = np.empty((5, count))
    reach = student_quantile(level, fit.freedom)
    few = solution.problem.thinned(SEARCH_ROWS)
    with np.errstate(all="ignore"):
        for start in range(0, count, _CHUNK):
            part = {name: column[start : start + _CHUNK] for name, column in inputs.items()}
            edges[:, start : start + _CHUNK] = _edges(solution, few, part, reach)
    return Bands(edges[0], (edges[1], edges[2]), (edges[3], edges[4]))


@lru_cache(64)
def student_quantile(level: float, freedom: int) -> float:
    """The t such that Student's distribution has the share `level` between -t and t, to about six digits."""
    # With t = sqrt(freedom)*tan(angle), the density is a power of the cosine on a finite range.
    angles = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 20_001)
    with np.errstate(under="ignore"):
        shares = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(level * shares[-1], np.append(0, shares), angles))


def _edges(solution: Solution, few: Problem, inputs: dict[str, Floats], reach: float) -> list[Floats]:
    curve, slopes = few.curve.slopes(inputs, solution.values)
    error = np.hypot.reduce(solution.uncertainty.factor.T @ slopes, axis=0, initial=0.0)
    scatter = np.hypot(error, solution.uncertainty.deviation * _scatter(few, inputs, curve))
    edges = [curve, curve - reach * error, curve + reach * error]
    edges += [curve - reach * scatter, curve + reach * scatter]
    if solution.inverse is None:
        return edges
    inverse = assemble(solution.inverse, [*inputs, LEVEL])
    curve, *edges = (evaluate(inverse, {**inputs, LEVEL: edge}) for edge in edges)
    result = [curve]
    for one, other in (edges[:2], edges[2:]):
        # An edge that passes a pole of the inverse, as with 1/y, comes back on the wrong side of the curve.
        low, high = np.minimum(one, other), np.maximum(one, other)
        result += [np.where(high < curve, high, np.where(low > curve, -math.inf, low))]
        result += [np.where(low > curve, low, np.where(high < curve, math.inf, high))]
    return result


def _scatter(problem: Problem, inputs: dict[str, Floats], curve: Floats) -> Floats:
    """One over the scale that a measurement at each place would have had in the fit."""
    deviations = 1 / problem.scales
    if np.ptp(deviations) <= 1e-9 * deviations[0]:
        return np.full(len(curve), deviations[0])
    relative = deviations / np.abs(problem.response)
    if np.ptp(relative) <= 1e-9 * relative.min():
        return np.abs(curve * float(relative[0]))
    if len(inputs) == 1:
        settings, labels = np.unique(problem.inputs[0], return_inverse=True)
        typical = np.bincount(labels, np.log(deviations)) / np.bincount(labels)
        return np.asarray(np.exp(np.interp(next(iter(inputs.values())), settings, typical)))
    distances = np.zeros((len(curve), len(problem)))
    for name, measured in problem.columns().items():
        distances += ((inputs[name][:, np.newaxis] - measured) / (np.ptp(measured) or 1.0)) ** 2
    return np.asarray(deviations[distances.argmin(axis=1)])
