"""Formulas that pass through infinity on the way to a number, for languages in which infinity is an error.

A steep sigmoid `1/(1 + exp(800))` is 0, and so is a dose-response curve `1/(1 + (c/x)^n)` at x = 0.
"""

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.export.code.steps import Points, filled, node_values
from curvesieve.core.formulas.tree import Call, Node, Number, fold

# `c` is the logarithm of the number that stands for infinity.
_CAPPED = {
    **{name: f"{name}(min(a, c))" for name in ("exp", "expm1")},
    **{name: f"{name}(max(min(a, c), -c))" for name in ("sinh", "cosh")},
    **{name: f"if(a == 0, -exp(c), {name}(a))" for name in ("ln", "log10", "log2")},
    "log1p": "if(a == -1, -exp(c), log1p(a))",
    "atanh": "if(abs(a) == 1, a*exp(c), atanh(a))",
    "/": "if(b == 0, a/abs(a)*exp(c), a/b)",
    "^": "if(if(a == 0, b < 0, b*ln(abs(a)) > c), sign(a + (a == 0))^b*exp(c), a^b)",
}
_FLUSHED = {"^": "if(a != 0 and b*ln(abs(a)) < -c, 0*sign(a)^b, a^b)"}
_CAPS = (700.0, 340.0, 160.0, 70.0)


def without_overflow(tree: Node, points: Points) -> Node:
    """The tree with its infinite steps capped, if that is needed at these points and gives the same values."""
    tree = _without_underflow(tree, points)
    values = node_values(tree, points, lambda found: found)
    wanted = values[tree]
    lost = np.isfinite(wanted) & np.isnan(_without_infinity(tree, points))
    if not lost.any():
        return tree
    infinite = {node for node, found in values.items() if np.isinf(found[lost]).any()}
    known = np.isfinite(wanted)
    slack = 1e-13 * (np.abs(wanted[known]) + np.median(np.abs(wanted[known]))) + 1e-25
    for cap in _CAPS:
        capped = _capped(tree, infinite, cap, _CAPPED)
        if (np.abs(_without_infinity(capped, points)[known] - wanted[known]) <= slack).all():
            return capped
    return tree


def _without_underflow(tree: Node, points: Points) -> Node:
    """LibreOffice, for one, takes a power that is too small to hold for an error."""
    values = node_values(tree, points, lambda found: found)
    vanishing: set[Node] = {
        node
        for node, found in values.items()
        if isinstance(node, Call) and node.function == "^"
        if ((np.abs(found) < 1e-307) & (values[node.arguments[0]] != 0)).any()
    }
    return _capped(tree, vanishing, _CAPS[0], _FLUSHED)


def _without_infinity(tree: Node, points: Points) -> Floats:
    return node_values(tree, points, lambda found: np.where(np.isinf(found), np.nan, found))[tree]


def _capped(tree: Node, chosen: set[Node], cap: float, forms: dict[str, str]) -> Node:
    def visit(node: Node, arguments: list[Node]) -> Node:
        if not isinstance(node, Call):
            return node
        if node in chosen and node.function in forms:
            return filled(forms[node.function], [arguments[0], arguments[-1], Number(cap)])
        return Call(node.function, tuple(arguments))

    return fold(tree, visit)
