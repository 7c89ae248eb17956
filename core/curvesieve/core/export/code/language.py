"""How a language spells numbers, names and operations, and a formula written with those spellings."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from curvesieve.core.export.code.lowering import lowered
from curvesieve.core.export.code.overflow import without_overflow
from curvesieve.core.export.code.stand_ins import STAND_INS
from curvesieve.core.export.code.steps import Points
from curvesieve.core.formulas.compounds import written_out
from curvesieve.core.formulas.functions import BINDING, COMPARISONS, LOGIC
from curvesieve.core.formulas.printer import ATOM, Piece, operands
from curvesieve.core.formulas.tree import Node

ARITHMETIC = {sign: sign for sign in ("+", "-", "*", "/", *COMPARISONS)}
_PLAIN = str.maketrans({"°": "deg", "·": "*", "×": "x", "−": "-", "“": '"', "”": '"', "±": "+/-", "ß": "ss"})


@dataclass(frozen=True)
class Code:
    """`notes` say what its user must know; a language with comments has them in `text` too."""

    text: str
    notes: tuple[str, ...]


def calls(names: str, prefix: str = "", **renamed: str) -> dict[str, str]:
    """Spellings of functions of one argument, under our names or under the ones given."""
    return {
        ours: f"{prefix}{theirs}({{}})" for ours, theirs in ({n: n for n in names.split()} | renamed).items()
    }


def in_ascii(text: str) -> str:
    """Letters without their accents, and Greek ones by name."""

    def spelled(letter: str) -> str:
        name = unicodedata.name(letter, "").split()
        if name[:1] == ["GREEK"]:
            return (name[-1].title() if letter.isupper() else name[-1].lower()).replace("amda", "ambda")
        return "" if unicodedata.combining(letter) else "?"

    plain = unicodedata.normalize("NFKD", text.replace("µ", "u")).translate(_PLAIN)
    return "".join(c if c.isascii() else spelled(c) for c in plain)


class Names:
    """Identifiers that any of the languages takes, each different from the others and from the reserved words."""

    def __init__(self, reserved: Iterable[str], minds_case: bool) -> None:
        self._key: Callable[[str], str] = str if minds_case else str.lower
        self._taken = set(map(self._key, reserved))
        self._steps = 0

    def claim(self, wanted: str) -> str:
        stem = "_".join(re.findall("[A-Za-z0-9]+", in_ascii(wanted)[:26])) or "x"
        if not stem[0].isalpha() or re.match("(?i:cs|predict|ieee)_|(?:M|FP|MATH)_|[A-Z]+_TO_", stem):
            stem = f"x_{stem}"
        name, count = stem, 1
        while self._key(name) in self._taken:
            count += 1
            name = f"{stem}_in" if count == 2 else f"{stem}_{count}"
        self._taken.add(self._key(name))
        return name

    def step(self) -> str:
        """A name for an intermediate result."""
        self._steps += 1
        return self.claim(f"v{self._steps}")


class Spelling:
    """A primitive that is in neither `signs` nor `functions` is computed by its stand-in."""

    signs: ClassVar[Mapping[str, str]]
    functions: ClassVar[Mapping[str, str]]
    """With `{}` for each argument. A compound that is listed here is not written out."""
    nan = ""
    """Empty if an undefined or infinite result is an error."""
    infinity = ""
    hides_nan: ClassVar[tuple[str, ...]] = ("if", "^", "min", "max")
    space = " "
    helper_prefix: str | None = "cs_"
    """None if the language has no functions of the user's, so that stand-ins are written in place."""

    def prepared(self, tree: Node, points: Points | None = None) -> Node:
        """The tree in this language's operations. `points` are where it will be used; a stand-in has none."""
        missing = {name: text for name, text in STAND_INS.items() if name not in self.functions}
        tree = written_out(tree, (*LOGIC, *self.functions))
        if points and not self.nan:
            tree = without_overflow(tree, points)
        tree = written_out(tree, (*LOGIC, *self.functions), missing if self.helper_prefix is None else None)
        return lowered(tree, self.hides_nan if points and self.nan else (), bool(self.nan))

    def literal(self, digits: str, exponent: str) -> str:
        """A positive number of 64 bits, from digits that have a decimal point."""
        return f"{digits}e{exponent}" if exponent else digits

    def number(self, value: float) -> Piece:
        if math.isnan(value):
            return self.nan, ATOM
        digits, _, exponent = repr(abs(float(value))).partition("e")
        digits += "" if "." in digits else ".0"
        text = self.infinity if math.isinf(value) else self.literal(digits, exponent and str(int(exponent)))
        return (f"-{text}", BINDING["negate"]) if value < 0 else (text, ATOM)

    def operation(self, function: str, pieces: list[Piece]) -> Piece:
        texts = [text for text, _ in pieces]
        if function == "negate":
            # Always in brackets: Excel would square the minus sign in -x^2.
            return "-" + _enclosed(pieces[0]), BINDING[function]
        if function not in self.signs:
            form = (
                self.functions.get(function)
                or f"{self.helper_prefix}{function}({', '.join(['{}'] * len(texts))})"
            )
            return form.format(*texts), BINDING["not"] if function == "not" else ATOM
        if function in ("and", "or"):
            sign, texts = function, [p[0] if p[1] == BINDING[function] else _enclosed(p) for p in pieces]
        else:
            sign, texts = operands(function.removeprefix("whole"), pieces)
        spelled = self.signs[function if sign == "^" else sign]
        return (spelled if spelled == "**" else self.space + spelled + self.space).join(texts), BINDING[sign]

    def needs_step(self, text: str, uses: int) -> bool:
        """Whether this part is better worked out on a line of its own."""
        return uses > 1 or len(text) > 300


def _enclosed(piece: Piece) -> str:
    return piece[0] if piece[1] == ATOM else f"({piece[0]})"
