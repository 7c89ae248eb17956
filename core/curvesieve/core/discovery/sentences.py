"""A rule of a grammar as a sentence of the product's rule language, in the data's units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.discovery.costs import OPPOSITE
from curvesieve.core.discovery.kinds import Kind
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, Name, Node, Number, call, fold, names, substitute
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

Line = tuple[float, float]
"""An intercept and a slope."""


@dataclass(frozen=True, eq=False)
class Standard:
    """A column with the mean and deviation that standardise it."""

    name: str
    values: Floats
    mean: float
    deviation: float

    @classmethod
    def of(cls, name: str, values: Floats) -> "Standard":
        return cls(name, values.copy(), float(values.mean()), float(values.std(ddof=1)))

    def rounded(self, value: float, digits: int = 3) -> float:
        """To this many digits after the first of the deviation."""
        return round(value, digits - math.floor(math.log10(self.deviation)))

    def threshold(self, score: float) -> float:
        """The value at a standard score, with no more digits than leave every row on its side."""
        sides = np.sign((self.values - self.mean) / self.deviation - score)
        trials = [self.rounded(self.mean + self.deviation * score, digits) for digits in range(2, 15)]
        return next((t for t in trials if np.array_equal(np.sign(self.values - t), sides)), trials[-1])


def two_tests(trees: Sequence[Node], columns: Mapping[str, str]) -> str:
    """`if A then B else not B`, which says that the tests agree."""
    condition, claim = (substitute(tree, {v: Name(name) for v, name in columns.items()}) for tree in trees)
    assert isinstance(claim, Call)
    otherwise = OPPOSITE[claim.function]
    then = Call(OPPOSITE[otherwise], claim.arguments)
    return f"if {to_text(condition)} then {to_text(then)} else {to_text(Call(otherwise, claim.arguments))}"


def branches(trees: Sequence[Node], kind: Kind, x: Standard, y: Standard) -> str:
    """`if A then y = ... else y = ...`, or for a class the side of 0.5 on which its probability lies."""
    if kind.name == "class":
        claims = [f"{y.name} {'>=' if _constant(tree) > 0.5 else '<='} 0.5" for tree in trees[1:]]
    else:
        claims = [f"{y.name} = {to_text(_value(tree, x, y))}" for tree in trees[1:]]
    return f"if {to_text(_condition(trees[0], x))} then {claims[0]} else {claims[1]}"


def _constant(tree: Node) -> float:
    return float(evaluate(assemble(tree, ()), {})[0])


def _condition(tree: Node, x: Standard) -> Node:
    match tree:
        case Call("and" | "or" | "not" as word, inner):
            return Call(word, tuple(_condition(part, x) for part in inner))
        case Call(sign, (Name(), limit)) if not names(limit):
            return call(sign, Name(x.name), x.threshold(_constant(limit)))
    return _in_units(tree, x)


def _in_units(tree: Node, x: Standard) -> Node:
    shifted = call("+", Name(x.name), -x.rounded(x.mean))
    return substitute(tree, {"z": call("/", shifted, x.rounded(x.deviation))})


def _value(tree: Node, x: Standard, y: Standard) -> Node:
    """A straight line is written from the input's mean, so that rounding its numbers moves it little."""
    line = fold(tree, _line)
    if line is None:
        match tree:
            case Call("*", (Name(), Name())):
                tree = call("^", Name("z"), 2)
        return call("+", y.rounded(y.mean), call("*", y.rounded(y.deviation), _in_units(tree, x)))
    level = Number(y.rounded(y.mean + y.deviation * line[0]))
    if not line[1]:
        return level
    slope = significant(line[1] * y.deviation / x.deviation, 5)
    return call("+", level, call("*", slope, call("+", Name(x.name), -x.rounded(x.mean))))


def _line(node: Node, inner: list[Line | None]) -> Line | None:
    """The node as a straight line in z, if it plainly is one."""
    match node, inner:
        case Number(value), _:
            return value, 0.0
        case Name(), _:
            return 0.0, 1.0
        case Call("+"), [(a, b), (c, d)]:
            return a + c, b + d
        case Call("-"), [(a, b), (c, d)]:
            return a - c, b - d
        case Call("*"), [(a, b), (c, d)] if not (b and d):
            return a * c, a * d + b * c
    return None
