"""What a change to a fitted formula would gain, to first order and without fitting it."""

import math
from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.least_squares import Rows
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.derivatives import ZERO, extend_with_slopes, slope_templates
from curvesieve.core.search.sketch import Sketch
from curvesieve.core.search.trials import lay_out, run_steps


class Anatomy(NamedTuple):
    """A fitted formula at the rows. All but `values` are weighted."""

    values: Floats
    """A row for each symbol: the value of its part of the formula."""
    influences: Floats
    """A row for each symbol: the slope of the whole by that part."""
    basis: Floats
    """The residuals, then orthonormal columns that span the slopes by the constants."""
    errors: Floats
    """For each symbol that is a constant, its standard error if the noise were 1; elsewhere NaN."""


def dissect(sketch: Sketch, rows: Rows) -> Anatomy:
    """Evaluate every part of a formula, and how the whole depends on it."""
    inputs, response, scales = rows
    size, numbers = sketch.size, sketch.numbers[:, 0].copy()
    code, slots, _ = lay_out(np.array(sketch.symbols, np.int64), numbers)
    every = np.arange(size)
    code, numbers, slopes = extend_with_slopes(code, numbers, every, slope_templates())
    steps = slopes[:, size - 1]
    table = run_steps(code, numbers, inputs, np.concatenate([every, np.maximum(steps, 0)]))
    values, influences = table[:size], table[size:] * scales
    influences[~np.isfinite(influences)] = 0.0
    influences[steps == ZERO] = 0.0
    basis = np.vstack([(response - values[-1]) * scales, influences[slots]])
    errors = np.full(size, math.nan)
    errors[slots] = _orthonormalise(basis)
    return Anatomy(values, influences, basis, errors)


def left_out_squares(sketch: Sketch, rows: Rows) -> float:
    """The sum of squares if each point were predicted from a fit to the others, to first order."""
    basis = dissect(sketch, rows).basis
    own_share = np.square(basis[1:]).sum(axis=0)
    return float(np.square(basis[0] / np.maximum(1 - own_share, 0.01)).sum())


def forecast(anatomy: Anatomy, carriers: Floats, features: Floats) -> tuple[Floats, Floats]:
    """For a new constant whose slope is a carrier times a feature: the fall in the sum of squares, and its value.

    Both have a row for each carrier and a column for each feature. All old constants are free to adapt.
    """
    sums = np.zeros((len(carriers), len(anatomy.basis) + 1, len(features)))
    _project(anatomy.basis, carriers, np.ascontiguousarray(features.T), sums)
    whole, along = sums[:, -1], sums[:, 0]
    novel = whole - np.square(sums[:, 1:-1]).sum(axis=1)
    values = np.where(novel > 1e-12 * whole, along / novel, 0.0)
    values[~np.isfinite(values * along)] = 0.0
    return np.where(values != 0, values * along, 0.0), values


@kernel
def _orthonormalise(basis: Floats) -> Floats:
    """Gram-Schmidt in place on all rows but the first, which is then made orthogonal to them.

    Gives the root of the diagonal of the inverse of the rows' Gram matrix. O(rows^2 x points).
    """
    count, points = len(basis) - 1, basis.shape[1]
    inverse, errors = np.zeros((count + 1, count)), np.zeros(count)
    for k in range(count):
        inverse[k + 1, k] = 1.0
    for j in range(1, count + 1):
        length = 1e-300
        for i in range(points):
            length += basis[j, i] * basis[j, i]
        scale = 1 / math.sqrt(length)
        for i in range(points):
            basis[j, i] *= scale
        for m in range(count):
            inverse[j, m] *= scale
            errors[m] = math.hypot(errors[m], inverse[j, m])
        for later in range(j + 1, count + 2):
            k, share = later % (count + 1), 0.0
            for i in range(points):
                share += basis[j, i] * basis[k, i]
            for i in range(points):
                basis[k, i] -= share * basis[j, i]
            for m in range(count):
                inverse[k, m] -= share * inverse[j, m]
    return errors


@kernel
def _project(basis: Floats, carriers: Floats, features: Floats, sums: Floats) -> None:
    """Add up each carrier times each feature against each row of the basis and, last, against itself.

    `features` has a row per point, so the inner loop vectorises; taking four points at once saves stores.
    O(carriers x basis x features x points).
    """
    count, points, width = len(basis), basis.shape[1], features.shape[1]
    weights = np.empty((count, 4))
    for c in range(len(carriers)):
        total = sums[c]
        for i in range(0, points, 4):
            last = points - 1
            one, two = features[i], features[min(i + 1, last)]
            three, four = features[min(i + 2, last)], features[min(i + 3, last)]
            for m in range(4):
                for k in range(count):
                    weights[k, m] = carriers[c, i + m] * basis[k, i + m] if i + m < points else 0.0
                for f in range(width if i + m < points else 0):
                    product = carriers[c, i + m] * features[i + m, f]
                    total[count, f] += product * product
            for k in range(count):
                p, q, r, s = weights[k, 0], weights[k, 1], weights[k, 2], weights[k, 3]
                for f in range(width):
                    total[k, f] += (p * one[f] + q * two[f]) + (r * three[f] + s * four[f])
