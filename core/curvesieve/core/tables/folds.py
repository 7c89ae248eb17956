"""Stretches of like rows that stay in arrays and never become Python objects.

The row before a fold stands for it in the search for the table. Whatever is unusual, a row or a cell,
is handed back to the code that reads small files, so the size of a file does not change a result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.tables.delimited import split_rows
from curvesieve.core.tables.page_cells import Cells
from curvesieve.core.tables.pages import Page
from curvesieve.core.tables.rows import Row, plain_values

_SHORTEST = 8
_OPEN_AT_END = 2
_TRIES = 20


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

    @property
    def is_even(self) -> bool:
        """Whether all its rows were cut into the right cells. Otherwise only positions tell."""
        return bool(self.page.even[self.rows].all())

    def cut_at(self, extents: list[tuple[int, int]]) -> "Fold | None":
        """The same rows with cells at about these positions in their lines; None if they do not fit those."""
        page = self.page
        if self.is_even and self.width == len(extents):
            return self
        if not page.has_positions:
            return None
        before, ends = page.bounds[0, self.rows], page.bounds[-1, self.rows]
        bounds = [before]
        for (_, first), (stop, _) in pairwise(extents):
            cuts = (np.minimum(before + (1 + position), ends) for position in range(first, stop))
            blank = next((cut for cut in cuts if (page.data[cut] <= ord(" ")).all()), None)
            if blank is None:
                return None
            bounds.append(blank)
        own = replace(page, bounds=np.array([*bounds, ends]), lines=page.lines[self.rows])
        return replace(self, page=own, rows=slice(0, self.count))

    def cells(self, column: int) -> Cells:
        return self.page.cells(column, self.rows)

    def text_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        rows = np.r_[self.rows]
        texts, lines = self.page.line_texts(rows[0], rows[-1] + 1), self.lines.tolist()
        return ((line, texts[line - lines[0]]) for line in lines)

    def rough_sum(self, column: int) -> float:
        """The sum of the numbers in a column, read as `plain_values` reads them."""
        cells, values = self.cells(column), np.empty(self.count)
        words, which = cells[cells.read_numbers(".", values)].words()
        return float(np.nansum(values) + np.array([sum(plain_values([word])) for word in words])[which].sum())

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
        if stop - start <= _SHORTEST:
            continue
        yield from opened(done, start)
        done, stop, kinds = start, stop - _OPEN_AT_END, ""
        # A row may stand for others only if it is no exception itself, so it must be like the one before.
        while done < stop - 1:
            done += 1
            for row in opened(done - 1, done):
                if row.pattern.figures and (row.kinds == kinds or done > start + _TRIES):
                    row.fold = Fold(page, first_line, slice(done, stop), stop - done)
                    row.end, done = first_line + int(page.lines[stop - 1]), stop
                kinds = row.kinds
                yield row
    yield from opened(done, len(page.lines))
