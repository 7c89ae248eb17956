"""The numbers of a finished formula: set free for another fit, or rounded."""

from collections.abc import Collection, Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant, unused_name
from curvesieve.core.fitting.fit import MAX_CONSTANTS, fill
from curvesieve.core.fitting.problem import spread_rows
from curvesieve.core.fitting.weights import spans_decades
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.functions import COMPARISONS
from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold, names, walk
from curvesieve.core.metrics.description_length import PHYSICAL
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

ERROR_SHARE = 0.05
SPAN_SHARES = (1e-9, 1e-3)
"""Rounding may move the curve by `ERROR_SHARE` of its RMS error, kept within these shares of its span."""
_PLACES, _SPARSE = 2000, 32


def free_constants(formula: Formula, taken: Collection[str] = ()) -> tuple[Formula, tuple[Constant, ...]]:
    """The formula with its numbers as constants `c1`, `c2`... that start at their values.

    Numbers that are structure stay; see `_structure`. A number of five or more digits that is written twice
    becomes one constant. No name clashes with an input or with those `taken`.
    """
    kept = _structure(formula.tree)
    used = {*taken, *formula.inputs, *formula.constants}
    constants: list[Constant] = []
    shared: dict[float, Constant] = {}

    def visit(node: Node, arguments: list[Node]) -> Node:
        if isinstance(node, Call):
            return Call(node.function, tuple(arguments))
        if not isinstance(node, Number) or node in kept:
            return node
        constant = shared.get(abs(node.value))
        if constant is None:
            constant = Constant(unused_name(f"c{len(constants) + 1}", used), node.value)
            constants.append(constant)
            if significant(node.value, 4) != node.value:
                shared[abs(node.value)] = constant
        name = Name(constant.name)
        return name if constant.start == node.value else Call("negate", (name,))

    tree = fold(formula.tree, visit)
    freed = tuple(name for name in names(tree) if name not in formula.inputs)
    return Formula(tree, formula.inputs, freed), tuple(constants)


def round_constants(formula: Formula, sample: Sample, axes: Sequence[Axis]) -> Formula:
    """Each number with the fewest digits that keep the curve in place, at the data and all over the axes."""
    freed, constants = free_constants(formula)
    program = assemble(freed.tree, freed.inputs, freed.constants)
    values = {constant.name: constant.start or 0.0 for constant in constants}
    if not values or not len(sample):
        return formula
    if len(values) > MAX_CONSTANTS:
        raise InputError(f"{len(values):,} numbers pass the limit of {MAX_CONSTANTS} for rounding.")
    rows = sample.take(spread_rows([sample.response, *sample.inputs.values()], _PLACES))
    places = _places(rows, [axis for axis in axes if axis.name in formula.inputs])
    with np.errstate(all="ignore"):
        exact = evaluate(program, {**places, **values}, len(rows))
        allowed = _allowance(rows, exact)
        defined = np.flatnonzero(np.isfinite(exact))
        # Most trials fail, and a few of the places are enough to show it.
        checks = [
            (chosen, {name: x[chosen] for name, x in places.items()})
            for chosen in (defined[::_SPARSE], defined)
        ]

        def holds(trial: dict[str, float], share: float) -> bool:
            return all(
                (np.abs(evaluate(program, at | trial) - exact[chosen]) <= share * allowed[chosen]).all()
                for chosen, at in checks
            )

        # A fair share first, so that the first numbers do not use up what the last ones need.
        for share in (1 / len(values), 1.0):
            for turn, (name, value) in enumerate(values.items(), 1):
                for trial in dict.fromkeys(significant(value, digits) for digits in range(1, 17)):
                    if trial == value or holds(values | {name: trial}, min(turn * share, 1.0)):
                        values[name] = trial
                        break
    return fill(freed, values)


def _structure(tree: Node) -> set[Node]:
    """Numbers that are no result of a fit.

    These are whole and half exponents, fractions such as 1/3 as exponents, the base of 10^x and 2^x, the 1
    of a bracket such as (1 + k*x), `PHYSICAL` numbers, and the thresholds of conditions.
    """
    outer: set[Node] = {tree}
    kept: set[Node] = set()
    for node in reversed(walk(tree)):
        if isinstance(node, Number) and abs(node.value) in PHYSICAL:
            kept.add(node)
        if not isinstance(node, Call):
            continue
        if node in kept or node.function in COMPARISONS:
            kept.update(node.arguments)
        elif node.function in ("+", "-") and node in outer:
            outer.update(node.arguments)
        elif node.function in ("+", "-"):
            kept.update(part for part in node.arguments if isinstance(part, Number) and abs(part.value) == 1)
        elif node.function in ("^", "spow"):
            base, exponent = node.arguments
            parts = exponent.arguments if isinstance(exponent, Call) else (exponent,)
            if all(isinstance(part, Number) and 2 * part.value % 1 == 0 for part in parts):
                kept.add(exponent)
            if isinstance(base, Number) and base.value in (2, 10):
                kept.add(base)
    return kept


def _places(rows: Sample, axes: Sequence[Axis]) -> dict[str, Floats]:
    """The measured rows, then places all over the axes, of which a share lie on the edges of the range."""
    random = np.random.default_rng(0)
    places = {name: np.append(x, random.choice(x, _PLACES)) for name, x in rows.inputs.items()}
    for axis in axes:
        grid = random.permutation(axis.grid(_PLACES))
        if len(axes) > 1:
            grid[::4] = random.choice([axis.low, axis.high], len(grid[::4]))
        places[axis.name][len(rows) :] = grid
    return places


def _allowance(rows: Sample, curve: Floats) -> Floats:
    """How far the curve may move at each place. It starts with the measured rows."""
    errors, sizes = curve[: len(rows)] - rows.response, np.abs(curve)
    if spans_decades(rows):
        errors = errors / rows.response
    else:
        span = np.ptp(rows.response) or np.abs(rows.response).max() or 1.0
        # Beside a pole no number of digits would hold the curve to a share of the span.
        errors, sizes = errors / span, np.maximum(span, sizes - np.abs(rows.response).max())
    errors = errors[np.isfinite(errors)]
    typical = np.sqrt(np.mean(errors**2)) if len(errors) else 0.0
    return np.asarray(sizes * np.clip(ERROR_SHARE * typical, *SPAN_SHARES))
