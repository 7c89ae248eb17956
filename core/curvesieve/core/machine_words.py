"""Vector operations that numba has no spelling for. LLVM lowers them to whatever the processor offers.

They see an int32 array as groups of LANES entries, and check no bounds: the last group must be whole.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANE_BITS = 5
LANES = 1 << LANE_BITS
WORD = 64

# An index wrapped in this is spared numba's test for negative indices, which dominates tight loops.
unsigned = np.uint64

_INT = types.int64
_GROUP = ir.VectorType(ir.IntType(32), LANES)


def _count_bits(_typing: Any, word: Any) -> Any:
    """count_bits(word): the number of ones in a 64-bit integer."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return _INT(_INT), generate


def _lowest_bit(_typing: Any, word: Any) -> Any:
    """lowest_bit(word): the position of the lowest one in a 64-bit integer."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return _INT(_INT), generate


def _close_bits(_typing: Any, values: Any, start: Any, centre: Any, r: Any) -> Any:
    """close_bits(values, start, centre, r): a word whose bit k says abs(values[start + k] - centre) <= r."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, start, centre, r = arguments
        vector, words = ir.VectorType(ir.DoubleType(), WORD), ir.VectorType(start.type, WORD)
        address = _address(context, builder, values, arguments[0], start, vector)
        gaps = builder.fsub(builder.load(address, align=1), spread(builder, centre, vector))
        gaps = builder.bitcast(builder.and_(builder.bitcast(gaps, words), words(2**63 - 1)), vector)
        return builder.bitcast(builder.fcmp_ordered("<=", gaps, spread(builder, r, vector)), start.type)

    return _INT(values, _INT, types.float64, types.float64), generate


def _count_before(_typing: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    """count_before(array, index, low, high): count the entries before `index` in its group in [low, high)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, index, low, high = arguments
        _, group, lane = _group(context, builder, array, arguments[0], index)
        offsets = builder.sub(group, spread(builder, low))
        inside = builder.icmp_unsigned("<", offsets, spread(builder, builder.sub(high, low)))
        inside = builder.zext(builder.bitcast(inside, ir.IntType(LANES)), lane.type)
        earlier = builder.sub(builder.shl(lane.type(1), lane), lane.type(1))
        return builder.ctpop(builder.and_(inside, earlier))

    return _INT(array, _INT, _INT, _INT), generate


def _add_after(_typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """add_after(array, index, amount): add to the entries after `index` in its group."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, group, lane = _group(context, builder, array, *arguments[:2])
        later = builder.icmp_signed(">", _GROUP(list(range(LANES))), spread(builder, lane))
        change = builder.select(later, spread(builder, arguments[2]), _GROUP(None))
        builder.store(builder.add(group, change), address, align=1)
        return context.get_dummy_value()

    return types.void(array, _INT, _INT), generate


def _add_after_each(
    _typing: Any, array: Any, origin: Any, first: Any, keys: Any, start: Any, shift: Any, amount: Any
) -> Any:
    """add_after_each(array, origin, first, keys, start, shift, amount): many `add_after` in one store.

    It serves the indices `origin + (key >> shift)`, for the group of keys at `start`,
    that fall in the group beginning at `origin + first`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, origin, first, _, start, shift, amount = arguments
        address, group, _ = _group(context, builder, array, arguments[0], builder.add(origin, first))
        _, lanes, _ = _group(context, builder, keys, arguments[3], start)
        lanes = builder.sub(builder.lshr(lanes, spread(builder, shift)), spread(builder, first))
        # Nothing comes after the last lane, so keys of other groups go there.
        last, octets = _GROUP(LANES - 1), ir.VectorType(ir.IntType(8), LANES)
        lanes = builder.trunc(builder.select(builder.icmp_unsigned("<", lanes, last), lanes, last), octets)
        tally = octets(None)
        for key in range(LANES):
            lane = builder.shuffle_vector(lanes, lanes, _GROUP(key))
            later = builder.icmp_signed(">", octets(list(range(LANES))), lane)
            tally = builder.add(tally, builder.zext(later, octets))
        change = builder.mul(builder.zext(tally, _GROUP), spread(builder, amount))
        builder.store(builder.add(group, change), address, align=1)
        return context.get_dummy_value()

    return types.void(array, _INT, _INT, keys, _INT, _INT, _INT), generate


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _group(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> tuple[Any, Any, Any]:
    """The address and contents of the group that holds `array[index]`, and that entry's lane."""
    address = _address(context, builder, array_type, array, builder.and_(index, index.type(-LANES)), _GROUP)
    return address, builder.load(address, align=1), builder.and_(index, index.type(LANES - 1))


def spread(builder: Any, value: Any, vector: Any = _GROUP) -> Any:
    """A vector with `value` in every lane."""
    value = builder.trunc(value, vector.element)
    first = builder.insert_element(vector(None), value, _GROUP.element(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_GROUP.element, vector.count)(None))


count_bits: Any = intrinsic(_count_bits)
lowest_bit: Any = intrinsic(_lowest_bit)
close_bits: Any = intrinsic(_close_bits)
count_before: Any = intrinsic(_count_before)
add_after: Any = intrinsic(_add_after)
add_after_each: Any = intrinsic(_add_after_each)
