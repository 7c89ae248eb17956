"""Quotients such as the logarithmic mean `(a - b)/ln(a/b)`, written without the 0/0 that they have at a = b.

With several inputs that is a whole surface, which no number of cells can cover. But each side of the
quotient is `a - b` times something smooth, and `a - b` cancels.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, partial, reduce
from typing import NamedTuple, TypeVar

from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Node, Number, call, fold, size, substitute, walk
from curvesieve.core.verdicts.rewriting import Labels

_HALVINGS = 16
_LARGEST, _MOST_FACTORS, _MOST_TERMS = 1000, 32, 8
_SMOOTH = ("+", "-", "*", "/", "^", "negate", "sqrt", "exp", "pi", "e", "ln", "log10", "log2")
_LOGARITHMS = {"ln": "1", "log10": "ln(10)", "log2": "ln(2)"}
_ODD = {"sin": "s", "tan": "s/cos(u)", "sinh": "h", "tanh": "h/cosh(u)"}
"""Functions divided by their argument `u`, in terms of `s = sin(u)/u` and `h = sinh(u)/u`."""

Key = TypeVar("Key")
Amount = TypeVar("Amount", int, Fraction)
_Powers = frozenset[tuple[int, int]]
"""A product, as the label and the exponent of each part."""
_Sum = dict[_Powers, Fraction]


class _Factor(NamedTuple):
    """A factor that is `root` times `rest`, of which only the root passes through zero."""

    root: Node
    rest: Node


def without_holes(tree: Node) -> Node | None:
    """The formula with its limit in place of such quotients' 0/0, or None if it has none."""
    label, changed = Labels(), False

    def visit(node: Node, arguments: list[Node]) -> Node:
        nonlocal changed
        if not isinstance(node, Call):
            return node
        node = Call(node.function, tuple(arguments))
        cancelled = _cancelled(node, label) if node.function in ("*", "/") else None
        changed |= cancelled is not None
        return cancelled or node

    rewritten = fold(tree, visit) if size(tree) <= _LARGEST else tree
    return rewritten if changed else None


def _cancelled(product: Node, label: Labels) -> Node | None:
    """The product without a root that a factor above and one below the line have in common."""
    factors = _factors(product)
    split = [(place, _split(factor), operator) for place, (factor, operator) in enumerate(factors)]
    for low, below in (entry[:2] for entry in split if entry[2] == "/"):
        for high, above in (entry[:2] for entry in split if entry[2] == "*"):
            if ratio := _quotient(above.root, below.root, label):
                # The roots stay in the formula, since they may fail on their own.
                kept = call("+", call("*", 0, above.root), call("*", 0, below.root))
                result = call("+", call("/", call("*", ratio, above.rest), below.rest), kept)
                for place, (factor, operator) in enumerate(factors):
                    result = result if place in (low, high) else call(operator, result, factor)
                return result
    return None


def _factors(product: Node) -> list[tuple[Node, str]]:
    """Each factor, and whether it multiplies or divides."""
    factors, pending = [], [(product, "*")]
    for node, operator in pending:
        if isinstance(node, Call) and node.function in ("*", "/") and len(pending) < _MOST_FACTORS:
            pending += [(node.arguments[0], operator)]
            pending += [(node.arguments[1], "*" if operator == node.function else "/")]
        else:
            factors.append((node, operator))
    return factors


def _split(factor: Node) -> _Factor:
    match factor:
        case Call(name, (Call("/", (a, b)),)) if name in _LOGARITHMS:
            return _logarithm(factor, name, a, b)
        case Call("-", (Call(name, (a,)), Call(other, (b,)))) if name == other and name in _LOGARITHMS:
            return _logarithm(factor, name, a, b)
        case Call(name, (a,)) if name in _LOGARITHMS:
            return _logarithm(factor, name, a, Number(1))
        case Call("log1p", (u,)):
            return _logarithm(factor, "ln", call("+", 1, u), Number(1))
        case Call("expm1", (u,)) | Call("-", (Call("exp", (u,)), Number(1))):
            return _Factor(u, _mean(u))
        case Call("-", (Number(1), Call("exp", (u,)))):
            return _Factor(u, call("negate", _mean(u)))
        case Call("-", (Call("exp", (u,)), Call("exp", (v,)) as second)):
            return _Factor(gap := call("-", u, v), call("*", second, _mean(gap)))
        case Call(name, (u,)) if name in _ODD:
            parts = {"u": u, "s": _over_argument("cos", u), "h": _over_argument("cosh", u)}
            return _Factor(u, substitute(template(_ODD[name]), parts))
    return _Factor(factor, Number(1))


def _logarithm(factor: Node, name: str, a: Node, b: Node) -> _Factor:
    """The logarithm of a/b is a - b over their logarithmic mean."""
    base = template(_LOGARITHMS[name])
    mean = call("*", b, _mean(call("*", factor, base)))
    return _Factor(call("-", a, b), call("/", 1, call("*", mean, base)))


def _mean(u: Node) -> Node:
    """`(exp(u) - 1)/u`."""
    half = call("/", u, 2)
    return call("*", call("exp", half), _over_argument("cosh", half))


def _over_argument(cosine: str, u: Node) -> Node:
    """`sin(u)/u` or `sinh(u)/u`, as the product of the cosines of u/2, u/4..."""
    return substitute(_halving_product(cosine), {"u": u})


@cache
def _halving_product(cosine: str) -> Node:
    # The last cosine stands for all further ones. Where that is off by over 1e-11 the product has no value.
    divisors = [2.0**k for k in range(1, _HALVINGS + 1)] + [2.0**_HALVINGS * 3**0.5]
    return template("*".join(f"{cosine}(u/{divisor!r})" for divisor in divisors) + " + 0*acos(u/350)")


def _quotient(above: Node, below: Node, label: Labels) -> Node | None:
    """The single product that one sum is of another, as `w` is for `a*w - b*w` and `a - b`."""
    top, bottom = (fold(tree, partial(_expand, label)) for tree in (above, below))
    # Only a smooth sum is sure to be zero on no more than a surface.
    if len(bottom) < 2 or any(isinstance(n, Call) and n.function not in _SMOOTH for n in walk(below)):
        return None
    inverse = _inverse(*next(iter(bottom.items())))
    for term in top.items():
        ratio = _product(dict([term]), inverse)
        ((powers, weight),) = ratio.items()
        if _product(ratio, bottom) == top and 1e-300 < abs(weight) < 1e300:
            parts = [call("^", label.parts[part], power) for part, power in sorted(powers)]
            return reduce(partial(call, "*"), parts, call("*", 1, float(weight)))
    return None


def _expand(label: Labels, node: Node, parts: list[_Sum]) -> _Sum:
    """A part of a formula multiplied out, as far as that stays short."""
    match node if all(len(part) <= _MOST_TERMS for part in parts) else None:
        case Number(value):
            return _added([(frozenset(), Fraction(value))])
        case Call("+"):
            return _added([*parts[0].items(), *parts[1].items()])
        case Call("-" | "negate"):
            taken = [(powers, -weight) for powers, weight in parts[-1].items()]
            return _added([*parts[0].items(), *taken] if parts[1:] else taken)
        case Call("*"):
            return _product(*parts)
        case Call("/") if len(parts[1]) == 1:
            return _product(parts[0], _inverse(*next(iter(parts[1].items()))))
    return {frozenset([(label(node), 1)]): Fraction(1)}


def _product(one: _Sum, other: _Sum) -> _Sum:
    return _added((frozenset(_added([*a, *b]).items()), one[a] * other[b]) for a in one for b in other)


def _inverse(powers: _Powers, weight: Fraction) -> _Sum:
    return {frozenset((part, -power) for part, power in powers): 1 / weight}


def _added(amounts: Iterable[tuple[Key, Amount]]) -> dict[Key, Amount]:
    """The total for each key, unless it is zero."""
    totals: dict[Key, Amount] = {}
    for key, amount in amounts:
        totals[key] = totals[key] + amount if key in totals else amount
    return {key: total for key, total in totals.items() if total}
