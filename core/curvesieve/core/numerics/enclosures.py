"""Bounds on every step of a program over a box of inputs."""

from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.formulas.functions import Form
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.intervals import (
    CLASH,
    EMPTY,
    FLAGS,
    FORMS,
    INF,
    OUTSIDE,
    OVERFLOW,
    POLE,
    STEP,
    TYPED_STEP,
    add,
    divide,
    from_graph,
    multiply,
    power,
    value_of,
)
from curvesieve.core.numerics.program import INPUT, OPCODES
from curvesieve.core.numerics.rounding import LARGEST, sum_down

INPUT_BITS = 55
"""A set of inputs is a word with bit `k % INPUT_BITS` for input k."""
BLAME = 7
"""Shifted right by this, a step's flags are the set of inputs behind its first trouble."""

_SUM, _DIFFERENCE, _PRODUCT = int(Form.SUM), int(Form.DIFFERENCE), int(Form.PRODUCT)
_QUOTIENT, _POWER, _CHOICE = int(Form.QUOTIENT), int(Form.POWER), int(Form.CHOICE)
_EQUALITY = int(Form.EQUALITY)
_EXP, _NEGATE = OPCODES["exp"], OPCODES["negate"]
_CANCELS = np.array([name in ("-", "/", "<", "<=", "==") for name in OPCODES])
"""Operators that give a constant when both operands are the same step, as evolved formulas often have it."""
_JUMPS = STEP | TYPED_STEP


class Machine(NamedTuple):
    """A program with the registers that enclosing it needs. One thread uses it at a time."""

    code: Ints32
    typed: Bools
    """For each of the formula's own steps, whether a jump there is a `TYPED_STEP`."""
    leaves: Ints
    """The inputs that `slopes` has rows for. Where there are passes, no other input may vary."""
    slopes: Ints
    passes: int
    """Each pass of the mean value theorem gains an order, as far as the program holds derivatives."""
    cost: int
    """Roughly the steps that one box takes."""
    depends: Ints
    """The set of inputs that each step depends on."""
    bounds: Floats
    """For each step: low and high over the box, low and high at its centre, and a plain value."""
    flags: Ints
    """For each step: over the box, at its centre, and 1 if only underflow can make it zero."""


def build_machine(
    code: Ints32, numbers: Floats, typed: Bools, leaves: Ints, slopes: Ints, passes: int
) -> Machine:
    """The formula's constant parts count as the numbers that the evaluator makes of them."""
    count = len(code)
    cost = 12 + count + (count + passes * slopes.shape[1] if passes else 0)
    registers = np.empty(count, np.int64), np.empty((count, 5)), np.empty((count, 3), np.int64)
    _prepare(code, numbers, len(typed), *registers)
    return Machine(code, typed, leaves, slopes, passes, cost, *registers)


@kernel
def _prepare(code: Ints32, numbers: Floats, own: int, depends: Ints, bounds: Floats, flags: Ints) -> None:
    for i in range(len(code)):
        opcode, a, b, c = int(np.int64(code[i, 0])), code[i, 1], code[i, 2], code[i, 3]
        depends[i] = 1 << (i % INPUT_BITS) if opcode == INPUT else 0
        value = numbers[i]
        if opcode >= 0:
            depends[i] = depends[a] | depends[b] | depends[c]
            if depends[i] == 0 and i < own:
                value = value_of(opcode, bounds[a, 4], bounds[b, 4], bounds[c, 4])
        bounds[i, 0] = bounds[i, 2] = min(value, LARGEST) if value == value else -INF
        bounds[i, 1] = bounds[i, 3] = max(value, -LARGEST) if value == value else INF
        bounds[i, 4] = value
        flags[i, 0] = flags[i, 1] = 0 if value == value else OUTSIDE | EMPTY
        if depends[i] == 0:
            flags[i, 2] = abs(value) > 0.0
        elif opcode >= 0 and _PRODUCT <= FORMS[opcode] <= _POWER:
            flags[i, 2] = flags[a, 2] and (flags[b, 2] or FORMS[opcode] == _POWER)
        else:
            flags[i, 2] = opcode == _EXP or (opcode == _NEGATE and flags[a, 2] != 0)


@subkernel
def value_at(machine: Machine, box: Floats, step: int) -> float:
    """What the evaluator gives for a step at the low corner of a box."""
    code, registers = machine.code, machine.bounds
    for i in range(step + 1):
        opcode, a, b, c = int(np.int64(code[i, 0])), code[i, 1], code[i, 2], code[i, 3]
        if opcode >= 0:
            registers[i, 4] = value_of(opcode, registers[a, 4], registers[b, 4], registers[c, 4])
        elif opcode == INPUT:
            registers[i, 4] = box[i, 0]
    return float(registers[step, 4])


@subkernel
def enclose(machine: Machine, box: Floats, target: int) -> int:
    """Fill the registers for a box, which has a row of low and high per input, and give the target's flags.

    One sweep of plain interval arithmetic overestimates in proportion to the box's width. Each further pass
    cuts every continuous step down to its value at the centre plus its slopes times the half widths.
    O(steps x passes). A step's bounds hold its true value after every pass.
    """
    code, typed, leaves, slopes, passes, _, depends, bounds, flags = machine
    wide = False
    for k in range(len(box)):
        bounds[k, 0], bounds[k, 1] = box[k, 0], box[k, 1]
        bounds[k, 2] = bounds[k, 3] = min(max(0.5 * box[k, 0] + 0.5 * box[k, 1], box[k, 0]), box[k, 1])
        wide |= box[k, 0] < box[k, 1]
    passes *= wide
    for sweep in range(-1 if passes else 0, passes + 1):
        side = np.uint64(sweep < 0)
        lows, highs = side + side, side + side + np.uint64(1)
        for i in range(len(box), len(code) if 0 <= sweep <= 1 else slopes.shape[1]):
            opcode = int(np.int64(code[i, 0]))
            if opcode < 0 or (depends[i] == 0 and i < len(typed)):
                continue
            a, b, c = np.uint64(code[i, 1]), np.uint64(code[i, 2]), np.uint64(code[i, 3])
            a_low, a_high, b_low, b_high = (
                bounds[a, lows],
                bounds[a, highs],
                bounds[b, lows],
                bounds[b, highs],
            )
            form, inherited = FORMS[opcode], _merge(flags[a, side], flags[b, side])
            if form == _CHOICE:
                inherited = _without_jumps(flags[a, side])
                if a_low > 0.0 or a_high < 0.0:
                    low, high, raised, taken = b_low, b_high, 0, flags[b, side]
                elif a_low == a_high:
                    low, high, raised, taken = bounds[c, lows], bounds[c, highs], 0, flags[c, side]
                else:
                    low, high, raised = min(b_low, bounds[c, lows]), max(b_high, bounds[c, highs]), STEP
                    taken = _merge(flags[b, side], flags[c, side]) & ~EMPTY
                inherited = _merge(inherited, taken)
            else:
                low, high, raised = _operate(opcode, a_low, a_high, b_low, b_high, a == b)
            if raised & POLE and _QUOTIENT <= form <= _POWER and flags[b if form == _QUOTIENT else a, 2]:
                raised &= ~POLE  # 1/exp(-1000) only overflows.
            if raised | inherited:
                if raised == STEP and i < len(typed) and typed[i]:
                    raised = TYPED_STEP
                elif raised:
                    # A pole of something that is itself in trouble may be an artefact of its loose bounds.
                    raised |= CLASH * ((raised & POLE) != 0 and inherited != 0)
                    culprit = (
                        depends[b] if form == _QUOTIENT else (depends[a] if form == _CHOICE else depends[i])
                    )
                    raised |= culprit << BLAME
                raised = _merge(inherited, raised)
                if raised & EMPTY:
                    low, high, raised = -INF, INF, raised & ~FLAGS | OUTSIDE | EMPTY
                elif low == high:
                    raised = _without_jumps(raised)
            elif sweep > 0 and i < slopes.shape[1] and flags[i, 1] == 0:
                reach = 0.0
                for row in range(len(leaves)):
                    slope, k = slopes[row, i], leaves[row]
                    radius = max(bounds[k, 1] - bounds[k, 2], bounds[k, 2] - bounds[k, 0])
                    if slope >= 0 and radius > 0.0:
                        reach += max(bounds[slope, 1], -bounds[slope, 0]) * radius
                reach = reach * (1.0 + 1e-12) + 1e-300 * (reach > 0.0)
                low = max(low, sum_down(bounds[i, 2], -reach))
                high = min(high, -sum_down(-bounds[i, 3], -reach))
            bounds[i, lows], bounds[i, highs], flags[i, side] = low, high, raised
    return int(flags[target, 0] | OVERFLOW * (max(bounds[target, 1], -bounds[target, 0]) == INF))


@subkernel
def _operate(
    opcode: int, a_low: float, a_high: float, b_low: float, b_high: float, same: bool
) -> tuple[float, float, int]:
    form = FORMS[opcode]
    if (
        same
        and max(a_high, -a_low) < INF
        and _CANCELS[opcode]
        and (form != _QUOTIENT or a_low * a_high > 0.0)
    ):
        value = value_of(opcode, a_low, a_low, a_low)
        return value, value, 0
    if _SUM <= form <= _DIFFERENCE:
        if form == _DIFFERENCE:
            b_low, b_high = -b_high, -b_low
        return add(a_low, a_high, b_low, b_high)
    if form == _PRODUCT:
        if not same:
            return multiply(a_low, a_high, b_low, b_high)
        form, b_low, b_high = _POWER, 2.0, 2.0
    if form == _POWER:
        return power(a_low, a_high, b_low, b_high)
    if form == _QUOTIENT:
        return divide(a_low, a_high, b_low, b_high)
    if form == _EQUALITY:
        can_be = a_low <= b_high and b_low <= a_high
        must_be = a_low == a_high == b_low == b_high
        return 1.0 * must_be, 1.0 * can_be, STEP * (can_be != must_be)
    return from_graph(opcode, a_low, a_high, b_low, b_high)


@subkernel
def _merge(first: int, second: int) -> int:
    """The flags of both, and the blame of the first that has any."""
    return first | (second & FLAGS if first > FLAGS else second)


@subkernel
def _without_jumps(flags: int) -> int:
    return flags & ~_JUMPS if flags & FLAGS & ~_JUMPS else 0


@kernel
def enclose_boxes(machine: Machine, boxes: Floats, target: int, out: Floats) -> None:
    """For each box write the target's low, high and flags, and its plain value at the low corner."""
    for n in range(len(boxes)):
        out[n, 2] = enclose(machine, boxes[n], target) & FLAGS
        out[n, 0], out[n, 1] = machine.bounds[target, 0], machine.bounds[target, 1]
        out[n, 3] = value_at(machine, boxes[n], target)
