"""The order that sorts a series. numpy sorts integers three times as fast as it finds an order."""

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.kernels import inlined, kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.metrics.point_sets import SHARE
from curvesieve.core.metrics.scratch import scratch
from curvesieve.core.progress import in_shares


def sort_into(values: Floats, few_runs: bool, ascending: Floats) -> Ints:
    """Fill `ascending` with the sorted values and return their indices, as scratch."""
    if few_runs:
        # The stable sort merges the runs that are there.
        order = np.argsort(values, kind="stable")
        values.take(order, out=ascending, mode="clip")
        return order
    # Each index takes the place of its value's last bits. Where those bits matter, a second sort uses them.
    size, mask = len(values), (1 << len(values).bit_length()) - 1
    order = scratch("order", np.int64, size)
    _pack(values.view(np.int64), mask, order)
    order.sort()
    bits, gathered = values.view(np.int64), ascending.view(np.int64)
    in_shares(lambda part: _gather(bits, mask, order[part], gathered[part]), size, SHARE)
    groups, keys = scratch("ring", np.int32, size // 2, 2), scratch("windows", np.int64, size)
    n_groups, n_keys = _unpack(mask, order, gathered, groups, keys)
    keys[:n_keys].sort()
    _reorder(values, mask, groups[:n_groups], keys, order, ascending)
    return order


@inlined
def _ordered(bits: int) -> int:
    """Floats order as their bits do, once the negative ones are flipped."""
    return bits ^ ((bits >> 63) & 0x7FFF_FFFF_FFFF_FFFF)


@kernel
def _pack(bits: Ints, mask: int, order: Ints) -> None:
    for point in range(len(bits)):
        order[point] = (_ordered(bits[point]) & ~mask) | point


@kernel
def _gather(bits: Ints, mask: int, order: Ints, ascending: Ints) -> None:
    for rank in range(len(order)):
        ascending[rank] = bits[unsigned(order[rank] & mask)]


@kernel
def _unpack(mask: int, order: Ints, ascending: Ints, groups: Ints32, keys: Ints) -> tuple[int, int]:
    """Leave the bare indices, and list each group of ranks that is out of order because only the lost bits differ.

    A key orders by group, then by those bits. Its remainder by the size of the group is the present place.
    """
    size = len(order)
    n_groups, n_keys, rank = 0, 0, 1
    while rank < size:
        if _ordered(ascending[unsigned(rank)]) < _ordered(ascending[unsigned(rank - 1)]):
            start, shared = rank, order[rank] | mask
            while start and order[unsigned(start - 1)] | mask == shared:
                start -= 1
            while rank < size and order[unsigned(rank)] | mask == shared:
                rank += 1
            groups[n_groups, 0], groups[n_groups, 1] = start, rank - start
            for place in range(rank - start):
                lost = _ordered(ascending[unsigned(start + place)]) & mask
                keys[unsigned(n_keys + place)] = start * (mask + 1) + lost * (rank - start) + place
            n_groups += 1
            n_keys += rank - start
        rank += 1
    for rank in range(size):
        order[rank] &= mask
    return n_groups, n_keys


@kernel
def _reorder(values: Floats, mask: int, groups: Ints32, keys: Ints, order: Ints, ascending: Floats) -> None:
    first = 0
    for group in range(len(groups)):
        start, size = groups[group, 0], groups[group, 1]
        for key in range(first, first + size):
            place = unsigned(keys[key] - start * (mask + 1)) % unsigned(size)
            keys[key] = order[unsigned(start) + place]
        for offset in range(size):
            order[start + offset] = point = keys[first + offset]
            ascending[start + offset] = values[unsigned(point)]
        first += size
