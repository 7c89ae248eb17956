"""What the workbook library does not tell: how far an xlsx or ods sheet reaches, and its formats.

The library fills the whole rectangle around a sheet's cells, so one stray cell at XFD1048576 would take
all the memory. The XML of xlsx and ods files is therefore scanned before the library loads it.
"""

import re
import zipfile
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import BinaryIO
from xml.etree import ElementTree

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.workbook_formats import Formats, percentage_formats

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*+(?<!/)>""")
_XLSX_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Za-z]+)(\d{1,9}):[A-Za-z]+(\d{1,9})""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+|/?)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_ODS_FILLED = re.compile(b"value|formula")
_ODS_SPAN = re.compile(rb"""rows-spanned=["'](\d{1,18})""")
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

    def scan(self, sheet: str, position: int) -> Formats:
        """Check the extent of a sheet, given by name and position, and find its formats."""
        if self._ods is not None:
            return self._ods[position]
        formats, letters, height = Formats(), b"A", 1
        for xml in self._pieces(self._part_of(sheet)):
            # Most pieces reach hardly further than those before them, which one search shows.
            within = _roughly_up_to(letters, b"A-Z"), _roughly_up_to(b"%d" % height, b"0-9")
            if re.search(rb"""r=["'](?!%b%b["'])""" % within, xml):
                cells = _XLSX_CELL.findall(xml)
                height = max([height, *map(int, {row for _, row in cells})])
                letters = max({letters, *(column.upper() for column, _ in cells)}, key=_column_number)
                check_extent(sheet, height, _column_number(letters))
            for style in self._percentage.finditer(xml) if self._percentage else ():
                if cell := _XLSX_CELL.match(xml, xml.rfind(b"<", 0, style.start())):
                    formats.percentages.setdefault(int(cell[2]), []).append(_column_number(cell[1]))
            for column, first, last in _XLSX_MERGE.findall(xml) if b"mergeCell" in xml else ():
                formats.merges.setdefault(int(first), {})[_column_number(column)] = int(last)
        return formats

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

    @cached_property
    def _targets(self) -> dict[str | None, str]:
        """By the name of each sheet, where its part is."""
        links = {each.get("Id"): each.get("Target", "") for each in self._tree("workbook.xml.rels")}
        return {
            sheet.get("name"): links.get(link, "")
            for sheet in self._tree("workbook.xml").iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }

    def _part_of(self, sheet: str) -> str:
        target = self._targets[sheet]
        exact = target.lstrip("/") if target.startswith("/") else f"xl/{target}"
        return exact if exact in self._archive.namelist() else self._paths[_file_name(target)]

    @cached_property
    def _percentage(self) -> re.Pattern[bytes] | None:
        """What finds the attribute of a style that shows a percentage, if there is any such style."""
        if "styles.xml" not in self._paths:
            return None
        tree = self._tree("styles.xml")
        custom = tree.iterfind("{*}numFmts/{*}numFmt")
        formats = percentage_formats(
            (int(each.get("numFmtId", 0)), each.get("formatCode", "")) for each in custom
        )
        styles = enumerate(tree.iterfind("{*}cellXfs/{*}xf"))
        numbers = [b"%d" % number for number, style in styles if int(style.get("numFmtId", 0)) in formats]
        return re.compile(rb"""s=["'](?<=\s...)(?:%b)["']""" % b"|".join(numbers)) if numbers else None

    def _scan_ods(self) -> list[Formats]:
        sheets: list[Formats] = []
        rows, column = range(1, 1), 0
        height = width = earlier = 0
        for xml in self._pieces("content.xml"):
            is_plain = b'"percentage"' not in xml and b"rows-spanned" not in xml
            for tag, attributes in _ODS_TAG.findall(xml):
                repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
                if tag == b"table":
                    sheets.append(Formats())
                    rows, earlier, height, width = range(1, 1), earlier + height * width, 0, 0
                    continue
                if tag == b"table-row":
                    rows, column = range(rows.stop, rows.stop + repeats), 0
                    continue
                column += repeats
                if (column > width or rows.stop > height + 1) and _ODS_FILLED.search(attributes):
                    height, width = rows.stop - 1, max(width, column)
                    check_extent(str(len(sheets)), height, width)
                    limits.check(earlier + height * width, limits.LOOSE_CELLS, "cells in all its sheets")
                if is_plain:
                    continue
                for row in rows if attributes.find(b'value-type="percentage"') >= 0 else ():
                    sheets[-1].percentages.setdefault(row, []).extend(range(column - repeats + 1, column + 1))
                if span := _ODS_SPAN.search(attributes):
                    sheets[-1].merges.setdefault(rows.start, {})[column] = rows.start + int(span[1]) - 1
        return sheets


def _roughly_up_to(numeral: bytes, digits: bytes) -> bytes:
    """A pattern for all numerals that are shorter than this one, or as long and start no higher."""
    rest = len(numeral) - 1
    as_long = b"[%c-%c][%b]{%d}" % (digits[0], numeral[0], digits, rest)
    return b"(?:%b|[%b]{0,%d})" % (as_long, digits, rest)


def _file_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name.lower()


@lru_cache(limits.COLUMNS)
def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(reversed(letters[:8].upper())))
