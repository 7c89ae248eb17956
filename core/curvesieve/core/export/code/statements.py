"""A lowered formula as assignments and branches, whose length grows only as the formula's does."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from curvesieve.core.export.code.language import Spelling
from curvesieve.core.export.code.lowering import TRUTHS
from curvesieve.core.formulas.functions import BINDING
from curvesieve.core.formulas.printer import ATOM, Piece
from curvesieve.core.formulas.tree import Call, Name, Node, Number, walk

_Visit = Generator[tuple[Node, str], Piece, Piece]
"""Yields a node and the variable that its value is for, and is sent that node's text."""


class Statement(NamedTuple):
    kind: Literal["let", "if", "elif", "else", "end"]
    target: str = ""
    text: str = ""


@dataclass(frozen=True)
class Body:
    statements: tuple[Statement, ...]
    result: str

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(statement.target for statement in self.statements if statement.target))


def body_of(
    root: Node, spelling: Spelling, inputs: Mapping[str, str], new_step: Callable[[], str], is_lazy: bool
) -> Body:
    """With `is_lazy`, nothing that belongs to a branch is worked out before its condition holds."""
    writer = _Writer(root, spelling, inputs, new_step, is_lazy)
    # Generators on a list stand in for recursion, as a formula may be nested a thousand deep.
    stack, piece = [writer.visit(root, "")], None
    while stack:
        try:
            stack.append(writer.visit(*(stack[-1].send(piece) if piece else next(stack[-1]))))
            piece = None
        except StopIteration as finished:
            stack.pop()
            piece = finished.value
    assert piece
    return Body(tuple(writer.statements), piece[0])


class _Writer:
    def __init__(
        self,
        root: Node,
        spelling: Spelling,
        inputs: Mapping[str, str],
        new_step: Callable[[], str],
        is_lazy: bool,
    ) -> None:
        self._root, self._spelling, self._inputs = root, spelling, inputs
        self._new_step, self._is_lazy = new_step, is_lazy
        self._uses = Counter(a for node in walk(root) if isinstance(node, Call) for a in node.arguments)
        self._known: dict[Node, Piece] = {}
        self.statements: list[Statement] = []

    def visit(self, node: Node, target: str) -> _Visit:
        if isinstance(node, Number):
            return self._spelling.number(node.value)
        if isinstance(node, Name):
            return self._inputs[node.name], ATOM
        assert isinstance(node, Call)
        if node in self._known:
            return self._known[node]
        if node.function == "if" and self._is_lazy:
            piece = yield from self._branch(node, target if self._uses[node] == 1 else "")
        else:
            pieces = []
            for argument in node.arguments:
                pieces.append((yield argument, ""))
            if node.function == "whole^" and isinstance(exponent := node.arguments[1], Number):
                pieces[1] = str(int(exponent.value)), BINDING["negate"] if exponent.value < 0 else ATOM
            piece = self._spelling.operation(node.function, pieces)
        is_simple = piece[0].isidentifier() or node.function in TRUTHS or node is self._root
        if not is_simple and self._spelling.needs_step(piece[0], self._uses[node]):
            self.statements.append(Statement("let", name := self._new_step(), piece[0]))
            piece = name, ATOM
        self._known[node] = piece
        return piece

    def _branch(self, node: Call, target: str) -> _Visit:
        pieces = [(yield node.arguments[0], "")]
        is_inline = "if" in self._spelling.functions
        target = target or ("" if is_inline else self._new_step())
        outer, known, blocks = self.statements, len(self._known), []
        for argument in node.arguments[1:]:
            self.statements = []
            pieces.append((yield argument, target))
            blocks.append(self.statements)
            while len(self._known) > known:  # What a branch worked out does not exist outside it.
                self._known.popitem()
        self.statements = outer
        if is_inline and not any(blocks):
            return self._spelling.operation("if", pieces)
        target = target or self._new_step()
        then, otherwise = (
            block + [Statement("let", target, text)] * (text != target)
            for block, (text, _) in zip(blocks, pieces[1:], strict=True)
        )
        outer += Statement("if", target, pieces[0][0]), *then
        if otherwise[0][:2] == ("if", target):
            outer += otherwise[0]._replace(kind="elif"), *otherwise[1:]
        else:
            outer += Statement("else"), *otherwise, Statement("end")
        return target, ATOM
