"""Standard errors from the slopes at the optimum, and what they say about each constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.fitting.problem import EXACT, SINGULAR, Optimum, Problem

VAGUE = 30
"""A standard error of more than this many times the value is checked before it is reported."""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """By constant, in the curve's order. The covariance is `factor` times its transpose."""

    factor: Floats
    """A column for each mix of constants that the data determine."""
    bounded: Bools
    idle: Bools
    """The curve does not respond to the constant."""
    tangled: Bools
    """Other constants can make up for the constant."""
    adrift: Bools
    """The constant has run off along a valley, so its value says only where the descent stopped."""
    deviation: float
    """Of a residual times its scale."""

    @property
    def rank(self) -> int:
        return int(self.factor.shape[1])

    @property
    def undetermined(self) -> Bools:
        return self.bounded | self.idle | self.tangled | self.adrift

    @property
    def errors(self) -> Floats:
        return np.where(self.undetermined, math.nan, np.hypot.reduce(self.factor, axis=1, initial=0.0))


def uncertainty(problem: Problem, optimum: Optimum) -> Uncertainty:
    """Linearise at the optimum. A constant on its bound counts as fixed there."""
    curve, values = problem.curve, optimum.values
    slopes = optimum.triangle[:-1, :-1]
    lengths = np.hypot.reduce(slopes, axis=0)
    bounded = (values <= curve.bounds[0]) | (values >= curve.bounds[1])
    idle = ~bounded & (lengths < 1e-150)
    active = ~(bounded | idle)
    _, singular, mixes = np.linalg.svd(slopes[:, active] / lengths[active], full_matrices=False)
    seen = singular > SINGULAR
    tangled = np.zeros(len(values), bool)
    tangled[active] = np.abs(mixes[~seen]).max(axis=0, initial=0.0) > 1e-4
    rank = int(np.count_nonzero(seen))
    deviation = math.sqrt(optimum.squares / max(len(problem) - rank, 1))
    factor = np.zeros((len(values), rank))
    factor[active] = mixes[seen].T * (deviation / singular[seen]) / lengths[active, np.newaxis]
    adrift = _adrift(problem, optimum, factor, deviation) & ~tangled
    return Uncertainty(factor, bounded, idle, tangled, adrift, deviation)


def _adrift(problem: Problem, optimum: Optimum, factor: Floats, deviation: float) -> Bools:
    """The constants whose errors dwarf their values, if the linearisation behind those errors is false.

    A constant that is simply zero has such an error too. But moving it by its standard error, with the
    others following, raises the sum of squares by one variance, as the linearisation predicts.
    """
    errors = np.hypot.reduce(factor, axis=1, initial=0.0)
    vague = errors > VAGUE * np.abs(optimum.values)
    tested = np.flatnonzero(vague)
    if not len(tested) or optimum.squares < EXACT:
        return np.zeros(len(errors), bool)
    moves = (factor[tested] / errors[tested, np.newaxis]) @ factor.T
    trials = optimum.values + np.vstack([moves, -moves])
    allowed = problem.curve.allows(trials)[:, problem.curve.linear :].all(axis=1).reshape(2, -1)
    rises = (problem.descend(trials, 0)[0].reshape(2, -1) - optimum.squares) / deviation**2
    # A linear constant is solved for again, which may undo the whole rise.
    true = (rises < 10) & ((rises > 0.1) | (tested < problem.curve.linear))
    sound = (true | ~allowed).all(axis=0) & (true & allowed).any(axis=0)
    # Vague constants that move with a false one share its fate.
    return np.asarray(vague & (np.abs(moves[~sound]) > 0.9 * errors).any(axis=0))


def statements(names: Sequence[str], values: Floats, found: Uncertainty, order: Sequence[str]) -> list[str]:
    """Plain sentences on the constants that the data do not pin down, listed in the given order."""
    notes = [
        f"{name} stopped at its bound of {value:g}, so it has no standard error."
        for name, value, bounded in zip(names, values, found.bounded, strict=True)
        if bounded
    ]
    causes = (
        (found.idle, "cannot determine {}: a small change does not move the curve at any measurement"),
        (found.tangled, "cannot determine {} separately: other values give the same curve"),
        (found.adrift, "cannot determine {}: far different values fit just as well"),
        (found.errors > np.abs(values), "cannot determine {} well: the standard error exceeds the value"),
    )
    for chosen, cause in causes:
        if listed := [name for name in order if name in names and chosen[names.index(name)]]:
            notes.append(f"The data {cause.format(listing(listed))}.")
    return notes


def listing(names: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`; a long list is cut short."""
    if len(names) > 8:
        return f"{', '.join(names[:6])} and {len(names) - 6} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
