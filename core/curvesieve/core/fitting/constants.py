"""What the user says about a constant, and the typing slips that must not become one."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula, Scope
from curvesieve.core.formulas.functions import COMPARISONS, NAMED
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, names, walk

_PLACEHOLDER = re.compile(r"[xX]_?\d*")


@dataclass(frozen=True)
class Constant:
    """A constant's start and bounds. A fixed one keeps its start."""

    name: str
    start: float | None = None
    low: float = -math.inf
    high: float = math.inf
    fixed: bool = False

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        if not self.low <= self.high or self.low == math.inf or self.high == -math.inf:
            raise InputError(f"No value of {self.name} lies between {self.low:g} and {self.high:g}.")
        if self.start is None:
            if self.fixed:
                raise InputError(f"{self.name} is fixed but has no value.")
        elif not math.isfinite(self.start):
            raise InputError(f"The start of {self.name} must be a finite number.")
        elif not self.fixed and not self.low <= self.start <= self.high:
            bounds = f"{self.low:g} to {self.high:g}"
            raise InputError(f"The start of {self.name}, {self.start:g}, is outside its bounds of {bounds}.")


def check_constants(formula: Formula, scope: Scope) -> None:
    """Raise `FormulaError` where a name that would be fitted was surely meant to be something else."""
    used = names(formula.tree)
    columns = {column.casefold(): column for column in scope.columns}
    # Where inputs go by numbered names, one more such name is an input that is missing.
    numbered = any(
        _PLACEHOLDER.fullmatch(name) and name[-1].isdigit() for name in (*scope.columns, *scope.aliases)
    )
    landmarks = set() if numbered else _landmarks(formula)
    for name in formula.constants:
        column = columns.get(name.casefold())
        if column == scope.response:
            cause = f"'{name}' differs from the response '{column}' only in case"
            raise _slip(used[name], cause, "Give the constant another name.")
        if column:
            cause = f"'{name}' differs from the column '{column}' only in case"
            raise _slip(used[name], cause, f"Write '{column}', or give the constant another name.")
        if name in NAMED and name not in ("min", "max"):
            raise _slip(used[name], f"'{name}' is a function", f"Write {name}(...).")
        if _PLACEHOLDER.fullmatch(name) and name not in landmarks:
            advice = "Say which column it stands for, or give the constant another name."
            raise _slip(used[name], f"'{name}' looks like an input but is no column", advice)
    if formula.constants and not formula.inputs:
        inputs = [column for column in scope.columns if column != scope.response]
        advice = f"Use a column such as '{inputs[0]}'." if inputs else ""
        first = formula.constants[0]
        raise _slip(used[first], f"The formula has no input, and '{first}' is no column", advice)


def unused_name(name: str, taken: Collection[str]) -> str:
    """A name for a constant that differs from all those taken in more than case."""
    folded = {other.casefold() for other in taken}
    candidate, count = name, 0
    while candidate.casefold() in folded:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def _landmarks(formula: Formula) -> set[str]:
    """Numbered names that mark a place on an input, as `x0` does in `(t - x0)`, `ln(t/x0)` and `t < x0`."""
    varying: set[Node] = set()
    found: set[str] = set()
    for node in walk(formula.tree):
        if isinstance(node, Name) and node.name in formula.inputs:
            varying.add(node)
        elif isinstance(node, Call) and varying.intersection(node.arguments):
            varying.add(node)
            if node.function in ("-", "/", *COMPARISONS):
                sides = [_bare(side) for side in node.arguments]
                beside_input = any(side in varying and isinstance(side, Name) for side in sides)
                if beside_input or (node.function == "-" and node is not formula.tree):
                    found.update(side.name for side in sides if isinstance(side, Name))
    return {name for name in found if name[-1].isdigit()}


def _bare(node: Node) -> Node:
    """The node without a logarithm around it."""
    if isinstance(node, Call) and node.function in ("ln", "log10", "log2"):
        return node.arguments[0]
    return node


def _slip(node: Name, cause: str, advice: str) -> FormulaError:
    return FormulaError(cause, node.position, node.position + len(node.name), advice)
