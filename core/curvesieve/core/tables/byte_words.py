"""Machine instructions that look at many bytes of text at once, for the kernels that read tables.

None checks its bounds, so the text must start and end with `PADDING`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from curvesieve.core.machine_words import spread

Bytes = NDArray[np.uint8]
Address = int
"""Where a text lies. Unlike an array, it is passed on without counting references, which is slow."""

# Conversions within kernels. numba turns arithmetic that mixes the two into floating point.
signed: Any = np.int64
unsigned: Any = np.uint64

PADDING = b"\n" * 66
_BYTE, _WORD, _WIDE = ir.IntType(8), ir.IntType(64), ir.IntType(128)


def _load(builder: Any, text: Any, position: Any, kind: Any) -> Any:
    start = builder.inttoptr(text, _BYTE.as_pointer())
    return builder.load(builder.bitcast(builder.gep(start, [position]), kind.as_pointer()), align=1)


def _byte_at(_: Any, text: Any, position: Any) -> Any:
    """The byte at a position."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(_load(builder, arguments[0], arguments[1], _BYTE), _WORD)

    return types.int64(text, types.int64), generate


def _eight_bytes(_: Any, text: Any, position: Any) -> Any:
    """The bytes from a position on, with the first as the lowest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, arguments[0], arguments[1], _WORD)

    return types.uint64(text, types.int64), generate


def _between(_: Any, text: Any, position: Any, least: Any, most: Any) -> Any:
    """One bit for each of the 64 bytes from a position on, set if the byte is from `least` to `most`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        text, position, least, most = arguments
        vector = ir.VectorType(_BYTE, 64)
        offsets = builder.sub(_load(builder, text, position, vector), spread(builder, least, vector))
        span = spread(builder, builder.sub(most, least), vector)
        return builder.bitcast(builder.icmp_unsigned("<=", offsets, span), _WORD)

    return types.uint64(text, types.int64, types.int64, types.int64), generate


def _spelled(_: Any, text: Any, stop: Any, count: Any, places: Any) -> Any:
    """What the `count` digits before `stop` spell, as four numbers of eight digits, the highest first.

    The byte before the last `places` digits is passed over.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        text, stop, count, places = arguments
        vector = ir.VectorType(_BYTE, 32)

        def among_last(number: Any) -> Any:
            distances = vector(list(range(31, -1, -1)))
            return builder.icmp_signed("<", distances, spread(builder, number, vector))

        fraction, whole = (_load(builder, text, builder.sub(stop, _WORD(back)), vector) for back in (32, 33))
        lanes = builder.and_(builder.select(among_last(places), fraction, whole), vector([15] * 32))
        lanes = builder.select(among_last(count), lanes, vector(None))
        for digits in (1, 2, 4):  # Each round joins the neighbours into a lane twice as wide.
            bits, number = 8 * digits, 16 // digits
            wider = ir.VectorType(ir.IntType(2 * bits), number)
            pairs = builder.bitcast(lanes, wider)
            higher = builder.and_(pairs, wider([2**bits - 1] * number))
            lower = builder.lshr(pairs, wider([bits] * number))
            lanes = builder.add(builder.mul(higher, wider([10**digits] * number)), lower)
        groups = [builder.extract_element(lanes, _WORD(lane)) for lane in range(4)]
        return context.make_tuple(builder, signature.return_type, groups)

    return types.UniTuple(types.uint64, 4)(text, types.int64, types.int64, types.int64), generate


def _high_product(_: Any, left: Any, right: Any) -> Any:
    """The upper 64 bits of the product of two words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.mul(*(builder.zext(word, _WIDE) for word in arguments))
        return builder.trunc(builder.lshr(product, _WIDE(64)), _WORD)

    return types.uint64(types.uint64, types.uint64), generate


byte_at: Any = intrinsic(_byte_at)
eight_bytes: Any = intrinsic(_eight_bytes)
between: Any = intrinsic(_between)
spelled: Any = intrinsic(_spelled)
high_product: Any = intrinsic(_high_product)
