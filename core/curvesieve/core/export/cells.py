"""Any table of cells as CSV, as xlsx, or as text to paste into a spreadsheet."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from msgspec import json

from curvesieve.core.analysis.fields import UNDEFINED, Cell
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.files import replacing, suffix_of
from curvesieve.core.progress import Progress
from curvesieve.core.tables.dates import format_date

Cells = Iterable[Sequence[Cell]]
"""A header, then rows. They are read once, so a generator will do."""

TABLE_KINDS = {"Excel workbook": ".xlsx", "CSV": ".csv"}
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
_LONGEST_TEXT = 32_767


class Date(float):
    """Days since 1899-12-30, to be shown as a date."""


@dataclass(frozen=True)
class Columns:
    """A long table that comes a stretch of rows at a time, as one array or list for each column."""

    header: Sequence[Cell]
    stretches: Iterable[Sequence[Floats | list[Cell]]]

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        yield self.header
        for columns in self.stretches:
            yield from zip(*(c if isinstance(c, list) else c.tolist() for c in columns), strict=True)


def write_table(path: str | Path, cells: Cells, progress: Progress | None = None) -> None:
    """As xlsx or CSV, by the suffix."""
    if suffix_of(path, TABLE_KINDS.values()) == ".csv":
        write_csv(path, cells, progress)
    else:
        with new_workbook(path) as book:
            Sheet(book, "Table", progress).fill(cells)


def write_csv(path: str | Path, cells: Cells, progress: Progress | None = None) -> None:
    """Numbers at full precision, in UTF-8 with the mark that makes Excel read it as such."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        try:
            _write_delimited(text, cells, ",", ".", progress or Progress())
        finally:
            text.detach()


def pasteable(cells: Cells, decimal: str = ".", progress: Progress | None = None) -> str:
    """Cells between tabs, with the decimal sign that the user's spreadsheet expects."""
    text = io.StringIO()
    _write_delimited(text, cells, "\t", decimal, progress or Progress())
    return text.getvalue().replace("\r\n", "\n")


def _write_delimited(text: TextIO, cells: Cells, delimiter: str, decimal: str, progress: Progress) -> None:
    def spelled(cell: Cell) -> Cell:
        if isinstance(cell, str):
            # A spreadsheet would run it as a formula.
            return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
        if isinstance(cell, Date):
            return format_date(cell)
        if isinstance(cell, float):
            return repr(float(cell)).replace(".", decimal) if math.isfinite(cell) else UNDEFINED
        return cell

    def quoted(cell: Cell) -> str:
        word = "" if cell is None else str(spelled(cell))
        return '"' + word.replace('"', '""') + '"' if needs_quotes(word) else word

    def words(column: Floats | list[Cell]) -> list[str]:
        if isinstance(column, list):
            known = {cell: quoted(cell) for cell in set(column)}
            return [known[cell] for cell in column]
        # The JSON encoder prints the same digits as `repr`, ten times faster.
        numbers = json.encode(column.tolist())[1:-1].decode().replace("null", UNDEFINED)
        return numbers.replace(",", " ").replace(".", decimal).split()

    needs_quotes = re.compile(f'["\r\n{delimiter}]').search
    for line in filter(None, [cells.header]) if isinstance(cells, Columns) else cells:
        progress.check()
        text.write(delimiter.join(map(quoted, line)) + "\r\n")
    for columns in cells.stretches if isinstance(cells, Columns) else ():
        progress.check()
        text.write("\r\n".join([*map(delimiter.join, zip(*map(words, columns), strict=True)), ""]))


@contextmanager
def new_workbook(path: str | Path) -> Iterator[Any]:
    """A workbook whose sheets are written from the top down, and so are never held in memory."""
    import xlsxwriter

    with replacing(path) as file, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield book
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


class Sheet:
    """A worksheet that takes one line after another, and on which text is never a formula."""

    def __init__(self, book: Any, name: str, progress: Progress | None = None) -> None:
        self.name, self.page = name, book.add_worksheet(name)
        # XlsxWriter searches each formula for dozens of newer functions, of which ours use none.
        self.page._prepare_formula = lambda formula, *_: formula.removeprefix("=")
        self.row = -1
        """The line written last, counted from 0."""
        self._progress = progress or Progress()
        self._bold = book.add_format({"bold": True, "bottom": 1})
        self._date = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._time = book.add_format({"num_format": "[h]:mm:ss"})

    def fill(self, cells: Cells) -> None:
        """A header that stays in view, and its rows."""
        lines = iter(cells)
        first = list(islice(lines, 50))
        for index, column in enumerate(zip(*first, strict=False)):
            longest = max(len(c) if type(c) is str else 18 if isinstance(c, Date) else 10 for c in column)
            self.page.set_column(index, index, min(max(longest, 10), 48) + 2)
        self.page.freeze_panes(1, 0)
        for part in (first, lines):
            for line in part:
                self.add(line, is_header=self.row < 0)

    def add(self, line: Sequence[Cell], is_header: bool = False) -> None:
        self.row += 1
        row, page = self.row, self.page
        if row >= SHEET_ROWS or len(line) > SHEET_COLUMNS:
            raise InputError(
                f"A sheet holds at most {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Export it as CSV."
            )
        self._progress.check()
        for index, cell in enumerate(line):
            if isinstance(cell, LiveCell):
                page.write_formula(row, index, cell, None, cell.value)
            elif isinstance(cell, str):
                text = cell if len(cell) <= _LONGEST_TEXT else cell[: _LONGEST_TEXT - 1] + "…"
                self._write_text(index, text, self._bold if is_header else None)
            elif cell is None:
                continue
            elif not math.isfinite(cell):
                page.write_string(row, index, UNDEFINED)
            elif isinstance(cell, Date):
                page.write_number(row, index, cell, self._date if cell >= 366 else self._time)
            else:
                page.write_number(row, index, cell)

    def _write_text(self, index: int, text: str, style: object) -> None:
        # XlsxWriter passes text of this form into the file as markup.
        is_markup = text.startswith("<r>") and text.endswith("</r>")
        self.page.write_string(self.row, index, text + " " * is_markup, style)


class LiveCell(str):
    """One of our own cell formulas, with the value to show until it is recalculated."""

    value: float | str

    def __new__(cls, text: str, value: float | None) -> "LiveCell":
        cell = super().__new__(cls, text)
        cell.value = "" if value is None else value if math.isfinite(value) else "#N/A"
        return cell
