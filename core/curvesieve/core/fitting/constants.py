"""What the user says about a constant, and the typing slips that must not become one."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula, Scope
from curvesieve.core.formulas.functions import NAMED
from curvesieve.core.formulas.tree import Call, FormulaError, Name, names, walk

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
    placeholders = [name for name in formula.constants if _PLACEHOLDER.fullmatch(name)]
    offsets = _offsets(formula)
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
        if name in placeholders and name not in offsets:
            advice = "Say which column it stands for, or give the constant another name."
            raise _slip(used[name], f"'{name}' looks like an input but is no column", advice)
    if formula.constants and not formula.inputs:
        inputs = [column for column in scope.columns if column != scope.response]
        advice = f"Use a column such as '{inputs[0]}'." if inputs else ""
        raise _slip(used[formula.constants[0]], "The formula has no input, only constants, starting", advice)


def unused_name(name: str, taken: Collection[str]) -> str:
    """A name for a constant that differs from all those taken in more than case."""
    folded = {other.casefold() for other in taken}
    candidate, count = name, 0
    while candidate.casefold() in folded:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def _offsets(formula: Formula) -> set[str]:
    """Numbered names that an input is measured from or against, as `x0` is in `t - x0` or `ln(t/x0)`."""
    found: set[str] = set()
    for node in walk(formula.tree):
        if isinstance(node, Call) and node.function in ("-", "/", "<", "<=", ">", ">="):
            sides = [_core(argument) for argument in node.arguments]
            if any(side in formula.inputs for side in sides):
                found.update(side for side in sides if side[-1:].isdigit())
    return found


def _core(node: object) -> str:
    """The name that a node is, or is the logarithm of."""
    if isinstance(node, Call) and node.function in ("ln", "log10", "log2"):
        node = node.arguments[0]
    return node.name if isinstance(node, Name) else ""


def _slip(node: Name, cause: str, advice: str) -> FormulaError:
    return FormulaError(cause, node.position, node.position + len(node.name), advice)
