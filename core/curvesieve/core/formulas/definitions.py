"""Functions defined by the user, such as `damping(x, k) = x/(1 + k*x)`, expanded where they are called."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import RESPONSE_SPELLINGS, refuse_quotes
from curvesieve.core.formulas.parser import (
    PROTECTED,
    BuildCall,
    builtin_call,
    check_arity,
    is_builtin,
    parse_tokens,
)
from curvesieve.core.formulas.tokens import NAME, Token, tokenise
from curvesieve.core.formulas.tree import FormulaError, Name, Node, names, substitute

MAX_DEFINITIONS = 200

_PARAMETER = "\0"
_HEAD = re.compile(rf"\s*({NAME})\s*\(\s*({NAME}(?:\s*,\s*{NAME})*)\s*\)\s*=(?!=)")


class BadDefinition(InputError):
    """A definition that cannot be used."""

    def __init__(self, text: str, cause: str) -> None:
        super().__init__(f"In the definition '{text.strip()[:60]}': {cause}")
        self.text = text


def defined_name(text: str) -> str:
    """The name in front of `name(parameters) = ...`, or nothing if the text has another form."""
    head = _HEAD.match(text)
    return head[1] if head else ""


def is_definition(text: str, columns: Collection[str] | None = None) -> bool:
    """Whether the text defines a function, unlike `y(t) = ...`, `ln(P) = ...` or `H2(t) = ...` for a column.

    Where the columns are not given, a name that starts with a capital is taken for one.
    """
    name = defined_name(text)
    if not name or name in RESPONSE_SPELLINGS or _is_reserved(name):
        return False
    return not name[0].isupper() if columns is None else name not in columns


def read_definitions(texts: Sequence[str]) -> BuildCall:
    """A builder of calls that knows these functions. They may call each other; the last of a name counts."""
    if not texts:
        return builtin_call
    latest = {defined_name(text): text for text in texts}
    if len(latest) > MAX_DEFINITIONS:
        raise InputError(f"There are more than {MAX_DEFINITIONS} definitions of functions.")
    heads: dict[str, tuple[tuple[str, ...], list[Token]]] = {}
    functions: dict[str, _Function] = {}

    def build(token: Token, arguments: Sequence[Node]) -> Node:
        function = functions.get(token.text)
        return function.expand(token, arguments) if function else builtin_call(token, arguments)

    name = ""
    try:
        for name, text in latest.items():
            heads[name] = _split(text)
        calls = {name: _called(body) & heads.keys() for name, (_, body) in heads.items()}
        for name in TopologicalSorter(calls).static_order():
            parameters, tokens = heads[name]
            body = parse_tokens(tokens, build)
            functions[name] = _Function(parameters, body, tuple(names(body)))
    except CycleError as error:
        circle = " calls ".join(reversed(error.args[1]))
        cause = f"A function cannot be defined by itself: {circle}."
        raise BadDefinition(latest[error.args[1][0]], cause) from None
    except InputError as error:
        raise BadDefinition(latest[name], str(error).replace(_PARAMETER, "")) from None
    return build


@dataclass(frozen=True)
class _Function:
    """Parameters start with a mark that no typed name has, so they capture no column in a function they call."""

    parameters: tuple[str, ...]
    body: Node
    names: tuple[str, ...]

    def expand(self, token: Token, arguments: Sequence[Node]) -> Node:
        check_arity(token, len(self.parameters), len(arguments))
        meanings: dict[str, Node] = {name: Name(name, token.start) for name in self.names}
        return substitute(self.body, meanings | dict(zip(self.parameters, arguments, strict=True)))


def _split(text: str) -> tuple[tuple[str, ...], list[Token]]:
    """The parameters and the tokens of the body."""
    head = _HEAD.match(text)
    if not head:
        raise InputError("Write it like damping(x, k) = x/(1 + k*x).")
    if _is_reserved(head[1]):
        raise FormulaError(f"'{head[1]}' is built in", *head.span(1), "Choose another name.")
    parameters = [name.strip() for name in head[2].split(",")]
    slots = {name: _PARAMETER + name for name in parameters}
    if len(slots) < len(parameters):
        raise FormulaError("A parameter is repeated", *head.span(2))
    tokens = [token for token in tokenise(text) if token.start >= head.end()]
    refuse_quotes(tokens)
    for index, (token, following) in enumerate(pairwise(tokens)):
        if token.kind == "name" and token.text in slots and following.kind != "(":
            tokens[index] = token._replace(text=slots[token.text])
    return tuple(slots.values()), tokens


def _is_reserved(name: str) -> bool:
    return is_builtin(name) and name not in PROTECTED


def _called(tokens: Sequence[Token]) -> set[str]:
    return {token.text for token, following in pairwise(tokens) if following.kind == "("}
