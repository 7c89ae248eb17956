"""Headers become names, units and identifiers for formulas."""

import re
import unicodedata
from collections.abc import Iterable

from curvesieve.core.tables.units import is_unit

_BRACKETED = re.compile(r"(.*?\S)(\s*)(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])")
_FUNCTION = re.compile(r"(?i)(?:.*\W)?(?:ln|lg|log\d*|exp|sqrt|sin|cos|tan|abs)")
_WIDE_BRACKETS = str.maketrans({"（": " (", "）": ")", "［": " [", "］": "]"})
_LONGEST = 200


def split_header(header: str) -> tuple[str, str]:
    """The name and the unit: `t (°C)`, `t [°C]`, `t, °C` and `t/°C` all give `t` and `°C`.

    `CO(GT)`, `ln(K)` and `p/p0` are names as they stand: without a blank or square brackets
    to set it apart, a unit must be a known one.
    """
    header = " ".join(header.translate(_WIDE_BRACKETS).split())
    if len(header) > _LONGEST:
        return header, ""
    if match := _BRACKETED.fullmatch(header):
        name, blank, round_unit, square_unit = match.groups()
        if square_unit is not None:
            return name.rstrip(" /,") or name, square_unit.strip()
        stem, comma, unit = name.rpartition(", ")
        if comma and is_unit(unit) and not is_unit(round_unit):
            return f"{stem} ({round_unit})", unit  # `Temp, °C (sensor 2)`
        if (blank or is_unit(round_unit)) and not _FUNCTION.fullmatch(name):
            return name.rstrip(" /,") or name, round_unit.strip()
    name, _, unit = (part.strip() for part in header.partition("/"))
    stem, comma, last = header.rpartition(", ")
    if comma and is_unit(last) and (len(last) > 1 or last in "K%s"):
        return stem, last
    is_ratio = len(name) == len(unit) == 1 and unit not in "Ks%"  # S/C, H/C, A/F
    if name and is_unit(unit) and not is_ratio and not (is_unit(name) and name.islower()):
        return name, unit
    return header, ""


def identifier(name: str, taken: Iterable[str] = (), repeats: int = 0) -> str:
    """A name for formulas that is not among `taken`: `Shear rate` gives `Shear_rate`.

    If the name has been given `repeats` times already, the search for a free number starts from there.
    """
    plain = unicodedata.normalize("NFKC", name)
    kept = "".join(letter if f"_{letter}".isidentifier() and letter != "·" else " " for letter in plain)
    stem = "_".join(kept.split()) or "column"
    if not stem.isidentifier() or stem in ("and", "or", "not"):
        stem = f"_{stem}"
    used = taken if isinstance(taken, set) else set(taken)
    candidate, count = stem, max(1, repeats)
    while candidate in used:
        count += 1
        candidate = f"{stem}_{count}"
    return candidate
