"""Files and pasted text become tables."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.assembly import assemble
from curvesieve.core.tables.blocks import Block, find_blocks
from curvesieve.core.tables.building import name_columns
from curvesieve.core.tables.columns import Question
from curvesieve.core.tables.delimited import packed_lines
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.options import FIND_OUT, ReadOptions
from curvesieve.core.tables.rows import Row, text_of
from curvesieve.core.tables.selection import select
from curvesieve.core.tables.table import Table
from curvesieve.core.tables.text import pieces
from curvesieve.core.tables.text_rows import FOLD_FROM, read_rows
from curvesieve.core.tables.web_pages import is_web_page, web_rows

PASTED = "the pasted text"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHOWN_AT_START, _SHOWN_AT_END, _SHOWN_COLUMNS = 1000, 100, 200


@dataclass(frozen=True)
class SourceRow:
    """A row of the file as it was cut, and what became of it: `names`, `units`, `data` or `skipped`."""

    number: int
    role: str
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """A table with all that was guessed on the way, or the reason why there is none."""

    table: Table | None
    problem: str = ""
    found: ReadOptions = FIND_OUT
    """The options in effect, with each guess filled in."""
    sheets: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    """A description of each table in the file or sheet."""
    questions: tuple[Question, ...] = ()
    source_rows: tuple[SourceRow, ...] = ()
    """The first and the last rows of the file."""
    plain: bool = False
    """Whether there was one table with names, and nothing to reshape, to ask or to look at twice."""

    def again(self, chosen: ReadOptions) -> ReadOptions:
        """The options for reloading: the user's own, and the same sheet. Rows added since will be found."""
        return replace(chosen, sheet=self.found.sheet) if len(self.sheets) > 1 else chosen


def read_table(path: str | Path, options: ReadOptions = FIND_OUT, progress: Progress | None = None) -> Table:
    """Read a text file or workbook."""
    return _table_of(examine(Path(path), options, progress))


def read_pasted(text: str, options: ReadOptions = FIND_OUT) -> Table:
    """Read cells copied from a spreadsheet, or any other table held as text."""
    return _table_of(examine(text, options))


def prepare() -> None:
    """Load or compile the kernels, so that the first long file does not wait for that."""
    row = "1.5,2024-03-31,Ni\n"
    read_pasted("x,day,metal\n" + row * (FOLD_FROM // len(row) + 1))


def _table_of(reading: Reading) -> Table:
    if reading.table is None:
        raise InputError(reading.problem)
    return reading.table


def examine(source: Path | str, options: ReadOptions = FIND_OUT, progress: Progress | None = None) -> Reading:
    """Read a file, or pasted text if `source` is a string. Bad input gives a reading without a table."""
    reader = _Reader(source.name if isinstance(source, Path) else PASTED, options, progress or Progress())
    try:
        if isinstance(source, str):
            data = source.encode(errors="replace")
            return reader.read_text(io.BytesIO(data), len(data), "utf-8")
        if source.exists() and not source.is_file():
            raise InputError("It is a folder or a device, not a file.")
        with source.open("rb") as file:
            return reader.read_file(file, os.fstat(file.fileno()).st_size)
    except OSError as error:
        return reader.failure(f"{error.strerror or error}.")
    except InputError as error:
        return reader.failure(str(error))
    finally:
        reader.release()


class _Reader:
    """One attempt at reading, which keeps what it has learnt so that a failure can show it."""

    def __init__(self, name: str, options: ReadOptions, progress: Progress) -> None:
        self.name, self.options, self.progress = name, options, progress
        self.sheets: tuple[str, ...] = ()
        self.rows: list[Row] = []
        self.blocks: list[Block] = []
        self.place = "line"

    def read_file(self, file: BinaryIO, size: int) -> Reading:
        # The extension may well be wrong, so the first bytes decide.
        workbook = file.read(4) in _WORKBOOK_SIGNATURES
        file.seek(0)
        if workbook:
            return self._read_workbook(file, size)
        return self.read_text(file, size, self.options.encoding)

    def read_text(self, file: BinaryIO, size: int, encoding: str | None) -> Reading:
        limits.check(size, limits.FILE_BYTES, "bytes")
        self.options = replace(self.options, sheet=None)

        def texts() -> Iterator[bytes]:
            for text, name in pieces(file, encoding):
                if self.options.encoding in (None, "utf-8"):
                    self.options = replace(self.options, encoding=name)
                yield text

        start = next(rest := texts())
        if is_web_page(start):
            self.rows, separator, self.place = (
                web_rows(chain([start], rest), size, self.progress),
                None,
                "row",
            )
        else:
            self.rows, separator = read_rows(chain([start], rest), size, self.options, self.progress)
        self.options = replace(self.options, separator=separator)
        self._find_blocks()
        return self._finish()

    def _read_workbook(self, file: BinaryIO, size: int) -> Reading:
        from curvesieve.core.tables.workbooks import Workbook

        limits.check(size, limits.WORKBOOK_BYTES, "bytes")
        self.place = "row"
        book = Workbook(file, self.progress)
        self.sheets = book.sheets
        best: tuple[int, str | None, list[Row], list[Block]] = (-1, None, [], [])
        for sheet in book.sheets if self.options.sheet is None else [book.named(self.options.sheet)]:
            self.rows = book.rows(sheet)
            if text := packed_lines(self.rows):
                texts = (piece for piece, _ in pieces(io.BytesIO(text), "utf-8"))
                self.rows = read_rows(texts, len(text), self.options, self.progress.silent())[0]
            self._find_blocks()
            size = max((block.size for block in self.blocks), default=0)
            convincing = any(block.convincing for block in self.blocks)
            if convincing or size > best[0]:
                best = size, sheet, self.rows, self.blocks
            if convincing:
                break
        _, chosen, self.rows, self.blocks = best
        self.options = replace(self.options, sheet=chosen, separator=None, encoding=None)
        return self._finish()

    def _find_blocks(self) -> None:
        heading = max(self.options.header_row or 0, self.options.units_row or 0)
        self.blocks = find_blocks(self.rows, self.progress, after=heading)

    def _finish(self) -> Reading:
        if not self.rows:
            raise InputError("It is empty.")
        if not self.blocks:
            start = quoted(self.rows[0].excerpt())
            raise InputError(f"It has no rows of data with numbers or dates. It starts with {start}.")
        notes = Notes(self.place)
        selection = select(self.rows, self.blocks, self.options, self.place, self.progress)
        if len(self.sheets) > 1:
            others = ", ".join([quoted(name) for name in self.sheets if name != self.options.sheet][:20])
            notes.add(
                f"Sheet '{self.options.sheet}' is read. The others (--sheet) are {others}.", doubtful=True
            )
        if len(self.blocks) > len(selection.numbers):
            count, number = len(self.blocks), selection.numbers[0]
            notes.add(f"Block {number} of {count} is read. Another can be chosen (--block).", doubtful=True)
        assembly = assemble(self.rows, selection, self.options, notes, self.progress)
        table = Table(name_columns(assembly.drafts), notes.finished(), self.name)
        roles = dict.fromkeys((row.number for row in selection.block.rows), "data")
        roles |= {assembly.found.header_row or 0: "names", assembly.found.units_row or 0: "units"}
        found = replace(assembly.found, block=selection.numbers[0] if len(selection.numbers) == 1 else None)
        self.progress.report(1.0, "Read")
        return Reading(
            table,
            "",
            found,
            self.sheets,
            self._described(),
            assembly.questions,
            self._shown(roles),
            not notes.doubtful,
        )

    def release(self) -> None:
        """Free the rows a few at a time. Freeing a million in one go would hold up the window's thread."""
        self.blocks.clear()
        while self.rows:
            del self.rows[-1000:]

    def failure(self, cause: str) -> Reading:
        problem = f"Cannot read {self.name}. {cause}"
        return Reading(None, problem, self.options, self.sheets, self._described(), (), self._shown({}))

    def _described(self) -> tuple[str, ...]:
        described = []
        for block in self.blocks:
            names = block.heading.names or block.rows[0]
            start = block.columns.start if block.columns else 0
            listed = ", ".join([text_of(cell) for cell in names.cells[start:] if cell != ""][:2])
            described.append(f"{self.place}s {block.rows[0].number}–{block.rows[-1].end}: {listed[:40]}…")
        return tuple(described)

    def _shown(self, roles: dict[int, str]) -> tuple[SourceRow, ...]:
        rows = self.rows[:_SHOWN_AT_START] + self.rows[_SHOWN_AT_START:][-_SHOWN_AT_END:]
        return tuple(
            SourceRow(
                row.number, roles.get(row.number, "skipped"), tuple(map(text_of, row.cells[:_SHOWN_COLUMNS]))
            )
            for row in rows
        )
