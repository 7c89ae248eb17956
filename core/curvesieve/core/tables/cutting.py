"""Kernels that cut long text into cells, and tell which cells are the same.

A cell is given by two positions: that of the byte before it and that of the byte after it.
"""

from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import inlined, kernel
from curvesieve.core.machine_words import count_bits
from curvesieve.core.tables.byte_words import (
    PADDING,
    Address,
    Bytes,
    between,
    byte_at,
    eight_bytes,
    signed,
    unsigned,
)

LINE, CELLS, FIGURES, WORDS, LEAD, FLAW = FACTS = range(6)
"""What is known of a row. A figure is a cell that starts like one; `LEAD` tells which the first cell is."""
STRAY_BYTES, OPEN_QUOTE, PHRASE = 1, 2, 4
"""The flaws of a row that only the rules for small files can cut. A phrase is two words one blank apart."""

_TAB, _FEED, _RETURN, _BLANK, _QUOTE, _EQUALS, _PLUS, _SLASH, _NINE = b'\t\n\r "=+/9'
_MARGIN = len(PADDING)
_EACH_BYTE = 0x0101010101010101


@kernel
def count_lines(data: Bytes) -> int:
    """At least as many as there are, and few more: line feeds, and carriage returns without one."""
    text = data.ctypes.data
    count = 1
    for position in range(_MARGIN, len(data) - _MARGIN, 64):
        returns = between(text, position, _RETURN, _RETURN) & ~between(text, position + 1, _FEED, _FEED)
        count += count_bits(between(text, position, _FEED, _FEED) | returns)
    return count


@inlined
def _ends_line(code: int) -> bool:
    return (code == _FEED) | (code == _RETURN)


@inlined
def _stops(text: Address, base: int, separator: int) -> Any:
    """A bit for each separator, quote and control character among 64 bytes."""
    marks = between(text, base, separator, separator) | between(text, base, _QUOTE, _QUOTE)
    return marks | between(text, base, 0, _BLANK - 1)


@inlined
def _past_blanks(text: Address, position: int) -> int:
    while byte_at(text, position) == _BLANK:
        position += signed(trailing_zeros(~between(text, position, _BLANK, _BLANK)))
    return position


@kernel
def cut_lines(data: Bytes, separator: int, bounds: Ints32, facts: Ints32) -> tuple[int, int]:
    """Cut each line that is not empty into a row; return the numbers of rows and of lines.

    Cell c of row r lies between `bounds[c, r]` and `bounds[c + 1, r]`, and is empty if the line is too
    short for it. `stops` marks what may end a cell in the 64 bytes from `base`, so a cell costs a few
    nanoseconds however long it is.
    """
    text = data.ctypes.data
    width, at_blanks = len(bounds) - 1, separator == _BLANK
    other_separator = _TAB if at_blanks else separator
    position, rows, lines = _MARGIN, 0, 0
    while position < len(data) - _MARGIN:
        row = unsigned(rows)
        bounds[0, row] = position - 1
        base, stops = position, _stops(text, position, separator)
        cells = figures = words = lead = flaw = 0
        word_end = -2
        while True:
            code = first = byte_at(text, position)
            if code <= _BLANK:
                position = _past_blanks(text, position)
                while at_blanks and byte_at(text, position) == _TAB:
                    position = _past_blanks(text, position + 1)
                code = first = byte_at(text, position)
                if at_blanks and _ends_line(code):
                    break
            start, closed, inside = position, -1, False
            if code == _QUOTE:
                position += 1
                first, inside = byte_at(text, position), True
            while True:
                while position - base >= 64 or not stops >> unsigned(position - base):
                    base += 64
                    position, stops = max(position, base), _stops(text, base, separator)
                position += signed(trailing_zeros(stops >> unsigned(position - base)))
                code = byte_at(text, position)
                if (not inside and (code == separator) | (code == other_separator)) or _ends_line(code):
                    break
                if code == _QUOTE and (inside or position == closed):  # Two quotes stand for one.
                    inside, closed = not inside, position + 1
                flaw |= STRAY_BYTES * (code < _BLANK and code != _TAB)
                position += 1
            if inside or 0 <= closed < position:
                flaw |= OPEN_QUOTE if inside else STRAY_BYTES
            if position > start and _PLUS <= first <= _NINE and first != _SLASH:
                figures += 1
            elif position > start:
                inner, stop = trimmed(text, start - 1, position)
                first = byte_at(text, inner)
                if stop > inner and _PLUS <= first <= _NINE and first != _SLASH:
                    figures += 1
                elif stop > inner:
                    flaw |= PHRASE * (at_blanks and closed < 0 and start == word_end + 1)
                    words, word_end = words + 1, position
            if cells == 0:
                lead = FIGURES * figures + WORDS * words
            cells += 1
            bounds[unsigned(min(cells, width)), row] = position
            if _ends_line(code):
                break
            position += 1
        for column in range(cells + 1, width + 1):
            bounds[unsigned(column), row] = position
        facts[LINE, row], facts[CELLS, row], facts[LEAD, row] = lines, cells, lead
        facts[FIGURES, row], facts[WORDS, row], facts[FLAW, row] = figures, words, flaw
        rows += figures + words + flaw > 0
        lines += 1
        position += 1 + (code == _RETURN and byte_at(text, position + 1) == _FEED)
    return rows, lines


@inlined
def trimmed(text: Address, before: int, after: int) -> tuple[int, int]:
    """Where a cell starts and stops without its blanks and quotes."""
    start = min(_past_blanks(text, before + 1), after)
    opening = start + 1 if byte_at(text, start) == _EQUALS else start
    if byte_at(text, opening) == _QUOTE and opening < after - 1 and byte_at(text, after - 1) == _QUOTE:
        start, after = opening + 1, after - 1
    while start < after and (byte_at(text, start) == _BLANK or byte_at(text, start) == _TAB):
        start += 1
    while start < after and (byte_at(text, after - 1) == _BLANK or byte_at(text, after - 1) == _TAB):
        after -= 1
    return start, after


@kernel
def copy_cells(data: Bytes, before: Ints32, after: Ints32, pitch: int, letters: Bytes) -> int:
    """Copy the trimmed cells, as lines or, given a `pitch`, cut to that many bytes and as far apart.

    The result is the number of bytes in the lines, or with a pitch the length of the longest cell.
    """
    text = data.ctypes.data
    end = longest = 0
    for row in range(len(before)):
        start, stop = trimmed(text, signed(before[row]), signed(after[row]))
        length = min(stop - start, pitch) if pitch else stop - start
        for index in range(length):
            letters[unsigned(end + index)] = byte_at(text, start + index)
        if not pitch:
            letters[end + length] = _FEED
        end, longest = end + (pitch or length + 1), max(longest, length)
    return longest if pitch else end


@inlined
def _compared(text: Address, position: int, length: int, by_shape: bool) -> Any:
    """Up to eight bytes. In a shape all digits are alike, except for a zero that follows no digit."""
    word = eight_bytes(text, position) << unsigned(64 - 8 * min(length, 8))
    if by_shape:
        offsets = word ^ unsigned(0x30 * _EACH_BYTE)
        beyond_nine = (offsets & unsigned(0x7F * _EACH_BYTE)) + unsigned(0x76 * _EACH_BYTE)
        digits = ~(offsets | beyond_nine) >> unsigned(7) & unsigned(_EACH_BYTE)
        above_zero = ((word & unsigned(0x0F * _EACH_BYTE)) + unsigned(0x0F * _EACH_BYTE)) >> unsigned(4)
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
