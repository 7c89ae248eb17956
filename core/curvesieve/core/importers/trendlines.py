"""The labels of Excel's trendlines, whose superscripts are flattened by copying: `y = 2x2 - 3x + 1`."""

import re
from collections.abc import Container

from curvesieve.core.digits import SUPERSCRIPTS
from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import FormulaError

_FLATTEN = str.maketrans(SUPERSCRIPTS + "⁻−–,", "0123456789---.")
# Excel writes a number's exponent with a capital, so a small `e` is the exponential function.
_NUMBER = r"[0-9]++(?:\.[0-9]++)?+(?:E[-+][0-9]++)?+"
_TERM = re.compile(
    rf"""\s*+(?P<sign>[-+]?)\s*+(?P<factor>{_NUMBER})?+\ ?
    (?:(?P<ln>[lL]n\(x\))|e(?P<rate>-?(?:{_NUMBER})?)x|(?P<x>x)(?P<power>-?{_NUMBER})?)?""",
    re.VERBOSE,
)


def trendline(text: str, known: Container[str]) -> list[Token]:
    """The tokens of a linear, polynomial, exponential, logarithmic or power trendline."""
    text = text.translate(_FLATTEN).rstrip()
    position = text.find("=") + 1
    written: list[str] = []
    degrees: list[float] = []
    while position < len(text):
        term = _TERM.match(text, position)
        assert term
        shape = ""
        if term["x"]:
            shape = f"x^{term['power']}" if term["power"] else "x"
            degrees.append(float(term["power"] or 1))
        elif term["ln"]:
            shape = "ln(x)"
        elif term["rate"] is not None:
            shape = f"exp({term['rate']}{'*' * bool(term['rate'].strip('-'))}x)"
        factors = [part for part in (term["factor"], shape) if part]
        # Excel's powers fall, and it never writes a power of 1; otherwise these are variables x1, x2, ...
        is_in_order = term["power"] != "1" and (
            len(degrees) < 2 or not term["x"] or degrees[-1] < degrees[-2]
        )
        if not factors or (written and not term["sign"]) or not is_in_order:
            raise FormulaError("Not part of a trendline", position, len(text), "Copy the label as it is.")
        written.append(term["sign"] + "*".join(factors))
        position = term.end()
    return tokenise("".join(written))
