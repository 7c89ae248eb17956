"""From a fitted sketch to the formula that the user reads."""

import math
from collections.abc import Sequence

from curvesieve.core.digits import significant
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import Call, Name, Node, Number, call, fold, names
from curvesieve.core.metrics.description_length import is_plain
from curvesieve.core.search.archive import Entry
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.sketch import FREE, to_tree

MIN_DIGITS = 4
"""With fewer, a fitted constant would often pass for a whole number or for another constant."""
_SHIFT = 0.03
"""Rounding a constant may move the fit by this share of a standard error."""


def write_out(entry: Entry, inputs: Sequence[str], options: SearchOptions) -> Formula:
    """The formula with no more digits than the data can tell, in the usual notation."""
    symbols, values = entry.sketch.symbols, entry.sketch.numbers[:, 0].tolist()
    allowed = _SHIFT * entry.deviation
    rounded = {}
    for value, leverage in zip(values, entry.leverages.tolist(), strict=True):
        if value and leverage:
            digits = math.floor(math.log10(abs(value))) + 1 - math.floor(math.log10(2 * allowed / leverage))
            rounded[value] = significant(value, min(max(digits, MIN_DIGITS), 17))
    values = [rounded.get(v, v) if symbol == FREE else v for symbol, v in zip(symbols, values, strict=True)]
    raw = to_tree(symbols, values, inputs)
    tree = neat if options.allows(neat := tidy(raw)) else raw
    return Formula(tree, tuple(names(tree)))


def tidy(tree: Node) -> Node:
    """The same formula as one would write it by hand, and no longer."""

    def visit(node: Node, arguments: list[Node]) -> Node:
        return _simplest(Call(node.function, tuple(arguments))) if isinstance(node, Call) else node

    return fold(tree, visit)


def _simplest(node: Call) -> Node:
    """One rewriting that keeps the value and does not lengthen the formula, or the node as it is."""
    match node:
        case Call("negate", (Number(value),)):
            return Number(-value)
        case Call("*" | "/" | "^", (part, Number(1.0))) | Call("*", (Number(1.0), part)):
            return part
        case Call("^", (base, Number(0.5))):
            return call("sqrt", base)
        case Call("ln", (Call("+", (Call("abs", (inner,)), Number(1e-8))),)):
            return call("logm", inner)
        case Call("*", (left, Call("^", (base, Number(value))))) if value < 0 and 2 * value % 1 == 0:
            return call("/", left, _simplest(call("^", base, -value)))
        case Call("+", (Name(one) as part, Name(other))) if one == other:
            return call("*", 2, part)
        case Call("*", (Name(one) as base, Name(other))) if one == other:
            return call("^", base, 2)
        case Call("*", (Call("^", (Name(one) as base, Number(value))), Name(other))) if one == other:
            return _simplest(call("^", base, value + 1)) if is_plain(value) else node
        case Call("*", (Call("*", (left, middle)), Name() as right)) if _is_power_of(middle, right):
            return call("*", left, _simplest(call("*", middle, right)))
        case Call("sqrt", (Call("^", (base, Number(3.0))),)):
            return call("^", base, 1.5)
        case Call("*", (left, Call("*" | "/" as function, (middle, right)))):
            return _simplest(call(function, _simplest(call("*", left, middle)), right))
        case Call("*", (Call("/", (left, divisor)), right)):
            return call("/", _simplest(call("*", left, right)), divisor)
        case Call("+", (left, Call("+" | "-" as function, (middle, right)))):
            return _simplest(call(function, _simplest(call("+", left, middle)), right))
    return node


def _is_power_of(node: Node, name: Name) -> bool:
    base = node.arguments[0] if isinstance(node, Call) and node.function == "^" else node
    return isinstance(base, Name) and base.name == name.name
