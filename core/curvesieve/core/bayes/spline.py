"""Cubic B-spline curves of one input, whose coefficients follow a random walk.

Given a curve's step size and noise, its coefficients are exactly normal. The sampler's coordinates for them
are standard scores within that normal, which removes the funnel between the steps and their size.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.model import (
    NOISE_FLOOR,
    Inputs,
    Misses,
    Model,
    Predictor,
    linear_misses,
    noise_default,
    product,
)
from curvesieve.core.bayes.priors import Default, Priors
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tree import Name, Node, Number, call
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import Progress

MIN_KNOTS, MAX_KNOTS = 8, 40
MAX_CURVES = 12
MAX_COEFFICIENTS = 160
STEP_DEVIATION = 5.0
_AUTOMATIC_KNOTS = (10, 13, 17, 22, 28)
_PIECE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
"""From four neighbouring coefficients to those of 1, t, t² and t³."""


class Basis:
    """The `knots - 4` bases on evenly spaced, unclamped knots over the axis, with the end pieces continued.

    Only four are not zero at a place, so sums over the places cost the same for any number of knots.
    """

    def __init__(self, axis: Axis, knots: int, x: Floats) -> None:
        position = axis.fraction(x) * (knots - 1) - 3
        piece = np.clip(np.floor(np.nan_to_num(position)), 0, knots - 8).astype(np.int64)
        t = position - piece
        self._count, self._numbers = knots - 4, piece + np.arange(4)[:, np.newaxis]
        self._heights = np.array([a + t * (b + t * (c + t * d)) for a, b, c, d in _PIECE.T])

    def design(self) -> Floats:
        """A row for each place."""
        design = np.zeros((self._heights.shape[1], self._count))
        np.put_along_axis(design, self._numbers.T, self._heights.T, axis=1)
        return design

    @cached_property
    def gram(self) -> Floats:
        """The sums of the products of each pair of bases."""
        gram = np.zeros((self._count, self._count))
        for a, b in combinations_with_replacement(range(4), 2):
            sums = np.bincount(self._numbers[a], self._heights[a] * self._heights[b], self._count)
            gram += np.diag(sums[: self._count - (b - a)], b - a)
        return gram + np.triu(gram, 1).T

    def least_squares(self, response: Floats) -> tuple[Floats, float]:
        """The coefficients and their sum of squares. A second pass removes the first one's rounding."""
        solution, misses = np.zeros(self._count), response
        for _ in range(2):
            sums = np.bincount(self._numbers.ravel(), (self._heights * misses).ravel(), self._count)
            solution += np.linalg.lstsq(self.gram, sums, rcond=1e-12)[0]
            misses = response - np.einsum("kn,kn->n", solution[self._numbers], self._heights)
        return solution, float(np.sum(misses**2))


@dataclass(frozen=True, eq=False)
class _Curve:
    """Sufficient statistics, with the response taken from the mean of the level's prior."""

    level: Prior
    solution: Floats
    squares: float


class Spline(Model):
    """Values are each curve's step size and noise, then each curve's coefficients."""

    def __init__(self, case: Case, progress: Progress) -> None:
        super().__init__(case)
        if len(case.axes) != 1:
            raise InputError(f"The spline model takes one input, not {len(case.axes)}.")
        if len(case.curves) > MAX_CURVES:
            raise InputError(f"At most {MAX_CURVES} curves can be fitted together.")
        self.axis = axis = case.axes[0]
        x = case.inputs[axis.name]
        if axis.logarithmic and x.min() <= 0:
            self.axis = axis = Axis(axis.name, axis.low, axis.high)
        self.knots = case.setup.knots or min(_AUTOMATIC_KNOTS, key=lambda k: self._information(k, progress))
        if not MIN_KNOTS <= self.knots <= MAX_KNOTS:
            raise InputError(f"A spline takes from {MIN_KNOTS} to {MAX_KNOTS} knots, not {self.knots}.")
        if len(case.curves) * (self.knots - 4) > MAX_COEFFICIENTS:
            raise InputError(
                f"The curves pass the limit of {MAX_COEFFICIENTS} coefficients. Use fewer knots."
            )
        prefixes = [f"{curve} " if len(case.curves) > 1 else "" for curve in case.curves]
        chosen = self._choose(
            [d for pair in zip(case.curves, prefixes, strict=True) for d in self._defaults(*pair)]
        )
        self.priors = Priors([prior for k, prior in enumerate(chosen) if k % 3])
        self.names = tuple(prior.parameter for prior in self.priors.priors)
        self.names += tuple(f"{prefix}c{k + 1}" for prefix in prefixes for k in range(self.knots - 4))
        basis = Basis(axis, self.knots, x)
        self._gram = basis.gram
        self._curves, start = [], []
        for level, sample in zip(chosen[::3], case.train.values(), strict=True):
            solution, squares = basis.least_squares(sample.response - level.first)
            spread = float(sample.response.std())
            self._curves.append(_Curve(level, solution, squares + len(x) * (NOISE_FLOOR * spread) ** 2))
            sigma = math.sqrt(self._curves[-1].squares / len(x)) if len(x) > self.knots else spread
            start += [spread / STEP_DEVIATION, sigma]
        self.start = np.append(self.priors.coordinates(start), np.zeros(len(case.curves) * (self.knots - 4)))
        self.cost = 50.0 * len(self.names)

    def _defaults(self, curve: str, prefix: str) -> list[Default]:
        scale = self.scales[curve]
        level = Prior(f"{prefix}level", "normal", self.centres[curve], 10 * scale)
        step = Prior(f"{prefix}step size", "half-cauchy", 0.1 * scale)
        return [
            Default(level, "Where the walk of the coefficients starts", normal_only=True),
            Default(step, "Neighbouring coefficients differ by about 5 times this", positive=True),
            noise_default(scale, prefix=prefix),
        ]

    def _information(self, knots: int, progress: Progress) -> float:
        """The Bayesian information criterion of least-squares fits."""
        progress.check()
        x = self.case.inputs[self.axis.name]
        too_many = 2 * knots > len(x) or len(self.case.curves) * (knots - 4) > MAX_COEFFICIENTS
        if knots > _AUTOMATIC_KNOTS[0] and too_many:
            return math.inf
        basis = Basis(self.axis, knots, x)
        responses = [(s.response - s.response.mean()) / s.response.std() for s in self.case.train.values()]
        errors = [basis.least_squares(y)[1] / len(x) + 1e-8 for y in responses]
        return sum(len(x) * math.log(error) + (knots - 4) * math.log(len(x)) for error in errors)

    def _design(self, inputs: Inputs) -> Floats:
        return Basis(self.axis, self.knots, inputs[self.axis.name]).design()

    def _first(self, curve: str) -> int:
        return 2 * len(self._curves) + self.case.curves.index(curve) * (self.knots - 4)

    def prior(self, points: Floats, natural: bool = False) -> tuple[Floats, Floats]:
        """The coefficients are drawn given the data, so their density holds the whole likelihood."""
        values, density = super().prior(points, natural)
        count = self.knots - 4
        scratch = np.empty((count, count)), np.empty(count), np.empty(count)
        for k, curve in enumerate(self._curves):
            scores, out = points[self.priors.size + k * count :], values[2 * len(self._curves) + k * count :]
            data = self._gram, curve.solution, curve.squares, float(len(self.case.first))
            level = float(curve.level.first), float(curve.level.second)
            _coefficients(data, level, values[2 * k], values[2 * k + 1], scores, out, density, scratch)
        return values, density

    def likelihood(self, values: Floats) -> Floats:
        return np.zeros(values.shape[1])

    def predictor(self, curve: str, inputs: Inputs) -> Predictor:
        design, first = self._design(inputs), self._first(curve)
        return lambda values: product(design, values, first)

    def misses(self, curve: str, inputs: Inputs, target: Floats) -> Misses:
        return linear_misses(self._design, inputs, target, self._first(curve))

    def noise(self, curve: str, values: Floats) -> Floats:
        return np.asarray(values[2 * self.case.curves.index(curve) + 1])

    def tree(self, curve: str, values: Floats) -> Node:
        axis, coefficients = self.axis, values[self._first(curve) :]
        knots = axis.grid(self.knots).tolist()
        width = math.log(knots[1] / knots[0]) if axis.logarithmic else knots[1] - knots[0]
        x, pieces = Name(axis.name), []
        for piece in range(self.knots - 7):
            left = knots[piece + 3]
            offset = call("ln", call("/", x, left)) if axis.logarithmic else call("+", x, -left)
            powers = (_PIECE @ coefficients[piece : piece + 4] * width ** -np.arange(4.0)).tolist()
            cubic: Node = Number(powers.pop())
            while powers:
                cubic = call("+", powers.pop(), call("*", offset, cubic))
            pieces.append(cubic)
        tree = pieces.pop()
        while pieces:
            tree = call("if", call("<", x, knots[len(pieces) + 3]), pieces.pop(), tree)
        return tree


@kernel
def _coefficients(
    data: tuple[Floats, Floats, float, float],
    level: tuple[float, float],
    steps: Floats,
    sigmas: Floats,
    scores: Floats,
    out: Floats,
    density: Floats,
    scratch: tuple[Floats, Floats, Floats],
) -> None:
    """Turn standard scores into coefficients, and add their density and the marginal likelihood.

    The precision of the coefficients, data plus walk, has three bands beside its diagonal, so its Cholesky
    factor costs O(coefficients) a point. Misfit is measured from the least-squares solution, which keeps
    it free of cancellation.
    """
    gram, solution, squares, rows = data
    factor, mean, draw = scratch
    count = len(solution)
    for i in range(len(density)):
        sigma = sigmas[i]
        # Smaller steps give the same flat curve, and would swamp the data in the factor.
        step = STEP_DEVIATION * steps[i] + 1e-6 * sigma / math.sqrt(rows)
        noise, walk, first = 1 / (sigma * sigma), 1 / (step * step), 1 / (level[1] * level[1] + step * step)
        total = -rows * math.log(sigma) - (count - 1) * math.log(step) + 0.5 * math.log(first)
        for a in range(count):
            low, right = a - 3 if a > 3 else 0, 0.0
            for b in range(low, a + 4 if a + 4 < count else count):
                right += gram[a, b] * solution[b] * noise
            for b in range(low, a + 1):
                entry = gram[a, b] * noise - walk * (b == a - 1)
                if b == a:
                    entry += (walk if a else first) + walk * (a < count - 1)
                for k in range(low, b):
                    entry -= factor[a, k] * factor[b, k]
                factor[a, b] = math.sqrt(entry) if b == a else entry / factor[b, b]
                right -= factor[a, b] * mean[b] if b < a else 0.0
            mean[a] = right / factor[a, a]
            total -= math.log(factor[a, a]) + 0.5 * scores[a, i] * scores[a, i]
        misfit = squares * noise
        for a in range(count - 1, -1, -1):
            draw[a], high = scores[a, i], a + 4 if a + 4 < count else count
            for b in range(a + 1, high):
                mean[a] -= factor[b, a] * mean[b]
                draw[a] -= factor[b, a] * draw[b]
            mean[a] /= factor[a, a]
            draw[a] /= factor[a, a]
            out[a, i] = level[0] + mean[a] + draw[a]
            for b in range(a, high):
                pair = (mean[a] - solution[a]) * (mean[b] - solution[b])
                misfit += (2 if b > a else 1) * pair * gram[a, b] * noise
                if b == a + 1:
                    misfit += walk * (mean[b] - mean[a]) * (mean[b] - mean[a])
        density[i] += total - 0.5 * (misfit + first * mean[0] * mean[0])
