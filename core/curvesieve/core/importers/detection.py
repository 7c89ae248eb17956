"""Which dialects a listing may be in, and whether the choice among them matters."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from curvesieve.core.formulas.functions import ALIASES, FUNCTIONS
from curvesieve.core.formulas.parser import OUR_PRECEDENCE
from curvesieve.core.importers.dialects import DIALECTS, OURS, PROGRAMS, Dialect
from curvesieve.core.importers.listing import Entry, Listing, sample
from curvesieve.core.importers.marks import FAINT, NUMBERED, SURE, votes
from curvesieve.core.importers.translation import Translator


def possible_dialects(
    listing: Listing, translator: Translator, chosen: Dialect | None
) -> tuple[list[Dialect], str]:
    """The dialects that read the most formulas, the likeliest first, and a warning if one was passed over."""
    entries = sample(listing.entries)
    has_numbered = any(re.fullmatch(r"X_?[0-9]+", column) for column in translator.scope.columns)
    marks = SURE if has_numbered else {**SURE, **NUMBERED}
    sure = votes(entries, marks) | listing.marks
    if chosen:
        # The name of a tool also covers its periods and regional forms.
        family = [name for name in DIALECTS if f"{name}-".startswith(f"{chosen.name}-")]
        best = _best(
            [name for name in listing.dialects if name in family] or family, entries, translator, sure
        )
        return [chosen] if chosen in best else best, ""
    if listing.dialects:
        return _best(listing.dialects, entries, translator, sure), ""
    if sure:
        best = _best(_in_order([OURS.name, "text", *sure]), entries, translator, sure)
        if sure[best[0].name]:
            unmarked = [entry for entry in entries if not votes([entry], marks)[best[0].name]]
            if best[0].name in PROGRAMS or _agree(unmarked, translator, [OURS, best[0]]):
                return best, ""
            # One line from another tool must not change what the others mean.
            is_ours = 2 * _count(unmarked, translator, OURS) > len(entries)
            return _passed_over(best[0]) if is_ours else ([*best, OURS], "")
    ours = _count(entries, translator, OURS)
    if ours == len(entries):
        return [OURS], ""
    faint = votes(entries, FAINT)
    best = _best(_in_order(faint), entries, translator, faint)
    if not best or _count(entries, translator, best[0]) <= ours:
        return [OURS], ""
    if best[-1].name == "text" and 2 * ours < len(entries):
        return best[-1:], ""
    best.append(_in_our_terms(best[0]))
    if 2 * ours < len(entries):
        return best, ""
    # Most lines are in our own syntax, so a few slips must not change the meaning of the rest.
    is_harmless = best[0].name != "text" and _agree(entries, translator, best)
    return (best, "") if is_harmless else _passed_over(best[0])


def _passed_over(dialect: Dialect) -> tuple[list[Dialect], str]:
    warning = f"Some lines would read in the dialect {dialect.name} ({dialect.title}). Choose it if it fits."
    return [OURS], warning


def _agree(entries: Sequence[Entry], translator: Translator, dialects: Sequence[Dialect]) -> bool:
    """Whether the dialects that can read an entry all read it alike."""
    return all(
        len({translator.translate(entry.text, dialect).marked for dialect in dialects} - {""}) < 2
        for entry in entries
    )


def _in_order(names: Iterable[str]) -> list[str]:
    wanted = set(names)
    return [name for name in DIALECTS if name in wanted]


def _count(entries: Sequence[Entry], translator: Translator, dialect: Dialect) -> int:
    return sum(not translator.translate(entry.text, dialect).error for entry in entries)


def _best(
    names: Sequence[str], entries: Sequence[Entry], translator: Translator, marks: Counter[str]
) -> list[Dialect]:
    """Those that read the most entries and, among them, have the most marks."""
    dialects = [DIALECTS[name] for name in names]
    if len(dialects) < 2:
        return dialects
    scores = [(_count(entries, translator, dialect), marks[dialect.name]) for dialect in dialects]
    return [dialect for dialect, score in zip(dialects, scores, strict=True) if score == max(scores)]


def _in_our_terms(dialect: Dialect) -> Dialect:
    """Our own meanings, with only the functions that we lack borrowed from the dialect."""
    functions = {
        (name, arity): meaning
        for (name, arity), meaning in dialect.functions.items()
        if (ours := FUNCTIONS.get(ALIASES.get(name, name))) is None or ours.arity != arity
    }
    precedence = replace(
        OUR_PRECEDENCE, called=tuple(sign for sign in dialect.precedence.called if sign != "^")
    )
    return replace(dialect, name=OURS.name, title=OURS.title, functions=functions, precedence=precedence)
