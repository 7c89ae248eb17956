"""A text file becomes rows, of which the long even stretches stay folded."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from curvesieve.core.arrays import Ints
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.tables import limits
from curvesieve.core.tables.delimited import (
    find_separator,
    header_width,
    is_wholly_quoted,
    split_rows,
    unquoted,
)
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.rows import Row

if TYPE_CHECKING:
    from curvesieve.core.tables.pages import Page

FOLD_FROM = 200_000
"""Shorter text is read sooner than numba is imported."""
_OPEN_AT_START, _OPEN_AT_END = 50, 20
_SHARE_OF_WORK = 0.5


def read_rows(
    pieces: Iterable[bytes], size: int, options: ReadOptions, progress: Progress
) -> tuple[list[Row], str]:
    """Cut UTF-8 text of about `size` bytes, given in pieces of whole lines, into rows; also the separator."""
    pieces = iter(pieces)
    start = next(pieces)
    if is_wholly_quoted(start):
        start, pieces = unquoted(start), map(unquoted, pieces)
    separator = options.separator or find_separator(start)
    pinned = [options.header_row, options.units_row, options.first_row, options.last_row, *options.skip_rows]
    pins = np.array([min(line, 2**62) for line in pinned if line], np.int64)

    texts = chain([start], pieces)
    is_long = size >= FOLD_FROM and (separator in "\t" or " " <= separator <= "~")
    parts = _pages(texts, start, separator) if is_long else ((text, None) for text in texts)
    rows: list[Row] = []
    line, done, loose_cells, cells = 1, 0, 0, 0
    for (text, page), (following, _) in pairwise(chain(parts, [(b"", None)])):
        done += len(text)
        if page:
            made, height = _fold(page, line, pins, is_last=not following), page.height
        else:
            lines = [each.decode() for each in text.splitlines()]
            made, height = split_rows(lines, separator, line), len(lines)
        for row in made:
            rows.append(row)
            loose_cells += len(row.cells)
            cells += len(row.cells) * row.count
            if len(rows) % 1024 == 0:
                progress.check()
        line += height
        # The size is known, so a file that is far past a limit is refused at its start.
        ahead = max(1.0, size / max(done, 1) / 3)
        limits.check(int(line * ahead) - 1, limits.ROWS, "lines")
        limits.check(int(cells * ahead), limits.CELLS, "cells")
        if len(rows) < limits.LOOSE_ROWS / 10 and loose_cells < limits.LOOSE_CELLS / 10:
            ahead = 1  # So few may be a preamble.
        limits.check(int(loose_cells * ahead), limits.LOOSE_CELLS, "cells in irregular lines")
        limits.check(int(len(rows) * ahead), limits.LOOSE_ROWS, "irregular lines")
        progress.report(_SHARE_OF_WORK * min(1, done / max(size, 1)), "Reading lines")
    return rows, separator


def _pages(texts: Iterable[bytes], start: bytes, separator: str) -> Iterator[tuple[bytes, "Page | None"]]:
    from curvesieve.core.tables.pages import cut_page

    width = header_width(start, separator)
    return in_parallel(lambda text: (text, cut_page(text, separator, width)), texts)


def _fold(page: "Page", first_line: int, pins: Ints, *, is_last: bool) -> Iterator[Row]:
    """The rows of a page. Those that the user named and those near either end of the file stay open."""
    from curvesieve.core.tables.folds import folded_rows

    foldable = page.usual.copy()
    for line in pins[(pins >= first_line) & (pins <= first_line + int(page.lines[-1]))] - first_line:
        foldable[page.lines.searchsorted(np.int32(line))] = False  # For an empty line, the row after it.
    if first_line == 1:
        foldable[:_OPEN_AT_START] = False
    if is_last:
        foldable[-_OPEN_AT_END:] = False
    return folded_rows(page, first_line, foldable)
