"""Headers become names, units and identifiers for formulas."""

import re
import unicodedata
from collections.abc import Iterable

_BRACKETED = re.compile(r"(.*?\S)\s*(?:\(((?:[^()]|\([^()]*\))*)\)|\[([^\[\]]*)\])")


def split_header(header: str) -> tuple[str, str]:
    """The name and the unit: `t (°C)` and `t [°C]` both give `t` and `°C`."""
    header = header.strip()
    if match := _BRACKETED.fullmatch(header):
        return match[1], (match[2] or match[3] or "").strip()
    return header, ""


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    """A name for formulas that is not among `taken`: `Shear rate` gives `Shear_rate`."""
    plain = unicodedata.normalize("NFKC", name)
    kept = "".join(letter if f"_{letter}".isidentifier() and letter != "·" else " " for letter in plain)
    stem = "_".join(kept.split()) or "column"
    if not stem.isidentifier():
        stem = f"_{stem}"
    used = taken if isinstance(taken, set) else set(taken)
    candidate, count = stem, 1
    while candidate in used:
        count += 1
        candidate = f"{stem}_{count}"
    return candidate
