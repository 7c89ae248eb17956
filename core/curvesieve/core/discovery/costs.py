"""What a phrase of a grammar costs on each row, as a formula for the one evaluator.

Values from ranges become parameters, so phrases that differ only in them share a *pattern* and a program.
"""

from collections.abc import Sequence
from functools import lru_cache

from curvesieve.core.discovery.grammar import SEPARATOR, Phrase, parts
from curvesieve.core.discovery.kinds import Kind
from curvesieve.core.errors import InputError, about
from curvesieve.core.formulas.formula import Scope, bind
from curvesieve.core.formulas.functions import LOGIC
from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.tree import Call, Name, Node, Number, Text, call, names, substitute, walk
from curvesieve.core.numerics.program import Program, assemble

TARGET = "_target"
"""The standardised response or the class, which a rule of the `if` form predicts."""
OPPOSITE = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}
_SLOT = "\0"


def pattern_of(phrase: Phrase) -> tuple[str, list[float]]:
    """The text of a finished phrase with a slot for each value, and those values."""
    text = "".join(symbol if type(symbol) is str else _SLOT for symbol in phrase)
    return text, [symbol for symbol in phrase if type(symbol) is float]


def columns_of(kind: Kind) -> tuple[str, ...]:
    """The inputs of every program, in order."""
    return kind.variables if kind.two_tests else (*kind.variables, TARGET)


def trees_of(rule: Phrase, kind: Kind) -> list[Node]:
    """The parts of a finished rule, with their values filled in."""
    patterns = [pattern_of(part) for part in parts(rule)]
    return [
        substitute(_tree(text, kind, place, 0), dict(zip(_slots(text), map(Number, values), strict=True)))
        for place, (text, values) in enumerate(patterns)
    ]


@lru_cache(maxsize=4096)
def rule_program(pattern: str, kind: Kind) -> Program:
    """The cost of a whole rule on one row."""
    trees, first = [], 0
    for place, text in enumerate(pattern.split(SEPARATOR)):
        trees.append(_tree(text, kind, place, first))
        first += text.count(_SLOT)
    cost = call("if", trees[0], _cost(trees[1], kind, True), _cost(trees[-1], kind, False))
    return assemble(cost, columns_of(kind), _slots(pattern))


@lru_cache(maxsize=4096)
def part_program(pattern: str, kind: Kind, holds: bool | None) -> Program:
    """The first test if `holds` is None, else a later part's cost on a row where it holds or fails."""
    tree = _tree(pattern, kind, int(holds is not None), 0)
    return assemble(tree if holds is None else _cost(tree, kind, holds), columns_of(kind), _slots(pattern))


def _slots(pattern: str, first: int = 0) -> Sequence[str]:
    return [f"_{first + k}" for k in range(pattern.count(_SLOT))]


def _cost(part: Node, kind: Kind, holds: bool) -> Node:
    if kind.name == "class":
        return call("!=", call(">", part, 0.5), Name(TARGET))
    if not kind.two_tests:
        miss = call("-", part, Name(TARGET))
        return call("*", miss, miss)
    assert isinstance(part, Call)
    gap = Call("-", part.arguments)
    weight = call("*", gap, gap) if kind.name == "distance" else Number(1.0)
    return call("if", part, 0, weight) if holds else call("if", part, weight, 0)


@lru_cache(maxsize=4096)
def _tree(pattern: str, kind: Kind, place: int, first: int) -> Node:
    """One part of a rule, checked to be something that the rule language can say."""
    slots = _slots(pattern, first)
    pieces = pattern.split(_SLOT)
    text = "".join(f"{piece} {slot} " for piece, slot in zip(pieces, [*slots, ""], strict=True))
    with about(f"It can produce '{' '.join('1'.join(pieces).split())}'"):
        # The example is read first, so that a message points into the text that it quotes.
        bind(parse(" ".join(" 1 ".join(pieces).split())), Scope(kind.variables))
        tree = bind(parse(text), Scope([*kind.variables, *slots])).tree
        used = names(tree).keys() - set(slots)
        function = tree.function if isinstance(tree, Call) else ""
        if any(isinstance(node, Text) for node in walk(tree)):
            raise InputError("A rule takes no quoted text.")
        if place == 0:
            if function not in LOGIC or used != {kind.variables[0]}:
                raise InputError(f"The first test must compare {kind.variables[0]}, and no other name.")
        elif kind.two_tests:
            sides = tree.arguments if isinstance(tree, Call) and function in OPPOSITE else ()
            if not any(isinstance(side, Name) and side.name in kind.variables[1:] for side in sides):
                raise InputError(f"The second test must compare {kind.variables[1]} using <, <=, > or >=.")
        elif kind.name == "class" and used:
            raise InputError("A class is 0 or 1.")
    return tree
