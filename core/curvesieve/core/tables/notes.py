"""The list of what was skipped, assumed or rearranged while reading."""

import re
from itertools import pairwise

import numpy as np

from curvesieve.core.arrays import Ints

_MOST_NOTES = 300
_MOST_RANGES = 20


def quoted(text: str, length: int = 40) -> str:
    """A cell's text for a message."""
    return f"'{text}'" if len(text) <= length else f"'{text[: length - 1]}…'"


def without_options(message: str) -> str:
    """A note or question for the window, without the command-line options that it names in brackets."""
    return re.sub(r" \(--[^()]*\)", "", message)


class Notes:
    """Collects notes up to a bound, and remembers whether any of them deserves a look before going on."""

    def __init__(self, place: str) -> None:
        self.place = place
        """What the numbers count: `line`, `row` or, in a sideways table, `column`."""
        self.doubtful = False
        self._notes: list[str] = []

    def add(self, note: str, *, doubtful: bool = False) -> None:
        self._notes.append(note[0].upper() + note[1:])
        self.doubtful |= doubtful

    def at(self, numbers: Ints | list[int]) -> str:
        """Ascending numbers as `lines 3, 7–9 and 120 more`."""
        numbers = np.asarray(numbers)
        starts = [0, *(np.flatnonzero(np.diff(numbers) != 1)[:_MOST_RANGES] + 1).tolist(), len(numbers)]
        bounds = list(pairwise(starts))[:_MOST_RANGES]
        ranges = [f"{numbers[a]}–{numbers[b - 1]}" if b - a > 1 else str(numbers[a]) for a, b in bounds]
        rest = len(numbers) - bounds[-1][1]
        return f"{self.place}{'s' * (len(numbers) > 1)} {', '.join(ranges)}" + f" and {rest:,} more" * (
            rest > 0
        )

    def finished(self) -> tuple[str, ...]:
        rest = len(self._notes) - _MOST_NOTES
        return (*self._notes[:_MOST_NOTES], *[f"{rest:,} more notes are not listed."] * (rest > 0))
