"""Cells become numbers, however a country or a program writes them."""

import math
import re
import unicodedata
from dataclasses import dataclass

from curvesieve.core.errors import InputError
from curvesieve.core.tables.units import is_unit

EITHER = "?"
"""The decimal mark of `1,234`, which is 1.234 or 1234."""

_INVISIBLE = "\xad\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff"
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'"} | dict.fromkeys(_INVISIBLE))
_SUPERSCRIPT = re.compile(r"(?<=\d)(?=[⁻⁺⁰¹²³⁴-⁹])", re.ASCII)
_WRITTEN = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?:(?:[eE]| E(?=[-+])|[dD](?=[-+]|\d\d$)| ?[x×*·] ?10(?:\^|\*\*|(?=-)))(?P<exponent>[-+]?\d+))?"
    r"(?P<minus>-?)(?P<scatter> ?(?:±|\+/-) ?[\d.,]+(?:[eE][-+]?\d+)?)?(?P<unit>.*)",
    re.ASCII,
)
_FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}' ])(?:\d{{2,3}}\2)*\d{{3}})(?:[{mark}](\d*|(?:\d{{3}} )+\d+))?"
    )
    for mark, group in (".,", ",.")
}
_LONGEST = 400


@dataclass(frozen=True, slots=True)
class Written:
    """A number as written: its value under each decimal mark (None where impossible) and its unit."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    has_scatter: bool = False
    """Whether a part such as `± 0.3` was left out."""

    @property
    def mark(self) -> str:
        """The decimal mark that this number proves: a point, a comma, `EITHER`, or nothing if it has none."""
        if self.with_point is None or self.with_comma is None:
            return "," if self.with_point is None else "."
        return "" if self.with_point == self.with_comma else EITHER

    def value(self, decimal: str) -> float:
        """The value; `decimal` matters only if the number itself leaves the mark open."""
        first, second = (
            (self.with_comma, self.with_point) if decimal == "," else (self.with_point, self.with_comma)
        )
        return first if first is not None else second if second is not None else math.nan


def read_number(text: str) -> Written | None:
    """Understand `-1.234,5`, `1 234.5`, `(12.5)`, `12.5-`, `1.2×10⁻³`, `1D+03` or `9.75 %`."""
    if len(text) > _LONGEST:
        return None
    if text.startswith(("10^", "10⁻")):  # `10²` may be 10 with a footnote.
        text = "1×" + text
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub("^", text)).translate(_TYPOGRAPHY)
    if text[:1] + text[-1:] == "()":
        text = "-" + text[1:-1]
    match = _WRITTEN.fullmatch(text.removeprefix("'"))
    if not match or (match["sign"] and match["minus"]) or (match["unit"] and not _is_suffix(match["unit"])):
        return None
    unit = match["unit"].strip()
    # In `1.2 ± 0.1e-3` the exponent may be meant for both, and in `12 ± 3%` the unit for the scatter alone.
    is_unclear = match["scatter"] and (
        unit == "%" or ("e" in match["scatter"].lower() and not match["exponent"])
    )
    if is_unclear or (unit and match["minus"]):
        return None
    sign, exponent = match["sign"] or match["minus"], match["exponent"]
    values: list[float | None] = []
    for form in _FORMS.values():
        parts = form.fullmatch(match["digits"])
        if not parts or (parts[2] and exponent):
            values.append(None)
            continue
        whole = parts[1].replace(parts[2], "") if parts[2] else parts[1]
        values.append(float(f"{sign}{whole}.{(parts[3] or '').replace(' ', '')}e{exponent or 0}"))
    if values == [None, None]:
        return None
    return Written(values[0], values[1], unit or match["currency"], bool(match["scatter"]))


def _is_suffix(text: str) -> bool:
    """A unit after a number. `3A` is more often a label, `52.5 N` a latitude and `101 (C)` a channel."""
    unit = text.strip()
    if len(unit) == 1 and unit.isalpha() and unit not in ("KVWsgmhlLAJCFMd" if text[0] == " " else "KVWsgmh"):
        return False
    if text[0].isupper() and text[1:].isdigit():
        return False
    return unit[:1] not in (".", "/", "*", "#", "(", "[") and is_unit(unit)


def parse_number(text: str) -> float:
    """The number that a user typed, with a decimal point or comma; NaN if the text is empty."""
    text = text.strip()
    if not text:
        return math.nan
    number = read_number(text)
    if (
        number is None
        or number.has_scatter
        or number.unit not in ("", "%")
        or not math.isfinite(number.value("."))
    ):
        raise InputError(f"'{text}' is not a number.")
    if number.mark == EITHER and "," in text:
        raise InputError(
            f"'{text}' could be {number.with_comma:g} or {number.with_point:g}. Type one of those."
        )
    return number.value(".")
