"""What a rule claims, and where."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from curvesieve.core.formulas.tree import Call, Name, Node, Number

Relation = Literal["<=", ">=", "=="]
"""Equality never breaks a rule, so `<` is read as `<=`."""


@dataclass(frozen=True, eq=False)
class Bound:
    """`curve relation limit`. The limit may use the inputs and, in a fit of several curves, the others."""

    curve: str
    relation: Relation
    limit: Node


@dataclass(frozen=True)
class Trend:
    """The derivative of this order has this sign or is zero: increasing is (1, 1), concave is (2, -1)."""

    curve: str
    along: str
    order: int
    sign: int


@dataclass(frozen=True)
class TurningPoints:
    """The number of peaks and dips along an input."""

    curve: str
    along: str
    relation: Relation
    count: int


Claim = Bound | Trend | TurningPoints


@dataclass(frozen=True, eq=False)
class Clause:
    """A claim that holds wherever the condition on the inputs does, or everywhere without one."""

    claim: Claim
    condition: Node | None = None

    def region(self) -> dict[str, tuple[float, float]] | None:
        """The condition as a closed range for each input it names, or None if it is no such box."""
        box: dict[str, tuple[float, float]] = {}
        for pair in orderings(self.condition) if self.condition else ():
            match pair:
                case Name(name), Number(value):
                    least, most = -math.inf, value
                case Number(value), Name(name):
                    least, most = value, math.inf
                case _:
                    return None
            low, high = box.get(name, (least, most))
            box[name] = max(low, least), min(high, most)
        return box


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule as typed. It holds when all its clauses do."""

    text: str
    clauses: tuple[Clause, ...]


def orderings(condition: Node) -> Iterator[tuple[Node, Node] | None]:
    """The pairs, smaller first, that a condition puts in order, and None for each part that says something else."""
    pending = [(condition, True)]
    while pending:
        node, holds = pending.pop()
        match node:
            case Call("not", (inner,)):
                pending.append((inner, not holds))
            case Call("and" | "or" as word, parts) if holds == (word == "and"):
                pending += [(part, holds) for part in parts]
            case Call("<" | "<=", (a, b)) | Call(">" | ">=", (b, a)):
                yield (a, b) if holds else (b, a)
            case Call("==", (a, b)) if holds:
                yield from ((a, b), (b, a))
            case _:
                yield None
