"""The lowest value of a step over boxes, by branch and bound."""

from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.cells import copy_cell, cut, share, widest
from curvesieve.core.numerics.enclosures import BLAME, Machine, enclose
from curvesieve.core.numerics.intervals import EMPTY, FLAGS, INF, STEP, TYPED_STEP

EVERYWHERE = -1
"""In place of a condition's step."""


class Frontier(NamedTuple):
    """The cells of a search for a minimum, and all else that it needs to go on where it stopped."""

    cells: Floats
    keys: Floats
    axes: Ints
    heap: Ints
    counts: Ints
    """The cells in use, those of them that have been looked at, and those in the heap."""
    levels: Floats
    """The bound and the lowest value so far, and the bound of the cells given up."""


def build_frontier(boxes: list[Floats], room: int, enough: float) -> Frontier:
    """A search of the boxes for a value below `enough`, which may make `room` more cells."""
    cells = np.empty((len(boxes) + room, *boxes[0].shape))
    cells[: len(boxes)] = boxes
    axes, heap = np.empty((2, len(cells)), np.int64)
    counts, levels = np.array([len(boxes), 0, 0], np.int64), np.array([-INF, enough, INF])
    return Frontier(cells, np.empty(len(cells)), axes, heap, counts, levels)


@kernel
def minimise(
    machine: Machine,
    target: int,
    sign: float,
    condition: int,
    frontier: Frontier,
    cuts: int,
    grain: Floats,
    enough: float,
    absolute: float,
    relative: float,
    where: Floats,
) -> bool:
    """Bound `sign` times the target where the condition holds, and find a low value that it reaches `where`.

    Cells are searched, lowest bound first, for a value below `enough`. A cell that is monotone in an input
    shrinks to its face. The search ends when there is none, when the bound comes within `absolute` plus
    `relative` of one, or when the frontier is full; after so many `cuts` it pauses and gives False. Each cell
    costs two enclosures. Cells too narrow to cut are sampled at their corners, and all others stay in the heap
    until their bound is passed.
    """
    cells, keys, axes, heap, counts, levels = frontier
    used, waiting, size, best, passed = counts[0], counts[1], counts[2], levels[1], levels[2]
    bounds, point, other = machine.bounds, np.empty((cells.shape[1], 2)), -1
    while True:
        if other >= 0:
            index, other = other, -1
        elif waiting < used:
            index, waiting = waiting, waiting + 1
        else:
            bound = keys[heap[0]] if size else INF
            margin = absolute + relative * abs(best) if best < enough else 0.0
            has_ended = bound >= best - margin or used == len(cells)
            if has_ended or used == counts[0] + cuts:
                counts[0], counts[1], counts[2] = used, waiting, size
                levels[0], levels[1], levels[2] = min(min(bound, passed), best), best, passed
                return bool(has_ended)
            other, size = heap[0], size - 1
            _sift(heap, keys, size, heap[size], size * 0)
            cut(cells[other], cells[used], axes[other])
            used += 1
            continue
        cell = cells[index]
        flags = enclose(machine, cell, target)
        truth = _truth(machine, condition)
        key = min(sign * bounds[target, 0], sign * bounds[target, 1])
        if flags & EMPTY or truth < 0 or key >= best:
            continue
        # The slope of a root is 0/0 where its argument stays at zero, and its bounds still hold there.
        trusted = enough < INF and max(sign * bounds[target, 0], sign * bounds[target, 1]) < best
        axis, most = -1, 0.0
        for row in range(len(machine.leaves) if flags == 0 and truth > 0 else 0):
            k, slope = machine.leaves[row], machine.slopes[row, target]
            low, high = (bounds[slope, 0], bounds[slope, 1]) if slope >= 0 else (0.0, 0.0)
            if low >= 0.0 or high <= 0.0:
                if cell[k, 0] < cell[k, 1] and slope >= 0:
                    other = index
                cell[k, 0] = cell[k, 1] = cell[k, 0 if (low >= 0.0) == (sign > 0.0) else 1]
            elif share(cell, grain, k) > 0.0 and most < (high - low) * (cell[k, 1] - cell[k, 0]) < INF:
                axis, most = k, (high - low) * (cell[k, 1] - cell[k, 0])
        if other >= 0:
            continue
        inputs, blamed = machine.depends[target], flags >> BLAME
        if truth == 0:
            inputs |= machine.depends[condition]
        elif blamed and blamed & (blamed - 1) == 0:
            inputs = blamed
        fallback = widest(cell, grain, inputs)
        if axis < 0 or share(cell, grain, fallback) > 64.0 * share(cell, grain, axis):
            axis = fallback
        for sample in range(1 if axis >= 0 else 2):
            for k in range(len(cell)):
                point[k, 0] = point[k, 1] = (
                    0.5 * cell[k, 0] + 0.5 * cell[k, 1] if axis >= 0 else cell[k, sample]
                )
            doubts = enclose(machine, point, target) & FLAGS & ~(STEP | TYPED_STEP)
            value = max(sign * bounds[target, 0], sign * bounds[target, 1])
            if (
                (doubts == 0 or (trusted and axis >= 0 and not doubts & EMPTY))
                and value < best
                and _truth(machine, condition) > 0
            ):
                best = value
                copy_cell(point, where)
        if axis >= 0:
            keys[index], axes[index] = key, axis
            size += 1
            _sift(heap, keys, size, index, size - 1)
        elif flags == 0 and truth > 0:
            passed = min(passed, key)


@subkernel
def _truth(machine: Machine, condition: int) -> int:
    """1 if the condition holds in all of the box just enclosed, -1 if nowhere, and 0 if that is not known."""
    if condition == EVERYWHERE:
        return 1
    flags, low, high = machine.flags[condition, 0], machine.bounds[condition, 0], machine.bounds[condition, 1]
    return -1 if flags & EMPTY or high <= 0.0 else int(low > 0.0 and flags == 0)


@subkernel
def _sift(heap: Ints, keys: Floats, size: int, index: int, slot: int) -> None:
    """Put a cell in a free slot of the heap and restore its order. Among equals the newest comes first."""
    while slot > 0 and keys[index] <= keys[heap[(slot - 1) // 2]]:
        heap[slot] = heap[(slot - 1) // 2]
        slot = (slot - 1) // 2
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and keys[heap[child + 1]] < keys[heap[child]]:
            child += 1
        if keys[heap[child]] >= keys[index]:
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot] = index
