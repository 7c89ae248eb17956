"""Machine instructions that look at several bytes of text at once, for the kernels that read tables.

None checks its bounds, so the text must end with `PADDING`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

# Conversions within kernels. numba turns arithmetic that mixes the two into floating point.
signed: Any = np.int64
unsigned: Any = np.uint64

_LANES = 16
PADDING = b"\n" * (_LANES + 1)
_BYTE, _WORD, _WIDE = ir.IntType(8), ir.IntType(64), ir.IntType(128)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    text = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.load(builder.bitcast(builder.gep(text.data, [arguments[1]]), kind.as_pointer()), align=1)


def _byte_at(_: Any, text: Any, position: Any) -> Any:
    """`text[position]`, without the test for a negative position."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(_load(context, builder, signature, arguments, _BYTE), _WORD)

    return types.int64(text, types.int64), generate


def _eight_bytes(_: Any, text: Any, position: Any) -> Any:
    """The bytes from a position on, with the first as the lowest."""
    return types.uint64(text, types.int64), lambda *call: _load(*call, _WORD)  # type: ignore[call-arg]


def _ordinary_bytes(_: Any, text: Any, position: Any, mark: Any) -> Any:
    """How many bytes, up to 16, come before the next mark or control character."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_BYTE, _LANES)
        lanes = _load(context, builder, signature, arguments, vector)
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
