"""Depth-first walks over boxes of several inputs.

`cells` is a stack of boxes still to be settled, of which the first `count` are in use; it needs room for
`DEPTH` more per input. Each walk takes its work from `fuel[0]`, and can go on where it stopped. If there are
any `zones`, cells that meet none of them in the inputs `free` are left out.
"""

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.cells import copy_cell, cut, meets_any, share, widest
from curvesieve.core.numerics.enclosures import BLAME, INPUT_BITS, Machine, enclose, value_at
from curvesieve.core.numerics.intervals import INF, TYPED_STEP

_MATTERS = 0.1


@kernel
def next_suspect_cell(
    machine: Machine,
    fuel: Ints,
    target: int,
    mask: int,
    cells: Floats,
    count: int,
    grain: Floats,
    zones: Floats,
    free: Ints,
    suspect: Floats,
) -> tuple[int, int]:
    """The cells left, and the flags of the first `suspect` that keeps one of `mask`, or 0.

    Only the inputs behind a flag are cut. A suspect is a point without a finite value, or a cell that cannot
    be cut further in those inputs. Every cell taken off the stack before it is free of the flags.
    """
    while count > 0 and fuel[0] > 0:
        fuel[0] -= machine.cost
        cell = cells[count - 1]
        flags = enclose(machine, cell, target)
        if flags & mask and len(zones):
            fuel[0] -= len(zones) // 16
            flags *= meets_any(cell, zones, free)
        if not flags & mask:
            count -= 1
            continue
        inputs = flags >> BLAME if flags >> BLAME else machine.depends[target]
        axis = widest(cell, grain, inputs)
        for k in range(len(cell)):
            # Off the middle, so that a symmetric range does not lead straight to a harmless 0/0.
            suspect[k, 0] = suspect[k, 1] = cell[k, 0] + 0.4871 * (cell[k, 1] - cell[k, 0])
            if axis < 0 and inputs >> (k % INPUT_BITS) & 1:
                suspect[k, 0], suspect[k, 1] = cell[k, 0], cell[k, 1]
        if axis < 0:
            return count - 1, flags
        cut(cell, cells[count], axis)
        count += 1
        fails = not abs(value_at(machine, suspect, target)) < INF
        if fails and (len(zones) == 0 or meets_any(suspect, zones, free)):
            return count, flags
    return count, 0


@kernel
def cover_turns(
    machine: Machine,
    fuel: Ints,
    target: int,
    cells: Floats,
    count: int,
    grain: Floats,
    zones: Floats,
    swing: float,
    tolerance: float,
    settled: Floats,
    axes: Ints,
) -> tuple[int, int]:
    """Cut cells until none can hide a turn or `settled` is full. Gives the numbers left and settled.

    A cell is settled when its values differ by at most `swing`, or its slopes show that along every input it
    turns back by at most `tolerance`. So every peak is near the highest corner of such a cell. They are kept
    with the end of each input at which the target is lower first, and in `axes` the input that was cut finest.
    """
    bounds, leaves, kept = machine.bounds, machine.leaves, 0
    while count > 0 and fuel[0] > 0 and kept < len(settled):
        fuel[0] -= machine.cost
        cell = cells[count - 1]
        flags = enclose(machine, cell, target)
        worst, inputs, most = -1, 0, tolerance
        for row in range(len(leaves) if bounds[target, 1] - bounds[target, 0] > swing else 0):
            k, slope = leaves[row], machine.slopes[row, target]
            if slope >= 0 and share(cell, grain, k) > 0.0:
                back = min(bounds[slope, 1], -bounds[slope, 0]) * (cell[k, 1] - cell[k, 0])
                if back > most:
                    worst, inputs, most = k, machine.depends[slope], back
        if worst < 0 and flags & ~TYPED_STEP and bounds[target, 1] - bounds[target, 0] > swing:
            inputs = flags >> BLAME if flags >> BLAME else machine.depends[target]
            worst = widest(cell, grain, inputs)
        if len(zones):
            fuel[0] -= len(zones) // 16
            if not meets_any(cell, zones, leaves):
                count -= 1
                continue
        if worst < 0:
            axes[kept] = _orient(machine, target, cell, grain, settled[kept])
            count, kept = count - 1, kept + (axes[kept] >= 0)
            continue
        width = share(cell, grain, worst)
        # Wide inputs that matter about as much loosen the slope too, and a peak must be cornered in all.
        axis, least = worst, -1.0
        for row in range(len(leaves)):
            if leaves[row] == worst and machine.slopes[row, target] >= 0:
                least = _MATTERS * _sweep(machine, target, row, cell)
        for row in range(len(leaves)):
            k = leaves[row]
            matters = inputs >> (k % INPUT_BITS) & 1 and _sweep(machine, target, row, cell) >= least
            if matters and share(cell, grain, k) > max(2.0 * width, share(cell, grain, axis)):
                axis = k
        cut(cell, cells[count], axis)
        count += 1
    return count, kept


@subkernel
def _orient(machine: Machine, target: int, cell: Floats, grain: Floats, oriented: Floats) -> int:
    """Copy the cell just enclosed with its lower ends first, and give the input cut finest, or -1 if none is."""
    copy_cell(cell, oriented)
    finest, least = -1, 1.0
    for row in range(len(machine.leaves)):
        k, slope = machine.leaves[row], machine.slopes[row, target]
        if slope >= 0 and machine.bounds[slope, 1] < -machine.bounds[slope, 0]:
            oriented[k, 0], oriented[k, 1] = cell[k, 1], cell[k, 0]
        if cell[k, 1] - cell[k, 0] < grain[k, 1] and share(cell, grain, k) < least:
            finest, least = k, share(cell, grain, k)
    return finest


@subkernel
def _sweep(machine: Machine, target: int, row: int, cell: Floats) -> float:
    """The most that the target can change across the cell along the input of a row of slopes."""
    k, slope, bounds = machine.leaves[row], machine.slopes[row, target], machine.bounds
    return float(max(bounds[slope, 1], -bounds[slope, 0]) * (cell[k, 1] - cell[k, 0])) if slope >= 0 else 0.0
