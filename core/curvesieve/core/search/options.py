"""What a user may choose about a search. Nothing here loads the compiler."""

import math
from dataclasses import dataclass

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tree import Call, Node, Number, walk

OPERATORS = {
    "/": "÷",
    "square": "x², x³",
    "^": "xⁿ",
    "sqrt": "√x",
    "exp": "exp",
    "ln": "ln",
    "tanh": "tanh",
    "erf": "erf",
    "atan": "atan",
    "sin": "sin",
    "cos": "cos",
    "abs": "|x|",
    "logm": "guarded ln",
}
"""The selectable operators with their labels."""
ALWAYS = frozenset(("+", "-", "*", "negate"))
"""No constant can enter a formula without these."""
DEFAULT_OPERATORS = frozenset(("/", "square", "^", "sqrt", "exp", "ln", "tanh"))

SIZES = (5, 100)
MAX_SECONDS = 86_400.0


@dataclass(frozen=True)
class SearchOptions:
    """A budget in `evaluations`, if given, replaces the one in `seconds` and makes a seed repeat exactly."""

    seconds: float = 2.0
    evaluations: int | None = None
    """The number of formulas to fit."""
    seed: int = 0
    operators: frozenset[str] = DEFAULT_OPERATORS
    max_size: int = 50
    """The most operators, names and numbers in a formula."""

    def __post_init__(self) -> None:
        if not (math.isfinite(self.seconds) and 0 < self.seconds <= MAX_SECONDS):
            raise InputError(
                f"A search may take above 0 and up to {MAX_SECONDS:,.0f} s, not {self.seconds:g}."
            )
        if self.evaluations is not None and self.evaluations < 1:
            raise InputError(f"A search needs at least 1 evaluation, not {self.evaluations}.")
        if self.seed < 0:
            raise InputError(f"The seed must not be negative, but is {self.seed}.")
        if unknown := sorted(set(self.operators) - OPERATORS.keys() - ALWAYS):
            raise InputError(
                f"'{unknown[0]}' is no operator of the search. Choose from: {' '.join(OPERATORS)}"
            )
        if not SIZES[0] <= self.max_size <= SIZES[1]:
            raise InputError(f"The largest size must be from {SIZES[0]} to {SIZES[1]}, not {self.max_size}.")

    def allows(self, tree: Node) -> bool:
        """Whether a formula uses the chosen operators only."""
        for node in walk(tree):
            match node:
                case Call("^", (_, Number(2.0 | 3.0))) if "square" in self.operators:
                    continue
                case Call(function) if function not in ALWAYS and function not in self.operators:
                    return False
        return True
