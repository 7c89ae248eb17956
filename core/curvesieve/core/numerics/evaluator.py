"""The one evaluator of all formulas."""

from collections.abc import Mapping

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.dispatch import sweep
from curvesieve.core.numerics.program import INPUT, NUMBER, Program

BLOCK = 128
"""Points per pass over the steps; a typical formula's registers then stay in the first-level cache."""

Values = Mapping[str, Floats | float]


def evaluate(program: Program, values: Values, count: int = 1) -> Floats:
    """The formula at each point, NaN or infinite where it fails.

    `values` gives each input as an array or as one number for all points, and each parameter as a number.
    `count` is the number of points when there is no array among them.
    """
    result: Floats = evaluate_steps(program, values, np.array([program.result]), count)[0]
    return result


def evaluate_steps(program: Program, values: Values, steps: Ints, count: int = 1) -> Floats:
    """As `evaluate`, with one row for each of the chosen steps."""
    code, numbers = program.code.copy(), program.numbers.copy()
    arrays: list[Floats] = []
    for index, name in enumerate(program.inputs + program.parameters):
        value = values[name]
        if isinstance(value, np.ndarray):
            code[index] = INPUT, len(arrays), 0, 0
            arrays.append(value)
        else:
            code[index, 0], numbers[index] = NUMBER, value
    if len(arrays) == 1:
        inputs = np.require(arrays[0], np.float64, ["C", "W"])[np.newaxis]
    else:
        inputs = np.array(arrays, np.float64) if arrays else np.empty((0, count))
    out = np.empty((len(steps), inputs.shape[1]))
    run_program(
        code,
        numbers,
        inputs,
        steps.astype(np.int64),
        out,
        np.empty((len(code), BLOCK)),
        np.empty(len(code), bool),
    )
    return out


@kernel
def run_program(
    code: Ints32, numbers: Floats, inputs: Floats, steps: Ints, out: Floats, registers: Floats, varies: Bools
) -> None:
    """`run`, for callers in Python."""
    run(code, numbers, inputs, steps, out, registers, varies)


@subkernel
def run(
    code: Ints32, numbers: Floats, inputs: Floats, steps: Ints, out: Floats, registers: Floats, varies: Bools
) -> None:
    """Write the chosen `steps` at every column of `inputs` to the rows of `out`.

    Each step is applied to a block of points at once, so interpreting costs little beside the arithmetic:
    O(steps x points). A step that depends on no input is computed once. `registers` and `varies` are
    scratch with at least a row per step; the width of `registers` is the block.
    """
    total, block = inputs.shape[1], registers.shape[1]
    for i in range(len(code)):
        opcode, a, b, c = code[i, 0], code[i, 1], code[i, 2], code[i, 3]
        varies[i] = opcode == INPUT or (opcode >= 0 and (varies[a] or varies[b] or varies[c]))
    for start in range(0, total, block):
        count = min(block, total - start)
        for i in range(len(code)):
            opcode, a = code[i, 0], code[i, 1]
            if opcode == INPUT:
                for j in range(count):
                    registers[i, j] = inputs[a, np.uint64(start + j)]
            elif varies[i] or start == 0:
                if opcode >= 0:
                    sweep(opcode, registers, i, a, code[i, 2], code[i, 3], count if varies[i] else 1)
                if not varies[i]:
                    value = registers[i, 0] if opcode >= 0 else numbers[i]
                    for j in range(count):
                        registers[i, j] = value
        for k in range(len(steps)):
            step = steps[k]
            for j in range(count):
                out[k, np.uint64(start + j)] = registers[step, j]
