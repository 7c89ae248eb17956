"""Kernels that cut long text into cells, and tell which cells are the same.

A cell is given by two positions: that of the byte before it and that of the byte after it.
"""

from typing import Any

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import inlined, kernel, subkernel
from curvesieve.core.tables.byte_words import (
    EACH_BYTE,
    Address,
    Bytes,
    byte_at,
    eight_bytes,
    not_digits,
    ordinary_bytes,
    signed,
    unsigned,
)

LINE, CELLS, FIGURES, WORDS, LEAD, FLAW = FACTS = range(6)
"""What is known of a row. A figure is a cell that starts like one; `LEAD` tells which the first cell is."""
ODD, OPEN_QUOTE = 1, 2
"""The flaws of a row that only the rules for small files can cut."""

_TAB, _FEED, _RETURN, _BLANK, _QUOTE, _EQUALS, _ZERO, _NINE = b'\t\n\r "=09'
_PLUS, _SLASH = b"+/"


@kernel
def count_line_ends(data: Bytes) -> int:
    """Line feeds, and carriage returns without one."""
    text = data.ctypes.data
    count = 0
    for position in range(len(data) - 1):
        code = byte_at(text, position)
        count += (code == _FEED) | ((code == _RETURN) & (byte_at(text, position + 1) != _FEED))
    return count


@inlined
def _ends_line(code: int) -> bool:
    return (code == _FEED) | (code == _RETURN)


@subkernel
def _closing_quote(text: Address, position: int) -> int:
    """Where the quote at a position is closed, or else the line ends. Two quotes stand for one."""
    while True:
        position += 1
        code = byte_at(text, position)
        if _ends_line(code) or (code == _QUOTE and byte_at(text, position + 1) != _QUOTE):
            return position
        position += code == _QUOTE


@kernel
def cut_lines(data: Bytes, size: int, separator: int, bounds: Ints32, facts: Ints32) -> tuple[int, int]:
    """Cut each line that is not empty into a row; return the numbers of rows and of lines.

    Cell c of row r lies between `bounds[c, r]` and `bounds[c + 1, r]`, and is empty if the line is too
    short for it. Many bytes are searched at a time, so the cost is a few nanoseconds per cell.
    """
    text = data.ctypes.data
    width, at_blanks = len(bounds) - 1, separator == _BLANK
    position = rows = lines = 0
    while position < size:
        bounds[0, rows] = position - 1
        cells = figures = words = lead = flaw = 0
        word_end = -2
        while True:
            code = byte_at(text, position)
            while (code == _BLANK) | (at_blanks & (code == _TAB)):
                position += 1
                code = byte_at(text, position)
            if at_blanks and _ends_line(code):
                break
            start, first, quoted = position, code, code == _QUOTE
            if quoted:
                position = _closing_quote(text, position)
                if byte_at(text, position) == _QUOTE:
                    position += 1
                else:
                    flaw = OPEN_QUOTE
            closed = position
            while True:
                step = ordinary_bytes(text, position, separator)
                position += step
                code = byte_at(text, position)
                if code == separator or _ends_line(code) or (at_blanks and code == _TAB):
                    break
                if code < _BLANK:
                    flaw |= code != _TAB
                    position += 1
            filled = position > start
            if not _PLUS <= first <= _NINE:
                flaw |= quoted and position > closed
                inner, stop = trimmed(text, start - 1, position)
                first, filled = byte_at(text, inner), stop > inner
            is_figure = filled & (first >= _PLUS) & (first <= _NINE) & (first != _SLASH)
            figures += is_figure
            if filled and not is_figure:
                words += 1
                flaw |= at_blanks and not quoted and start == word_end + 1  # Both may be one label.
                word_end = position
            if cells == 0:
                lead = FIGURES * figures + WORDS * words
            cells += 1
            bounds[min(cells, width), rows] = position
            if _ends_line(code):
                break
            position += 1
        for column in range(cells + 1, width + 1):
            bounds[column, rows] = position
        facts[LINE, rows], facts[CELLS, rows], facts[LEAD, rows] = lines, cells, lead
        facts[FIGURES, rows], facts[WORDS, rows], facts[FLAW, rows] = figures, words, flaw
        rows += figures + words + flaw > 0
        lines += 1
        position += 1 + (code == _RETURN and byte_at(text, position + 1) == _FEED)
    return rows, lines


@inlined
def trimmed(text: Address, before: int, after: int) -> tuple[int, int]:
    """Where a cell starts and stops without its blanks and quotes."""
    start = min(before + 1, after)
    while start < after and byte_at(text, start) == _BLANK:
        start += 1
    opening = start + (byte_at(text, start) == _EQUALS)
    if byte_at(text, opening) == _QUOTE and opening < after - 1 and byte_at(text, after - 1) == _QUOTE:
        start, after = opening + 1, after - 1
    while start < after and (byte_at(text, start) == _BLANK or byte_at(text, start) == _TAB):
        start += 1
    while start < after and (byte_at(text, after - 1) == _BLANK or byte_at(text, after - 1) == _TAB):
        after -= 1
    return start, after


@kernel
def copy_letters(data: Bytes, before: Ints32, after: Ints32, letters: Bytes) -> int:
    """Copy each cell to a row of `letters` as far as it fits; return the length of the longest."""
    text = data.ctypes.data
    longest = 0
    for row in range(len(before)):
        start, stop = trimmed(text, signed(before[row]), signed(after[row]))
        longest = max(longest, stop - start)
        for index in range(min(stop - start, letters.shape[1])):
            letters[row, unsigned(index)] = byte_at(text, start + index)
    return longest


@inlined
def _compared(text: Address, position: int, length: int, by_shape: bool) -> Any:
    """Up to eight bytes. In a shape all digits are alike, except for a zero that follows no digit."""
    word = eight_bytes(text, position) << unsigned(64 - 8 * min(length, 8))
    if by_shape:
        digits = ~not_digits(word) >> unsigned(7) & unsigned(EACH_BYTE)
        above_zero = ((word & unsigned(0x0F * EACH_BYTE)) + unsigned(0x0F * EACH_BYTE)) >> unsigned(4)
        word |= (digits & (above_zero | digits << unsigned(8))) * unsigned(0xFF)  # No UTF-8 holds this byte.
    return word


@kernel
def find_distinct(
    data: Bytes, before: Ints32, after: Ints32, by_shape: bool, slots: Ints32, firsts: Ints32, which: Ints32
) -> int:
    """Number the distinct cells in `which`, note the first row of each, and return how many there are.

    `slots` is a hash table, all zero, whose length is a power of two above the number of cells.
    Cells with the same hash are compared in full. The cost is linear in the bytes.
    """
    text = data.ctypes.data
    count, mask = 0, unsigned(len(slots) - 1)
    for row in range(len(before)):
        start = before[row] + 1
        length = max(after[row] - start, 0)
        code = length
        for index in range(0, length, 8):
            code ^= signed(_compared(text, start + index, length - index, by_shape))
            code = (code ^ code >> 32) * 0x1E3779B97F4A7C15
        slot = unsigned(code >> 36) & mask
        while slots[slot]:
            other = firsts[slots[slot] - 1]
            origin = before[other] + 1
            differs = max(after[other] - origin, 0) ^ length
            for index in range(0, 0 if differs else length, 8):
                own = _compared(text, start + index, length - index, by_shape)
                differs |= own != _compared(text, origin + index, length - index, by_shape)
            if not differs:
                break
            slot = (slot + unsigned(1)) & mask
        if not slots[slot]:
            firsts[count] = row
            count += 1
            slots[slot] = count
        which[row] = slots[slot] - 1
    return count
