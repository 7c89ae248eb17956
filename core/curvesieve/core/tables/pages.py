"""The fast path for long text: kernels cut it into cells, a page of a few megabytes at a time."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.tables import cutting, limits
from curvesieve.core.tables.byte_words import PADDING, Bytes
from curvesieve.core.tables.delimited import cell_text, split_rows
from curvesieve.core.tables.numbers import read_number
from curvesieve.core.tables.options import SPACES
from curvesieve.core.tables.plain_numbers import read_plain
from curvesieve.core.tables.rows import plain_values, summary_word

_FEW = 100
_MOST_CELLS_PER_BYTE = 16


@dataclass(frozen=True, eq=False)
class Cells:
    """Some cells of a page, each given by the positions of the bytes before and after it."""

    data: bytes
    separator: str
    before: Ints32
    after: Ints32

    def __getitem__(self, rows: slice | Ints) -> "Cells":
        return Cells(self.data, self.separator, self.before[rows], self.after[rows])

    @property
    def _arrays(self) -> tuple[Bytes, Ints32, Ints32]:
        return np.frombuffer(self.data, np.uint8), self.before, self.after

    def read_numbers(self, decimal: str, values: Floats) -> Ints:
        """Put the plainly written numbers into `values`, and return the rows that hold anything else."""
        if not read_plain(*self._arrays, ord(decimal), values):
            return np.empty(0, np.int64)
        unread = np.flatnonzero(np.isnan(values))
        if 2 * len(unread) > len(values) > _FEW:
            # One cell with the common unit is left unread, so that the caller learns of the unit.
            rest = unread[1:]
            values[rest] = self[rest]._with_unit_of(self[unread[:1]].texts()[0], decimal)
            unread = np.flatnonzero(np.isnan(values))
        return unread

    def _with_unit_of(self, example: str, decimal: str) -> Floats:
        """The plain numbers that end as the example does, such as `9.75 %`; NaN for the other cells."""
        values = np.full(len(self.before), np.nan)
        number, ending = read_number(example), example.lstrip("+-0123456789.,")
        if number and number.unit and ending.strip() == number.unit:
            text, codes = self._arrays[0], ending.encode()
            after = np.maximum(self.after - len(codes), self.before + 1)
            read_plain(text, self.before, after, ord(decimal), values)
            for offset, code in enumerate(codes):
                values[text.take(after + offset, mode="clip") != code] = np.nan
        return values

    def distinct(self, *, by_shape: bool = False) -> tuple[Ints, Ints32]:
        """The first row of each distinct cell, and which of them each row holds."""
        count = len(self.before)
        slots = np.zeros(2 << count.bit_length(), np.int32)
        firsts, which = np.empty((2, count), np.int32)
        found = cutting.find_distinct(*self._arrays, by_shape, slots, firsts, which)
        return firsts[:found].astype(np.int64), which

    def texts(self) -> list[str]:
        spans = zip((self.before + 1).tolist(), self.after.tolist(), strict=True)
        return [cell_text(self.data[start:stop].decode(), self.separator) for start, stop in spans]

    def words(self) -> tuple[list[str], Ints32]:
        """The texts without most of their repeats, and which of them each row holds."""
        firsts, which = self.distinct()
        return self[firsts].texts(), which

    def letters(self, most: int) -> Bytes:
        """The bytes of each cell as a row of a matrix, padded with zeros and cut at `most`."""
        longest = int(np.clip((self.after - self.before).max() - 1, 1, most))
        letters = np.zeros((len(self.before), longest), np.uint8)
        return letters[:, : max(1, cutting.copy_letters(*self._arrays, letters))]


@dataclass(frozen=True, eq=False)
class Page:
    """A piece of text whose rows mostly have the same number of cells. Lines count from 0."""

    data: bytes
    """The text, followed by `PADDING`."""
    separator: str
    height: int
    bounds: Ints32
    """By column, the position before each cell; then the position after the last."""
    lines: Ints32
    """The line of each row. Empty lines make no row."""
    usual: Bools
    """Which rows are like the rest."""

    @property
    def width(self) -> int:
        return len(self.bounds) - 1

    @property
    def may_hold_marks(self) -> bool:
        """Whether a cell could have a point or a comma in it."""
        return b"." in self.data or (b'"' if self.separator == "," else b",") in self.data

    def cells(self, column: int) -> Cells:
        before, after = (
            self.bounds[min(index, self.width), : len(self.lines)] for index in (column, column + 1)
        )
        return Cells(self.data, self.separator, before, after)

    def line_texts(self, start: int, stop: int) -> list[str]:
        """The lines from one row up to another, with the empty ones among them."""
        end = self.bounds[0, stop] + 1 if stop < len(self.lines) else -len(PADDING)
        return [line.decode() for line in self.data[self.bounds[0, start] + 1 : end].splitlines()]


def cut_page(data: bytes, separator: str, header_width: int) -> Page | None:
    """Cut UTF-8 text, on any thread; None if it is too irregular."""
    width = _usual_width(data, separator)
    # Many programs leave out empty cells at the end of a line.
    may_be_ragged = separator != SPACES and width <= header_width
    padded = data + PADDING
    text = np.frombuffer(padded, np.uint8)
    most = cutting.count_line_ends(text[: len(data) + 2])
    for columns in (width, header_width):
        if not 0 < columns * most <= _MOST_CELLS_PER_BYTE * len(data):
            return None
        bounds, facts = (
            np.empty((columns + 1, most), np.int32),
            np.empty((len(cutting.FACTS), most), np.int32),
        )
        count, height = cutting.cut_lines(text, len(data), ord(separator), bounds, facts)
        facts = facts[:, :count]
        if not may_be_ragged or np.count_nonzero(facts[cutting.CELLS] > columns) <= 20 + count / 500:
            break
    if not count:
        return None
    usual = _usual_rows(facts, columns, may_be_ragged=may_be_ragged)
    page = Page(padded, separator, height, bounds, facts[cutting.LINE].copy(), usual)
    usual[_within_quotes(page, np.flatnonzero(facts[cutting.FLAW] & cutting.OPEN_QUOTE))] = False
    negative = np.flatnonzero(text.take(bounds[0, :count] + 1) == ord("-"))
    if 0 < len(negative) < count / 100:
        usual[negative] &= ~_may_be_markers(page, negative)
    if (usual & (facts[cutting.LEAD] == cutting.WORDS)).any():
        usual &= ~_summaries(page.cells(0))
    return page


def _usual_width(data: bytes, separator: str) -> int:
    """The commonest number of cells in a few lines from the middle; 0 if there are hardly any lines."""
    middle = len(data) // 2
    sample = data[middle : middle + 2000].splitlines()[1:-1] or data[middle:].splitlines()[1:-1]
    widths = Counter(len(row.cells) for row in split_rows([line.decode() for line in sample[:5]], separator))
    return widths.most_common(1)[0][0] if widths else 0


def _usual_rows(facts: Ints32, width: int, *, may_be_ragged: bool) -> Bools:
    """The rows that belong to any table to which their neighbours belong."""
    _, cells, figures, words, lead, flaw = facts
    usual: Bools = (flaw == 0) & (figures > 0)
    if may_be_ragged:
        usual &= (cells <= width) & ((figures > 1) | (2 * cells >= width))
    else:
        usual &= cells == width
    sample = np.sort(words[:: len(words) // 100 + 1])
    usual &= words - sample[len(sample) // 2] < figures
    labelled = lead == cutting.WORDS
    if 2 * np.count_nonzero(labelled) < len(lead):
        usual &= ~labelled
    elif np.count_nonzero(lead == cutting.FIGURES) < len(lead) / 100:
        usual &= lead != cutting.FIGURES
    return usual


def _within_quotes(page: Page, opening: Ints) -> list[int]:
    """The rows that are in truth further lines of a quoted cell."""
    within: list[int] = []
    for row in opening.tolist():
        if not within or row > within[-1]:
            lines = page.line_texts(row, row + limits.LINES_IN_A_CELL)
            if whole := next(split_rows(lines, page.separator, int(page.lines[row])), None):
                within += range(row, int(page.lines.searchsorted(np.int32(whole.end), "right")))
    return within


def _may_be_markers(page: Page, rows: Ints) -> Bools:
    """Instruments mark events with a whole negative time and a zero at the end."""
    ends = zip(*(page.cells(column)[rows].texts() for column in (0, page.width - 1)), strict=True)
    values = (plain_values(cells) for cells in ends)
    return np.array([all(map(float.is_integer, each)) and not any(each[1:]) for each in values])


def _summaries(labels: Cells) -> Bools:
    """The rows with a label such as `Total`, unless most rows have one."""
    firsts, which = labels.distinct(by_shape=True)
    found: Bools = np.array([bool(summary_word(label)) for label in labels[firsts].texts()])[which]
    return found if 2 * np.count_nonzero(found) <= len(found) else np.zeros_like(found)
