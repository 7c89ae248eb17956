"""Weighted least squares on a program: Levenberg-Marquardt with the linear constants solved exactly."""

import math

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.kernels import inlined, kernel, subkernel
from curvesieve.core.numerics.derivatives import ZERO
from curvesieve.core.numerics.evaluator import BLOCK, run

Model = tuple[Ints32, Floats, Ints, Ints]
"""Code with slopes, its numbers, the constants' steps, and the steps of their slopes and then the result."""
Rows = tuple[Floats, Floats, Floats]
"""The inputs with a row for each, the response, and the square roots of the weights. All are C-ordered."""
_Scratch = tuple[Floats, Floats, Floats, Bools]

_DEPENDENT = 1e-12
"""A slope that differs from a mix of the earlier ones by less than this share of its size is redundant."""
_PULLED = 1e-8
"""A held constant is let go if it can take away more than this share of the residual."""
_HELD = math.inf
"""The damping of a constant that must not move."""


@kernel
def descend(
    model: Model, linear: int, bounds: Floats, rows: Rows, starts: Floats, iterations: int, tolerance: float
) -> tuple[Floats, Floats]:
    """Run `least_squares` from each row of `starts`, in place. Gives the sums and the last triangle."""
    _, numbers, slots, _ = model
    squares, triangle = np.empty(len(starts)), np.empty((len(slots) + 1, len(slots) + 1))
    for i in range(len(starts)):
        for k in range(len(slots)):
            numbers[slots[k]] = starts[i, k]
        squares[i] = least_squares(model, linear, bounds, rows, iterations, tolerance, triangle)
        for k in range(len(slots)):
            starts[i, k] = numbers[slots[k]]
    return squares, triangle


@subkernel
def least_squares(
    model: Model, linear: int, bounds: Floats, rows: Rows, iterations: int, tolerance: float, triangle: Floats
) -> float:
    """Improve the constants in the model's numbers, and give the weighted sum of squares, or infinity.

    The formula must be linear in the first `linear` constants together. They need no start, because they are
    solved anew for each trial of the others (variable projection, with Kaufman's slopes). With no
    `iterations` only that is done, and the code needs no slopes by the others. `bounds` has a row of lows
    and a row of highs. The descent stops when a step promises less than the share `tolerance` of the sum.

    `triangle` has a row and a column per output. After any iterations it holds R of the QR
    factorisation of the weighted slopes and residuals at the answer.

    An iteration is O(points x (steps + constants^2)), and memory does not depend on the points. The sum
    never rises by more than rounding, and the constants stay within their bounds.
    """
    code, numbers, slots, outputs = model
    count, points = len(slots), len(rows[1])
    blocks = (points + BLOCK - 1) // BLOCK
    width = (points + blocks - 1) // blocks
    scratch = (
        np.empty((len(rows[0]), width)),
        np.empty((count + 1, (width + 3) // 4 * 4)),
        np.empty((len(code), width)),
        np.empty(len(code), np.bool_),
    )
    basis = np.empty(linear + 1, np.int64)
    for k in range(linear):
        basis[k] = outputs[k]
    basis[linear] = outputs[count]
    small, spare = np.empty((linear + 1, linear + 1)), np.empty((count + 2, count + 1))
    best, step, damping, sizes = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    energy = 0.0
    for k in range(count):
        best[k], sizes[k] = min(max(numbers[slots[k]], bounds[0, k]), bounds[1, k]), 0.0
        numbers[slots[k]] = best[k]

    squares, promised, caution, growth, idle = math.inf, 0.0, 1e-3, 2.0, 0
    for iteration in range(iterations + 1):
        for k in range(linear):
            numbers[slots[k]] = 0.0
        is_needed = linear or iteration or not iterations
        trial = _factorise(code, numbers, basis, rows, scratch, small) if is_needed else 0.0
        if linear and trial < math.inf:
            trial = _solve_linear(small, bounds, damping, spare, step)
            for k in range(linear):
                numbers[slots[k]] = min(max(spare[-1, k], bounds[0, k]), bounds[1, k])
        for i in range(points if iteration == 1 else 0):
            energy += (rows[1][i] * rows[2][i]) * (rows[1][i] * rows[2][i])
        rounding = 1e-15 * math.sqrt(energy * squares) if iteration else 0.0
        if iterations and trial < squares + rounding:
            # Solving promises a sum that cancellation between huge terms may not deliver.
            trial = _factorise(code, numbers, outputs, rows, scratch, triangle)
            if iteration and not trial < squares + rounding:
                for k in range(count):
                    numbers[slots[k]] = best[k]
                _factorise(code, numbers, outputs, rows, scratch, triangle)
        if trial < squares + rounding:
            if iteration:
                gain = 2 * (squares - trial) / promised - 1 if promised > rounding else 1.0
                caution, growth = max(caution * max(0.1, 1 - gain * gain * gain), 1e-24), 2.0
                idle = idle + 1 if squares - trial <= max(rounding, tolerance * squares) else 0
            squares = trial
            for k in range(count):
                best[k] = numbers[slots[k]]
            if not iterations or idle > 12 or linear == count:
                break
            if tolerance and triangle[count, count] * triangle[count, count] >= (1 - tolerance) * squares:
                break
            for k in range(linear, count):
                own = 0.0
                for i in range(linear, k + 1):
                    own += triangle[i, k] * triangle[i, k]
                sizes[k] = max(0.7 * sizes[k], math.sqrt(own))
        elif iteration and caution < 1e12:
            caution, growth = max(caution, 1e-12) * growth, 2 * growth
        else:
            break
        for k in range(count):
            is_bound = best[k] <= bounds[0, k] or best[k] >= bounds[1, k]
            blocked = is_bound and _pull(triangle, k, best[k], bounds) == 0.0
            damping[k] = _HELD if blocked or _is_redundant(triangle, k) else math.sqrt(caution) * sizes[k]
        _damped_step(triangle, count, damping, spare, step)
        promised = squares - _misfit(triangle, count, step)
        if promised <= tolerance * squares and caution <= 1e-6 and tolerance > 0:
            break
        for k in range(count):
            numbers[slots[k]] = min(max(best[k] + step[k], bounds[0, k]), bounds[1, k])
    for k in range(count):
        numbers[slots[k]] = best[k]
    return squares


@subkernel
def _factorise(
    code: Ints32, numbers: Floats, outputs: Ints, rows: Rows, scratch: _Scratch, triangle: Floats
) -> float:
    """Reduce the weighted slopes and residuals to a triangle, a block at a time; give the sum of squares.

    Householder reflections keep the digits that normal equations would lose. A slope that fails where the
    formula does not, as that of sqrt(a*x) at 0, counts as zero.
    """
    inputs, response, scales = rows
    piece, columns, registers, varies = scratch
    last, width, points = len(outputs) - 1, piece.shape[1], len(response)
    needed = 0
    for j in range(last + 1):
        needed = max(needed, outputs[j] + 1)
        for k in range(last + 1):
            triangle[j, k] = 0.0
    squares = 0.0
    for start in range(0, points, width):
        size = min(width, points - start)
        for k in range(len(inputs)):
            for i in range(width):
                piece[k, i] = inputs[k, np.uint64(start + min(i, size - 1))]
        run(code[:needed], numbers, piece, outputs, columns, registers, varies)
        for k in range(last + 1):
            for i in range(size):
                row = np.uint64(start + i)
                if k == last:
                    columns[k, i] = (response[row] - columns[k, i]) * scales[row]
                else:
                    slope = columns[k, i] * scales[row]
                    columns[k, i] = slope if abs(slope) < math.inf else 0.0
            for i in range(0 if outputs[k] == ZERO else size, columns.shape[1]):
                columns[k, i] = 0.0
        squares += _dot(columns, last, last)
        if not squares < math.inf:
            return math.inf
        for j in range(last + 1):
            below, corner = _dot(columns, j, j), triangle[j, j]
            if not below < math.inf:
                return math.inf
            if below > 1e-300:
                length = math.copysign(math.sqrt(corner * corner + below), corner)
                head, triangle[j, j] = corner + length, -length
                for k in range(j + 1, last + 1):
                    share = (head * triangle[j, k] + _dot(columns, j, k)) / (length * head)
                    triangle[j, k] -= share * head
                    for i in range(size):
                        columns[k, i] -= share * columns[j, i]
    return squares


@subkernel
def _solve_linear(triangle: Floats, bounds: Floats, damping: Floats, spare: Floats, step: Floats) -> float:
    """Solve for the linear constants within their bounds, in the last row of `spare`; give the sum of squares.

    They move towards the free optimum until one meets a bound and is held there. Where none does, a held one
    that is pulled inwards is let go. The triangle's last column is always the residual at the present values.
    """
    count, values = len(triangle) - 1, spare[-1]
    for k in range(count):
        damping[k] = _HELD if _is_redundant(triangle, k) else 0.0
        values[k], step[k] = 0.0, min(max(0.0, bounds[0, k]), bounds[1, k])
    squares, has_met = _move(triangle, values, step, 1.0), False
    for _ in range(4 * count + 1):
        _damped_step(triangle, count, damping, spare, step)
        share, stopped = 1.0, -1
        for k in range(count):
            room = bounds[int(step[k] > 0), k] - values[k]
            if abs(room) < share * abs(step[k]):
                share, stopped = abs(room / step[k]), k
        squares = _move(triangle, values, step, share)
        if stopped >= 0:
            values[stopped], damping[stopped], has_met = bounds[int(step[stopped] > 0), stopped], _HELD, True
            continue
        freed, most = -1, _PULLED * math.sqrt(squares)
        for k in range(count if has_met else 0):
            pull = abs(_pull(triangle, k, values[k], bounds)) / math.sqrt(_dot_columns(triangle, k, k))
            if damping[k] == _HELD and pull > most:
                freed, most = k, pull
        if freed < 0:
            break
        damping[freed] = 0.0
    return squares


@subkernel
def _move(triangle: Floats, values: Floats, step: Floats, share: float) -> float:
    """Take a share of a step in linear constants, and give the sum of squares there."""
    count = len(triangle) - 1
    for k in range(count):
        values[k] += share * step[k]
        for i in range(k + 1):
            triangle[i, count] -= triangle[i, k] * (share * step[k])
    return _dot_columns(triangle, count, count)


@subkernel
def _pull(triangle: Floats, k: int, value: float, bounds: Floats) -> float:
    """How steeply the misfit falls as a constant rises, or 0 if it falls only beyond the constant's bound."""
    downhill = _dot_columns(triangle, k, len(triangle) - 1)
    return 0.0 if (value >= bounds[1, k] if downhill > 0 else value <= bounds[0, k]) else downhill


@subkernel
def _damped_step(triangle: Floats, count: int, damping: Floats, spare: Floats, step: Floats) -> None:
    """Minimise the linearised misfit plus the squares of `damping` times `step`, by Givens rotations."""
    for j in range(count):
        for k in range(j, count + 1):
            spare[j, k] = triangle[j, k]
    for j in range(count):
        if damping[j] == 0.0:
            continue
        held = damping[j] == _HELD
        for k in range(j, count + 1):
            spare[count, k] = spare[j, k] if held else 0.0
        spare[count, j] = 0.0 if held else damping[j]
        for i in range(j, count):
            if spare[count, i] != 0.0:
                length = math.sqrt(spare[i, i] * spare[i, i] + spare[count, i] * spare[count, i])
                cosine, sine = spare[i, i] / length, spare[count, i] / length
                for k in range(i, count + 1):
                    upper, lower = spare[i, k], spare[count, k]
                    spare[i, k], spare[count, k] = (
                        cosine * upper + sine * lower,
                        cosine * lower - sine * upper,
                    )
    for j in range(count - 1, -1, -1):
        rest = spare[j, count]
        for k in range(j + 1, count):
            rest -= spare[j, k] * step[k]
        step[j] = 0.0 if damping[j] == _HELD or spare[j, j] == 0.0 else rest / spare[j, j]


@subkernel
def _misfit(triangle: Floats, count: int, step: Floats) -> float:
    """The sum of squares after a step, if the formula were linear."""
    total = 0.0
    for j in range(count + 1):
        rest = triangle[j, count]
        for k in range(j, count):
            rest -= triangle[j, k] * step[k]
        total += rest * rest
    return total


@subkernel
def _is_redundant(triangle: Floats, column: int) -> bool:
    length = math.sqrt(_dot_columns(triangle, column, column))
    return bool(abs(triangle[column, column]) <= _DEPENDENT * length)


@subkernel
def _dot_columns(triangle: Floats, first: int, later: int) -> float:
    total = 0.0
    for i in range(first + 1):
        total += triangle[i, first] * triangle[i, later]
    return total


@inlined
def _dot(columns: Floats, j: int, k: int) -> float:
    # Four sums, because one would wait for each addition to finish.
    a = b = c = d = 0.0
    for quarter in range(columns.shape[1] // 4):
        i = 4 * quarter
        a += columns[j, i] * columns[k, i]
        b += columns[j, i + 1] * columns[k, i + 1]
        c += columns[j, i + 2] * columns[k, i + 2]
        d += columns[j, i + 3] * columns[k, i + 3]
    return (a + b) + (c + d)
