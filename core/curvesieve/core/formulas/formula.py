"""A typed equation made into a formula for the response, with its names checked against the columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from unicodedata import normalize

from curvesieve.core.formulas.functions import CONSTANTS, FUNCTIONS, NAMED, Primitive
from curvesieve.core.formulas.parser import (
    OUR_PRECEDENCE,
    BuildCall,
    Precedence,
    builtin_call,
    parse_tokens,
    template,
)
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, names, substitute, walk

RESPONSE_SPELLINGS = frozenset(("y", "Y", "ŷ", "f"))
"""What a left side may call the response, unless a column has that name."""


@dataclass(frozen=True)
class Scope:
    """What the names in a formula may mean. Columns are given by their identifiers."""

    columns: Collection[str]
    response: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names for columns, such as `x0`."""
    build_call: BuildCall = builtin_call


@dataclass(frozen=True, eq=False)
class Formula:
    """The response as a function of columns and, before a fit, of constants without a value."""

    tree: Node
    inputs: tuple[str, ...]
    constants: tuple[str, ...] = ()

    @cached_property
    def text(self) -> str:
        """The formula in our own syntax; reading it back gives the same values."""
        return to_text(self.tree)


class UnknownName(FormulaError):
    """A name that is no column."""


def read_formula(text: str, scope: Scope, *, with_constants: bool = False) -> Formula:
    """Parse `expression` or `left = expression`. Unknown names are errors unless they may be constants."""
    tree = equation_tree(tokenise(text), scope)
    for node in walk(tree):
        if type(node) is Name and scope.aliases.get(node.name, node.name) == scope.response:
            advice = "A formula predicts it from other columns."
            raise FormulaError(f"The response '{node.name}' is used as an input", *_span(node), advice)
    return bind(tree, scope, with_constants=with_constants)


def equation_tree(tokens: list[Token], scope: Scope, precedence: Precedence = OUR_PRECEDENCE) -> Node:
    """The tree for the response, with any left side undone and its names as typed."""
    kinds = {token.kind for token in tokens}
    split = equals_sign(tokens) if "=" in kinds else -1
    tree = parse_tokens(tokens[split + 1 :], scope.build_call, precedence)
    if "text" in kinds:
        refuse_quotes(tokens)
    return _solve(tokens[: split + 1], tree, scope) if split > 0 else tree


def refuse_quotes(tokens: list[Token]) -> None:
    """Only a condition on rows can use quoted text."""
    for kind, _, start, end in tokens:
        if kind == "text":
            raise FormulaError("Quoted text", start, end, "A formula takes numbers and column names.")


def bind(tree: Node, scope: Scope, *, with_constants: bool = False) -> Formula:
    """Give each name its meaning: an alias, else a column, else `pi` or `e`."""
    meanings: dict[str, Node] = {}
    inputs: dict[str, None] = {}
    constants = []
    for name, node in names(tree).items():
        column = scope.aliases.get(name, name)
        if not column.isascii() and column not in scope.columns:
            column = normalize("NFKC", column)  # As in identifiers: the micro sign is mu, and CO₂ is CO2.
        if column in scope.columns:
            inputs[column] = None
            if column != name:
                meanings[name] = Name(column, node.position)
        elif name in CONSTANTS or name == "π":
            meanings[name] = Call(name.replace("π", "pi"), ())
        elif with_constants:
            constants.append(name)
        else:
            raise UnknownName(f"Unknown name '{name}'", *_span(node), _advice(name, scope))
    return Formula(substitute(tree, meanings) if meanings else tree, tuple(inputs), tuple(constants))


def _span(node: Name) -> tuple[int, int]:
    return node.position, node.position + len(node.name)


def _advice(name: str, scope: Scope) -> str:
    columns = {column.casefold(): column for column in scope.columns if column != scope.response}
    if close := get_close_matches(name.casefold(), columns, n=1):
        return f"Did you mean '{columns[close[0]]}'?"
    if name.lower() in NAMED:
        return f"Write {name}(...)."
    listed = list(columns.values())
    return f"The columns are: {', '.join(listed[:12])}{', ...' if listed[12:] else '.'}" if listed else ""


def equals_sign(tokens: list[Token]) -> int:
    """The index of the `=` outside all brackets, or -1."""
    depth, found = 0, -1
    for index, (kind, _, start, end) in enumerate(tokens):
        depth += (kind == "(") - (kind == ")")
        if kind == "=" and depth == 0:
            if found >= 0:
                raise FormulaError("A second '='", start, end, "Enter one formula at a time.")
            found = index
    return found


def _solve(tokens: list[Token], right: Node, scope: Scope) -> Node:
    """Undo the left side, whose tokens end with the `=`, until only the response remains."""
    spellings = {scope.response, *(a for a, column in scope.aliases.items() if column == scope.response)}
    spellings |= RESPONSE_SPELLINGS.difference(scope.columns, scope.aliases)
    first, *rest = tokens[:-1]
    is_signature = bool(rest) and rest[0].kind == "(" and all(t.kind in ("name", ",") for t in rest[1:-1])
    if first.text in spellings and is_signature and rest[-1].kind == ")":
        return right

    def refuse(cause: str) -> FormulaError:
        advice = f"Write '{scope.response or 'y'} = ...', or a simple function of it such as its ln."
        return FormulaError(cause, first.start, tokens[-2].end, advice)

    left = parse_tokens([*tokens[:-1], tokens[-1]._replace(kind="end")], scope.build_call)
    nodes = walk(left)
    path: set[Node] = {node for node in nodes if isinstance(node, Name) and node.name in spellings}
    if len(path) != 1:
        raise refuse("The left side must hold the response once")
    for node in nodes:
        if isinstance(node, Call) and path.intersection(node.arguments):
            path.add(node)
    while isinstance(left, Call):
        function = FUNCTIONS[left.function]
        slots = [slot for slot, argument in enumerate(left.arguments) if argument in path]
        if not isinstance(function, Primitive) or not function.inverses or len(slots) > 1:
            raise refuse(f"The left side's '{left.function}' cannot be undone")
        known = dict(zip("abc", left.arguments, strict=False))
        right = substitute(template(function.inverses[slots[0]]), {**known, "y": right})
        left = left.arguments[slots[0]]
    return right
