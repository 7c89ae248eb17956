"""Formula text as numbers, names and signs, each with its place."""

import math
import re
from typing import NamedTuple

from curvesieve.core.formulas.tree import FormulaError

MAX_LENGTH = 100_000

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER = str.maketrans(_RAISED + "⁻", "0123456789-")
NAME = rf"[^\W\d{_RAISED}][^\W{_RAISED}]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<name>{NAME})
    |(?P<sign>\*\*|<=|>=|==|!=|<>|&&|\|\||[-+*/^(),<>=−–×·⋅÷≤≥≠])
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<text>"[^"]*"|'[^']*'|“[^”]*”)
    |(?P<other>[^\s\u200b\ufeff])""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "&&": "and", "||": "or"}
_SPELLINGS |= {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
_ADVICE = {
    **dict.fromkeys("[]{}", "Use round brackets."),
    **dict.fromkeys("\"'“”", "The closing quote is missing."),
    ";": "Separate arguments with a comma, and write decimals with a point.",
    "%": "Write a percentage as a fraction, or a remainder as mod(a, b).",
    "|": "Write an absolute value as abs(...).",
    "&": "Join conditions with 'and'.",
    "√": "Write sqrt(...).",
}


class Token(NamedTuple):
    """`kind` is `number`, `name`, `text`, `end`, or the sign itself in its plain spelling."""

    kind: str
    text: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    """The tokens of `text`, closed by an `end` token."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula passes the limit of {MAX_LENGTH:,} characters", MAX_LENGTH)
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup, match[0]
        start, end = match.span()
        if kind == "sign":
            tokens.append(Token(_SPELLINGS.get(word, word), word, start, end))
        elif kind == "number":
            word = word.replace("−", "-")
            if math.isinf(float(word)):
                raise FormulaError("Too large a number", start, end, "The limit is about 1.8e308.")
            tokens.append(Token(kind, word, start, end))
        elif kind == "name":
            tokens.append(Token(word if word in ("and", "or", "not") else kind, word, start, end))
        elif kind == "text":
            tokens.append(Token(kind, word[1:-1], start, end))
        elif kind == "raised":
            tokens += [Token("^", word, start, end), Token("number", word.translate(_LOWER), start, end)]
        else:
            raise FormulaError(f"Unexpected {word!r}", start, end, _ADVICE.get(word, "Remove it."))
    tokens.append(Token("end", "", len(text), len(text)))
    return tokens
