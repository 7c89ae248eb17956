"""Tree to text in our own syntax, with the fewest brackets that keep the order of operations."""

from collections.abc import Callable

from curvesieve.core.formulas.functions import BINDING, COMPARISONS
from curvesieve.core.formulas.tree import Call, Name, Node, Number, Text

ATOM = 9
"""The binding of something that never needs brackets."""

Piece = tuple[str, int]
"""Printed text, and how tightly it holds together."""

_SIGNS = {sign: sign if sign in "*/^" else f" {sign} " for sign in BINDING if sign not in ("negate", "not")}
# How tightly the left and the right operand must hold together to need no brackets.
_NEEDS = {sign: (BINDING[sign] + (sign in COMPARISONS), BINDING[sign] + 1) for sign in _SIGNS}
_NEEDS["^"] = ATOM, ATOM


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")


def to_text(tree: Node, spell: Callable[[str], str] = str) -> str:
    """Text that parses back to the same values. `spell` writes each name, in reading order."""
    # Shared parts are written out anyway, so `fold` and its bookkeeping would only double the time.
    nodes, pending = [], [tree]
    while pending:
        nodes.append(node := pending.pop())
        if type(node) is Call:
            pending += node.arguments
    pieces: list[Piece] = []
    for node in reversed(nodes):
        if type(node) is Call:
            function = node.function
            if function in _SIGNS:
                right = pieces.pop()
                sign, first, second = _pair(function, pieces[-1], right, "({})")
                pieces[-1] = first + _SIGNS[sign] + second, BINDING[sign]
            else:
                start = len(pieces) - len(node.arguments)
                pieces[start:] = [_call(function, pieces[start:])]
        elif type(node) is Number:
            text = number_text(node.value)
            pieces.append((text, BINDING["negate"] if text[0] == "-" else ATOM))
        elif type(node) is Name:
            pieces.append((spell(node.name), ATOM))
        elif type(node) is Text:
            pieces.append((f"'{node.text}'" if '"' in node.text else f'"{node.text}"', ATOM))
    return pieces[0][0]


def operands(operator: str, pieces: list[Piece], brackets: str = "({})") -> tuple[str, list[str]]:
    """An operator and its operands, bracketed where needed. `a + -b` becomes `a - b`, which is exact."""
    if len(pieces) == 1:
        # -(a*b) and (-a)*b are the same number, but keeping the brackets keeps the tree as typed.
        text, held = pieces[0]
        return operator, [text if held > BINDING[operator] else brackets.format(text)]
    sign, *texts = _pair(operator, pieces[0], pieces[1], brackets)
    return sign, texts


def _pair(operator: str, left: Piece, right: Piece, brackets: str) -> tuple[str, str, str]:
    on_left, on_right = _NEEDS[operator]
    first = left[0] if left[1] >= on_left else brackets.format(left[0])
    second = right[0] if right[1] >= on_right else brackets.format(right[0])
    if second[:1] == "-" and BINDING[operator] > BINDING["<"]:
        if operator in "+-":
            return "-" if operator == "+" else "+", first, second[1:]
        second = brackets.format(second)
    return operator, first, second


def _call(function: str, pieces: list[Piece]) -> Piece:
    if function in BINDING:
        return ("-" if function == "negate" else "not ") + operands(function, pieces)[1][0], BINDING[function]
    return f"{function}({', '.join([text for text, _ in pieces])})" if pieces else function, ATOM
