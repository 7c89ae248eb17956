"""Processor operations that numba has no spelling for. LLVM lowers them for whatever processor runs them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANE_BITS = 5
LANES = 1 << LANE_BITS


def _count_bits(_typing: Any, word: Any) -> Any:
    """count_bits(word): the number of ones in a 64-bit integer."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _add_after(_typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """add_after(array, index, amount): add to the int32s after `index` in its aligned group of LANES."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        int32, position = ir.IntType(32), arguments[1]
        vector = ir.VectorType(int32, LANES)

        def in_every_lane(value: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(value, int32), int32(0))
            return builder.shuffle_vector(first, first, vector(None))

        group = builder.gep(data, [builder.and_(position, position.type(-LANES))])
        group = builder.bitcast(group, vector.as_pointer())
        lane = in_every_lane(builder.and_(position, position.type(LANES - 1)))
        later = builder.icmp_signed(">", vector(list(range(LANES))), lane)
        change = builder.select(later, in_every_lane(arguments[2]), vector(None))
        builder.store(builder.add(builder.load(group, align=4), change), group, align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64), generate


count_bits: Any = intrinsic(_count_bits)
add_after: Any = intrinsic(_add_after)
