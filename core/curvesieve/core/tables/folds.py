"""Stretches of like rows that stay in arrays and never become Python objects.

The row before a fold stands for it in the search for the table. Whatever is unusual, a row or a cell,
is handed back to the code that reads small files, so the size of a file does not change a result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.tables.delimited import split_rows
from curvesieve.core.tables.pages import Cells, Page
from curvesieve.core.tables.rows import Row

_SHORTEST = 8
_OPEN_AT_ENDS = 2


@dataclass(frozen=True, eq=False)
class Fold:
    """Some rows of a page whose first line has the number `first_line`."""

    page: Page
    first_line: int
    rows: slice | Ints
    count: int

    @property
    def lines(self) -> Ints:
        return self.page.lines[self.rows].astype(np.int64) + self.first_line

    @property
    def width(self) -> int:
        return self.page.width

    def cells(self, column: int) -> Cells:
        return self.page.cells(column)[self.rows]

    def text_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        rows = np.r_[self.rows]
        texts, lines = self.page.line_texts(rows[0], rows[-1] + 1), self.lines.tolist()
        return ((line, texts[line - lines[0]]) for line in lines)

    def joined(self, later: list["Fold"]) -> "Fold":
        """One fold with the rows of this and of others on its page."""
        rows = np.r_[tuple(fold.rows for fold in [self, *later])]
        return replace(self, rows=rows, count=len(rows))


def folded_rows(page: Page, first_line: int, foldable: Bools) -> Iterator[Row]:
    """Rows for the lines that may not be folded and for the ends of each stretch, with the rest behind them."""

    def opened(start: int, stop: int) -> Iterator[Row]:
        return split_rows(page.line_texts(start, stop), page.separator, first_line + int(page.lines[start]))

    edges = np.flatnonzero(np.diff(foldable, prepend=False, append=False)).tolist()
    done = 0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if stop - start > _SHORTEST:
            start, stop = start + _OPEN_AT_ENDS, stop - _OPEN_AT_ENDS
            yield from opened(done, start - 1)
            for row in opened(start - 1, start):
                row.fold = Fold(page, first_line, slice(start, stop), stop - start)
                row.end = first_line + int(page.lines[stop - 1])
                yield row
            done = stop
    yield from opened(done, len(page.lines))
