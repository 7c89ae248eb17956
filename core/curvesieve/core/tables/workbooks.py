"""The sheets of xlsx, xls and ods workbooks become rows."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from pathlib import Path
from typing import BinaryIO, cast
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.rows import Cell, Row, make_row

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Za-z]+)(\d+)["'][^<>]*+(?<!/)>""")
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+|/?)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:  # A panic in the Rust library is no Exception.
        raise InputError(f"It is damaged, or is not an xlsx, xls or ods workbook ({error}).") from None


class Workbook:
    """An open workbook. The library fills the rectangle around a sheet's cells, so that is measured first."""

    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._progress = progress
        self._parts: dict[str, str] = {}
        with _refusing_damage():
            if file.read(2) == b"PK":
                self._archive = zipfile.ZipFile(file)
                unpacked = sum(part.file_size for part in self._archive.infolist())
                limits.check(unpacked, limits.UNPACKED_BYTES, "bytes once unpacked")
                if "content.xml" in self._archive.namelist():
                    self._measure_ods()
                else:
                    self._parts = self._xlsx_parts()
            file.seek(0)
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(
            s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)
        )

    def named(self, wanted: str) -> str:
        """The sheet with this name, overlooking case and outer blanks, or else with this number."""
        spellings = [self.sheets, [name.strip().casefold() for name in self.sheets]]
        spellings.append([str(number) for number in range(1, len(self.sheets) + 1)])
        for names, key in zip(spellings, (wanted, wanted.strip().casefold(), wanted), strict=True):
            if key in names:
                return self.sheets[names.index(key)]
        raise InputError(f"There is no sheet '{wanted}'. The sheets are: {', '.join(self.sheets[:30])}.")

    def rows(self, name: str) -> list[Row]:
        """The rows of a sheet that are not empty, with the first column at index 0."""
        rows = []
        with _refusing_damage():
            if self._parts:
                self._measure_xlsx(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end is None:
                return []
            height, width = sheet.end[0] + 1, sheet.end[1] + 1
            _check_extent(name, height, width)
            cell_rows = cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True))
            for number, values in enumerate(cell_rows, 1):
                if number % 512 == 0:
                    self._progress.report(0.2 + 0.5 * number / height, f"Reading sheet {name}")
                if values.count("") < len(values):
                    cells = [value if type(value) is float else _cell(value) for value in values]
                    rows.append(make_row(number, [""] * (width - len(cells)) + cells))
        return [row for row in rows if row.kinds]

    def _xml(self, part: str) -> Iterator[bytes]:
        """A part in pieces that end between tags."""
        rest = b""
        with self._archive.open(part) as stream:
            while block := stream.read(1 << 19):
                self._progress.check()
                whole, _, rest = (rest + block).rpartition(b">")
                limits.check(len(rest), limits.LINE_BYTES, "bytes in one cell")
                yield whole + b">"

    def _xlsx_parts(self) -> dict[str, str]:
        paths = {Path(path).name.lower(): path for path in self._archive.namelist()}
        if "workbook.xml" not in paths:
            raise InputError(
                "It is an archive, but not an xlsx or ods workbook. Unpack it, or save it as xlsx."
            )
        links = ElementTree.fromstring(self._archive.read(paths["workbook.xml.rels"]))
        targets = {link.get("Id"): Path(link.get("Target", "")).name.lower() for link in links}
        return {
            sheet.get("name", ""): paths.get(targets[link], "")
            for sheet in ElementTree.fromstring(self._archive.read(paths["workbook.xml"])).iterfind(
                ".//{*}sheet"
            )
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in targets
        }

    def _measure_xlsx(self, name: str) -> None:
        height = width = 0
        for xml in self._xml(self._parts[name]):
            if places := _XLSX_CELL.findall(xml):
                letters, numbers = map(set, zip(*places, strict=True))
                height = max(height, *map(int, numbers))
                width = max(width, *(_column_number(each) for each in letters))
                _check_extent(name, height, width)

    def _measure_ods(self) -> None:
        row = column = height = width = total = 0
        for xml in self._xml("content.xml"):
            for tag, attributes in _ODS_PART.findall(xml):
                repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
                if tag == b"table":
                    total += height * width
                    row = height = width = 0
                elif tag == b"table-row":
                    row, column = row + repeats, 0
                else:
                    column += repeats
                    if b"value" in attributes or b"formula" in attributes:
                        height, width = row, max(width, column)
            # All sheets of this format are loaded together.
            limits.check(
                total + height * width, limits.LOOSE_CELLS, "cells between A1 and the last filled cell"
            )


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(reversed(letters.upper())))


def _check_extent(name: str, height: int, width: int) -> None:
    if width > limits.COLUMNS or height * width > limits.LOOSE_CELLS:
        raise InputError(
            f"Sheet '{name}' reaches to row {height:,} and column {width:,}. The limits are "
            f"{limits.COLUMNS:,} columns and {limits.LOOSE_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save it as CSV."
        )


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return format_date(days) if 0 <= (days := value / timedelta(1)) < 366 else days
    return value.value if isinstance(value, CellError) else str(value).strip()
