"""A formula's lowest and highest value in range, and where it meets a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import call
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.intervals import STEP, TYPED_STEP
from curvesieve.core.progress import Progress
from curvesieve.core.verdicts.flaws import LineScan
from curvesieve.core.verdicts.limits import sides
from curvesieve.core.verdicts.lowest import find_lowest
from curvesieve.core.verdicts.proof import Survey, prove
from curvesieve.core.verdicts.ranges import Ranges, build_ranges, point_box, point_on
from curvesieve.core.verdicts.subject import Effort, Subject, prepare
from curvesieve.core.verdicts.wording import places, rounded_within, stretch

MOST_SOLUTIONS = 100
_SOUGHT, _PROVEN = 1e-12, 1e-6
"""Extremes are sought to the first share of the formula's spread, and called proven within the second."""
_MOST_FAULTS = 50
_EFFORT = 2
_SAMPLES = np.linspace(0.013, 0.979, 9)


@dataclass(frozen=True)
class Extreme:
    """The formula takes `value` at `at`, and is proven never to pass `bound`."""

    value: float
    at: Mapping[str, float]
    bound: float
    proven: bool
    """Whether `value` and `bound` agree to six digits of the formula's spread, or as rounding allows."""


@dataclass(frozen=True)
class Extremes:
    """Where one is missing or not proven, `note` says why in plain words."""

    minimum: Extreme | None
    maximum: Extreme | None
    note: str = ""


@dataclass(frozen=True)
class Solutions:
    """Values of the input in rising order. Unless they are all there is, `note` says what is left out."""

    values: tuple[float, ...]
    complete: bool = True
    note: str = ""


def extremes(formula: Formula, axes: Sequence[Axis], progress: Progress | None = None) -> Extremes:
    """The minimum and maximum over the part of the ranges in which the formula is defined."""
    subject, proof = prove(_scaled(formula, build_ranges(axes), progress), _MOST_FAULTS)
    endless = _endless(subject, proof)
    found: list[Extreme | None] = []
    notes = []
    for sign, name, verb in ((1, "minimum", "falls"), (-1, "maximum", "rises")):
        extreme = None if sign in endless else _extreme(subject, proof, sign)
        found.append(extreme)
        if sign in endless:
            notes.append(f"There is no {name}: the formula {verb} {endless[sign]}.")
        elif extreme and not extreme.proven:
            notes.append(f"The {name} is the best found, and not proven.")
    if not any(found) and not notes:
        notes.append("The formula has no value in this range.")
    elif any(found) and any(flaw.nature == "undefined" for flaw in proof.flaws):
        notes.append("Where the formula is undefined is left out.")
    return Extremes(found[0], found[1], " ".join(notes))


def _scaled(formula: Formula, ranges: Ranges, progress: Progress | None) -> Subject:
    """Without measurements, the spread of the formula's own usual values says what is small."""
    subject = prepare(formula, ranges, 1, _EFFORT, progress)
    values = subject.probe(point_box(ranges.scattered(64)))[:, 3]
    if len(values := values[np.abs(values) < 1e300]):
        low, high = np.quantile(values, [0.1, 0.9]).tolist()
        subject.scale = max(high - low, 1e-6 * abs(high)) or 1.0
    return subject


def _endless(subject: Subject, proof: Survey) -> dict[int, str]:
    """How and where the formula comes to have no minimum (1) or no maximum (-1)."""
    endless: dict[int, str] = {}
    for flaw in proof.faults:
        limits = sides(subject, flaw.line, flaw.axis, flaw.low, flaw.high)
        edges = (flaw.position,) * 2 if flaw.nature == "pole" else (flaw.low, flaw.high)
        heads = [(limit.value, edge) for limit, edge in zip(limits, edges, strict=True) if limit]
        if flaw.nature == "overflow" or (flaw.nature == "pole" and not any(math.isinf(v) for v, _ in heads)):
            heads = [(float(subject.along(flaw.line, flaw.axis, [flaw.position])[0, 3]), flaw.position)]
        for value, edge in heads:
            if math.isinf(value):
                where = places(subject.ranges.axes, point_on(flaw.line, flaw.axis, edge), subject.free)
                how = "beyond what can be computed" if flaw.nature == "overflow" else "without bound"
                endless.setdefault(1 if value < 0 else -1, f"{how} at {where}" if where else how)
    return endless


def _extreme(subject: Subject, proof: Survey, sign: int) -> Extreme | None:
    # The very edge of an undefined stretch is often where the extreme lies, as for sqrt(x) at 0.
    edges_count = all(flaw.nature == "undefined" or flaw.has_values for flaw in proof.flaws)
    boxes = [subject.ranges.box] if edges_count else proof.pieces
    lowest = find_lowest(subject, boxes, sign, _SOUGHT * subject.scale, 1e-14)
    if lowest.value == math.inf:
        return None
    point, value = _tidied(subject, lowest.point, sign)
    low, high = subject.probe(point_box(lowest.point[np.newaxis]))[0, :2].tolist()
    allowed = _PROVEN * max(subject.scale, 1e-3 * abs(value)) + min(4 * (high - low), 1e-3 * abs(value))
    proven = lowest.value - lowest.bound <= allowed
    # With several inputs a survey ends at its first fault, and then nothing has been cut out.
    proven &= len(subject.free) > 1 or all(flaw.nature != "unresolved" for flaw in proof.flaws)
    # A curve can near a hole so slowly, as 1/ln(x) does at 0, that what is cut out around it matters.
    for hole in (flaw.point() for flaw in proof.flaws if flaw.nature == "hole"):
        reached = float(subject.values(hole[:, np.newaxis])[0])
        if -math.inf < sign * reached < sign * value - allowed:
            point, value, proven = hole, reached, False
    return Extreme(value, subject.ranges.named(point), sign * min(lowest.bound, sign * value), proven)


def _tidied(subject: Subject, point: Floats, sign: int) -> tuple[Floats, float]:
    """Rounder coordinates, as far as they make the value no worse, and that value."""
    point, value = point.copy(), float(subject.probe(point_box(point[np.newaxis]))[0, 3])
    for axis in subject.free:
        ends, x = subject.ranges.axes[axis], float(point[axis])
        tried = [ends.low, ends.high, 0.0, significant(x, 3), significant(x, 6)]
        tried = [
            y for y in tried if ends.low <= y <= ends.high and abs(y - x) <= 1e-4 * (ends.high - ends.low)
        ]
        for y, (*_, flags, reached) in zip(
            tried, subject.along(point_box(point), axis, tried).tolist(), strict=True
        ):
            if not flags and sign * reached <= sign * value:
                point[axis], value = y, reached
                break
    return point, value


def solve(
    formula: Formula, axis: Axis, others: Mapping[str, float], target: float, progress: Progress | None = None
) -> Solutions:
    """Every value of one input in its range at which the formula meets a target. Poles and jumps do not."""
    if not math.isfinite(target):
        raise InputError(f"The target must be a finite number, not {target:g}.")
    fixed = [Axis(name, value, value) for name, value in others.items() if name != axis.name]
    ranges = build_ranges([axis, *fixed])
    side = replace(formula, tree=call("sign", call("-", formula.tree, float(target))))
    subject = prepare(side, ranges, 1, _EFFORT, progress)
    miss = subject.about(int(subject.program.code[subject.target, 1]), _scaled(formula, ranges, None).scale)
    crossings, complete = _crossings(subject, miss)
    notes = []
    # Where the formula stays at the target, only the ends of that stretch are suspects.
    cuts = sorted({axis.low, *crossings, axis.high}) if complete else crossings
    for low, high in pairwise(cuts):
        if _stays(miss, low, high):
            crossings += [low, high]
            notes = [f"The formula stays at the target {stretch(axis, low, high)}."]
    ends = ranges.box[0]
    crossings += ends[miss.along(ranges.box, 0, ends)[:, 3] == 0].tolist()
    if not complete:
        notes.append("There may be more solutions; narrow the range to see them.")
    return Solutions(tuple(sorted(set(map(float, crossings)))), not notes, " ".join(notes))


def _crossings(side: Subject, miss: Subject) -> tuple[list[float], bool]:
    """The roots among the stretches where the sign of the miss may change, and whether those are all."""
    scan = LineScan(side, Effort(side), side.ranges.box, 0, STEP | TYPED_STEP)
    roots: list[float] = []
    for low, high, *_ in scan:
        roots += _roots_in(miss, low, high)
        if len(roots) >= MOST_SOLUTIONS:
            break
    return roots, scan.finished


def _stays(miss: Subject, low: float, high: float) -> bool:
    """Whether the formula is at the target, but for rounding, all along a stretch of some length."""
    if high - low <= 1e-2 * miss.ranges.extent(0, high):
        return False
    bounds = miss.along(miss.ranges.box, 0, low + (high - low) * _SAMPLES)
    return bool(
        ((bounds[:, 0] <= 0) & (bounds[:, 1] >= 0) & (np.abs(bounds[:, 3]) <= _PROVEN * miss.scale)).all()
    )


def _roots_in(miss: Subject, low: float, high: float) -> list[float]:
    ranges = miss.ranges
    inside = np.append(0.0 if low <= 0 <= high else rounded_within(low, high), np.linspace(low, high, 33))
    rows = miss.along(ranges.box, 0, inside)
    misses = np.nan_to_num(np.abs(rows[:, 3]), nan=math.inf)
    cell = ranges.box.copy()
    cell[0] = low, high
    continuous = not miss.probe(cell[np.newaxis])[0, 2]
    if not continuous and not misses.min() <= 1e-9 * miss.scale:
        return []
    if _stays(miss, low, high):
        return [low, high]
    return [float(inside[0 if misses[0] <= misses.min() + 1e-15 * miss.scale else misses.argmin()])]
