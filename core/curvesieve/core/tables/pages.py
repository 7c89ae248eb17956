"""The fast path for long text: Arrow parses it a few megabytes at a time."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.tables import arrow_strings as arrow
from curvesieve.core.tables.delimited import split_rows
from curvesieve.core.tables.options import SPACES

_NEAR = 8192
_SHORTEST_STRETCH = 100


@dataclass(frozen=True, eq=False)
class Page:
    """A piece of text whose rows mostly have the same number of cells. Lines count from 0."""

    data: bytes
    separator: str
    width: int
    height: int
    lines: Ints
    """The line of each row."""
    usual: Bools
    """Which rows are like the rest."""
    misfits: list[int]
    """Lines with another number of cells."""
    decimal: str
    numbers: dict[int, Floats]
    """The columns that hold nothing but plain numbers with that decimal mark."""
    texts: dict[int, arrow.Strings] = field(repr=False)
    """The other columns, and any whose text has been asked for since."""

    def strings(self, column: int) -> arrow.Strings:
        """The cells of a column as they are written."""
        if column >= self.width:
            return arrow.from_layout(np.zeros(len(self.lines) + 1, np.int32), np.zeros(0, np.uint8))
        if column not in self.texts and (again := _parse(self.data, self.separator, self.width)):
            self.texts.update(again.texts)
        return self.texts[column]

    def line_texts(self, lines: list[int]) -> list[str]:
        """The text of some lines; those near either end are found without splitting the rest."""
        head, tail = self.data[:_NEAR].splitlines()[:-1], self.data[-_NEAR:].splitlines()[1:]
        known = dict(enumerate(head)) | dict(enumerate(tail, self.height - len(tail)))
        source = known if all(line in known for line in lines) else self.data.splitlines()
        return [source[line].decode() for line in lines]


class PageParser:
    """Parses the pages of one file, on any thread.

    Numbers are read fastest if they never become strings. So a page that was parsed as strings shows
    which columns are plain numbers, and later pages assume the same until one proves it wrong.
    """

    def __init__(self, separator: str, header_width: int) -> None:
        self._separator = separator
        self._header_width = header_width
        self._ragged = False
        self._plans: dict[int, tuple[str, set[int]]] = {}

    def parse(self, data: bytes) -> list[tuple[bytes, Page | None]]:
        """UTF-8 text in consecutive parts, each with its page, or with None if it is too irregular."""
        page = self._page(data)
        parts = _around_open_quotes(data) if page is None and b'"' in data else [data]
        return [(part, self._page(part)) for part in parts] if len(parts) > 1 else [(data, page)]

    def _page(self, data: bytes) -> Page | None:
        width = _usual_width(data, self._separator)
        if not width:
            return None
        if self._separator == SPACES or width > self._header_width:
            return self._planned(data, width)
        page = None if self._ragged else self._planned(data, width)
        if page and len(page.misfits) <= 20 + page.height / 500:
            return page
        # Many programs leave out empty cells at the end of a line.
        mark, marks = self._separator.encode(), self._header_width - 1
        padded = b"".join([line + mark * (marks - line.count(mark)) + b"\n" for line in data.splitlines()])
        better = self._planned(padded, self._header_width)
        self._ragged |= better is not None
        return better or page

    def _planned(self, data: bytes, width: int) -> Page | None:
        plan = self._plans.get(width)
        if plan and (page := _parse(data, self._separator, width, *plan)):
            return page
        page = _parse(data, self._separator, width)
        if page:
            rows = slice(None if plan else 2000)
            plain = {
                mark: {
                    i for i in range(width) if arrow.all_plain(page.texts[i][rows], mark, page.usual[rows])
                }
                for mark in ([plan[0]] if plan else ".,")
            }
            decimal = max(plain, key=lambda mark: len(plain[mark]))
            self._plans[width] = decimal, plain[decimal] & plan[1] if plan else plain[decimal]
        return page


def _usual_width(data: bytes, separator: str) -> int:
    """The commonest number of cells in a few lines from the middle; 0 if there are hardly any lines."""
    middle = len(data) // 2
    sample = data[middle : middle + 2000].splitlines()[1:-1] or data[middle:].splitlines()[1:-1]
    widths = Counter(len(row.cells) for row in split_rows([line.decode() for line in sample[:5]], separator))
    return widths.most_common(1)[0][0] if widths else 0


def _around_open_quotes(data: bytes) -> list[bytes]:
    """Cut out the lines near an open quote, so that the long stretches between them can be parsed."""
    lines = data.splitlines(keepends=True)
    opened = [index for index, line in enumerate(lines) if line.count(b'"') % 2]
    cuts = [0]
    for before, after in pairwise([-1, *opened, len(lines)]):
        if after - before > _SHORTEST_STRETCH:
            cuts += [before + 1, after]
    return [b"".join(lines[start:stop]) for start, stop in pairwise([*cuts, len(lines)]) if stop > start]


def _parse(
    data: bytes, separator: str, width: int, decimal: str = ".", plain: Collection[int] = ()
) -> Page | None:
    misfits: list[int] = []

    def set_aside(row: Any) -> str:
        misfits.append(row.number - 1)
        regular = len(misfits) < 1000 + row.number / 4 and row.text.count('"') % 2 == 0
        return "skip" if regular else "error"

    types = {str(column): pa.float64() if column in plain else pa.string() for column in range(width)}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(_single_blanks(data)) if separator == SPACES else data),
            pyarrow.csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(data) + 2),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=types, null_values=[], decimal_point=decimal
            ),
        )
    except ValueError:
        return None
    height = table.num_rows + len(misfits)
    has_quotes = b'"' in data
    if not table.num_rows or (has_quotes and height != len(data.splitlines())):
        return None  # A quoted cell spans lines.
    columns = [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in table.columns]
    numbers = {column: arrow.as_numpy(columns[column], np.float64) for column in plain}
    texts = {column: arrow.trimmed(columns[column]) for column in range(width) if column not in plain}
    if not all(np.isfinite(values).all() for values in numbers.values()):
        return None
    if has_quotes and any(map(_has_stray_quote, texts.values())):
        return None
    lines = np.delete(np.arange(height), misfits) if misfits else np.arange(height)
    usual = _usual_rows(texts, len(lines), has_numbers=bool(numbers))
    page = Page(data, separator, width, height, lines, usual, misfits, decimal, numbers, texts)
    return page if numbers or usual.all() else _without_empty_rows(page)


def _has_stray_quote(strings: arrow.Strings) -> bool:
    """Arrow does not take a quote for one if it follows a blank."""
    return bool((arrow.layout(strings)[1] == ord('"')).any() and arrow.matches(strings, '^=?"').any())


def _usual_rows(texts: dict[int, arrow.Strings], count: int, *, has_numbers: bool) -> Bools:
    """The rows with a figure in the column that has most, and no total's label in front."""
    best = np.full(count, has_numbers)
    for strings in texts.values():
        if not best.all():
            best = max(best, arrow.starts_like_figure(strings), key=np.count_nonzero)
    if 0 not in texts:
        return best
    first = arrow.starts_like_figure(texts[0])
    if first.mean() > 0.99:
        best &= first
    elif b"total" in (arrow.layout(texts[0])[1] | 32).tobytes():  # That bit makes a letter lower case.
        best &= ~arrow.matches(texts[0], "(?i)^(sub|grand )?total")
    return best


def _without_empty_rows(page: Page) -> Page | None:
    filled = np.flatnonzero(sum(np.diff(arrow.layout(strings)[0]) for strings in page.texts.values()))
    if len(filled) == len(page.lines):
        return page
    texts = {column: arrow.take(strings, filled) for column, strings in page.texts.items()}
    return (
        replace(page, lines=page.lines[filled], usual=page.usual[filled], texts=texts)
        if len(filled)
        else None
    )


def _single_blanks(data: bytes) -> arrow.Bytes:
    """Reduce each run of blanks to one, and remove those at either end of a line."""
    if b"\r" in data or b"\t" in data:
        data = data.replace(b"\r\n", b"\n").translate(bytes.maketrans(b"\r\t", b"\n "))
    codes = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
    codes = np.compress(np.append((codes[:-1] != 32) | ((codes[1:] != 32) & (codes[1:] != 10)), True), codes)
    leading = np.append(codes[:1] == 32, (codes[1:] == 32) & (codes[:-1] == 10))
    return np.compress(~leading, codes) if leading.any() else codes
