"""Many sketches fitted or evaluated in one call, so that threads seldom wait for the interpreter."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.fitting.least_squares import Model, Rows, descend
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.derivatives import Templates, extend_with_slopes, slope_templates
from curvesieve.core.numerics.evaluator import BLOCK, run_program
from curvesieve.core.numerics.program import INPUT, NUMBER, PARAMETER
from curvesieve.core.search.sketch import (
    ADD,
    ARITIES,
    DIVIDE,
    FIRST_INPUT,
    FREE,
    MULTIPLY,
    NEGATE,
    POWER,
    SUBTRACT,
    Sketch,
)

FINALISTS = 3
"""Of many starts, this many take the first steps."""
FIRST_STEPS = 3
MAX_EXPONENT = 20
"""A higher power only mimics an exponential, with constants of a hundred digits."""
_ARITIES = np.array(ARITIES)
_REDUNDANT = 1e-9
"""A slope this near to a mix of the others belongs to a constant that the formula does not need."""


class Trials(NamedTuple):
    """The results for a batch. Sketch `i` has the symbols from `edges[i]` up to `edges[i + 1]`."""

    edges: Ints
    squares: Floats
    """Infinite where the fit failed, a constant is redundant, or the curve fails among the probes."""
    constants: Ints
    curves: Floats
    """A row for each sketch, with its values at the probes."""
    values: Floats
    leverages: Floats
    """For each constant's first symbol, the length of its weighted slope."""
    pivots: Floats
    """Likewise, the part of that length which the earlier constants cannot make up for."""


def fit_sketches(sketches: Sequence[Sketch], rows: Rows, probes: Floats, bars: Floats, steps: int) -> Trials:
    """Fit each sketch from the best of its starts. Those below their bar after a few steps get `steps` more."""
    symbols, starts, edges = _batch(sketches)
    count = len(sketches)
    trials = Trials(
        edges,
        np.full(count, math.inf),
        np.zeros(count, np.int64),
        np.zeros((count, probes.shape[1])),
        *np.zeros((3, len(symbols))),
    )
    _fit_all(symbols, starts, rows, probes, bars, steps, slope_templates(), *trials)
    return trials


def evaluate_sketches(sketches: Sequence[Sketch], inputs: Floats) -> Floats:
    """A row of values for each sketch, at its first start."""
    symbols, starts, edges = _batch(sketches)
    code, _, _ = lay_out(symbols, np.arange(len(symbols), dtype=np.float64))
    return run_steps(code, starts[:, 0].copy(), inputs, edges[1:] - 1)


def run_steps(code: Ints32, numbers: Floats, inputs: Floats, steps: Ints) -> Floats:
    """A row of values for each of these steps."""
    out = np.empty((len(steps), inputs.shape[1]))
    run_program(code, numbers, inputs, steps, out, np.empty((len(code), BLOCK)), np.empty(len(code), bool))
    return out


def _batch(sketches: Sequence[Sketch]) -> tuple[Ints, Floats, Ints]:
    edges = np.array([0, *accumulate(len(sketch.symbols) for sketch in sketches)], np.int64)
    symbols = np.fromiter(chain.from_iterable(sketch.symbols for sketch in sketches), np.int64, edges[-1])
    return symbols, np.ascontiguousarray(np.concatenate([sketch.numbers for sketch in sketches])), edges


@kernel
def lay_out(symbols: Ints, values: Floats) -> tuple[Ints32, Ints, int]:
    """Code with a step for each symbol, the steps of its constants, and how many of them lead as linear.

    A constant is linear if the path to it from the top passes only sums, numerators and one factor of each
    product: the factor that leads to more of them. O(symbols x constants).
    """
    size = len(symbols)
    code = np.zeros((size, 4), np.int32)
    work = np.zeros((5, size), np.int64)
    stack, gains, is_open, found, slots = work[0], work[1], work[2], work[3], work[4]
    depth = count = 0
    for i in range(size):
        symbol, step = symbols[i], i
        if symbol >= 0:
            arity = _ARITIES[symbol]
            depth -= arity
            for k in range(3):
                code[i, 1 + k] = stack[depth + k if k < arity else depth]
            code[i, 0] = symbol
        elif symbol <= FIRST_INPUT:
            code[i, 0], code[i, 1] = INPUT, FIRST_INPUT - symbol
        else:
            code[i, 0] = NUMBER
            for k in range(count if symbol == FREE else 0):
                if values[found[k]] == values[i]:
                    step = found[k]
                    gains[step] = 0
            if symbol == FREE and step == i:
                code[i, 0], gains[i], found[count] = PARAMETER, 1, i
                count += 1
        stack[depth] = step
        depth += 1
    for i in range(size):
        symbol, a, b = symbols[i], code[i, 1], code[i, 2]
        if symbol in (ADD, SUBTRACT):
            gains[i] = gains[a] + gains[b]
        elif symbol == MULTIPLY:
            gains[i] = max(gains[a], gains[b])
        elif symbol in (DIVIDE, NEGATE):
            gains[i] = gains[a]
    is_open[size - 1] = gains[size - 1]
    for i in range(size - 1, -1, -1):
        symbol, a, b = symbols[i], code[i, 1], code[i, 2]
        if is_open[i] and symbol >= 0:
            if symbol != MULTIPLY or gains[a] >= gains[b]:
                is_open[a] = gains[a]
            if symbol in (ADD, SUBTRACT) or (symbol == MULTIPLY and gains[a] < gains[b]):
                is_open[b] = gains[b]
    linear = 0
    for k in range(count):
        if is_open[found[k]]:
            slots[linear] = found[k]
            linear += 1
    used = linear
    for k in range(count):
        if not is_open[found[k]]:
            slots[used] = found[k]
            used += 1
    return code, slots[:count], linear


@kernel
def _fit_all(
    symbols: Ints,
    starts: Floats,
    rows: Rows,
    probes: Floats,
    bars: Floats,
    steps: int,
    templates: Templates,
    edges: Ints,
    squares: Floats,
    constants: Ints,
    curves: Floats,
    values: Floats,
    leverages: Floats,
    pivots: Floats,
) -> None:
    """Race the starts of each sketch, then check the winner at the probes. Fills the fields of `Trials`."""
    for index in range(len(squares)):
        first, size = edges[index], edges[index + 1] - edges[index]
        own = values[first : first + size]
        for i in range(size):
            own[i] = starts[first + i, 0]
        code, slots, linear = lay_out(symbols[first : first + size], own)
        count = len(slots)
        longer, numbers, slopes = extend_with_slopes(code, own, slots, templates)
        outputs, bounds = np.empty(count + 1, np.int64), np.empty((2, count))
        racers = np.empty((starts.shape[1], count))
        outputs[count] = size - 1
        entered = 1
        for k in range(count):
            outputs[k], bounds[0, k], bounds[1, k] = slopes[k, size - 1], -math.inf, math.inf
            for j in range(len(racers)):
                racers[j, k] = starts[first + slots[k], j]
                if k >= linear and racers[j, k] != racers[0, k]:
                    entered = len(racers)
        model = longer, numbers, slots, outputs
        total, triangle = _race(model, linear, bounds, rows, racers[:entered], bars[index], steps)
        for k in range(count):
            length = 0.0
            for j in range(k + 1):
                length += triangle[j, k] * triangle[j, k]
            leverages[first + slots[k]], pivots[first + slots[k]] = math.sqrt(length), abs(triangle[k, k])
            if not abs(triangle[k, k]) > _REDUNDANT * math.sqrt(length):
                total = math.inf
            for i in range(size):
                if symbols[first + i] == FREE and starts[first + i, 0] == starts[first + slots[k], 0]:
                    own[i] = racers[0, k]
        if total < math.inf and _holds(code, own, probes, curves[index]):
            squares[index], constants[index] = total, count


@subkernel
def _race(
    model: Model, linear: int, bounds: Floats, rows: Rows, racers: Floats, bar: float, steps: int
) -> tuple[float, Floats]:
    """Score all starts, take a few steps from the best, and finish the best of those in row 0 of `racers`."""
    count, kept = len(racers), FINALISTS if len(racers) > 2 * FINALISTS else 1
    for stage in range(1 if count == 1 else 0, 3):
        iterations = 0 if stage == 0 else (FIRST_STEPS if stage == 1 else steps)
        sums, triangle = descend(model, linear, bounds, rows, racers[:count], iterations, 1e-6)
        for place in range(kept):
            for j in range(place + 1, count):
                if sums[j] < sums[place]:
                    sums[j], sums[place] = sums[place], sums[j]
                    for k in range(racers.shape[1]):
                        racers[j, k], racers[place, k] = racers[place, k], racers[j, k]
        settled = linear == racers.shape[1] or not steps or sums[0] > bar
        if sums[0] == math.inf or (stage == 1 and count == 1 and settled):
            break
        count, kept = kept, 1
    return sums[0], triangle


@subkernel
def _holds(code: Ints32, numbers: Floats, probes: Floats, curve: Floats) -> bool:
    """Whether all steps are finite at the probes, with no pole or huge power. Writes the curve there."""
    size, points = len(code), probes.shape[1]
    registers, last = np.empty((size, points)), np.empty(1, np.int64)
    last[0] = size - 1
    # With one block for all probes, the registers end up holding every step.
    run_program(code, numbers, probes, last, np.empty((1, points)), registers, np.empty(size, np.bool_))
    broken = False
    for i in range(size):
        divisor = code[i, 2] if code[i, 0] == DIVIDE else -1
        if code[i, 0] == POWER and registers[code[i, 2], 0] < 0:
            divisor = code[i, 1]
        if code[i, 0] == POWER and code[code[i, 2], 0] == PARAMETER:
            broken |= abs(numbers[code[i, 2]]) > MAX_EXPONENT
        for j in range(points):
            broken |= not abs(registers[i, j]) < 1e150
        for j in range(points if divisor >= 0 else 0):
            broken |= (registers[divisor, j] > 0) != (registers[divisor, 0] > 0)
    for j in range(points):
        curve[j] = registers[size - 1, j]
    return not broken
