"""The search for the constants with the least sum of squares: many starts, of which the best go on."""

import math
from collections.abc import Mapping

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.guesses import draw_starts, strongest_cycles
from curvesieve.core.fitting.long_tables import from_sample, refine
from curvesieve.core.fitting.problem import EXACT, FINAL_ROWS, SEARCH_ROWS, SPELL, Optimum, Problem
from curvesieve.core.fitting.straightening import straightened
from curvesieve.core.fitting.symmetry import Term, added_terms, exchanges
from curvesieve.core.progress import Progress

WILD_COST = 25
"""The residual variances that a pole or a very fast wave must save before it is believed."""
SHORT_RUN = 12
"""The steps that each promising start gets before the field is cut again."""
_COMPARED = 120
_PURSUITS = 2
_POLISHED_ROWS = 1000
_MAX_PURSUED = 10
_EFFORT = 1.5e9
"""Steps times rows times evaluations after which no further round of starts begins."""


def search(problem: Problem, known: Mapping[str, float], progress: Progress) -> Floats:
    """The best values from many starts, in all of which the `known` constants begin as given."""
    curve = problem.curve
    unknown = sum(name not in known for name in curve.names[curve.linear :])
    if not unknown:
        return np.array([known.get(name, 1.0) for name in curve.names], np.float64)
    few = problem.thinned(SEARCH_ROWS)
    waves = bool(len(curve.angles))
    cycles = strongest_cycles(problem) if waves else []
    terms = added_terms(curve)
    count = min(64 + 64 * unknown, 500) + (2 * len(few) + 200) * waves
    kept = min(4 + 4 * unknown, 28) + 8 * waves
    effort = (count + 60 * kept) * few.work
    # Several terms or a wave make wide false basins, so agreement must outlast rounds that bring no gain.
    patience = 3 if unknown > 1 and len(terms) > 1 else int(waves or unknown > 3)
    random = np.random.default_rng(0)
    found, sums, record, quiet = np.empty((0, len(curve.names))), np.empty(0), math.inf, 0
    for turn in range(max(1, min(2 + 2 * unknown, 10, int(_EFFORT / effort)))):
        starts = draw_starts(few, count, known, turn, cycles)
        if turn == 0:
            starts = np.vstack([starts, *_from_straightened(few, known, progress)])
        elif (turn % 2 or len(terms) > 1) and not known:
            _graft(starts[: count // 2], found[0], terms, random)
        if 1 < len(terms) <= _MAX_PURSUED:
            starts = np.vstack([starts, _pursue(few, starts[count // 2 :], terms, random, progress)])
        starts, squares = _race(few, starts, kept, progress)
        if not known and (swaps := list(exchanges(terms, starts[squares.argmin()]))[:kept]):
            swapped = np.array(swaps)
            squares = np.append(squares, _scores(few, swapped, 40, 1e-8, progress))
            starts = np.vstack([starts, swapped])
        found, sums = _best(np.vstack([found, starts]), np.append(sums, squares), 8)
        quiet = 0 if sums[0] < 0.999 * record else quiet + 1
        record = sums[0]
        agreeing = np.count_nonzero(sums <= record * (1 + 1e-4) + EXACT)
        if record < EXACT or quiet >= patience + 2 * (agreeing < 3 or record == math.inf):
            break
    if len(few) < len(problem):
        found = found[np.append(True, sums[1:] > sums[:-1] * (1 + 1e-6))]
        sums = _scores(problem.thinned(FINAL_ROWS), found, 20, 1e-8, progress) if len(found) > 1 else sums[:1]
    best: Floats = found[sums.argmin()]
    return best


def settle(problem: Problem, start: Floats, progress: Progress) -> Optimum:
    """Descend from one start until the sum of squares stops falling; on a short table, to the last digits."""
    if (near := from_sample(problem, start)) is not None:
        if (refined := refine(problem, near, progress)).converged:
            return refined
        start = refined.values
    values = start[np.newaxis].copy()
    is_long = len(problem) > 4 * FINAL_ROWS
    # Short runs on long tables keep the job easy to stop, and soon show when more of them would not pay.
    burst = min(15 if is_long else 100, max(4, 3 * SPELL // problem.work))
    # The share of the sum that is left to gain when the constants are 1e-4 standard errors off.
    tolerance = max(1e-8 / len(problem), 1e-11 * is_long)
    before = math.inf
    for _ in range(60 if is_long else 20):
        progress.check()
        sums, triangle = problem.descend(values, burst, tolerance)
        squares = float(sums[0])
        if squares == math.inf:
            return Optimum(values[0], squares, triangle, False)
        level = triangle[-1, -1] ** 2 >= (1 - tolerance) * squares
        # Constants may run off along a valley for ever, while the curve has long stopped changing.
        stalled = before - squares <= max(1e-3 / len(problem), 1e-6 * is_long) * squares
        if converged := bool(level or stalled or squares < 1e-20):
            break
        before = squares
    if is_long or (level and len(problem) > _POLISHED_ROWS):
        return Optimum(values[0], squares, triangle, converged)
    sums, triangle = problem.descend(values, min(burst, 40), project=False)
    return Optimum(values[0], float(sums[0]), triangle, converged and bool(sums[0] < math.inf))


def share_a_basin(problem: Problem, one: Floats, other: Floats) -> bool:
    """Whether two starts lead to one optimum on the rows that starts are compared on."""
    sums = problem.thinned(SEARCH_ROWS).descend(np.array([one, other]), 20, 1e-8)[0]
    return bool(np.ptp(sums) <= 1e-6 * sums.min() + EXACT)


def _graft(starts: Floats, best: Floats, terms: list[Term], random: np.random.Generator) -> None:
    """Keep only a part of each start and take the rest from the best fit, which may lack just one peak."""
    fresh = random.random(starts.shape) < 0.4
    if len(terms) > 1:
        for k, term in enumerate(terms):
            fresh[k :: len(terms) + 1] = np.isin(np.arange(len(best)), term.places)
    stocks = np.array([best, *exchanges(terms, best)])
    np.copyto(starts, stocks[random.integers(len(stocks), size=len(starts))], where=~fresh)


def _pursue(
    problem: Problem, starts: Floats, terms: list[Term], random: np.random.Generator, progress: Progress
) -> Floats:
    """A few starts built a term at a time, each taking whichever of the drawn values then fits best.

    Drawing all terms right at once is as unlikely as the product of the chances for each.
    """
    built = starts[:_PURSUITS].copy()
    for values in built:
        for k in random.permutation(len(terms)):
            trials = np.tile(values, (len(starts), 1))
            trials[:, terms[k].places] = starts[:, terms[k].places]
            values[:] = trials[_scores(problem, trials, 0, 0.0, progress).argmin()]
    return built


def _race(problem: Problem, starts: Floats, kept: int, progress: Progress) -> tuple[Floats, Floats]:
    """Score all starts, take a few steps from the best, and finish the best of those."""
    starts = _best(starts, _scores(problem, starts, 0, 0.0, progress), _COMPARED)[0]
    # The very best starts tend to share a basin, so the other places go to those far from any better start.
    apart = _isolation(starts[:, problem.curve.linear :])
    apart[: kept // 3] = math.inf
    starts = starts[np.argsort(-apart, kind="stable")[:kept]]
    starts = _best(starts, _scores(problem, starts, SHORT_RUN, 1e-5, progress), max(3, kept // 3))[0]
    return starts, _scores(problem, starts, 60, 1e-8, progress)


def _isolation(starts: Floats) -> Floats:
    """The squared distance from each start to the nearest earlier one, in ranks, which have no units."""
    ranks = starts.argsort(axis=0).argsort(axis=0).astype(np.float64)
    lengths = np.sum(ranks**2, axis=1)
    distances = lengths[:, np.newaxis] + lengths - 2 * np.einsum("ik,jk", ranks, ranks)
    return np.asarray(distances.min(axis=1, where=np.tri(len(starts), k=-1, dtype=bool), initial=math.inf))


def _scores(
    problem: Problem, starts: Floats, iterations: int, tolerance: float, progress: Progress
) -> Floats:
    """Descend from each start, and give the sums of squares, raised for wild curves.

    A pole beside a zero can absorb the error of one setting, and on evenly spaced settings a fast wave fits
    exactly as well as a slow one. So a small gain is no evidence for either.
    """
    squares, count = np.empty(len(starts)), max(1, SPELL // (problem.work * (1 + iterations)))
    for first in range(0, len(starts), count):
        progress.check()
        squares[first : first + count] = problem.descend(
            starts[first : first + count], iterations, tolerance
        )[0]
    penalty = 1 + WILD_COST / max(len(problem) - len(problem.curve.names), 1)
    return np.where(problem.is_wild(starts), (squares + EXACT) * penalty, squares)


def _best(starts: Floats, squares: Floats, count: int) -> tuple[Floats, Floats]:
    order = np.argsort(squares, kind="stable")[:count]
    return starts[order], squares[order]


def _from_straightened(problem: Problem, known: Mapping[str, float], progress: Progress) -> list[Floats]:
    """Starts from rearrangements of the formula in which more constants are linear."""
    starts = []
    for easier in straightened(problem):
        values = search(easier, known, progress)[np.newaxis]
        easier.descend(values, 0)
        starts.append(values[:, [easier.curve.names.index(name) for name in problem.curve.names]])
    return starts
