"""The formulas found in a text, not yet translated."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from curvesieve.core.formulas.tokens import NAME

Item = TypeVar("Item")

USED_NAME = re.compile(rf"""(?<![\w.'"])(?>{NAME})(?!\s*+[(\[])""")


class Entry(NamedTuple):
    """One formula as written, with its line counted from 1 and its loss as printed."""

    line: int
    text: str
    name: str = ""
    loss: str = ""


@dataclass(frozen=True)
class Listing:
    """The entries of a text, and what its layout tells about them."""

    entries: Sequence[Entry]
    dialects: tuple[str, ...] = ()
    """The tools that write this layout."""
    losses: tuple[str, ...] = ("MSE", "SSE", "RMSE", "MAE")
    """What a stated loss may be, the likeliest first."""
    loss_rows: int = 0
    """The number of rows behind a stated loss, where the file says so."""
    definitions: Sequence[Entry] = ()
    parameters: frozenset[str] = frozenset()
    """The arguments of the functions that a program defines, such as `t` in `@(t)`."""
    marks: Counter[str] = field(default_factory=Counter)
    """The votes for each dialect, counted before a program's scaffolding was taken away."""
    skipped: Sequence[int] = ()
    """Lines that hold something other than a formula."""


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of the items, evenly spaced and in order."""
    count = min(count, len(items))
    return [items[i * len(items) // count] for i in range(count)]


def sample(entries: Sequence[Entry]) -> list[Entry]:
    """Enough entries to tell the dialect by, in a bounded time."""
    chosen = spread(entries, 200)
    length = sum(len(entry.text) for entry in chosen)
    return spread(chosen, max(1, len(chosen) * 30_000 // max(length, 1)))


def unwrapped(line: str) -> str:
    """A line without the quotes and empty cells that a spreadsheet adds on saving it."""
    line = line.strip().rstrip(",;\t ")
    if len(line) > 1 and line[0] == line[-1] == '"' and '"' not in line[1:-1].replace('""', ""):
        return line[1:-1].replace('""', '"')
    return line


def filled_in(text: str, value_of: Callable[[str], str | None]) -> str:
    """The text with each name that has a value replaced by that, in brackets."""
    return USED_NAME.sub(lambda name: f"({value})" if (value := value_of(name[0])) else name[0], text)


def depth(text: str) -> int:
    """How many brackets are still open at the end of the text."""
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")
