"""The tables of an HTML page become rows. Many systems export such a page under the name of an xls file."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.rows import Row, make_row
from curvesieve.core.tables.workbook_formats import Formats, with_merged_cells

_FIRST_CELL = re.compile(rb"(?i)<tr(?:\s[^<>]*+)?>\s*+<t[dh][\s>]")
_INSERTED = {"sup": "^", "br": " ", "p": " ", "div": " "}
_STEP = 100_000


def is_web_page(start: bytes) -> bool:
    """Whether the text is markup with a table."""
    return start[:1000].lstrip().startswith(b"<") and bool(_FIRST_CELL.search(start))


def web_rows(pieces: Iterable[bytes], size: int, progress: Progress) -> list[Row]:
    """The rows of all tables in UTF-8 text of about `size` bytes, with an empty row between two tables."""
    limits.check(size, limits.WORKBOOK_BYTES, "bytes")
    page, done = _Page(), 0
    for text in map(bytes.decode, pieces):
        for start in range(0, len(text), _STEP):
            progress.report(0.5 * min(1, (done + start) / size), "Reading the page")
            try:
                page.feed(text[start : start + _STEP])
            except AssertionError:  # That is how the parser objects to a stray `<![`.
                raise InputError(
                    "It is a web page with damaged markup. Open it in Excel and save it as xlsx."
                ) from None
        done += len(text)
    page.handle_endtag("table")
    return list(with_merged_cells(page.rows, page.formats))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.formats = Formats()
        self._number, self._count = 0, 0
        self._cells: list[str] = []
        self._open: int | None = None
        """The column of the cell that text goes to."""
        self._covered: dict[int, int] = {}
        """By column, the last row that a cell further up reaches to."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._end_row()
            self._number += 1
        elif tag in ("td", "th"):
            while self._covered.get(len(self._cells), 0) >= self._number > 0:
                self._cells.append("")
            spans = {
                name: int(value) for name, value in attrs if value and re.fullmatch("[1-9][0-9]{0,3}", value)
            }
            self._open = column = len(self._cells)
            self._cells += [""] * spans.get("colspan", 1)
            limits.check(len(self._cells), limits.COLUMNS, "columns")
            if "rowspan" in spans:
                last = self._number + spans["rowspan"] - 1
                self._covered |= dict.fromkeys(range(column, len(self._cells)), last)
                self.formats.merges.setdefault(self._number, {})[column + 1] = last
        elif tag in _INSERTED:
            self.handle_data(_INSERTED[tag])

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self._open = None
        elif tag == "table":
            self._end_row()
            self._number, self._covered = self._number + 1, {}

    def handle_data(self, data: str) -> None:
        if self._open is not None:
            self._cells[self._open] += data

    def _end_row(self) -> None:
        row = make_row(self._number, [" ".join(cell.split()) for cell in self._cells])
        self._count += len(self._cells)
        limits.check(self._count, limits.LOOSE_CELLS, "cells")
        limits.check(self._number, limits.LOOSE_ROWS, "rows")
        self.rows += [row] if row.kinds else []
        self._cells, self._open = [], None
