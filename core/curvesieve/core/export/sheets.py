"""Sheets of cells as an xlsx file, on which text is never a formula.

XlsxWriter makes the file with its styles and chart, but without cells, as it takes 4 µs for each and holds up
Stop while it packs them. The cells are spelled here a column at a time, and streamed into a copy of that file.
"""

import html
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np

from curvesieve.core.analysis.fields import UNDEFINED, Cell
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.export.columns import CELLS_AT_ONCE, Cells, Columns, Date, Stretch, number_words
from curvesieve.core.files import replacing
from curvesieve.core.progress import Progress, Stage

SHEET_ROWS, SHEET_COLUMNS, SHEET_CELLS = 1_048_576, 16_384, 40_000_000
ROW = "#"
"""Stands for the row's number in a cell formula."""
_LONGEST_TEXT = 32_767
_STYLES = {"bold": True, "bottom": 1}, {"num_format": "yyyy-mm-dd hh:mm:ss"}, {"num_format": "[h]:mm:ss"}
_PLAIN, _HEADER, _DATE, _TIME = range(4)
_UNSPEAKABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class LiveCell(str):
    """One of our own cell formulas, with the value to show until it is recalculated."""

    value: float

    def __new__(cls, text: str, value: float) -> "LiveCell":
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


@dataclass(frozen=True)
class Sheet:
    """A table below any lines of `preamble`. Without those, its header stays in view."""

    name: str
    cells: Cells
    formulas: Mapping[int, str] = field(default_factory=dict)
    """By column of a `Columns`: the formula, with `ROW`, behind its values. A list there gives no values."""
    preamble: Sequence[str] = ()
    widths: Sequence[float] = ()
    """By default they suit the first rows."""


def column_letters(index: int) -> str:
    """A for 0, AA for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that, with its header, no sheet holds."""
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS or rows * columns > SHEET_CELLS:
        raise InputError(
            f"A sheet holds at most {SHEET_ROWS - 1:,} rows, {SHEET_COLUMNS:,} columns and {SHEET_CELLS:,} cells."
            " Export it as CSV."
        )


def write_sheets(
    path: str | Path,
    sheets: Sequence[Sheet],
    progress: Progress,
    decorate: Callable[[Any], object] | None = None,
) -> None:
    """`decorate` may add charts to the XlsxWriter workbook."""
    import xlsxwriter

    tables = [_as_columns(sheet.cells) for sheet in sheets]
    for table in tables:
        check_size(table.rows, len(table.header))
    ends = np.cumsum([0, *(table.rows * len(table.header) + 1 for table in tables)]).tolist()
    shell, bodies = io.BytesIO(), {}
    book = xlsxwriter.Workbook(shell, {"in_memory": True})
    for index, (sheet, table) in enumerate(zip(sheets, tables, strict=True)):
        pieces = table.pieces(Stage(progress, ends[index] / ends[-1], ends[index + 1] / ends[-1], "Writing"))
        first = list(islice(pieces, 1))
        page = book.add_worksheet(sheet.name)
        for column, width in enumerate(sheet.widths or _widths(Columns(table.header, first))):
            page.set_column(column, column, width)
        if not sheet.preamble:
            page.freeze_panes(1, 0)
        bodies[f"xl/worksheets/sheet{index + 1}.xml"] = _body(sheet, table.header, chain(first, pieces))
    # Styles get their numbers in the order of their first use.
    for column, style in enumerate(_STYLES):
        book.worksheets()[0].write_blank(0, column, None, book.add_format(style))
    if decorate:
        decorate(book)
    book.close()
    with (
        replacing(path) as file,
        ZipFile(shell) as source,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            content, size = source.read(name), 0
            with target.open(name, "w") as part:
                for chunk in _filled(content, bodies[name]) if name in bodies else [content]:
                    if (size := size + len(chunk)) > ZIP64_LIMIT:
                        raise InputError("The table holds too much text for a sheet. Export it as CSV.")
                    part.write(chunk)


def _as_columns(cells: Cells) -> Columns:
    if isinstance(cells, Columns):
        return cells
    lines = iter(cells)
    header = next(lines, ())

    def stretches() -> Iterator[Stretch]:
        while part := list(islice(lines, CELLS_AT_ONCE // (len(header) + 1) + 1)):
            yield [list(column) for column in zip_longest(*part)] or [[None] * len(part)]

    return Columns(header, stretches())


def _widths(table: Columns) -> Iterator[float]:
    for column in zip_longest(*islice(table, 50)):
        longest = max(len(c) if isinstance(c, str) else 18 if isinstance(c, Date) else 10 for c in column)
        yield min(max(longest, 10), 48) + 2


def _filled(empty: bytes, body: Iterator[str]) -> Iterator[bytes]:
    start, end = re.split(
        rb"<sheetData/>|<sheetData>.*</sheetData>", re.sub(rb"<dimension [^>]*>", b"", empty)
    )
    yield start + b"<sheetData>"
    yield from map(str.encode, body)
    yield b"</sheetData>" + end


def _body(sheet: Sheet, header: Sequence[Cell], pieces: Iterator[Stretch]) -> Iterator[str]:
    for row, text in enumerate(sheet.preamble, 1):
        yield _rows(row, [[_cell(text or None)]])
    top = len(sheet.preamble) + 1
    yield _rows(top, [[_cell(cell, _HEADER)] for cell in header])
    row, groups = top + 1, 0
    for piece in pieces:
        last = row + len(piece[0]) - 1
        check_size(last - top, len(piece))
        spelled = []
        for index, column in enumerate(piece):
            if index in sheet.formulas:
                spelled.append(_shared_formula(sheet.formulas[index], column, index, row, groups))
                groups += 1
            else:
                spelled.append(_cells(column))
        yield _rows(row, spelled)
        row = last + 1


def _rows(first: int, columns: Sequence[list[str]]) -> str:
    """From the part of each cell's element that follows its address."""
    count = len(columns[0]) if columns else 0
    form = ['<row r="', "", '">']
    for index in range(len(columns)):
        form += f'<c r="{column_letters(index)}', "", ""
    form.append("</row>")
    words, numbers = form * count, list(map(str, range(first, first + count)))
    words[1 :: len(form)] = numbers
    for index, cells in enumerate(columns):
        words[4 + 3 * index :: len(form)], words[5 + 3 * index :: len(form)] = numbers, cells
    return "".join(words)


def _cells(column: Floats | list[Cell]) -> list[str]:
    if isinstance(column, list):
        texts = {cell: _cell(cell) for cell in set(column) if type(cell) is str}
        return [texts[cell] if type(cell) is str else _cell(cell) for cell in column]
    undefined = _cell(math.nan)
    return [undefined if word == "?" else f'"><v>{word}</v></c>' for word in number_words(column, "?")]


def _cell(cell: Cell, style: int = _PLAIN) -> str:
    if cell is None:
        return '"/>'
    if isinstance(cell, LiveCell):
        return _formula(f"<f>{html.escape(cell[1:], False)}</f>", np.array([cell.value]))[0]
    if isinstance(cell, str):
        text = cell if len(cell) <= _LONGEST_TEXT else cell[: _LONGEST_TEXT - 1] + "…"
        text = _UNSPEAKABLE.sub(lambda letter: f"_x{ord(letter[0]):04X}_", html.escape(text, False))
        return f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if not math.isfinite(cell):
        return _cell(UNDEFINED)
    if isinstance(cell, Date):
        return f'" s="{_DATE if cell >= 366 else _TIME}"><v>{cell}</v></c>'
    return f'"><v>{cell}</v></c>'


def _shared_formula(text: str, values: Floats | list[Cell], column: int, row: int, group: int) -> list[str]:
    """Only the first cell holds the text, so that the length of a formula costs nothing on further rows."""
    letters, text = column_letters(column), html.escape(text[1:].replace(ROW, str(row)), False)
    cells = _formula(f'<f t="shared" si="{group}"></f>', values)
    span = f"{letters}{row}:{letters}{row + len(cells) - 1}"
    cells[0] = _formula(f'<f t="shared" ref="{span}" si="{group}">{text}</f>', values[:1])[0]
    return cells


def _formula(element: str, values: Floats | list[Cell]) -> list[str]:
    if isinstance(values, list):
        return [f'">{element}</c>'] * len(values)
    failed = f'" t="e">{element}<v>#N/A</v></c>'
    return [failed if word == "?" else f'">{element}<v>{word}</v></c>' for word in number_words(values, "?")]
