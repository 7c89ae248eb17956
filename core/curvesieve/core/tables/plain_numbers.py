"""The kernel that reads plainly written numbers, correctly rounded. In doubt it leaves a cell unread."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from curvesieve.core.arrays import Floats, Ints32
from curvesieve.core.kernels import inlined, kernel, subkernel
from curvesieve.core.tables.byte_words import (
    EACH_BYTE,
    Address,
    Bytes,
    byte_at,
    eight_bytes,
    high_product,
    not_digits,
    signed,
    unsigned,
)
from curvesieve.core.tables.cutting import trimmed

_PLUS, _MINUS, _ZERO, _NINE, _E, _BLANK, _APOSTROPHE, _POINT, _COMMA = b"+-09e '.,"
_MOST_DIGITS = 19
"""That many always fit a word."""
_REACH = 290
"""Within this power of ten, no result is subnormal or infinite."""
_WHOLE_TENS = np.array([10**power for power in range(9)], np.uint64)
_EXACT_TWOS = 2.0 ** np.arange(-64, 12)
_EXACT_TENS = np.array([float(10**power) for power in range(23)])


def _leading_bits(power: int) -> tuple[int, int, float]:
    """The first 128 bits of a power of ten as two words, and what a unit of the upper word is worth."""
    scaled = (10 ** max(power, 0) << 1200) // 10 ** max(-power, 0)
    dropped = scaled.bit_length() - 128
    return *divmod(scaled >> dropped, 2**64), 2.0 ** (dropped + 128 - 1200)


_POWERS = [_leading_bits(power) for power in range(-_REACH, _REACH)]
_UPPER, _LOWER = (np.array([power[part] for power in _POWERS], np.uint64) for part in (0, 1))
_WORTH = np.array([power[2] for power in _POWERS])


@inlined
def _value(word: Any) -> Any:
    """The number that eight digits spell. An empty byte counts as a zero."""
    word = (word & unsigned(0x0F * EACH_BYTE)) * unsigned(10 << 8 | 1) >> unsigned(8)
    word = (word & unsigned(0x00FF00FF00FF00FF)) * unsigned(100 << 16 | 1) >> unsigned(16)
    return (word & unsigned(0x0000FFFF0000FFFF)) * unsigned(10000 << 32 | 1) >> unsigned(32)


@inlined
def _short_number(text: Address, start: int, stop: int, decimal: int) -> float:
    """The commonest case, in one word: up to eight digits and marks after the sign. Otherwise NaN."""
    negative = byte_at(text, start) == _MINUS
    length = stop - start - negative
    if not 0 < length <= 8:
        return np.nan
    unused = unsigned(64 - 8 * length)
    word = eight_bytes(text, stop - length) << unused
    others = not_digits(word) >> unused << unused
    places = 0
    if others:
        places = signed(leading_zeros(others)) >> 3
        if others & (others - unsigned(1)) or byte_at(text, stop - 1 - places) != decimal or not places:
            return np.nan
        whole = (others >> unsigned(7)) - unsigned(1)
        word = (word & whole) << unsigned(8) | word & ~whole << unsigned(8)  # Close the gap of the mark.
    return float(signed(_value(word)) / _EXACT_TENS[unsigned(places)] * (1.0 - 2.0 * negative))


@inlined
def _digits(text: Address, position: int, stop: int, value: np.uint64) -> tuple[np.uint64, int]:
    """Append the digits at a position to `value`, eight at a time; also return where they end."""
    while True:
        word = eight_bytes(text, position)
        count = min(signed(trailing_zeros(not_digits(word))) >> 3, stop - position)
        half = unsigned(32 - 4 * count)  # A shift by all 64 bits at once is not defined.
        value = value * _WHOLE_TENS[unsigned(count)] + _value(word << half << half)
        position += count
        if count < 8:
            return value, position


@subkernel
def _first_digits(text: Address, start: int, stop: int) -> tuple[np.uint64, int]:
    """The significant digits that fit a word, and how many more follow."""
    value, count = unsigned(0), 0
    for position in range(start, stop):
        code = byte_at(text, position)
        if _ZERO <= code <= _NINE and (count or code != _ZERO):
            count += 1
            if count <= _MOST_DIGITS:
                value = value * unsigned(10) + unsigned(code - _ZERO)
    return value, max(count - _MOST_DIGITS, 0)


@inlined
def _rounded(digits: np.uint64, power: int, truncated: bool) -> float:
    """The double nearest to digits × 10^power, by Eisel and Lemire's product with 128 bits of the power.

    The product is too small by less than `slack` in its upper word. If that could carry it across the
    middle between two doubles, the result is NaN.
    """
    if digits == 0:
        return 0.0
    if not -_REACH <= power < _REACH:
        return np.nan
    index, shift = unsigned(power + _REACH), unsigned(leading_zeros(digits))
    digits <<= shift
    carried = high_product(digits, _LOWER[index])
    lower = digits * _UPPER[index] + carried
    upper = high_product(digits, _UPPER[index]) + unsigned(lower < carried)
    spare = unsigned(10) + (upper >> unsigned(63))
    half = unsigned(1) << (spare - unsigned(1))
    rest = upper & (half + half - unsigned(1))
    slack = unsigned(20 if truncated else lower > unsigned(2**64 - 4))
    if ((rest < half) & (rest + slack >= half)) | ((rest == half) & (lower == 0)):
        return np.nan
    nearest = signed((upper >> spare) + unsigned(rest >= half))
    return float(nearest * _EXACT_TWOS[spare + unsigned(64) - shift] * _WORTH[index])


@kernel
def read_plain(data: Bytes, before: Ints32, after: Ints32, decimal: int, values: Floats) -> int:
    """Read cells such as `-1.5e3` and `1,234.5`; give NaN for all others, and return how many those are.

    The first cell with grouped digits is left unread too, so that the caller learns of the mark.
    A cell costs 5 to 20 nanoseconds.
    """
    text = data.ctypes.data
    unread, has_groups = 0, False
    for row in range(len(values)):
        start, stop = before[row] + 1, signed(after[row])
        values[row] = value = _short_number(text, start, stop, decimal)
        if value == value:
            continue
        if not (start < stop and _PLUS <= byte_at(text, start) <= _NINE and byte_at(text, stop - 1) >= _ZERO):
            start, stop = trimmed(text, start - 1, stop)
        sign = byte_at(text, start)
        start += (start < stop) & ((sign == _MINUS) | (sign == _PLUS))
        digits, position = _digits(text, start, stop, unsigned(0))
        count, power, valid, grouped = position - start, 0, True, False
        mark = byte_at(text, position)
        if mark != decimal and position < stop and 0 < count <= 3 and byte_at(text, start) != _ZERO:
            grouped = (mark == _POINT) | (mark == _COMMA) | (mark == _BLANK) | (mark == _APOSTROPHE)
            while grouped and position < stop and byte_at(text, position) == mark:
                digits, end = _digits(text, position + 1, stop, digits)
                valid &= end == position + 4
                count, position = count + 3, end
        if position < stop and byte_at(text, position) == decimal:
            digits, end = _digits(text, position + 1, stop, digits)
            power = position + 1 - end
            valid &= power < 0 or decimal == _POINT
            count, position = count - power, end
        dropped = 0
        if count > _MOST_DIGITS:
            digits, dropped = _first_digits(text, start, position)
        if position < stop and byte_at(text, position) | 32 == _E and not grouped:
            code = byte_at(text, position + 1)
            first = min(position + 1 + ((code == _MINUS) | (code == _PLUS)), stop)
            exponent, position = _digits(text, first, stop, unsigned(0))
            valid &= 0 < position - first < 5
            power += -signed(exponent) if code == _MINUS else signed(exponent)
        if not valid or position != stop or count == 0 or (grouped and not has_groups):
            value = np.nan
            has_groups |= grouped and valid and position == stop
        elif count <= 15 and -len(_EXACT_TENS) < power <= 0:
            value = signed(digits) / _EXACT_TENS[unsigned(-power)]  # Both are exact, so it is rounded once.
        else:
            value = _rounded(digits, power + dropped, dropped > 0)
        unread += value != value
        values[row] = -value if sign == _MINUS else value
    return unread
