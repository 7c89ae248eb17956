"""Formula text as numbers, names and signs, each with its place."""

import math
import re
from typing import NamedTuple

from curvesieve.core.digits import SUPERSCRIPTS, superscript
from curvesieve.core.formulas.tree import FormulaError

MAX_LENGTH = 100_000

_LOWER = str.maketrans(superscript("-0123456789"), "-0123456789")
NAME = rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*"
NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?"
_TOKEN = re.compile(
    rf"""([\s\u200b\ufeff]*+)
    (?:(\*\*|<=|>=|==|!=|<>|&&|\|\||[-+*/^(),<>=−–×·⋅÷≤≥≠])
    |({NAME})
    |({NUMBER})
    |(⁻?[{SUPERSCRIPTS}]+)
    |("[^"]*"|'[^']*'|“[^“”]*”)
    |(.)|$)""",
    re.VERBOSE,
)
_WORDS = frozenset(("and", "or", "not"))
# Twice as fast as calling Token, which matters in a file of many formulas.
_new = tuple.__new__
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


def check_length(text: str) -> None:
    """Refuse a formula that is too long."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula passes the limit of {MAX_LENGTH:,} characters", MAX_LENGTH)


def tokenise(text: str, signs: str = "") -> list[Token]:
    """The tokens of `text`, closed by an `end` token. `signs` are further characters to let through."""
    check_length(text)
    tokens = []
    end = 0
    for gap, sign, name, number, raised, quoted, other in _TOKEN.findall(text):
        start = end + len(gap)
        if sign:
            end = start + len(sign)
            tokens.append(_new(Token, (_SPELLINGS.get(sign, sign), sign, start, end)))
        elif name:
            end = start + len(name)
            tokens.append(_new(Token, (name if name in _WORDS else "name", name, start, end)))
        elif number:
            end = start + len(number)
            number = number.replace("−", "-")
            if float(number) == math.inf:
                raise FormulaError("Too large a number", start, end, "The limit is about 1.8e308.")
            tokens.append(_new(Token, ("number", number, start, end)))
        elif quoted:
            end = start + len(quoted)
            tokens.append(Token("text", quoted[1:-1], start, end))
        elif raised:
            end = start + len(raised)
            tokens += [Token("^", raised, start, end), Token("number", raised.translate(_LOWER), start, end)]
        elif other:
            end = start + 1
            if other not in signs:
                raise FormulaError(f"Unexpected {other!r}", start, end, _ADVICE.get(other, "Remove it."))
            tokens.append(Token(other, other, start, end))
    tokens.append(Token("end", "", len(text), len(text)))
    return tokens
