"""Among sets of constants that give the same curve, the one that a reader expects."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.problem import EXACT, SEARCH_ROWS, Curve, Problem
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, Name, Node, names, substitute
from curvesieve.core.numerics.evaluator import evaluate_steps

MAX_NONLINEAR = 16


class Term(NamedTuple):
    """A term's text with its constants numbered, and the places of its nonlinear constants."""

    shape: str
    places: list[int]


def conventional(problem: Problem, optimum: Floats, starts: Mapping[str, float]) -> Floats | None:
    """Equivalent values with positive widths, small phases and like terms in rising order, or as the starts
    have them. None if the optimum is already so. Each change is tried, and kept if the misfit stays the same.
    """
    curve = problem.curve
    if not 0 < len(curve.names) - curve.linear <= MAX_NONLINEAR:
        return None
    terms = added_terms(curve)
    if len(terms) < 2 and not len(curve.turns) and next(_flips(curve, optimum, starts, ()), None) is None:
        return None
    few = problem.thinned(SEARCH_ROWS)
    values = optimum
    reference = few.descend(values[np.newaxis].copy(), 0)[0][0]
    leeway = 1e-9 * reference + 1e-14 * math.sqrt(reference) + EXACT

    def equivalent(changes: Iterable[Floats]) -> Floats:
        trials: Floats = np.array(list(changes)).reshape(-1, len(values))
        # The descent would bring them within the bounds, where the same change would be proposed again.
        trials = trials.compress(curve.allows(trials).all(axis=1), axis=0)
        return trials.compress(np.abs(few.descend(trials, 0)[0] - reference) <= leeway, axis=0)

    for _ in range(4 * MAX_NONLINEAR):
        phases = _phases(few, values)
        changes = equivalent(
            chain(_flips(curve, values, starts, phases), _swaps(curve, values, starts, terms))
        )
        if not len(changes):
            break
        values = changes[0]
    signs = np.array([starts.get(name, 1.0) for name in curve.names[: curve.linear]])
    for k, period in _phases(few, values).items():
        # Half a period only turns the amplitude over, so it is the way to a positive one.
        home = starts.get(curve.names[k], 0.0)
        shifted = np.array([values, values])
        shifted[:, k] = home + (values[k] - home + np.array([0.5, 1]) * period) % period - period / 2
        if len(changes := equivalent(shifted)):
            values = changes[np.sum(changes[:, : curve.linear] * signs > 0, axis=1).argmax()]
    return None if values is optimum else values


def added_terms(curve: Curve) -> list[Term]:
    """The terms of the outermost sum that hold nonlinear constants, from left to right."""
    terms: list[Term] = []
    if len(curve.names) - curve.linear < 2:
        return terms
    pending: list[Node] = [curve.tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Call) and node.function in ("+", "-"):
            pending += node.arguments[::-1]
        elif node is not curve.tree:
            used = [name for name in names(node) if name in curve.names]
            if places := [k for k in map(curve.names.index, used) if k >= curve.linear]:
                anonymous = substitute(node, {name: Name(f"#{k}") for k, name in enumerate(used)})
                terms.append(Term(to_text(anonymous), places))
    return terms


def exchanges(terms: list[Term], values: Floats) -> Iterator[Floats]:
    """The values with those of two unlike terms exchanged, for peaks that sit in each other's place."""
    for one, other in combinations(terms, 2):
        if one.shape != other.shape and len(one.places) == len(other.places):
            exchanged = _exchanged(values, one, other)
            yield exchanged
            # A peak in the wrong place often shrinks to a needle, so it also tries the other's width.
            for a, b in zip(one.places + other.places, other.places + one.places, strict=True):
                borrowed = exchanged.copy()
                borrowed[a] = exchanged[b]
                yield borrowed


def _phases(problem: Problem, values: Floats) -> dict[int, float]:
    """The places of the constants that shift a wave's angle alike on all rows, and the period of each."""
    curve = problem.curve
    if not len(curve.turns):
        return {}
    known = {**problem.columns(), **dict(zip(curve.names, values.tolist(), strict=True))}
    slopes = evaluate_steps(curve.sloped, known, curve.turns[:, 1])
    pairs = zip(curve.turns[:, 0].tolist(), slopes, strict=True)
    return {k: math.tau / abs(slope[0]) for k, slope in pairs if slope[0] and np.ptp(slope) == 0}


def _flips(
    curve: Curve, values: Floats, starts: Mapping[str, float], phases: Collection[int]
) -> Iterator[Floats]:
    """The values with the sign of one or two constants put right. A phase may have either sign."""
    signed = [k for k in range(curve.linear, len(values)) if k not in phases]
    wrong = [k for k in signed if values[k] * starts.get(curve.names[k], 1.0) < 0]
    for chosen in (*combinations(wrong, 1), *combinations(wrong, 2), *product(wrong, phases)):
        flipped = values.copy()
        flipped[list(chosen)] *= -1
        yield flipped


def _swaps(curve: Curve, values: Floats, starts: Mapping[str, float], terms: list[Term]) -> Iterator[Floats]:
    """The values with two like terms that are out of order exchanged."""
    for one, other in combinations(terms, 2):
        a, b = one.places[0], other.places[0]
        first, second = starts.get(curve.names[a]), starts.get(curve.names[b])
        falling = first is not None and second is not None and first > second
        alike = one.shape == other.shape and len(one.places) == len(other.places)
        if alike and values[a] != values[b] and (values[a] > values[b]) != falling:
            yield _exchanged(values, one, other)


def _exchanged(values: Floats, one: Term, other: Term) -> Floats:
    exchanged = values.copy()
    exchanged[one.places + other.places] = values[other.places + one.places]
    return exchanged
