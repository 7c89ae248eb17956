"""Tables of cells on their way to a file. Long ones travel as columns, a stretch of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import json

from curvesieve.core.analysis.fields import Cell
from curvesieve.core.arrays import Floats
from curvesieve.core.progress import Progress

Cells = Iterable[Sequence[Cell]]
"""A header, then rows. They are read once, so a generator will do."""
Stretch = Sequence[Floats | list[Cell]]
"""Some rows, as one array or list for each column."""

CELLS_AT_ONCE = 100_000
"""Spelling more in one go would take much memory, and keep the window and its Stop button waiting."""
_FEWEST_ROWS = 40
"""In a very wide table, fewer would cost more for each column than for its cells."""


class Date(float):
    """Days since 1899-12-30, to be shown as a date."""


@dataclass(frozen=True)
class Columns:
    """A long table. `rows` is their number, if it is known beforehand."""

    header: Sequence[Cell]
    stretches: Iterable[Stretch]
    rows: int = 0

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        yield self.header
        for columns in self.stretches:
            yield from zip(*(c if isinstance(c, list) else c.tolist() for c in columns), strict=True)

    def pieces(self, progress: Progress) -> Iterator[Stretch]:
        """The stretches, cut to about `CELLS_AT_ONCE`."""
        done = 0
        for columns in self.stretches:
            count, step = len(columns[0]), max(CELLS_AT_ONCE // len(columns), _FEWEST_ROWS)
            for start in range(0, count, step):
                progress.report((done + start) / self.rows if self.rows else 0.0, "Writing the table")
                yield [column[start : start + step] for column in columns]
            done += count


def number_words(values: Floats, undefined: str, decimal: str = ".") -> list[str]:
    """The JSON encoder prints the same digits as `repr`, ten times faster."""
    text = json.encode(values.tolist())[1:-1].decode()
    return text.replace(",", " ").replace(".", decimal).replace("null", undefined).split()
