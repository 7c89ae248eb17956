"""The descent on a long table: most of the way on a sample, and then two or three passes over all rows."""

import math

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.problem import EXACT, FINAL_ROWS, SINGULAR, SPELL, Optimum, Problem
from curvesieve.core.numerics.derivatives import ZERO
from curvesieve.core.progress import Progress, side_by_side

_LEAST_SAMPLE, _SHARE = 500, 16
_WITNESSES = 8
"""A sample must have about so many rows that respond to each constant, or it could lose a narrow peak."""
_LEAST_PART, _WORTH_SHARING = 4096, 400_000
_PASSES, _SETBACKS = 16, 2
_CLOSE = 1e-6
"""The variances that are left to gain when the constants are a thousandth of a standard error off."""


def from_sample(problem: Problem, start: Floats) -> Floats | None:
    """The optimum of the smallest sample that shows every constant at work, if the table is long enough."""
    size = min(max(len(problem) // _SHARE, _LEAST_SAMPLE), FINAL_ROWS)
    while 4 * size < len(problem):
        few, values = problem.thinned(size), start[np.newaxis].copy()
        slopes = np.abs(few.curve.slopes(few.columns(), start)[1]) * few.scales
        is_seen = slopes.sum(axis=1) > _WITNESSES * slopes.max(axis=1)
        if (is_seen | (few.curve.outputs[:-1] == ZERO)).all():
            few.descend(values, min(200, 4 + 3 * SPELL // few.work), 0.01 / size)
            return np.asarray(values[0])
        size *= 5
    return None


def refine(problem: Problem, values: Floats, progress: Progress) -> Optimum:
    """Undamped Gauss-Newton steps on all cores. Where they do not settle, it gives the best values met.

    A step along a bent valley may overshoot, which the next one mends.
    """
    count = 2 + min(20 * problem.work // SPELL, len(problem) // _LEAST_PART)
    parts = problem.parts(count) if problem.work > _WORTH_SHARING else [problem]

    def linearised(part: Problem) -> tuple[float, Floats]:
        progress.check()
        return part.linearised(values)

    best, before, setbacks = Optimum(values, math.inf, np.empty((0, 0)), False), 0.0, 0
    for _ in range(_PASSES):
        sums, triangles = zip(*side_by_side(linearised, parts), strict=True)
        squares = sum(sums)
        setbacks += squares >= best.squares
        if squares == math.inf or setbacks > _SETBACKS:
            break
        triangle = np.asarray(np.linalg.qr(np.vstack(triangles), "r"))
        step = _step(triangle, values, problem.curve.bounds)
        gain = float(np.sum((triangle[:-1, :-1] @ step) ** 2))
        if squares < best.squares:
            enough = _CLOSE * squares / len(problem) + EXACT
            # Each step gains about the same share of the last one's gain, so a small one needs no further pass.
            is_small = (np.abs(step) <= 1e-3 * np.abs(values))[problem.curve.linear :].all()
            if is_small and gain**2 <= enough * before and problem.curve.allows(values + step).all():
                return Optimum(values + step, max(squares - gain, 0.0), triangle, True)
            if (best := Optimum(values, squares, triangle, gain <= enough)).converged:
                break
        values, before = (values + step).clip(*problem.curve.bounds), min(gain, before or gain)
    return best


def _step(triangle: Floats, values: Floats, bounds: Floats) -> Floats:
    """The least-squares step of the constants that move the curve and are not pressed against a bound."""
    slopes, residuals = triangle[:-1, :-1], triangle[:-1, -1]
    lengths = np.hypot.reduce(slopes, axis=0)
    is_held = np.where(residuals @ slopes > 0, values >= bounds[1], values <= bounds[0]) | (lengths < 1e-150)
    scales = np.where(is_held, 0.0, 1 / np.maximum(lengths, 1e-150))
    return np.asarray(np.linalg.lstsq(slopes * scales, residuals, SINGULAR)[0] * scales)
