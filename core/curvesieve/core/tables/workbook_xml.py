"""What the workbook library does not tell: how far a sheet reaches, and which cells show percentages.

The library fills the whole rectangle around a sheet's cells, so one stray cell at XFD1048576 would take
all the memory. The XML of xlsx and ods files is therefore scanned before the library loads it.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import BinaryIO
from xml.etree import ElementTree

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits

Percentages = dict[int, list[int]]
"""By row, the columns of the cells that are formatted as percentages; both count from 1."""

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s([^<>]*?)\br=["']([A-Za-z]+)(\d+)["']([^<>]*+)(?<!/)>""")
_XLSX_STYLE = re.compile(rb"""\bs=["'](\d+)""")
_BUILT_IN_PERCENTAGES = ("9", "10")
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+|/?)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_LARGEST_INDEX = 20_000_000


def check_extent(sheet: str, height: int, width: int) -> None:
    """Refuse a sheet whose cells span too large a rectangle."""
    if width > limits.COLUMNS or height * width > limits.LOOSE_CELLS or height > limits.LOOSE_ROWS:
        raise InputError(
            f"Sheet '{sheet}' reaches to row {height:,} and column {width:,}. The limits are "
            f"{limits.COLUMNS:,} columns and {limits.LOOSE_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save it as CSV."
        )


class WorkbookXml:
    """The parts of a zipped workbook. An ods file is scanned at once, since its sheets load together."""

    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._progress = progress
        self._archive = zipfile.ZipFile(file)
        unpacked = sum(part.file_size for part in self._archive.infolist())
        limits.check(unpacked, limits.UNPACKED_BYTES, "bytes once unpacked")
        self._paths = {_file_name(path): path for path in self._archive.namelist()}
        self._ods = self._scan_ods() if "content.xml" in self._archive.namelist() else None
        if self._ods is None and "workbook.xml" not in self._paths:
            raise InputError(
                "It is an archive, but not an xlsx or ods workbook. Unpack it, or save it as xlsx."
            )

    def scan(self, sheet: str, position: int) -> Percentages:
        """Check the extent of a sheet, given by name and position, and find its percentages."""
        if self._ods is not None:
            return self._ods[position]
        styles = self._percentage_styles()
        percentages: Percentages = {}
        height = width = 0
        for xml in self._pieces(self._part_of(sheet)):
            cells = _XLSX_CELL.findall(xml)
            columns = {letters: _column_number(letters) for letters in {cell[1] for cell in cells}}
            height = max([height, *map(int, {cell[2] for cell in cells})])
            width = max([width, *columns.values()])
            check_extent(sheet, height, width)
            for before, letters, row, after in cells if styles else ():
                if (style := _XLSX_STYLE.search(before + after)) and int(style[1]) in styles:
                    percentages.setdefault(int(row), []).append(columns[letters])
        return percentages

    def _pieces(self, path: str) -> Iterator[bytes]:
        """A part in pieces that end between tags."""
        rest = b""
        with self._archive.open(path) as stream:
            while block := stream.read(1 << 18):
                self._progress.check()
                whole, _, rest = (rest + block).rpartition(b">")
                limits.check(len(rest), limits.LINE_BYTES, "bytes in one cell")
                yield whole + b">"

    def _tree(self, name: str) -> ElementTree.Element:
        limits.check(self._archive.getinfo(self._paths[name]).file_size, _LARGEST_INDEX, f"bytes in {name}")
        return ElementTree.fromstring(self._archive.read(self._paths[name]))

    def _part_of(self, sheet: str) -> str:
        entry = next(
            each for each in self._tree("workbook.xml").iterfind(".//{*}sheet") if each.get("name") == sheet
        )
        link = next(value for attribute, value in entry.items() if attribute.endswith("}id"))
        target = next(
            each.get("Target", "") for each in self._tree("workbook.xml.rels") if each.get("Id") == link
        )
        exact = target.lstrip("/") if target.startswith("/") else f"xl/{target}"
        return exact if exact in self._archive.namelist() else self._paths[_file_name(target)]

    def _percentage_styles(self) -> set[int]:
        if "styles.xml" not in self._paths:
            return set()
        styles = self._tree("styles.xml")
        formats = set(_BUILT_IN_PERCENTAGES)
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            if "%" in _LITERALS.sub("", custom.get("formatCode", "")):
                formats.add(custom.get("numFmtId", ""))
        return {
            n
            for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if style.get("numFmtId") in formats
        }

    def _scan_ods(self) -> list[Percentages]:
        sheets: list[Percentages] = []
        rows = columns = range(1, 1)
        height = width = earlier = 0
        for xml in self._pieces("content.xml"):
            for tag, attributes in _ODS_TAG.findall(xml):
                repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
                if tag == b"table":
                    sheets.append({})
                    rows, earlier, height, width = range(1, 1), earlier + height * width, 0, 0
                elif tag == b"table-row":
                    rows, columns = range(rows.stop, rows.stop + repeats), range(1, 1)
                else:
                    columns = range(columns.stop, columns.stop + repeats)
                    if b"value" in attributes or b"formula" in attributes:
                        height, width = rows.stop - 1, max(width, columns.stop - 1)
                        check_extent(str(len(sheets)), height, width)
                        limits.check(earlier + height * width, limits.LOOSE_CELLS, "cells in all its sheets")
                    for row in rows if b'value-type="percentage"' in attributes else ():
                        sheets[-1].setdefault(row, []).extend(columns)
        return sheets


def _file_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name.lower()


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(reversed(letters[:8].upper())))
