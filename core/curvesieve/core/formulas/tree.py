"""A formula as a tree. Nothing here recurses, so the depth of a tree costs no stack.

Nodes are shared and must never be changed. They are not frozen only because that would slow reading by a fifth.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from curvesieve.core.errors import InputError

Result = TypeVar("Result")


@dataclass(eq=False, slots=True)
class Number:
    value: float


@dataclass(eq=False, slots=True)
class Name:
    """A column or a constant to fit, and where it was typed."""

    name: str
    position: int = 0


@dataclass(eq=False, slots=True)
class Text:
    """Quoted text, which only a condition on rows can use."""

    text: str
    position: int = 0


@dataclass(eq=False, slots=True)
class Call:
    """An operator or a function, by its name in `FUNCTIONS`."""

    function: str
    arguments: tuple["Node", ...]


Node = Number | Name | Text | Call


class FormulaError(InputError):
    """A mistake in the characters `start` to `end` of a formula."""

    def __init__(self, cause: str, start: int, end: int | None = None, suggestion: str = "") -> None:
        super().__init__(f"{cause} at character {start + 1}. {suggestion}".rstrip())
        self.start = start
        self.end = start + 1 if end is None else end


def call(function: str, *arguments: Node | float) -> Call:
    """Build a call; plain numbers may stand for nodes."""
    return Call(function, tuple(Number(float(a)) if isinstance(a, int | float) else a for a in arguments))


@lru_cache(maxsize=8)  # Whoever has a tree in hand tends to walk it several times.
def walk(tree: Node) -> Sequence[Node]:
    """Every node once, left to right, arguments before their call."""
    order: dict[Node, None] = {}
    opened: list[Node] = []
    pending: list[Node | None] = [tree]
    while pending:
        node = pending.pop()
        if node is None:
            order[opened.pop()] = None
        elif type(node) is not Call:
            order[node] = None
        elif node not in order:
            opened.append(node)
            pending.append(None)
            pending += node.arguments[::-1]
    return tuple(order)


def fold(tree: Node, visit: Callable[[Node, list[Result]], Result]) -> Result:
    """Reduce a tree from its leaves; `visit` gets a node and the results for its arguments."""
    results: dict[Node, Result] = {}
    for node in walk(tree):
        results[node] = visit(node, [results[a] for a in node.arguments] if type(node) is Call else [])
    return results[tree]


def substitute(tree: Node, replacements: Mapping[str, Node]) -> Node:
    """The tree with names replaced, all at once."""

    def visit(node: Node, arguments: list[Node]) -> Node:
        if isinstance(node, Call):
            return Call(node.function, tuple(arguments))
        return replacements.get(node.name, node) if isinstance(node, Name) else node

    return fold(tree, visit)


def names(tree: Node) -> dict[str, Name]:
    """The first use of each name, in reading order."""
    found: dict[str, Name] = {}
    for node in walk(tree):
        if type(node) is Name:
            found.setdefault(node.name, node)
    return found


def size(tree: Node) -> int:
    """The number of operators, names and numbers in the formula as written out."""
    sizes: dict[Node, int] = {}
    for node in walk(tree):
        sizes[node] = 1 + sum(map(sizes.__getitem__, node.arguments)) if type(node) is Call else 1
    return sizes[tree]
