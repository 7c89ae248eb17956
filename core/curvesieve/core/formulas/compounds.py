"""Compound functions written out in primitives."""

from collections.abc import Container, Mapping

from curvesieve.core.formulas.functions import FUNCTIONS, Compound
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, fold


def written_out(tree: Node, kept: Container[str] = (), stand_ins: Mapping[str, str] | None = None) -> Node:
    """The tree with stand-ins, and all compounds but the kept ones, replaced by their definitions."""
    definitions = {f.name: f.definition for f in FUNCTIONS.values() if isinstance(f, Compound)}
    definitions = {name: text for name, text in definitions.items() if name not in kept} | dict(
        stand_ins or {}
    )

    def expand(tree: Node, named: Mapping[str, Node]) -> Node:
        def visit(node: Node, arguments: list[Node]) -> Node:
            if not isinstance(node, Call):
                return named.get(node.name, node) if isinstance(node, Name) else node
            if node.function in definitions:
                return expand(template(definitions[node.function]), dict(zip("abc", arguments, strict=False)))
            return Call(node.function, tuple(arguments))

        return fold(tree, visit)

    return expand(tree, {})
