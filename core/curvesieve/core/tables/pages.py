"""The fast path for long text: kernels cut it into cells, a page of a few megabytes at a time."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Bools, Ints, Ints32
from curvesieve.core.tables import cutting, limits
from curvesieve.core.tables.byte_words import PADDING, Bytes
from curvesieve.core.tables.delimited import split_rows
from curvesieve.core.tables.options import SPACES
from curvesieve.core.tables.page_cells import Cells
from curvesieve.core.tables.rows import FIGURES, TEXT, kinds_of, plain_values, summary_word

_FEW = 10
_MOST_CELLS_PER_BYTE = 16


@dataclass(frozen=True, eq=False)
class Page:
    """A piece of text whose rows mostly have the same number of cells. Lines count from 0."""

    data: Bytes
    """The text, with `PADDING` before and after it."""
    separator: str
    height: int
    bounds: Ints32
    """By column, the position before each cell; then the position after the last."""
    lines: Ints32
    """The line of each row. Empty lines make no row."""
    usual: Bools
    """Which rows are like the rest."""
    even: Bools
    """Those of them that have all their cells, where blanks set those apart."""
    has_positions: bool
    """Whether blanks set the cells apart, and each byte takes one position."""
    may_hold_marks: bool
    """Whether a cell could have a point or a comma in it."""

    @property
    def width(self) -> int:
        return len(self.bounds) - 1

    def cells(self, column: int, rows: slice | Ints) -> Cells:
        before, after = self.bounds[min(column, self.width)], self.bounds[min(column + 1, self.width)]
        return Cells(self.data, self.separator, before[rows], after[rows])

    def line_texts(self, start: int, stop: int) -> list[str]:
        """The lines from one row up to another, with the empty ones among them."""
        end = self.bounds[0, stop] + 1 if stop < len(self.lines) else -len(PADDING)
        return [line.decode() for line in self.data[self.bounds[0, start] + 1 : end].tobytes().splitlines()]


def cut_page(data: bytes, separator: str, header_width: int) -> Page | None:
    """Cut UTF-8 text, on any thread; None if it is too irregular."""
    width = _usual_width(data, separator)
    # Many programs leave out empty cells at the end of a line.
    may_be_ragged = separator != SPACES and width <= header_width
    text = np.concatenate([np.frombuffer(part, np.uint8) for part in (PADDING, data, PADDING)])
    most = cutting.count_lines(text)
    for columns in (width, header_width):
        if not 0 < columns * max(1, most - len(PADDING)) <= _MOST_CELLS_PER_BYTE * len(data):
            return None
        bounds = np.empty((columns + 1, most), np.int32)
        facts = np.empty((len(cutting.FACTS), most), np.int32)
        count, height = cutting.cut_lines(text, ord(separator), bounds, facts)
        bounds, facts = bounds[:, :count], facts[:, :count]
        if not may_be_ragged or np.count_nonzero(facts[cutting.CELLS] > columns) <= 20 + count / 500:
            break
    if not count:
        return None
    usual = _usual_rows(facts, columns, may_be_ragged=may_be_ragged)
    marked = b"." in data or (b'"' if separator == "," else b",") in data
    positions = separator == SPACES and data.isascii() and b"\t" not in data and b'"' not in data
    page = Page(text, separator, height, bounds, facts[cutting.LINE].copy(), usual, usual, positions, marked)
    wordy = np.flatnonzero(~usual & (facts[cutting.WORDS] > 0) & (facts[cutting.CELLS] <= columns))
    if len(wordy) > _FEW:
        _count_again(page, facts, wordy)
        usual |= _usual_rows(facts, columns, may_be_ragged=may_be_ragged)
    if positions and np.count_nonzero(usual) < 0.99 * count:
        page = replace(page, even=usual.copy())
        usual |= _usual_if_lined_up(facts)
    usual[_within_quotes(page, np.flatnonzero(facts[cutting.FLAW] & cutting.OPEN_QUOTE))] = False
    negative = np.flatnonzero(text.take(bounds[0] + 1) == ord("-"))
    if 0 < len(negative) < count / 100:
        usual[negative] &= ~_may_be_markers(page, negative)
    if (usual & (facts[cutting.LEAD] == cutting.WORDS)).any():
        usual &= ~_summaries(page.cells(0, slice(None)))
    return page


def _usual_width(data: bytes, separator: str) -> int:
    """The commonest number of cells in a few lines from the middle; 0 if there are hardly any lines."""
    middle, reach, sample = len(data) // 2, 500, list[bytes]()
    while len(sample) < 5 and reach < 4 * len(data):
        sample, reach = data[middle : middle + reach].splitlines()[1:-1], 4 * reach
    widths = Counter(len(row.cells) for row in split_rows([line.decode() for line in sample[:5]], separator))
    return widths.most_common(1)[0][0] if widths else 0


def _count_again(page: Page, facts: Ints32, rows: Ints) -> None:
    """Correct the facts of some rows by the rules for small files, to which `NaN` and `−3` are no words."""
    bounds = page.bounds.take(rows, axis=1)
    cells = Cells(page.data, page.separator, bounds[:-1].ravel(), bounds[1:].ravel())
    kinds = np.full(len(cells.before), cutting.FIGURES, np.int8)
    first = page.data.take(cells.before + 1)
    unsure = np.flatnonzero((first < ord("0")) | (first > ord("9")) | (cells.after == cells.before))
    texts, which = cells[unsure].words(by_shape=True)
    meanings = {TEXT: cutting.WORDS, **dict.fromkeys(FIGURES, cutting.FIGURES)}
    kinds[unsure] = np.array([meanings.get(kind, 0) for kind in kinds_of(texts)], np.int8)[which]
    by_column = kinds.reshape(-1, len(rows))
    for fact in (cutting.FIGURES, cutting.WORDS):
        facts[fact, rows] = (by_column == fact).sum(axis=0)
    facts[cutting.LEAD, rows] = by_column[0]
    facts[cutting.FLAW, rows[facts[cutting.WORDS, rows] < 2]] &= ~cutting.PHRASE


def _usual_if_lined_up(facts: Ints32) -> Bools:
    """The usual rows, given that cells may be left blank and that labels may hold blanks."""
    facts = facts.copy()
    facts[cutting.FLAW] &= ~cutting.PHRASE
    return _usual_rows(facts, int(np.percentile(facts[cutting.CELLS], 99)), may_be_ragged=True)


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
    ends = zip(*(page.cells(column, rows).texts() for column in (0, page.width - 1)), strict=True)
    values = (plain_values(cells) for cells in ends)
    return np.array([all(map(float.is_integer, each)) and not any(each[1:]) for each in values])


def _summaries(labels: Cells) -> Bools:
    """The rows with a label such as `Total`, unless most rows have one."""
    texts, which = labels.words(by_shape=True)
    found: Bools = np.array([bool(summary_word(text)) for text in texts])[which]
    return found if 2 * np.count_nonzero(found) <= len(found) else np.zeros_like(found)
