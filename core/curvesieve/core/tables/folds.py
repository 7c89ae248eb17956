"""The fast path for long text: stretches of like rows stay in Arrow arrays and never become Python objects.

The first row of a stretch stands for it in the search for the table. Whatever is unusual, a row or a cell,
is handed back to the code that reads small files, so size does not change a result.
Arrow's conversions from and to Python import pandas where it is installed, so buffers are read directly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from curvesieve.core.arrays import Bools, Floats, Ints

Bytes = NDArray[np.uint8]

_STARTS_A_FIGURE = np.zeros(256, bool)
_STARTS_A_FIGURE[list(b"0123456789+-.,")] = True
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_TELLING = r"^[-+]?((\d{4,}|0)?[.,]\d+|\d+[.,](\d\d?|\d{4,}))([eE][-+]?\d+)?$"


def _numpy(array: Any, dtype: type) -> NDArray[Any]:
    return np.frombuffer(array.buffers()[1], dtype, len(array) + array.offset)[array.offset :]


def _arrow(indices: Ints) -> Any:
    return pa.Array.from_buffers(
        pa.int64(), len(indices), [None, pa.py_buffer(np.ascontiguousarray(indices))]
    )


def _matches(strings: Any, pattern: str) -> Bools:
    return _numpy(pc.match_substring_regex(strings, pattern).cast(pa.uint8()), np.bool_)


def _layout(strings: Any) -> tuple[NDArray[np.int32], Bytes]:
    """Where each string starts, with the end of the last, and the bytes of them all."""
    _, offsets, data = strings.buffers()
    starts = np.frombuffer(offsets, np.int32, len(strings) + strings.offset + 1)[strings.offset :]
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def _starts_like_figure(strings: Any) -> Bools:
    starts, data = _layout(strings)
    if not len(data):
        return np.zeros(len(strings), bool)
    first: Bools = _STARTS_A_FIGURE.take(data.take(starts[:-1], mode="clip")) & (starts[1:] > starts[:-1])
    return first


def _swap_marks(strings: Any) -> Any:
    """Exchange commas and points, whose codes differ in one bit."""
    starts, data = _layout(strings)
    swapped = data ^ ((data | 2) == ord(".")).view(np.uint8) * np.uint8(2)
    return pa.Array.from_buffers(
        pa.string(), len(strings), [None, pa.py_buffer(starts), pa.py_buffer(swapped)]
    )


def _floats(strings: Any) -> Floats | None:
    try:
        return _numpy(strings.cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        return None


@dataclass(frozen=True, eq=False)
class Page:
    """About a megabyte of text, parsed. Lines count from 0."""

    data: bytes
    ends: Ints
    """Where each line ends in `data`."""
    columns: list[Any]
    lines: Ints
    """The line of each row in `columns`."""
    usual: Bools
    """Which of those rows are like the rest."""
    misfits: list[int]
    """Lines with another number of cells."""

    def line(self, index: int) -> str:
        return self.data[self.ends[index - 1] + 1 if index else 0 : self.ends[index]].decode().rstrip("\r")


def parse_page(text: str, separator: str, width: int) -> Page | None:
    """Parse text whose rows mostly have `width` cells; None if it is not of that kind."""
    data = text.encode(errors="replace")
    if not data.endswith(b"\n"):
        data += b"\n"
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == 10)
    if b"\r" in data and np.count_nonzero(codes == 13) != np.count_nonzero(codes[ends - 1] == 13):
        return parse_page(text.replace("\r\n", "\n").replace("\r", "\n"), separator, width)
    misfits: list[int] = []

    def set_aside(row: Any) -> str:
        misfits.append(row.number - 1)
        return "skip" if 4 * len(misfits) < len(ends) else "error"

    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(_single_blanks(codes)) if separator == " " else data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except (pa.ArrowInvalid, ValueError):
        return None
    if table.num_rows + len(misfits) != len(ends) or table.column(0).num_chunks != 1:
        return None  # A quoted cell spans lines.
    columns = [column.chunk(0) for column in table.columns]
    if b" " in data or (separator != "\t" and b"\t" in data) or not data.isascii():
        columns = [_trimmed(column) for column in columns]
    if b'"' in data and any(ord('"') in _layout(c)[1] and _matches(c, '^=?"').any() for c in columns):
        return None  # Arrow does not see a quote that follows a blank.
    lines = np.delete(np.arange(len(ends)), misfits)
    usual = _usual_rows(columns)
    if not usual.all():
        filled = np.flatnonzero(sum(np.diff(_layout(column)[0]) for column in columns))
        if len(filled) < len(lines):
            columns, lines, usual = [c.take(_arrow(filled)) for c in columns], lines[filled], usual[filled]
    return Page(data, ends, columns, lines, usual, misfits)


def _trimmed(strings: Any) -> Any:
    data = _layout(strings)[1]
    return pc.utf8_trim_whitespace(strings) if len(data) and data.view(np.int8).min() <= 32 else strings


def _usual_rows(columns: list[Any]) -> Bools:
    """The rows with a figure in the column that has most, and no summary's label in front."""
    first = best = _starts_like_figure(columns[0])
    for column in columns[1:]:
        if best.all():
            break
        best = max(best, _starts_like_figure(column), key=np.count_nonzero)
    if first is best:
        return best
    return best & (first if first.mean() > 0.99 else ~_matches(columns[0], "(?i)^(sub|grand )?total"))


def _single_blanks(codes: Bytes) -> Bytes:
    """Reduce each run of blanks to one, and remove those at either end of a line."""
    codes = codes[codes != 13]
    codes[codes == 9] = 32
    codes = codes[np.append((codes[:-1] != 32) | ((codes[1:] != 32) & (codes[1:] != 10)), True)]
    kept: Bytes = codes[np.append(codes[0] != 32, (codes[1:] != 32) | (codes[:-1] != 10))]
    return kept


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows `start` to `stop` of a page whose first line has the number `first_line`."""

    page: Page
    first_line: int
    start: int
    stop: int

    @property
    def lines(self) -> Ints:
        return self.page.lines[self.start : self.stop] + self.first_line

    @property
    def width(self) -> int:
        return len(self.page.columns)

    def text_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        return ((number, self.page.line(number - self.first_line)) for number in self.lines.tolist())

    def _strings(self, column: int) -> Any:
        if column < self.width:
            return self.page.columns[column][self.start : self.stop]
        count = self.stop - self.start
        return pa.Array.from_buffers(
            pa.string(), count, [None, pa.py_buffer(bytes(4 * count + 4)), pa.py_buffer(b"")]
        )

    def examples(self, column: int) -> list[tuple[int, str]]:
        """Cells with their lines: the longest, one with a decimal mark, and one that proves the mark."""
        strings = self._strings(column)
        starts, data = _layout(strings)
        rows = {int(np.diff(starts).argmax())}
        if ((data | 2) == ord(".")).any():
            rows |= {int(_matches(strings, pattern).argmax()) for pattern in ("[.,]", _TELLING)}
        return [(int(self.lines[row]), strings[row].as_py()) for row in sorted(rows)]

    def numbers(self, column: int, decimal: str) -> tuple[Floats, Ints]:
        """The plainly written numbers, correctly rounded, and the rows that hold anything else."""
        strings = self._strings(column)
        if decimal == ",":
            strings = _swap_marks(strings)
        plain = _starts_like_figure(strings)
        # A failing cast is slow, so the first cell decides whether to try one.
        hopeful = plain.any() and _floats(strings[int(plain.argmax()) :][:1]) is not None
        everything = bool(plain.all())
        read = (
            _floats(strings if everything else strings.take(_arrow(np.flatnonzero(plain))))
            if hopeful
            else None
        )
        if read is None:
            plain, everything = _matches(strings, f"{_PLAIN}|{_GROUPED}"), False
            read = _floats(pc.replace_substring(strings.take(_arrow(np.flatnonzero(plain))), ",", ""))
        values = read
        if values is None or not everything:
            values = np.full(len(strings), np.nan)
            values[plain] = read
        return values, np.flatnonzero(~np.isfinite(values))

    def words(self, column: int, rows: Ints | None = None) -> tuple[list[str], NDArray[np.int32]]:
        """The distinct texts of some rows, or of all, and which of them each row holds."""
        strings = self._strings(column)
        encoded = pc.dictionary_encode(strings if rows is None else strings.take(_arrow(rows)))
        return encoded.dictionary.to_pylist(), _numpy(encoded.indices, np.int32)

    def letters(self, column: int, longest: int) -> Bytes:
        """The bytes of each cell as a row of a matrix, padded with zeros and cut at `longest`."""
        starts, data = _layout(self._strings(column))
        lengths = np.diff(starts)
        if 0 < lengths.min() == lengths.max() <= longest:
            return data.reshape(len(lengths), -1)
        positions = np.arange(np.clip(lengths.max(), 1, longest), dtype=np.int32)
        letters: Bytes = np.append(data, np.uint8(0)).take(starts[:-1, None] + positions, mode="clip")
        return letters * (positions < lengths[:, None])
