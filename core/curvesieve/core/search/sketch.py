"""A formula in postfix order, which is cheap to cut and splice, with start values for its constants."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.formulas.compounds import written_out
from curvesieve.core.formulas.functions import PRIMITIVES
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold
from curvesieve.core.numerics.program import OPCODES

FREE = -1
"""The symbol of a constant to fit. Two with the same value are one constant."""
FIXED = -2
FIRST_INPUT = -3
"""The symbols of the inputs count down from here. Those of functions are their opcodes."""

ARITIES = tuple(function.arity for function in PRIMITIVES)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATE = (OPCODES[f] for f in ("+", "-", "*", "/", "^", "negate"))


class Sketch(NamedTuple):
    """`numbers` has a row for each symbol and a column for each start."""

    symbols: tuple[int, ...]
    numbers: Floats
    reciprocal: bool = False
    """It reads `1/u`, so that multiplying by it can be written as a division."""

    @property
    def size(self) -> int:
        return len(self.symbols)

    def part(self, start: int, stop: int) -> "Sketch":
        """The symbols from `start` up to `stop`."""
        return Sketch(self.symbols[start:stop], self.numbers[start:stop])

    def spliced(self, start: int, stop: int, new: "Sketch") -> "Sketch":
        """The sketch with a part replaced."""
        numbers = np.concatenate((self.numbers[:start], new.numbers, self.numbers[stop:]))
        return Sketch(self.symbols[:start] + new.symbols + self.symbols[stop:], numbers)

    def starts(self, columns: slice | Sequence[int]) -> "Sketch":
        """The sketch with some of its starts, which may repeat."""
        return Sketch(self.symbols, self.numbers[:, columns], self.reciprocal)


def leaf(symbol: int, values: Floats | Sequence[float]) -> Sketch:
    """A constant or an input, with a value for each start."""
    return Sketch((symbol,), np.array([values], np.float64))


def compose(pattern: str, **parts: Sketch) -> Sketch:
    """A formula whose names stand for these parts and whose numbers are fixed."""
    symbols: tuple[int, ...] = ()
    numbers: list[Floats] = []
    divides = False
    pieces = _pieces(pattern, next(iter(parts.values())).numbers.shape[1])
    for piece, multiplies in pieces:
        if divides:
            divides = False
            continue
        part = parts[piece] if isinstance(piece, str) else piece
        divides = multiplies and part.reciprocal
        symbols += part.symbols[divides:]
        numbers.append(part.numbers[1:] if divides else part.numbers)
    reciprocal = pattern.startswith("1/") and symbols[-1] == DIVIDE
    return Sketch(symbols, np.concatenate(numbers), reciprocal or (len(pieces) == 1 and part.reciprocal))


def from_tree(tree: Node, inputs: Sequence[str], constants: Collection[float] = ()) -> Sketch:
    """A sketch with one start, in which the numbers that are among `constants`, but for their sign, are free."""
    tokens: list[tuple[int, float]] = []
    sizes = {abs(value) for value in constants}
    for node in _postfix(tree):
        if isinstance(node, Call):
            tokens.append((OPCODES[node.function], 0.0))
        elif isinstance(node, Name):
            tokens.append((FIRST_INPUT - inputs.index(node.name), 0.0))
        elif isinstance(node, Number) and (FREE, -node.value) in tokens:
            tokens += [(FREE, -node.value), (NEGATE, 0.0)]
        elif isinstance(node, Number):
            tokens.append((FREE if abs(node.value) in sizes else FIXED, node.value))
    return Sketch(tuple(symbol for symbol, _ in tokens), np.array([[value] for _, value in tokens]))


def to_tree(symbols: Sequence[int], values: Sequence[float], inputs: Sequence[str]) -> Node:
    """The formula with these values for its numbers."""
    stack: list[Node] = []
    for symbol, value in zip(symbols, values, strict=True):
        if symbol >= 0:
            first = len(stack) - ARITIES[symbol]
            stack[first:] = [Call(PRIMITIVES[symbol].name, tuple(stack[first:]))]
        else:
            stack.append(Name(inputs[FIRST_INPUT - symbol]) if symbol <= FIRST_INPUT else Number(value))
    return stack[0]


def outline(symbols: Sequence[int]) -> tuple[list[int], list[int]]:
    """For each symbol, where its part of the formula starts, and the symbol that takes it as an operand."""
    starts, parents = list(range(len(symbols))), [-1] * len(symbols)
    for index, symbol in enumerate(symbols):
        for _ in range(ARITIES[symbol] if symbol >= 0 else 0):
            operand = starts[index] - 1
            parents[operand], starts[index] = index, starts[operand]
    return starts, parents


@cache
def _pieces(pattern: str, width: int) -> list[tuple[str | Sketch, bool]]:
    """The names and fixed symbols of a pattern, each with whether a product follows it at once."""
    nodes = _postfix(template(pattern))
    pieces: list[tuple[str | Sketch, bool]] = []
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        if isinstance(node, Name):
            pieces.append((node.name, isinstance(following, Call) and following.function == "*"))
        elif isinstance(node, Call):
            pieces.append((leaf(OPCODES[node.function], [0.0] * width), False))
        elif isinstance(node, Number):
            pieces.append((leaf(FIXED, [node.value] * width), False))
    return pieces


def _postfix(tree: Node) -> list[Node]:
    """Every use of every node, with compound functions written out."""

    def visit(node: Node, operands: list[list[Node]]) -> list[Node]:
        return [*(part for operand in operands for part in operand), node]

    return fold(written_out(tree), visit)
