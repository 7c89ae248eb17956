"""A formula's lowest and highest value in range, and where it meets a target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.formulas.formula import Formula
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress


@dataclass(frozen=True)
class Extreme:
    """The formula takes `value` at `at`, and is proven never to pass `bound`."""

    value: float
    at: Mapping[str, float]
    bound: float
    proven: bool
    """Whether `value` and `bound` agree to six digits of the formula's spread."""


@dataclass(frozen=True)
class Extremes:
    """Where one is missing or not proven, `note` says why in plain words."""

    minimum: Extreme | None
    maximum: Extreme | None
    note: str = ""


@dataclass(frozen=True)
class Solutions:
    """Values of the input in rising order. Unless they are all there is, `note` says what is left out."""

    values: tuple[float, ...]
    complete: bool = True
    note: str = ""


def extremes(formula: Formula, axes: Sequence[Axis], progress: Progress | None = None) -> Extremes:
    """The extremes of samples on the diagonal of the ranges."""
    points = {axis.name: axis.grid(1001) for axis in axes}
    values = evaluate(assemble(formula.tree, formula.inputs), points, 1001)
    if not np.isfinite(values).all():
        return Extremes(None, None, "The formula fails in this range.")
    low, high = (
        Extreme(float(values[i]), {name: float(p[i]) for name, p in points.items()}, bound, False)
        for i, bound in ((values.argmin(), -np.inf), (values.argmax(), np.inf))
    )
    return Extremes(low, high, "They were sampled, not proven.")


def solve(formula: Formula, axis: Axis, others: Mapping[str, float], target: float) -> Solutions:
    """Where samples cross the target."""
    grid = axis.grid(100_001)
    values = evaluate(assemble(formula.tree, formula.inputs), {**others, axis.name: grid}, len(grid))
    crossings = np.flatnonzero(np.diff(values > target))[:100]
    return Solutions(tuple(grid[crossings].tolist()), False, "They were sampled, not proven.")
