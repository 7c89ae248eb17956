"""Telling a unit from a name. Units are only recognised, never converted."""

import re
from functools import lru_cache
from unicodedata import normalize

_PREFIXED = "m|g|s|A|K|mol|Hz|N|Pa|J|W|Wh|Ah|V|VA|VAR|var|Ω|[Oo]hm|S|l|L|bar[ag]?|cal|eV|M|Nm|P|St|rad|Torr"
_SYMBOLS = (
    "[%‰#$€£¥°℃℉]|[°º˚]\\s?[CFKR]|C|F|h|d|hrs?|min|sec|ms|rpm|RPM|pp[mbt][vw]?|psi[ag]?|atm|mmHg|inHg|"
    "mmH[12]O|cc|ft|in|lbs?|lbf|gal|gpm|bbl|scfm|sccm|slpm|cfm|hp|Btu|BTU|dBA?|mph|kph|NTU|kt|Mt|wt|vol|"
    "a\\.?u|rh|RH|KW|KVA|KWH|STP"
)
_WORDS = (
    "(?:milli|kilo|centi|micro)?(?:met(?:er|re)|sec(?:ond)?|minute|hour|day|gram|lit(?:er|re)|volt|"
    "amp(?:ere)?|watt|bar|newton|pascal|joule|ton(?:ne)?|bit|deg(?:ree)?s?[ _]?[CFK]?|"
    "celsius|fahrenheit|kelvin|percent)s?"
)
_FACTOR = re.compile(
    f"(?:(?:[pnµμumcdhkMG]?(?:{_PREFIXED})|{_SYMBOLS})(?:\\^?[-−]?[1-4]|⁻?[¹²³⁴])?|(?i:{_WORDS}))"
)
_JOINS = re.compile(r"[/·⋅*.()\[\]\s]+|(?<=\w)-?(?=%)|(?<=%)(?=\w)")


@lru_cache(maxsize=4096)
def is_unit(text: str) -> bool:
    """Whether the text is a product or quotient of common units, such as `kJ/(kg·K)` or `1/s`."""
    if len(text) > 30:
        return False
    text = re.sub(r"^1\s?(?=/)|(?<![^/])t(?=/)|(?<=/)t$", "g", text)  # 1/s and t/h, but not a bare 1 or t
    factors = [factor for factor in _JOINS.split(text) if factor]
    return bool(factors) and all(_FACTOR.fullmatch(factor) for factor in factors)


def same_unit(one: str, other: str) -> bool:
    """Whether these may be two spellings of one unit, as `°C` and `degC`, or `%` and `vol%`."""
    first, second = (
        re.sub(
            r"(?i)deg(?:rees?)?|vol|wt|mol(?=\W*%)|[°º˚^\s._-]", "", normalize("NFKC", unit.replace("º", "°"))
        )
        for unit in (one, other)
    )
    return first == second


def bare_unit(text: str) -> str:
    """A cell of a units row without its brackets; empty for a dash."""
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1].strip()
    return "" if text in ("-", "–", "—", "#") else text
