"""Rearrangements that make a formula more nearly linear, as log paper does. They serve to find starts."""

from collections.abc import Iterator, Mapping

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import LEVEL
from curvesieve.core.fitting.problem import Problem, pose, prepare_curve
from curvesieve.core.formulas.functions import FUNCTIONS, Primitive
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, call, substitute, walk
from curvesieve.core.numerics.evaluator import evaluate_steps

_MAX_LAYERS = 20


def straightened(problem: Problem) -> Iterator[Problem]:
    """Problems with nearly the same answer in which more of the constants are linear."""
    curve, columns = problem.curve, problem.columns()
    free = [Constant(name, None, *bounds) for name, bounds in zip(curve.names, curve.bounds.T, strict=True)]
    inner, undone = _peel(curve.tree, curve.names)
    levels, scales = problem.response, problem.scales
    if inner is not curve.tree:
        levels, stretch = rescaled(undone, columns, levels)
        usable = np.isfinite(levels) & (stretch > 0)
        if np.count_nonzero(usable) <= len(free):
            return
        columns = {name: values[usable] for name, values in columns.items()}
        levels, scales = levels[usable], scales[usable] / stretch[usable]
        peeled = prepare_curve(inner, list(columns), free)
        if peeled.linear > curve.linear:
            yield pose(peeled, columns, levels, scales)
    if isinstance(inner, Call) and inner.function == "/" and LEVEL not in columns:
        # y = N/D is y = y + N - y*D, which is linear where N and D both are.
        top, bottom = inner.arguments
        cleared = call("+", Name(LEVEL), call("-", top, call("*", Name(LEVEL), bottom)))
        multiplied = prepare_curve(cleared, [*columns, LEVEL], free)
        if multiplied.linear == len(free):
            yield pose(multiplied, {**columns, LEVEL: levels}, levels, scales)


def rescaled(scale: Node, inputs: Mapping[str, Floats], response: Floats) -> tuple[Floats, Floats]:
    """A function of the response, which it calls `LEVEL`, and how much it stretches an error on each row."""
    curve = prepare_curve(scale, list(inputs), [Constant(LEVEL)])
    stretch, levels = evaluate_steps(curve.sloped, {**inputs, LEVEL: response}, curve.outputs)
    return levels, np.where(np.isfinite(stretch), np.abs(stretch), 0.0)


def _peel(inner: Node, constants: tuple[str, ...]) -> tuple[Node, Node]:
    """Strip the outer functions with constants in one argument only. Gives the rest, and their inverse."""
    undone: Node = Name(LEVEL)
    adjustable: set[Node] = set()
    for node in walk(inner):
        is_constant = isinstance(node, Name) and node.name in constants
        if is_constant or (isinstance(node, Call) and not adjustable.isdisjoint(node.arguments)):
            adjustable.add(node)
    for _ in range(_MAX_LAYERS):
        if not isinstance(inner, Call):
            break
        function = FUNCTIONS[inner.function]
        slots = [i for i, part in enumerate(inner.arguments) if part in adjustable]
        if len(slots) != 1 or not isinstance(function, Primitive) or not function.inverses:
            break
        parts = dict(zip("abc", inner.arguments, strict=False))
        undone = substitute(template(function.inverses[slots[0]]), {**parts, "y": undone})
        inner = inner.arguments[slots[0]]
    return inner, undone
