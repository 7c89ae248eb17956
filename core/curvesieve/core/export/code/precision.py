"""How many digits a formula's numbers need, and whether 32-bit arithmetic is enough. Both are measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.export.code.steps import Points, node_values
from curvesieve.core.formulas.compounds import written_out
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import Node, Number, walk
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

TOLERANCE = 0.001
"""A change counts if it exceeds this share of the measured span or, for a response of one sign, of the value."""
_POINTS, _FEWEST_POINTS, _MOST_VALUES = 8192, 64, 4_000_000


@dataclass(frozen=True)
class Precision:
    """Changes are the largest over the range, in the response's unit; infinite if a value is lost."""

    digits: int
    change_at_four: float
    change_in_single: float
    is_single_enough: bool

    def sentences(self, unit: str) -> tuple[str, str, str]:
        def moved(change: float) -> str:
            if math.isinf(change):
                return "is lost in places"
            amount = f"{change:.2g} {'percentage points' if unit == '%' else unit}".rstrip()
            return f"moves by up to {amount}" if change else "does not move"

        digits = f"{self.digits} significant digit{'s' * (self.digits > 1)}"
        enough = "is enough" if self.is_single_enough else "is NOT enough"
        return (
            f"Keep at least {digits} in every number. With 4 digits the result {moved(self.change_at_four)}.",
            f"32-bit arithmetic {enough}: with it the result {moved(self.change_in_single)}.",
            f"Enough means within 1/{1 / TOLERANCE:.0f} of the measured span, at points all over the range.",
        )


def probe_points(axes: Sequence[Axis], rows: Measurements, tree: Node) -> Points:
    """Points all over the operating range: spread evenly, on its faces and corners, at zero, and as measured."""
    count = min(max(_MOST_VALUES // len(walk(written_out(tree))), _FEWEST_POINTS), _POINTS)
    rng, points = np.random.default_rng(0), {}
    for axis in axes:
        even, measured = rng.permutation(axis.grid(count)), rows.everything.inputs[axis.name]
        marks = rng.choice([axis.low, axis.high, 0.0], count // 4)
        faces = np.where(rng.random(count // 4) < 0.5, marks, even[: count // 4])
        chosen = np.concatenate([even, marks, faces, measured[:: 4 * len(measured) // count + 1]])
        points[axis.name] = np.clip(chosen, axis.low, axis.high)
    return points


def measure_precision(formula: Formula, points: Points, measured: Floats) -> Precision:
    """Against the formula in full, wherever that has a value."""
    program, count = assemble(formula.tree, formula.inputs), len(next(iter(points.values())))
    exact = evaluate(program, points, count)
    known = np.isfinite(exact)
    scale = np.full(known.sum(), float(np.ptp(measured)) or float(np.abs(measured).max()) or 1.0)
    if (measured > 0).all() or (measured < 0).all():
        scale = np.minimum(scale, np.maximum(np.abs(exact[known]), np.abs(measured).min()))

    def change(values: Floats) -> tuple[float, bool]:
        with np.errstate(all="ignore"):
            moved = np.nan_to_num(np.abs(values[known] - exact[known]), nan=np.inf, posinf=np.inf)
        return float(moved.max(initial=0)), bool((moved <= TOLERANCE * scale).all())

    def rounded(digits: int) -> tuple[float, bool]:
        numbers = program.numbers.copy()
        for step, origin in enumerate(program.origins):
            if isinstance(origin, Number):
                numbers[step] = significant(origin.value, digits)
        return change(evaluate(replace(program, numbers=numbers), points, count))

    digits = next((fewer + 1 for fewer in range(16, 0, -1) if not rounded(fewer)[1]), 1)
    return Precision(digits, rounded(4)[0], *change(in_single_precision(formula.tree, points)))


def in_single_precision(tree: Node, points: Points) -> Floats:
    """The values with every input, number and step rounded to 32 bits."""
    plain = written_out(tree)
    with np.errstate(over="ignore"):
        return node_values(plain, points, lambda found: found.astype(np.float32).astype(np.float64))[plain]
