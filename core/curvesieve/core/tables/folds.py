"""Stretches of like rows that stay in arrays and never become Python objects.

The row before a fold stands for it in the search for the table. Whatever is unusual, a row or a cell,
is handed back to the code that reads small files, so the size of a file does not change a result.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.tables import arrow_strings as arrow
from curvesieve.core.tables.pages import Page

_TELLING = r"^[-+]?((\d{4,}|0)?[.,]\d+|\d+[.,](\d\d?|\d{4,}))([eE][-+]?\d+)?$"


@dataclass(frozen=True, eq=False)
class Fold:
    """Some rows of a page whose first line has the number `first_line`."""

    page: Page
    first_line: int
    rows: slice

    @property
    def lines(self) -> Ints:
        return self.page.lines[self.rows] + self.first_line

    @property
    def count(self) -> int:
        return int(self.rows.stop - self.rows.start)

    @property
    def width(self) -> int:
        return self.page.width

    def text_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        return zip(
            self.lines.tolist(), self.page.line_texts(self.page.lines[self.rows].tolist()), strict=True
        )

    def examples(self, column: int, known_marks: Collection[str]) -> list[tuple[int, str]]:
        """Cells with their lines: the longest, one with a decimal mark, and one that proves the mark."""
        page = self.page
        if column in page.numbers and (page.decimal in known_marks or page.decimal.encode() not in page.data):
            return []
        strings = page.strings(column)[self.rows]
        starts, data = arrow.layout(strings)
        rows = {int(np.diff(starts).argmax())}
        if ((data | 2) == ord(".")).any():
            rows |= {int(arrow.matches(strings, pattern).argmax()) for pattern in ("[.,]", _TELLING)}
        return [(int(self.lines[row]), strings[row].as_py()) for row in sorted(rows)]

    def numbers(self, column: int, decimal: str) -> tuple[Floats, Ints]:
        """The plainly written numbers, and the rows that hold anything else."""
        if column in self.page.numbers and decimal == self.page.decimal:
            return self.page.numbers[column][self.rows], np.empty(0, np.int64)
        values = arrow.numbers(self.page.strings(column)[self.rows], decimal)
        return values, np.flatnonzero(~np.isfinite(values))

    def words(self, column: int, rows: Ints | None = None) -> tuple[list[str], Ints32]:
        """The distinct texts of some rows, or of all, and which of them each row holds."""
        strings = self.page.strings(column)[self.rows]
        return arrow.distinct(strings if rows is None else arrow.take(strings, rows))

    def letters(self, column: int, longest: int) -> arrow.Bytes:
        """The bytes of each cell as a row of a matrix, padded with zeros and cut at `longest`."""
        starts, data = arrow.layout(self.page.strings(column)[self.rows])
        lengths = np.diff(starts)
        if 0 < lengths.min() == lengths.max() <= longest:
            return data.reshape(len(lengths), -1)
        positions = np.arange(np.clip(lengths.max(), 1, longest), dtype=np.int32)
        letters: arrow.Bytes = np.append(data, np.uint8(0)).take(starts[:-1, None] + positions, mode="clip")
        return letters * (positions < lengths[:, None])
