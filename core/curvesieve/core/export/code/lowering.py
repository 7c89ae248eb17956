"""A formula in the terms of a programming language, where a condition is not a number.

In the result, comparisons, `and`, `or`, `not` and `isnan` give truth values, and `if` takes one. `whole^` is
a power with a whole number as its exponent. Equal parts are one node.
"""

import math
from collections.abc import Container

from curvesieve.core.export.code.steps import applied
from curvesieve.core.formulas.functions import COMPARISONS, LOGIC
from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold

TRUTHS = (*LOGIC, "isnan")

# These never make NaN of numbers. Any other function may, or may make an infinity that later does.
_SAFE = {
    "+",
    "-",
    "*",
    "negate",
    "abs",
    "sign",
    "floor",
    "min",
    "max",
    "if",
    "sin",
    "cos",
    "atan",
    "tanh",
    *TRUTHS,
}
_MOST_JOINED = 8


def lowered(tree: Node, hides_nan: Container[str], has_nan: bool) -> Node:
    """`hides_nan` names the operations that would give a number for an undefined argument."""
    return fold(tree, _Lowering(hides_nan, has_nan).visit)


class _Lowering:
    def __init__(self, hides_nan: Container[str], has_nan: bool) -> None:
        self._hides_nan, self._has_nan = hides_nan, has_nan
        self._nodes: dict[object, Node] = {}
        self._fallible: set[Node] = set()
        self._constants: dict[Node, float] = {}
        self._joined: dict[Node, int] = {}
        self._zero, self._one, self._nan = map(self._number, (0.0, 1.0, math.nan))

    def visit(self, node: Node, arguments: list[Node]) -> Node:
        if isinstance(node, Number):
            return self._number(node.value)
        if not isinstance(node, Call):
            assert isinstance(node, Name)
            return self._nodes.setdefault(node.name, node)
        if not all(argument in self._constants for argument in arguments):
            return self._lower(node.function, arguments)
        given = [self._constants[argument] for argument in arguments]
        value = float(applied(node.function, *given)[0])
        # Compilers refuse to work out 1/0, exp(-1000) or (-2.0)**(1.0 + 1.0), even in a branch never taken.
        is_odd = not all(map(math.isfinite, (value, *given))) or abs(value) < 1e-300
        if self._has_nan and (is_odd or (node.function == "^" and given[0] < 0)):
            return self._number(value)
        if not math.isfinite(value):
            return self._failure()
        made = self._lower(node.function, arguments)
        self._constants[made] = value
        self._fallible.discard(made)
        return made

    def _lower(self, function: str, arguments: list[Node]) -> Node:
        if function == "if":
            return self._choose(*arguments)
        if function == "not":
            truth = self._call("not", self._truth(arguments[0]))
            return self._unless_nan("if", arguments, self._call("if", truth, self._one, self._zero))
        if function in ("and", "or"):
            return self._join(function, *arguments)
        if function in COMPARISONS:
            made = self._call("if", self._call(function, *arguments), self._one, self._zero)
            return self._unless_nan("if", arguments, made)
        if function == "^":
            return self._power(*arguments)
        return self._unless_nan(function, arguments, self._call(function, *arguments))

    def _number(self, value: float) -> Node:
        node = self._nodes.setdefault((float(value).hex(),), Number(value))
        self._constants[node] = value
        if not math.isfinite(value):
            self._fallible.add(node)
        return node

    def _call(self, function: str, *arguments: Node) -> Node:
        node = self._nodes.setdefault((function, *arguments), Call(function, arguments))
        last = self._constants.get(arguments[-1], 0)
        is_safe = function in _SAFE or (function == "/" and last != 0) or (function == "whole^" and last > 0)
        if not is_safe or self._fallible.intersection(arguments):
            self._fallible.add(node)
        return node

    def _failure(self) -> Node:
        """For a language without NaN: an error that is raised only when it is reached."""
        return self._call("sqrt", self._number(-1.0))

    def _unless_nan(self, function: str, arguments: list[Node], result: Node) -> Node:
        for argument in arguments if function in self._hides_nan else ():
            if argument in self._fallible:
                result = self._call("if", self._call("isnan", argument), self._nan, result)
        return result

    def _truth(self, number: Node) -> Node:
        match number:
            case Call("if", (truth, self._one, self._zero)):
                return truth
        return self._call("!=", number, self._zero)

    def _choose(self, condition: Node, then: Node, otherwise: Node) -> Node:
        match condition:
            case Call("if", (Call("isnan") as test, self._nan, inner)):
                return self._call("if", test, self._nan, self._choose(inner, then, otherwise))
        return self._unless_nan("if", [condition], self._call("if", self._truth(condition), then, otherwise))

    def _join(self, word: str, first: Node, second: Node) -> Node:
        """Most languages work out both sides, so `x > 0 and ln(x) < 1` must become nested choices."""
        truths = self._truth(first), self._truth(second)
        count = sum(self._joined.get(truth, 1) for truth in truths)
        if count <= _MOST_JOINED and not self._fallible.intersection((first, second)):
            self._joined[truth := self._call(word, *truths)] = count
            return self._call("if", truth, self._one, self._zero)
        rest = self._choose(second, self._one, self._zero)
        return self._choose(first, *((rest, self._zero) if word == "and" else (self._one, rest)))

    def _power(self, base: Node, exponent: Node) -> Node:
        is_whole = isinstance(exponent, Number) and abs(exponent.value) < 2**15 and exponent.value % 1 == 0
        made = self._call("whole^" if is_whole else "^", base, exponent)
        fixed_base, fixed_exponent = self._constants.get(base), self._constants.get(exponent)
        if not self._has_nan:
            return self._spreadsheet_power(base, exponent, made)
        # NaN^0 and 1^NaN are 1.
        suspects = [base] * (not fixed_exponent) + [exponent] * (fixed_base in (None, 1))
        return self._unless_nan("^", suspects, made)

    def _spreadsheet_power(self, base: Node, exponent: Node, made: Node) -> Node:
        """A spreadsheet makes -2 of (-8)^(1/3), which has no value on the screen, and an error of 0^0."""
        fixed_base, fixed_exponent = self._constants.get(base), self._constants.get(exponent)
        is_positive = (fixed_base or 0) > 0 or (isinstance(base, Call) and base.function in ("abs", "exp"))
        root = 1 / fixed_exponent if fixed_exponent else 0
        if not is_positive and (fixed_exponent is None or (abs(root) > 2 and abs(root % 2 - 1) < 1e-9)):
            is_root = self._call("<", base, self._zero)
            if fixed_exponent is None:
                is_root = self._call(
                    "and", is_root, self._call("!=", exponent, self._call("floor", exponent))
                )
            made = self._call("if", is_root, self._failure(), made)
        if fixed_base or fixed_exponent:
            return made
        # The base still counts, in case it is undefined.
        unit = self._call("+", self._one, self._call("*", self._zero, base))
        return self._call("if", self._call("==", exponent, self._zero), unit, made)
