"""A formula taken one operation at a time, to see what another machine would make of it."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, Number, substitute, walk
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import Program, assemble

Points = Mapping[str, Floats]


def filled(definition: str, arguments: list[Node]) -> Node:
    """A template with these for `a`, `b` and `c`. Repeated arguments are shared, not copied."""
    return substitute(template(definition), dict(zip("abc", arguments, strict=False)))


def applied(function: str, *arguments: Floats | float) -> Floats:
    """One operation, as the evaluator does it."""
    return evaluate(_operation(function), dict(zip("abc", arguments, strict=False)))


def node_values(tree: Node, points: Points, store: Callable[[Floats], Floats]) -> dict[Node, Floats]:
    """The values of every node, on a machine that holds each number as `store` does."""
    count = len(next(iter(points.values())))
    values: dict[Node, Floats] = {}
    for node in walk(tree):
        if isinstance(node, Call):
            found = applied(node.function, *(values[argument] for argument in node.arguments))
        elif isinstance(node, Name):
            found = points[node.name]
        else:
            assert isinstance(node, Number)
            found = np.full(count, node.value)
        values[node] = store(found)
    return values


@cache
def _operation(function: str) -> Program:
    slots = "abc"[: FUNCTIONS[function].arity]
    return assemble(Call(function, tuple(Name(slot) for slot in slots)), list(slots))
