"""The search for the columns that reproduce the stated losses."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.importers.listing import spread
from curvesieve.core.importers.losses import LOSSES, Claim, LossCheck
from curvesieve.core.importers.variables import numbered
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress

_BEAM = 12
_GLANCE_ROWS = 24
_MOST_ASSIGNMENTS = 250_000
_CALL_COST = 100_000
_BATCH = 4096


class Budget:
    """Work that may still be done, in steps times rows. Counting work, not time, keeps results repeatable."""

    def __init__(self, progress: Progress, work: float = 1.5e9) -> None:
        self.progress = progress
        self.left = work

    def spend(self, claim: Claim, points: int) -> bool:
        """Pay for evaluating a claim, and say whether there was anything left."""
        self.progress.check()
        self.left -= _CALL_COST + points * (len(claim.program.code) + 5 * len(claim.program.inputs) + 10)
        return self.left > 0


def find_columns(
    check: LossCheck, claims: Sequence[Claim], fixed: Mapping[str, str], budget: Budget
) -> tuple[float, dict[str, str]]:
    """The share of the claims that match, and `fixed` with the columns that were found for other names.

    Each round takes the formula with the fewest open names, tries the columns for those alone, and keeps the
    few mappings that give its loss. A hall of fame brings in about one name at a time, so the cost is near
    names x columns evaluations, where trying whole mappings would cost columns ^ names.
    """
    claims = [claim for claim in claims if claim.program.inputs] or claims
    columns = [name for name in check.data.identifiers if name != check.response]
    beam = [dict(fixed)]
    untried, misses = list(claims), 0
    while misses < 3 and budget.left > 0:
        untried = [claim for claim in untried if not beam[0].keys() >= set(claim.program.inputs)]
        if not untried:
            break
        claim = min(untried, key=lambda c: (len(set(c.program.inputs) - beam[0].keys()), len(c.program.code)))
        untried.remove(claim)
        found = [pair for mapping in beam for pair in _extensions(check, claim, mapping, columns, budget)]
        misses = 0 if found else misses + 1
        if found:
            wider = [mapping for _, mapping in sorted(found, key=lambda pair: pair[0])[: 4 * _BEAM]]
            beam = _best(check, claims, wider, budget)[:_BEAM] if len(wider) > 1 else wider
    testable = spread([claim for claim in claims if beam[0].keys() >= set(claim.program.inputs)], 20)
    for claim in testable:
        budget.spend(claim, check.data.count)
    matches = check.agreement(testable, beam[0]).matches
    return len(matches) / max(len(testable), 1), beam[0]


def _best(
    check: LossCheck, claims: Sequence[Claim], mappings: list[dict[str, str]], budget: Budget
) -> list[dict[str, str]]:
    """The mappings that match the most of the claims which they can be tested on."""
    testable = spread([claim for claim in claims if mappings[0].keys() >= set(claim.program.inputs)], 6)
    counts = [
        len(check.agreement(testable, mapping).matches)
        if all(budget.spend(claim, check.data.count) for claim in testable)
        else 0
        for mapping in mappings
    ]
    return [mapping for mapping, count in zip(mappings, counts, strict=True) if count == max(counts)]


def _extensions(
    check: LossCheck, claim: Claim, mapping: dict[str, str], columns: Sequence[str], budget: Budget
) -> list[tuple[float, dict[str, str]]]:
    """The ways to give the claim's open names a column each that match its loss, with their gaps."""
    if any(mapping[name] not in columns for name in claim.program.inputs if name in mapping):
        return []
    names = sorted((name for name in claim.program.inputs if name not in mapping), key=numbered)
    taken = set(mapping.values())
    free = np.array([i for i, column in enumerate(columns) if column not in taken], np.int64)
    shifted = _shifted(names, mapping, columns)
    every = _assignments(free, len(names))
    allowed = int(np.clip(budget.left / 4 / (_CALL_COST + 40 * check.data.count), 8, max(400, len(columns))))
    found: dict[tuple[int, ...], tuple[float, dict[str, str]]] = {}
    for choices in (shifted, every):
        if len(choices) > 8:
            choices = choices[_by_promise(check, claim, mapping, names, choices, columns, budget)[:allowed]]
        for choice in map(tuple, choices):
            if choice not in found and budget.spend(claim, check.data.count):
                wider = mapping | {name: columns[i] for name, i in zip(names, choice, strict=True)}
                residuals = check.residuals(claim.program, wider)
                gap = (
                    min(gap for _, gap in check.gaps(claim, residuals, residuals.size))
                    if residuals.size
                    else 2
                )
                found[choice] = gap, wider
    # Rounding lets the order of the names decide between equal losses, as those of x0*x1 and x1*x0.
    return [(round(gap, 6), wider) for gap, wider in found.values() if gap <= 1]


def _shifted(names: Sequence[str], mapping: Mapping[str, str], columns: Sequence[str]) -> Ints:
    """The assignments that keep numbered names as far apart as their numbers, the commonest case."""
    numbers = np.array([numbered(name)[1] for name in names])
    if (numbers < 0).any() or len(set(numbers)) < len(numbers):
        return np.empty((0, len(names)), np.int64)
    choices: Ints = np.arange(len(columns) - np.ptp(numbers))[:, np.newaxis] + (numbers - numbers.min())
    taken = [i for i, column in enumerate(columns) if column in mapping.values()]
    return choices[~np.isin(choices, taken).any(axis=1)]


def _assignments(free: Ints, count: int) -> Ints:
    """Every way to pick `count` different columns in order, or none if there are too many."""
    if not 0 < math.perm(len(free), count) <= _MOST_ASSIGNMENTS:
        return np.empty((0, count), np.int64)
    choices = free[:, np.newaxis]
    for _ in range(count - 1):
        rows, added = np.nonzero((choices[:, :, np.newaxis] != free).all(axis=1))
        choices = np.column_stack([choices[rows], free[added]])
    return choices


def _by_promise(
    check: LossCheck,
    claim: Claim,
    mapping: Mapping[str, str],
    names: Sequence[str],
    choices: Ints,
    columns: Sequence[str],
    budget: Budget,
) -> Ints:
    """The choices in order of how near they come to the stated loss on a few rows."""
    measured = np.flatnonzero(np.isfinite(check.measured))
    if not measured.size:
        return np.empty(0, np.int64)
    rows = measured[spread(range(len(measured)), _GLANCE_ROWS)]
    cells = np.array([check.data.input(column)[rows] for column in columns])
    distances: Floats = np.full(len(choices), np.inf)
    for start in range(0, len(choices), _BATCH):
        batch = choices[start : start + _BATCH]
        if not budget.spend(claim, len(batch) * len(rows)):
            break
        values = {name: cells[batch[:, slot]].ravel() for slot, name in enumerate(names)}
        for name in set(claim.program.inputs) - values.keys():
            values[name] = np.tile(check.data.input(mapping[name])[rows], len(batch))
        residuals = evaluate(claim.program, values).reshape(len(batch), -1) - check.measured[rows]
        # A missing cell must not rule a column out.
        residuals[np.isnan(sum(values.values(), np.zeros(1))).reshape(residuals.shape)] = 0.0
        nearest = distances[start : start + _BATCH]
        for loss in (LOSSES[kind] for kind in check.kinds):
            stated = loss.to_size(claim.loss, len(measured)) + 1e-300
            np.fmin(nearest, np.abs(np.log((loss.size(residuals) + 1e-300) / stated)), out=nearest)
    return np.argsort(distances, kind="stable")
