"""Files and pasted text become tables."""

import csv
from pathlib import Path

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.table import Table
from curvesieve.core.tables.text import decode

FIND_OUT = ReadOptions()


def read_table(path: str | Path, options: ReadOptions = FIND_OUT, progress: Progress | None = None) -> Table:
    """Read a text file or workbook."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    return _read(decode(data, options.encoding), options.separator or ",", Path(path).name)


def read_pasted(text: str, options: ReadOptions = FIND_OUT) -> Table:
    """Read cells copied from a spreadsheet, or any other table held as text."""
    return _read(text, options.separator or "\t", "the pasted text")


def _read(text: str, separator: str, source: str) -> Table:
    rows = [row for row in csv.reader(text.splitlines(), delimiter=separator) if row]
    if len(rows) < 2:
        raise InputError(f"There is no table in {source}.")
    return table_from_columns({cells[0]: cells[1:] for cells in zip(*rows, strict=False)}, source)
