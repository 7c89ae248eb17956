"""Any table of cells as CSV, as xlsx, or as text to paste into a spreadsheet."""

import io
import math
import re
from pathlib import Path
from types import NoneType
from typing import TextIO

import numpy as np

from curvesieve.core.analysis.fields import UNDEFINED, Cell
from curvesieve.core.arrays import Floats
from curvesieve.core.export.columns import Cells, Columns, Date, number_words
from curvesieve.core.export.sheets import Sheet, write_sheets
from curvesieve.core.files import replacing, suffix_of
from curvesieve.core.progress import Progress
from curvesieve.core.tables.dates import format_date, format_dates

TABLE_KINDS = {"Excel workbook": ".xlsx", "CSV": ".csv"}


def write_table(path: str | Path, cells: Cells, progress: Progress | None = None) -> None:
    """As xlsx or CSV, by the suffix, with every digit of the numbers."""
    progress = progress or Progress()
    if suffix_of(path, TABLE_KINDS.values()) == ".xlsx":
        write_sheets(path, [Sheet("Table", cells)], progress)
        return
    with replacing(path) as file:
        # Excel reads a file as UTF-8 only if it has the mark.
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        try:
            _write_delimited(text, cells, ",", ".", "\r\n", progress)
        finally:
            text.detach()


def pasteable(cells: Cells, decimal: str = ".", progress: Progress | None = None) -> str:
    """Cells between tabs, with the decimal sign that the user's spreadsheet expects."""
    text = io.StringIO()
    _write_delimited(text, cells, "\t", decimal, "\n", progress or Progress())
    return text.getvalue()


def _write_delimited(
    text: TextIO, cells: Cells, delimiter: str, decimal: str, end: str, progress: Progress
) -> None:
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
        if isinstance(column, list) and set(map(type, column)) - {NoneType} == {Date}:
            return format_dates(np.array(column, float))
        if isinstance(column, list):
            known = {cell: quoted(cell) for cell in set(column)}
            return [known[cell] for cell in column]
        return number_words(column, UNDEFINED, decimal)

    needs_quotes = re.compile(f'["\r\n{delimiter}]').search
    for line in filter(None, [cells.header]) if isinstance(cells, Columns) else cells:
        progress.check()
        text.write(delimiter.join(map(quoted, line)) + end)
    for columns in cells.pieces(progress) if isinstance(cells, Columns) else ():
        text.write(end.join([*map(delimiter.join, zip(*map(words, columns), strict=True)), ""]))
