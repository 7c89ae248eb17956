"""Among sets of constants that give the same curve, the one that a reader expects."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.optimum import EXACT, SEARCH_ROWS, Optimum
from curvesieve.core.fitting.problem import Curve, Problem
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, Name, Node, names, substitute

MAX_NONLINEAR = 16


def conventional(problem: Problem, optimum: Optimum, starts: Mapping[str, float]) -> Floats | None:
    """Equivalent values with widths positive and like terms in rising order, or as the starts have them.

    None if the optimum is already so. Each change is tried, and kept only if the misfit stays the same.
    """
    curve = problem.curve
    if not 0 < len(curve.names) - curve.linear <= MAX_NONLINEAR:
        return None
    few = problem.thinned(SEARCH_ROWS)
    values = optimum.values
    reference = few.descend(values[np.newaxis].copy(), 0)[0][0]
    groups = _like_terms(curve)
    for _ in range(4 * MAX_NONLINEAR):
        trials = np.array([*_flips(curve, values, starts), *_swaps(curve, values, starts, groups)])
        if not len(trials):
            break
        trials = trials[((trials >= curve.bounds[0]) & (trials <= curve.bounds[1])).all(axis=1)]
        same = (
            np.abs(few.descend(trials, 0)[0] - reference) <= 1e-9 * reference + 1e-14 * reference**0.5 + EXACT
        )
        if not same.any():
            break
        values = trials[same.argmax()]
    return None if values is optimum.values else values


def _flips(curve: Curve, values: Floats, starts: Mapping[str, float]) -> Iterator[Floats]:
    """The values with the sign of one or two constants put right."""
    wrong = [k for k in range(curve.linear, len(values)) if values[k] * starts.get(curve.names[k], 1.0) < 0]
    for chosen in (*combinations(wrong, 1), *combinations(wrong, 2)):
        flipped = values.copy()
        flipped[list(chosen)] *= -1
        yield flipped


def _swaps(
    curve: Curve, values: Floats, starts: Mapping[str, float], groups: list[list[list[int]]]
) -> Iterator[Floats]:
    """The values with two like terms that are out of order exchanged."""
    for terms in groups:
        for one, other in combinations(terms, 2):
            first, second = (starts.get(curve.names[term[0]]) for term in (one, other))
            falling = first is not None and second is not None and first > second
            if values[one[0]] != values[other[0]] and (values[one[0]] > values[other[0]]) != falling:
                swapped = values.copy()
                swapped[one + other] = values[other + one]
                yield swapped


def _like_terms(curve: Curve) -> list[list[list[int]]]:
    """Groups of added terms of one shape, each term as the places of its nonlinear constants."""
    shapes: dict[str, list[list[int]]] = defaultdict(list)
    pending: list[Node] = [curve.tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Call) and node.function in ("+", "-"):
            pending += node.arguments[::-1]
        elif node is not curve.tree:
            used = [name for name in names(node) if name in curve.names]
            places = [k for k in map(curve.names.index, used) if k >= curve.linear]
            if places:
                shape = to_text(substitute(node, {name: Name(f"#{k}") for k, name in enumerate(used)}))
                shapes[f"{shape} {len(places)}"].append(places)
    return [terms for terms in shapes.values() if len(terms) > 1]
