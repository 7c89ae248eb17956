"""The fast path for long text: Arrow parses it a few megabytes at a time."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.tables import arrow_strings as arrow
from curvesieve.core.tables.options import SPACES

_NEAR = 8192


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

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._plans: dict[int, tuple[str, set[int]]] = {}

    def parse(self, data: bytes, width: int) -> Page | None:
        """Parse UTF-8 text; None if it is too irregular."""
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


def _parse(
    data: bytes, separator: str, width: int, decimal: str = ".", plain: Collection[int] = ()
) -> Page | None:
    misfits: list[int] = []

    def set_aside(row: Any) -> str:
        misfits.append(row.number - 1)
        return "skip" if len(misfits) < 1000 + row.number / 4 else "error"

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
    usual: Bools = best & (
        first if first.mean() > 0.99 else ~arrow.matches(texts[0], "(?i)^(sub|grand )?total")
    )
    return usual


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
