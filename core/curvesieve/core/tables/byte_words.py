"""Machine instructions that look at several bytes of text at once, for the kernels that read tables.

None checks its bounds, so the text must end with `PADDING`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from curvesieve.core.kernels import inlined

Bytes = NDArray[np.uint8]
Address = int
"""Where a text lies. Unlike an array, it is passed on without counting references, which is slow."""

# Conversions within kernels. numba turns arithmetic that mixes the two into floating point.
signed: Any = np.int64
unsigned: Any = np.uint64

EACH_BYTE = 0x0101010101010101
_LANES = 32
PADDING = b"\n" * (_LANES + 1)
_BYTE, _WORD, _WIDE = ir.IntType(8), ir.IntType(64), ir.IntType(128)


def _load(builder: Any, arguments: Any, kind: Any) -> Any:
    start = builder.inttoptr(arguments[0], _BYTE.as_pointer())
    return builder.load(builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer()), align=1)


def _byte_at(_: Any, text: Any, position: Any) -> Any:
    """The byte at a position."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(_load(builder, arguments, _BYTE), _WORD)

    return types.int64(text, types.int64), generate


def _eight_bytes(_: Any, text: Any, position: Any) -> Any:
    """The bytes from a position on, with the first as the lowest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, arguments, _WORD)

    return types.uint64(text, types.int64), generate


def _ordinary_bytes(_: Any, text: Any, position: Any, mark: Any) -> Any:
    """How many bytes, up to 32, come before the next mark or control character."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_BYTE, _LANES)
        lanes = _load(builder, arguments, vector)
        marks = builder.insert_element(vector(None), builder.trunc(arguments[2], _BYTE), _WORD(0))
        marks = builder.shuffle_vector(marks, marks, ir.VectorType(ir.IntType(32), _LANES)(None))
        controls = builder.icmp_unsigned("<", lanes, vector([ord(" ")] * _LANES))
        stops = builder.or_(builder.icmp_unsigned("==", lanes, marks), controls)
        bits = builder.zext(builder.bitcast(stops, ir.IntType(_LANES)), _WORD)
        return builder.cttz(builder.or_(bits, _WORD(1 << _LANES)), ir.IntType(1)(0))

    return types.int64(text, types.int64, types.int64), generate


def _high_product(_: Any, left: Any, right: Any) -> Any:
    """The upper 64 bits of the product of two words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.mul(*(builder.zext(word, _WIDE) for word in arguments))
        return builder.trunc(builder.lshr(product, _WIDE(64)), _WORD)

    return types.uint64(types.uint64, types.uint64), generate


byte_at: Any = intrinsic(_byte_at)
eight_bytes: Any = intrinsic(_eight_bytes)
ordinary_bytes: Any = intrinsic(_ordinary_bytes)
high_product: Any = intrinsic(_high_product)


@inlined
def not_digits(word: Any) -> Any:
    """The top bit of each byte that is not a digit."""
    offsets = word ^ unsigned(0x30 * EACH_BYTE)
    beyond_nine = (offsets & unsigned(0x7F * EACH_BYTE)) + unsigned(0x76 * EACH_BYTE)
    return (offsets | beyond_nine) & unsigned(0x80 * EACH_BYTE)
