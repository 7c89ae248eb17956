"""Derivatives as further steps of a program, so that whatever runs a formula also runs its slopes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.formulas.functions import PRIMITIVES
from curvesieve.core.formulas.parser import template
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.program import NUMBER, OPCODES, Program, assemble

ZERO = -1
"""In place of a step: the derivative is zero everywhere."""

_SLOTS = ("a", "b", "c", "y", "d")
_FIRST = len(_SLOTS)
_ADD, _MULTIPLY = OPCODES["+"], OPCODES["*"]

Templates = tuple[Ints32, Floats, Ints]


def differentiate(program: Program, names: Sequence[str]) -> tuple[Program, Ints]:
    """A longer program, and for each name and each old step the step that holds its derivative, or `ZERO`.

    The old steps keep their indexes, so differentiating again gives second derivatives.
    """
    leaves = np.array([(program.inputs + program.parameters).index(name) for name in names], np.int64)
    code, numbers, slopes = extend_with_slopes(program.code, program.numbers, leaves, slope_templates())
    return replace(program, code=code, numbers=numbers), slopes


@cache
def slope_templates() -> Templates:
    """All slope templates end to end, and the start, stop and result of each by opcode and argument."""
    spans = np.full((len(PRIMITIVES), 3, 3), ZERO, np.int64)
    parts: list[Program] = []
    start = 0
    for opcode, function in enumerate(PRIMITIVES):
        for argument, text in enumerate(function.slopes):
            if text != "0":
                parts.append(assemble(template(text), _SLOTS))
                spans[opcode, argument] = start, start + len(parts[-1].code), parts[-1].result
                start += len(parts[-1].code)
    return np.concatenate([p.code for p in parts]), np.concatenate([p.numbers for p in parts]), spans


@kernel
def extend_with_slopes(
    code: Ints32, numbers: Floats, leaves: Ints, templates: Templates
) -> tuple[Ints32, Floats, Ints]:
    """Forward differentiation by each of the steps `leaves`, splicing in the templates.

    Steps that do not depend on a leaf cost nothing, and equal steps are shared through a hash table, so the
    result is O(steps x leaves) at worst. Operands always precede their step.
    """
    parts, part_numbers, spans = templates
    old = len(code)
    room = old + 2
    slopes = np.full((len(leaves), old), ZERO, np.int64)
    for k in range(len(leaves)):
        slopes[k, leaves[k]] = 0
        for i in range(old):
            for argument in range(3 if code[i, 0] >= 0 else 0):
                start, stop = spans[code[i, 0], argument, 0], spans[code[i, 0], argument, 1]
                if start != ZERO and slopes[k, code[i, 1 + argument]] != ZERO:
                    slopes[k, i] = 0
                    room += stop - start - _FIRST + 1
    out = np.empty((room, 4), np.int32), np.empty(room), np.full(2 * room + 1, ZERO, np.int64)
    steps, values, _ = out
    for i in range(old):
        for column in range(4):
            steps[i, column] = code[i, column]
        values[i] = numbers[i]
        _share(out, i)
    steps[old, 0], steps[old, 1], steps[old, 2], steps[old, 3], values[old] = NUMBER, 0, 0, 0, 1.0
    one = _share(out, old)
    used = old + (one == old)
    local = np.full(len(parts), ZERO, np.int64)
    for k in range(len(leaves)):
        for i in range(old):
            total = one if i == leaves[k] else ZERO
            for argument in range(3 if code[i, 0] >= 0 else 0):
                span = spans[code[i, 0], argument]
                inner = slopes[k, code[i, 1 + argument]]
                if span[0] == ZERO or inner == ZERO:
                    continue
                local[0], local[1], local[2], local[3], local[4] = (
                    code[i, 1],
                    code[i, 2],
                    code[i, 3],
                    i,
                    inner,
                )
                for j in range(span[0] + _FIRST, span[1]):
                    steps[used, 0], values[used] = parts[j, 0], part_numbers[j]
                    for column in range(1, 4):
                        steps[used, column] = 0 if parts[j, 0] == NUMBER else local[parts[j, column]]
                    a, b = steps[used, 1], steps[used, 2]
                    by_one = parts[j, 0] == _MULTIPLY and (a == one or b == one)
                    local[j - span[0]] = a + b - one if by_one else _share(out, used)
                    used += local[j - span[0]] == used
                if total == ZERO:
                    total = local[span[2]]
                else:
                    steps[used, 0], steps[used, 1], steps[used, 3] = _ADD, total, total
                    steps[used, 2], values[used] = local[span[2]], 0.0
                    total = _share(out, used)
                    used += total == used
            slopes[k, i] = total
    return steps[:used], values[:used], slopes


@subkernel
def _share(out: tuple[Ints32, Floats, Ints], i: int) -> int:
    """The index of an earlier step that equals step `i`, or else `i`, which the hash table then holds."""
    steps, values, table = out
    opcode, a, b, c, value = steps[i, 0], steps[i, 1], steps[i, 2], steps[i, 3], values[i]
    scatter = int(abs(value) * 7919.0) if abs(value) < 1e12 else 0
    slot = (opcode * 31 + a * 104729 + b * 1299709 + c * 613 + scatter) % len(table)
    while table[slot] != ZERO:
        j = int(table[slot])
        if (
            steps[j, 0] == opcode
            and steps[j, 1] == a
            and steps[j, 2] == b
            and steps[j, 3] == c
            and values[j] == value
        ):
            return j
        slot = (slot + 1) % len(table)
    table[slot] = i
    return i
