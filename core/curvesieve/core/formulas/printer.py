"""Tree to text in our own syntax, with the fewest brackets that keep the order of operations."""

from curvesieve.core.formulas.functions import BINDING, COMPARISONS
from curvesieve.core.formulas.tree import Call, Name, Node, Number, Text, fold

ATOM = 9
"""The binding of something that never needs brackets."""

Piece = tuple[str, int]
"""Printed text, and how tightly it holds together."""


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")


def to_text(tree: Node) -> str:
    """Text that parses back to the same values."""
    return fold(tree, _print)[0]


def operands(operator: str, pieces: list[Piece], brackets: str = "({})") -> tuple[str, list[str]]:
    """An operator and its operands, bracketed where needed. `a + -b` becomes `a - b`, which is exact."""
    binding = BINDING[operator]
    if len(pieces) == 1:
        # -(a*b) and (-a)*b are the same number, but keeping the brackets keeps the tree as typed.
        needs = [binding + 1]
    elif operator == "^":
        needs = [ATOM, ATOM]
    else:
        needs = [binding + (operator in COMPARISONS), binding + 1]
    texts = [
        text if held >= need else brackets.format(text)
        for (text, held), need in zip(pieces, needs, strict=True)
    ]
    if len(texts) == 2 and texts[1].startswith("-") and binding > BINDING["<"]:
        if operator in "+-":
            return "-" if operator == "+" else "+", [texts[0], texts[1][1:]]
        texts[1] = brackets.format(texts[1])
    return operator, texts


def _print(node: Node, pieces: list[Piece]) -> Piece:
    match node:
        case Call(function) if function in BINDING:
            sign, texts = operands(function, pieces)
            if len(texts) == 1:
                return ("-" if sign == "negate" else "not ") + texts[0], BINDING[sign]
            return (sign if sign in "*/^" else f" {sign} ").join(texts), BINDING[sign]
        case Call(function):
            return f"{function}({', '.join(text for text, _ in pieces)})" if pieces else function, ATOM
        case Number(value):
            text = number_text(value)
            return text, BINDING["negate"] if text.startswith("-") else ATOM
        case Name(name):
            return name, ATOM
        case Text(text):
            return f"'{text}'" if '"' in text else f'"{text}"', ATOM
