"""Any formula with constants, with normal noise on the scale of its left side."""

import math

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.model import (
    NOISE_FLOOR,
    Inputs,
    Misses,
    Model,
    Predictor,
    noise_default,
    normal_likelihood,
)
from curvesieve.core.bayes.priors import Default, Priors
from curvesieve.core.bayes.ridges import Ridge
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.bayes.sweeps import Sweep, is_linear_in, linear_sweep
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import LEVEL, Equation
from curvesieve.core.fitting.fit import Fit, fill, fit
from curvesieve.core.fitting.problem import Problem
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress

WIDTH = 10.0
"""A default prior is this many times as wide as the constant is large or uncertain."""
_RIDGE_ROWS = 500
"""More rows than this make the ridge short, and following it dear."""


class FormulaModel(Model):
    """The least-squares fit gives the start, and the scale of each default prior."""

    is_linear = False

    def __init__(self, case: Case, progress: Progress) -> None:
        super().__init__(case)
        if case.formula is None or not case.formula.constants:
            raise InputError("Give a formula with constants to fit, such as a*exp(-b/T).")
        self.formula = formula = case.formula
        side = formula.right if isinstance(formula, Equation) else formula.tree
        right = Sweep(side, formula.constants, case.inputs)
        settings = {constant.name: constant for constant in case.constants}
        settings |= {
            p.parameter: Constant(p.parameter, p.first, fixed=True)
            for p in case.setup.priors
            if p.family == "fixed"
        }
        best = fit(formula, case.first, list(settings.values()), progress=progress)
        response = self.to_noise_scale(case.first.response[:, np.newaxis], case.inputs)[:, 0]
        self._floor = NOISE_FLOOR * float(response.std())
        values = [best.constants[name].value for name in formula.constants]
        self._steps = right.steps
        if is_linear_in(side, formula.constants):
            sizes = dict(zip(formula.constants, values, strict=True))
            self._misses = linear_sweep(side, sizes, case.inputs, response, progress)
            self.cost = 50.0 + len(values) ** 2
        else:
            self._misses, self.cost = right.misses(response), self.misses_cost(len(response))
        sigma = math.sqrt(self._misses(np.array(values)[:, np.newaxis])[1][0] / len(response)) + self._floor
        spread = float(response.std())
        priors = _default_priors(
            best, [settings.get(name, Constant(name)) for name in formula.constants], sigma, spread
        )
        defaults = [Default(prior, "A constant of the formula") for prior in priors]
        noise = noise_default(spread if case.setup.standardised else 1.0, formula.constants)
        self.priors = Priors(self._choose([*defaults, noise]))
        self.start = self.priors.coordinates([*values, sigma])
        self._ridge = self._ridge_of(best, right, response)
        if self._ridge:
            self.start -= self._ridge.shift(self.start[:, np.newaxis].copy())[:, 0]

    def _ridge_of(self, best: Fit, right: Sweep, response: Floats) -> Ridge | None:
        """A constant with a prior of the user's is left out, since that prior may hold it off the ridge."""
        curve = best.solution.problem.curve if best.solution else None
        if curve is None or curve.linear == len(curve.names) or len(response) > _RIDGE_ROWS:
            return None
        pairs = enumerate(zip(self.priors.priors, self.defaults, strict=True))
        linear = [
            k
            for k, (p, default) in pairs
            if p == default.prior
            and p.parameter in curve.names[: curve.linear]
            and p.family in ("normal", "lognormal")
        ]
        return Ridge(self.priors, linear, right.predict, response) if linear else None

    def values(self, points: Floats) -> Floats:
        parts = np.array_split(points, points.shape[1] // 512 + 1, axis=1)
        return np.hstack([self.prior(part.copy())[0] for part in parts])

    def prior(self, points: Floats, natural: bool = False) -> tuple[Floats, Floats]:
        return super().prior(points + self._ridge.shift(points) if self._ridge else points, natural)

    def likelihood(self, values: Floats) -> Floats:
        return normal_likelihood(self._misses(values)[1], values[-1], len(self.case.first), self._floor)

    def predictor(self, curve: str, inputs: Inputs) -> Predictor:
        return Sweep(self.formula.tree, self.formula.constants, inputs).predict

    def misses(self, curve: str, inputs: Inputs, target: Floats) -> Misses:
        return Sweep(self.formula.tree, self.formula.constants, inputs).misses(target)

    def misses_cost(self, places: int) -> float:
        return (places + 100.0) * self._steps

    def to_noise_scale(self, responses: Floats, inputs: Inputs, back: bool = False) -> Floats:
        if not isinstance(self.formula, Equation):
            return responses
        given = {name: np.repeat(x, responses.shape[1]) for name, x in inputs.items()} | {
            LEVEL: responses.ravel()
        }
        program = assemble(self.formula.inverse if back else self.formula.left, list(given))
        return evaluate(program, given).reshape(responses.shape)

    def tree(self, curve: str, values: Floats) -> Node:
        return fill(self.formula, dict(zip(self.formula.constants, values.tolist(), strict=False))).tree


def _default_priors(best: Fit, constants: list[Constant], sigma: float, spread: float) -> list[Prior]:
    """Wide priors around the fit that respect the constants' bounds.

    A factor such as the `a` of `a*exp(-b/T)`, whose sign is sure but whose size trades off against a
    nonlinear constant, is lognormal: a flat prior on it would drag the other constant along.
    """
    reach: dict[str, float] = {}
    factors: set[str] = set()
    if best.solution:
        problem, values = best.solution.problem.thinned(2000), best.solution.values
        names, linear = problem.curve.names, problem.curve.linear
        slopes = problem.curve.slopes(problem.columns(), values)[1]
        lengths = np.hypot.reduce(slopes, axis=1)
        seen = np.where(lengths > 0, lengths, np.inf)
        # The change of each constant that moves the curve by the spread of the response.
        reach = dict(zip(names, (spread * math.sqrt(len(problem)) / seen).tolist(), strict=True))
        if 0 < linear < len(names):
            unit = slopes[:linear] / seen[:linear, np.newaxis]
            errors = sigma * np.sqrt(np.diag(np.linalg.inv(unit @ unit.T + 1e-12 * np.eye(linear))))
            factors = {
                name
                for k, name in enumerate(names[:linear])
                if abs(values[k]) * lengths[k] > 5 * errors[k] and _scales_others(problem, values, k, slopes)
            }
    priors = []
    for constant in constants:
        name, low, high = constant.name, constant.low, constant.high
        value, error = best.constants[name].value, best.constants[name].stderr
        size = abs(value) or reach.get(name) or 1.0
        width = WIDTH * max(size, min(error, WIDTH * max(size, reach.get(name, 0.0))) if error > 0 else 0.0)
        if constant.fixed or low == high:
            priors.append(Prior(name, "fixed", value))
        elif math.isfinite(high - low):
            priors.append(Prior(name, "uniform", low, high))
        elif math.isfinite(low):
            priors.append(Prior(name, "half-normal", width + value - low, low))
        elif math.isfinite(high):
            priors.append(Prior(name, "half-normal", -(width + high - value), high))
        else:
            priors.append(
                Prior(name, "lognormal", value, WIDTH)
                if name in factors
                else Prior(name, "normal", value, width)
            )
    return priors


def _scales_others(problem: Problem, values: Floats, index: int, slopes: Floats) -> bool:
    """Whether a linear constant multiplies a part that holds a nonlinear one."""
    doubled = values.copy()
    doubled[index] *= 2
    return not np.array_equal(problem.curve.slopes(problem.columns(), doubled)[1], slopes)
