"""The kernel that reads plainly written numbers, correctly rounded. In doubt it leaves a cell unread."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from curvesieve.core.arrays import Floats, Ints32
from curvesieve.core.kernels import inlined, kernel, subkernel
from curvesieve.core.tables.byte_words import (
    Address,
    Bytes,
    between,
    byte_at,
    eight_bytes,
    high_product,
    signed,
    spelled,
    unsigned,
)
from curvesieve.core.tables.cutting import trimmed

_PLUS, _MINUS, _ZERO, _NINE, _E, _BLANK, _APOSTROPHE, _POINT, _COMMA = b"+-09e '.,"
_MINUS_SIGN = int.from_bytes("−".encode(), "little")
_REACH = 290
"""Within this power of ten, no result is subnormal or infinite."""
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
def _marks(text: Address, start: int, stop: int) -> tuple[Any, int]:
    """A bit for each byte that is no digit, the last as the highest, and how many digits end the cell."""
    length = min(stop - start, 63)
    marks = ~between(text, stop - 64, _ZERO, _NINE) & ~(unsigned(2**64 - 1) >> unsigned(length))
    return marks, min(signed(leading_zeros(marks)), length)


@subkernel
def _long_digits(text: Address, start: int, stop: int, decimal: int) -> tuple[np.uint64, int, int, bool]:
    """The first 19 digits of a long or grouped number, its places, the digits dropped, and if it is grouped.

    The places are -1 if this is no number.
    """
    digits, places, dropped, run, group, in_fraction = unsigned(0), 0, 0, 0, -1, False
    for position in range(start, stop):
        code = byte_at(text, position)
        if _ZERO <= code <= _NINE:
            run, places = run + 1, places + in_fraction
            if digits < unsigned(10**18):
                digits = digits * unsigned(10) + unsigned(code - _ZERO)
            else:
                dropped += 1
            continue
        may_group = (code == _POINT) | (code == _COMMA) | (code == _BLANK) | (code == _APOSTROPHE)
        if group < 0 and code != decimal and may_group and 0 < run <= 3 and byte_at(text, start) != _ZERO:
            group, run = code, 3
        if in_fraction or (group >= 0 and run != 3) or (code != decimal and code != group):
            return digits, -1, 0, False
        in_fraction, run = code == decimal, 0
    if in_fraction:
        is_complete = run > 0 or (decimal == _POINT and stop - start > 1)
    else:
        is_complete = run == 3 or (run > 0 and group < 0)
    return digits, places if is_complete else -1, dropped, group >= 0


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
def read_plain(
    data: Bytes, before: Ints32, after: Ints32, decimal: int, values: Floats, unread: Ints32
) -> int:
    """Read cells such as `-1.5e3` and `1,234.5`; list the others in `unread`, and return how many those are.

    Those and the empty cells, which are not listed, give NaN. The first cell with grouped digits is listed
    too, so that the caller learns of the mark. Up to 19 digits are read at once, in a few nanoseconds.
    """
    text = data.ctypes.data
    listed, has_groups = 0, False
    for row in range(len(values)):
        start, stop = before[row] + 1, signed(after[row])
        sign = byte_at(text, start)
        if start < stop and not (_PLUS <= sign <= _NINE and byte_at(text, stop - 1) >= _ZERO):
            start, stop = trimmed(text, start - 1, stop)
            sign = byte_at(text, start)
            if start < stop and eight_bytes(text, start) & unsigned(0xFFFFFF) == _MINUS_SIGN:
                start, sign = start + 2, _MINUS
        if start >= stop or sign > _NINE:
            values[row], unread[listed] = np.nan, row
            listed += start < stop
            continue
        start += (sign == _MINUS) | (sign == _PLUS)
        marks, places = _marks(text, start, stop)
        power, end, mark = 0, stop, byte_at(text, stop - 1 - places)
        if marks and mark != decimal and 0 < places < 5:
            letter = stop - 1 - places - ((mark == _MINUS) | (mark == _PLUS))
            if letter > start and byte_at(text, letter) | 32 == _E:
                power = signed(spelled(text, stop, places, places)[3]) * (1 - 2 * (mark == _MINUS))
                end = letter
                marks, places = _marks(text, start, end)
        count, dropped = end - start - (marks != 0), 0
        _, high, middle, low = spelled(text, end, count, places)
        digits = (high * unsigned(10**8) + middle) * unsigned(10**8) + low
        is_plain = not marks or (
            not marks & (marks - unsigned(1)) and byte_at(text, end - 1 - places) == decimal
        )
        if is_plain and places > 0 and count <= 24 and high < unsigned(1000):
            power -= places if marks else 0
        else:
            digits, places, dropped, grouped = _long_digits(text, start, end, decimal)
            if places < 0 or (grouped and (end < stop or not has_groups)):
                has_groups |= grouped and places >= 0 and end == stop
                values[row], unread[listed] = np.nan, row
                listed += 1
                continue
            power += dropped - places
        if count <= 15 and -len(_EXACT_TENS) < power <= 0:
            value = signed(digits) / _EXACT_TENS[unsigned(-power)]  # Both are exact, so it is rounded once.
        else:
            value = _rounded(digits, power, dropped > 0)
            unread[listed] = row
            listed += value != value
        values[row] = -value if sign == _MINUS else value
    return listed
