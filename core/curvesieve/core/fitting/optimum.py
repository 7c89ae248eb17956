"""The search for the constants with the least sum of squares: many starts, of which the best go on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.guesses import WAVES, draw_starts
from curvesieve.core.fitting.problem import Problem, pose, prepare_curve
from curvesieve.core.formulas.functions import FUNCTIONS, Primitive
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, names, substitute
from curvesieve.core.numerics.evaluator import evaluate_steps
from curvesieve.core.numerics.program import OPCODES
from curvesieve.core.progress import Progress

SEARCH_ROWS = 300
FINAL_ROWS = 5000
"""Starts are compared on `SEARCH_ROWS` rows and the best few on `FINAL_ROWS`. Only the winner sees all."""
EXACT = 1e-26
"""A sum of squares below this, against the response's 1, is rounding."""
_EFFORT = 3e8
"""Steps times rows times evaluations after which no further round of starts begins."""
_LEVEL = "_inner_"


@dataclass(frozen=True, eq=False)
class Optimum:
    """Where a descent ended, with the triangle of the weighted slopes and residuals there."""

    values: Floats
    squares: float
    triangle: Floats
    converged: bool


def search(problem: Problem, known: Mapping[str, float], progress: Progress) -> Floats:
    """The best values from many starts, in all of which the `known` constants begin as given."""
    curve = problem.curve
    unknown = sum(name not in known for name in curve.names[curve.linear :])
    if not unknown:
        return np.array([known.get(name, 1.0) for name in curve.names], np.float64)
    few = problem.thinned(SEARCH_ROWS)
    waves = any(OPCODES[name] in curve.plain.code[:, 0] for name in WAVES)
    count = min(48 * unknown, 400) + (4 * len(few) + 200) * waves
    kept = min(2 + 4 * unknown, 24) + 8 * waves
    effort = (count + 60 * kept) * len(few) * (len(curve.sloped.code) + len(curve.names) ** 2)
    rounds = max(1, min(2 * unknown, 10, int(_EFFORT / effort)))
    random = np.random.default_rng(0)
    found, sums = np.empty((0, len(curve.names))), np.empty(0)
    for turn in range(rounds):
        progress.check()
        starts = draw_starts(few, count, known, turn)
        if turn == 0:
            starts = np.vstack([starts, *_from_inner_fit(few, known, progress)])
        elif turn % 2 and not known:
            # A best fit is often right but for one peak or wave, so some starts redraw only a part of it.
            mixed = starts[: count // 2]
            np.copyto(mixed, found[0], where=random.random(mixed.shape) < 0.6)
        starts, squares = _race(few, starts, kept)
        found, sums = _best(np.vstack([found, starts]), np.append(sums, squares), 8)
        agreeing = np.count_nonzero(sums <= sums[0] * (1 + 1e-4) + EXACT)
        if sums[0] < EXACT or (sums[0] < math.inf and agreeing >= 3 and turn >= (unknown > 3) + waves):
            break
    if len(few) < len(problem):
        sums = problem.thinned(FINAL_ROWS).descend(found, 20, 1e-8)[0]
    best: Floats = found[sums.argmin()]
    return best


def settle(problem: Problem, start: Floats, progress: Progress, *, project: bool = True) -> Optimum:
    """Descend from one start until the sum of squares stops falling, and finish to the last digits."""
    values = start[np.newaxis].copy()
    # Short runs on long tables keep the job easy to stop.
    size = len(problem) * (len(problem.curve.sloped.code) + len(start) ** 2)
    burst = int(min(100, max(4, 3e8 / size)))
    if len(problem) > 4 * FINAL_ROWS:
        problem.thinned(FINAL_ROWS).descend(values, 200, 1e-10, project=project)
    before, converged = math.inf, False
    for _ in range(20):
        progress.check()
        squares = float(problem.descend(values, burst, 1e-13, project=project)[0][0])
        # Constants may run off along a valley for ever, while the curve has long stopped changing.
        converged = before - squares <= 1e-3 * squares / len(problem) or squares < 1e-20
        if converged or squares == math.inf:
            break
        before = squares
    long = len(problem) > 4 * FINAL_ROWS
    sums, triangle = problem.descend(values, 1 if long else 40, project=False)
    return Optimum(values[0], float(sums[0]), triangle, converged and sums[0] < math.inf)


def _race(problem: Problem, starts: Floats, kept: int) -> tuple[Floats, Floats]:
    """Score all starts, take a few steps from the best, and finish the best of those."""
    order = np.argsort(problem.descend(starts, 0)[0], kind="stable")
    # The very best starts tend to share a basin, so half of the places go to merely good ones.
    spread = np.linspace(kept // 2, max(len(starts) // 3, kept), kept - kept // 2).astype(np.int64)
    starts = starts[np.concatenate([order[: kept // 2], order[spread]])]
    starts = _best(starts, problem.descend(starts, 12, 1e-5)[0], max(3, kept // 3))[0]
    return starts, problem.descend(starts, 60, 1e-8)[0]


def _best(starts: Floats, squares: Floats, count: int) -> tuple[Floats, Floats]:
    order = np.argsort(squares, kind="stable")[:count]
    return starts[order], squares[order]


def _from_inner_fit(problem: Problem, known: Mapping[str, float], progress: Progress) -> list[Floats]:
    """A start from undoing the outer functions, as on log paper, where that makes more constants linear."""
    curve = problem.curve
    inner: Node = curve.tree
    undone: Node = Name(_LEVEL)
    while isinstance(inner, Call):
        function = FUNCTIONS[inner.function]
        slots = [i for i, part in enumerate(inner.arguments) if names(part).keys() & curve.names]
        if len(slots) != 1 or not isinstance(function, Primitive) or not function.inverses:
            break
        parts = dict(zip("abc", inner.arguments, strict=False))
        undone = substitute(template(function.inverses[slots[0]]), {**parts, "y": undone})
        inner = inner.arguments[slots[0]]
    if inner is curve.tree:
        return []
    free = [Constant(name, None, *bounds) for name, bounds in zip(curve.names, curve.bounds.T, strict=True)]
    straight = prepare_curve(inner, curve.plain.inputs, free)
    if straight.linear <= curve.linear:
        return []
    levels, stretch = rescaled(undone, _LEVEL, problem.columns(), problem.response)
    usable = np.isfinite(levels) & (stretch > 0)
    if np.count_nonzero(usable) <= len(free):
        return []
    columns = {name: values[usable] for name, values in problem.columns().items()}
    easier = pose(straight, columns, levels[usable], problem.scales[usable] / stretch[usable])
    values = search(easier, known, progress)[np.newaxis]
    easier.descend(values, 0)
    return [values[:, [straight.names.index(name) for name in curve.names]]]


def rescaled(scale: Node, name: str, inputs: Mapping[str, Floats], response: Floats) -> tuple[Floats, Floats]:
    """A function of the response, which it calls `name`, and how much it stretches an error on each row."""
    curve = prepare_curve(scale, list(inputs), [Constant(name)])
    rows = evaluate_steps(curve.sloped, {**inputs, name: response}, curve.outputs)
    return rows[1], np.where(np.isfinite(rows[0]), np.abs(rows[0]), 0.0)
