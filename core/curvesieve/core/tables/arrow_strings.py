"""Operations on Arrow's arrays of text.

Arrow's own conversions from and to Python import pandas where it is installed, so buffers are used directly.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32

Strings = Any
"""A `pyarrow.StringArray` without nulls."""
Bytes = NDArray[np.uint8]

_STARTS_A_FIGURE = np.zeros(256, bool)
_STARTS_A_FIGURE[list(b"0123456789+-.,")] = True
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"


def as_numpy(array: Any, dtype: type) -> NDArray[Any]:
    """A view of an array of numbers."""
    return np.frombuffer(array.buffers()[1], dtype, len(array) + array.offset)[array.offset :]


def take(strings: Strings, rows: Ints) -> Strings:
    return strings.take(
        pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))])
    )


def from_layout(starts: Ints32, data: Bytes) -> Strings:
    """The reverse of `layout`."""
    return pa.Array.from_buffers(
        pa.string(), len(starts) - 1, [None, pa.py_buffer(starts), pa.py_buffer(data)]
    )


def layout(strings: Strings) -> tuple[Ints32, Bytes]:
    """Where each string starts, with the end of the last, and the bytes of them all."""
    _, offsets, data = strings.buffers()
    starts = np.frombuffer(offsets, np.int32, len(strings) + strings.offset + 1)[strings.offset :]
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def matches(strings: Strings, pattern: str) -> Bools:
    return as_numpy(pc.match_substring_regex(strings, pattern).cast(pa.uint8()), np.bool_)


def distinct(strings: Strings) -> tuple[list[str], Ints32]:
    """The distinct texts, and which of them each string is."""
    encoded = pc.dictionary_encode(strings)
    return encoded.dictionary.to_pylist(), as_numpy(encoded.indices, np.int32)


def trimmed(strings: Strings) -> Strings:
    starts, data = layout(strings)
    codes = data.view(np.int8)  # Bytes beyond ASCII, which may belong to a no-break space, are negative.
    if codes.min(initial=127) > ord(" "):
        return strings
    needed = min(codes.take(starts, mode="clip").min(), codes.take(starts - 1, mode="clip").min()) <= ord(" ")
    return pc.utf8_trim_whitespace(strings) if needed else strings


def starts_like_figure(strings: Strings) -> Bools:
    starts, data = layout(strings)
    if not len(data):
        return np.zeros(len(strings), bool)
    first: Bools = _STARTS_A_FIGURE.take(data.take(starts[:-1], mode="clip")) & (starts[1:] > starts[:-1])
    return first


def _with_points(strings: Strings, decimal: str) -> Strings:
    """For a decimal comma, exchange commas and points, whose codes differ in one bit."""
    if decimal == ".":
        return strings
    starts, data = layout(strings)
    return from_layout(starts, data ^ ((data | 2) == ord(".")).view(np.uint8) * np.uint8(2))


def _floats(strings: Strings, chosen: Bools) -> Floats | None:
    """The chosen strings as numbers and NaN for the rest; None if one of the chosen is no number."""
    _, offsets, data = strings.buffers()
    valid = pa.py_buffer(np.packbits(np.append(np.zeros(strings.offset, bool), chosen), bitorder="little"))
    masked = pa.Array.from_buffers(pa.string(), len(strings), [valid, offsets, data], offset=strings.offset)
    try:
        masked[:20].cast(pa.float64())  # A cast is slow where it fails often, so a few are tried first.
        return np.where(chosen, as_numpy(masked.cast(pa.float64()), np.float64), np.nan)
    except pa.ArrowInvalid:
        return None


def all_plain(strings: Strings, decimal: str, chosen: Bools) -> bool:
    """Whether each chosen string is a finite number with nothing but digits, sign, mark and exponent."""
    values = _floats(_with_points(strings, decimal), chosen)
    return values is not None and bool(np.isfinite(values[chosen]).all())


def numbers(strings: Strings, decimal: str) -> Floats:
    """The numbers that are written plainly or in groups of three, correctly rounded; NaN for all else."""
    strings = _with_points(strings, decimal)
    values = _floats(strings, starts_like_figure(strings))
    if values is None:
        values = _floats(pc.replace_substring(strings, ",", ""), matches(strings, f"{_PLAIN}|{_GROUPED}"))
    return np.full(len(strings), np.nan) if values is None else values
