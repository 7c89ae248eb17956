"""Spellings that point to the tool a formula came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from curvesieve.core.importers.listing import Entry

Marks = Mapping[str, str]
"""Patterns, each with the names of the dialects that it speaks for."""

_DIGITS = r"[0-9][0-9.,]*+(?:E[-+][0-9]++)?+"

SURE: Marks = {
    r"\\[A-Za-z]|[\^_]\{": "latex latex-log10",
    r"\\log\{\\left": "latex",
    r"\b(?:np|numpy|math|sympy|sp|scipy|torch|jnp)\.\w": "python",
    r"\blambda [\w, ]{1,200}+:|^(?:def|import|from) \w": "python",
    r"^return\b": "python julia",
    r"\.\^|[)\s]\.[*/]|\b[^\W\d]\w*+\.[*/]|\.[0-9]++\.[*/]|^function \w": "matlab julia",
    r"@ ?\(|\(:,|^function \w++ ?=|^%|\.\.\.$": "matlab",
    r"(?<!:) -> (?!\w++:)|[a-z][0-9]{0,2}\.\(|@\.|\bifelse\(|\.[0-9]++f-?[0-9]|ℯ": "julia",
    r"^=": "curvesieve excel excel-comma",
    r"^=.*(?:\b[A-Z][A-Z0-9]{1,9}\(|\b[A-Z]{1,2}\$?[0-9]|\[@|;)": "excel excel-comma",
    rf"^y ?= ?[-−]?(?:{_DIGITS} ?(?:x|[lL]n\(x\)|e[-⁻]?[\d,.⁰¹²³⁴⁵⁶⁷⁸⁹E+-]*+x)|x[2-6²³] [-+])": "trendline",
    # Without a space or a superscript, `y = 3x-1.2` may be a power or a straight line.
    rf"^y ?= ?[-−]?{_DIGITS} ?x-{_DIGITS}$": "text",
    r"\bR(?:²|2) ?= ?[01][.,]?[0-9]*+$": "trendline",
    r"\b(?:add|mul)\(": "gplearn",
    r"\b(?:plus|mult)\(": "pysr-2020",
    r"\b(?:log|log2|log10|log1p|sqrt|acosh)_abs\(": "pysr-2021",
    r"\bX_[0-9]++\)\(|\)\(X_[0-9]": "bingo",
}

NUMBERED: Marks = {
    r"^(?=.*\bX[0-9])(?:[a-z]++\(|X[0-9]++|-?[0-9]++\.[0-9]{3}|, |\))++$": "gplearn",
    r"^\(.*[0-9)] \* X[1-9][0-9]*+\)": "operon",
    r"\bX_[0-9]": "bingo",
}
"""Sure too, unless the table itself has columns with such names."""

FAINT: Marks = {
    r"\b(?:square|cube|relu|cond|greater|less|logical_or|logical_and|sqrtm|safe_\w++)\(": "pysr",
    r"\b(?:neg|inv|sub|div)\(": "pysr gplearn",
    r"\b(?i:sqr|cube|cuberoot|aq|root)\(|\bLOG\(": "heuristiclab",
    r"(?is)\A(?=.*\bsqr\()(?=.*\bsqrt\()": "heuristiclab",
    r"\b(?i:sqr|atn)\(|\bLog\(": "vba",
    r"\b(?:LOG|Log|POWER|PI)\(": "excel",
    r"\w\[": "python julia",
    r"\b(?:nthroot|power|[a-z]{3}d)\(": "matlab",
    r".": "text",
}
"""Slips of the pen can look like these, so they count only where our own syntax fails."""


def votes(entries: Iterable[Entry], marks: Marks) -> Counter[str]:
    """For each dialect, how many of its marks occur."""
    text = "\n".join(entry.text[:5000].lstrip() for entry in entries)
    found = (names for pattern, names in marks.items() if re.search(pattern, text, re.MULTILINE))
    return Counter(name for names in found for name in names.split())
