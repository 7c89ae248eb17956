"""What is wrong at the stretches of a line that interval arithmetic cannot clear."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.numerics.intervals import CLASH, EMPTY, FLAGS, POLE, STEP, TYPED_STEP
from curvesieve.core.numerics.line_walks import Suspect, next_suspect
from curvesieve.core.verdicts.limits import sides
from curvesieve.core.verdicts.ranges import point_on
from curvesieve.core.verdicts.subject import Effort, Subject

Nature = Literal[
    "pole", "overflow", "undefined", "jump", "restless", "step", "hole", "guarded", "seam", "unresolved"
]
"""`restless` swings without a limit, a `step` was typed with `if`, and a `hole` is a single point with a
limit. A `guarded` point is a hole that the formula fills itself, and a `seam` turned out to be continuous."""
FAULTS = ("pole", "overflow", "undefined", "jump", "restless")

SMALLEST_JUMP = 1e-10
"""As a share of the span."""
_SMALLEST_STEP = 1e-6
_POINT = 1e-6
"""Rounding may blur a single point over this share of the range."""
_MARGIN, _MOST_BLUR = 1e-10, 1e-3
_MOST_STEPS, _MOST_SEAMS = 3, 60
_CLASSIFYING = 6000
"""The steps that take as long as looking at one suspect."""
_INSIDE, _UNEVEN = np.linspace(0, 1, 33), np.linspace(0.00137, 0.99871, 129)


@dataclass(frozen=True, eq=False)
class Flaw:
    """From `low` to `high` on a line along the input `axis`."""

    nature: Nature
    line: Floats
    axis: int
    low: float
    high: float
    position: float
    size: float = 0.0
    """The height of a jump, or the limit at a hole."""
    margin: float = 0.0
    """How far to either side the values are of no use."""

    @property
    def is_fault(self) -> bool:
        return self.nature in FAULTS

    @property
    def has_values(self) -> bool:
        return self.nature in ("jump", "step", "seam")

    def point(self) -> Floats:
        return point_on(self.line, self.axis, self.position)

    def box(self) -> Floats:
        """The part of the line that it covers."""
        box = self.line.copy()
        box[self.axis] = self.low, self.high
        return box


class LineScan:
    """The stretches of a line that keep a flag of `mask`, from low to high, while the effort lasts."""

    def __init__(self, subject: Subject, effort: Effort, line: Floats, axis: int, mask: int) -> None:
        self._subject, self._effort, self._cell, self._axis = subject, effort, line.copy(), axis
        self.mask = mask
        self.reached, self.stop = line[axis].tolist()
        self.finished = False

    def __iter__(self) -> Iterator[Suspect]:
        subject, effort, first_width = self._subject, self._effort, math.inf
        # A suspect that the fuel cuts short is begun again, so it gets a whole stage at once.
        while not self.finished and effort.remains(math.inf):
            self.reached, suspect = next_suspect(
                effort.machine(), subject.plain, effort.fuel, subject.target, self.mask, self._cell,
                subject.ranges.grain, self._axis, self.reached, self.stop, first_width,
            )  # fmt: skip
            self.finished = self.reached >= self.stop
            if suspect[-1]:
                effort.fuel[0] -= _CLASSIFYING
                first_width = self.reached - suspect[1]
                yield suspect


def scan_line(
    subject: Subject, effort: Effort, line: Floats, axis: int, most_faults: int | None
) -> tuple[list[Flaw], bool]:
    """The flaws from low to high, and whether the rest of the line is proven sound.

    With `most_faults` the scan ends at that many, and passes typed steps by once it has met a few.
    """
    scan, faults, steps = LineScan(subject, effort, line, axis, FLAGS), 0, 0
    flaws: list[Flaw] = []
    for suspect in scan:
        flaws.append(flaw := _classify(subject, line, axis, suspect))
        faults += flaw.is_fault
        steps += flaw.nature == "step"
        if faults == most_faults:
            break
        if most_faults and (steps >= _MOST_STEPS or len(flaws) >= _MOST_SEAMS):
            scan.mask &= ~TYPED_STEP
    if not scan.finished and not faults:
        flaws += _sampled(subject, line, axis, scan.reached, scan.stop)
    return flaws, scan.finished and all(flaw.nature != "unresolved" for flaw in flaws)


def _sampled(subject: Subject, line: Floats, axis: int, start: float, stop: float) -> list[Flaw]:
    """What is left when the budget runs out can still be shown to fail."""
    positions = start + (stop - start) * _UNEVEN
    rows = subject.along(line, axis, positions)
    failed = np.append(np.isnan(rows[:, 3]) & (rows[:, 2].astype(np.int64) & POLE == 0), False)
    first = int(failed.argmax())
    run = positions[first : first + int(failed[first:].argmin())].tolist()
    return [Flaw("undefined", line, axis, run[0], run[-1], run[len(run) // 2])] if len(run) > 1 else []


def _classify(subject: Subject, line: Floats, axis: int, suspect: Suspect) -> Flaw:
    low, high, pole, lost, bottom, top, flags = suspect
    ranges, ends = subject.ranges, subject.ranges.axes[axis]
    middle = low / 2 + high / 2
    atom, extent = ranges.atom(axis, middle), ranges.extent(axis, middle)
    is_point = high - low <= max(_POINT * extent, 16 * atom)
    position = _roundest(low, high, pole if flags & POLE else middle, is_point)
    at_one_end = (low == ends.low) != (high == ends.high)

    def flaw(nature: Nature, size: float = 0.0, margin: float = 0.0, at: float = position) -> Flaw:
        return Flaw(nature, line, axis, low, high, at, size, max(margin, _MARGIN * extent))

    # At an end of the range, rounding alone can put a few numbers outside a domain: 0.01 - 0.1^2.
    if flags & EMPTY and (lost > 16 * atom or not at_one_end):
        # Off the middle, which may be one of the whole numbers at which (-2)^x does have a value.
        return flaw("undefined", at=low + 0.4871 * (high - low))
    bounded = top - bottom < math.inf
    plain_pole = not bounded and flags & (POLE | CLASH | STEP | TYPED_STEP) == POLE
    if plain_pole and is_point:
        return flaw("pole")
    inside = np.append(np.minimum(low + (high - low) * _INSIDE, high), position)
    probed = subject.along(line, axis, inside)
    values = probed[:, 3]
    failed = inside[~np.isfinite(values)]
    if len(failed) and (
        not is_point or ends.low == ends.high or (not flags & POLE and len(set(failed)) > 16)
    ):
        if flags & POLE and flags & CLASH and len(subject.free) > 1 and (low, high) == (ends.low, ends.high):
            return flaw("unresolved")  # The line may run along a face of holes.
        if np.isnan(values).any():
            return flaw("undefined", at=float(failed[len(failed) // 2]))
        return flaw("pole") if flags & POLE else flaw("overflow", at=float(failed[len(failed) // 2]))
    limits = [limit for limit in sides(subject, line, axis, low, high) if limit]
    if not bounded and any(not math.isfinite(limit.value) for limit in limits):
        return flaw("pole")
    if not is_point:
        return flaw("unresolved")
    typed = flags & (STEP | TYPED_STEP) == TYPED_STEP
    tolerance = (_SMALLEST_STEP if typed else SMALLEST_JUMP) * subject.scale
    if top - bottom > tolerance and any(math.isnan(limit.value) for limit in limits):
        return flaw("restless")
    # A bounded curve that seemed to head for a pole only settles very slowly.
    levels = [(limit.value, limit.error) for limit in limits if math.isfinite(limit.value)]
    if flags & (STEP | TYPED_STEP) and len(levels) == len(limits):
        # A single point can stand apart from equal limits. Values that rounding blurs say nothing.
        levels[1:1] = [
            (value, 0.0)
            for below, above, doubts, value in probed.tolist()
            if int(doubts) in (STEP, TYPED_STEP) or (not doubts and above - below <= tolerance)
        ]
    if levels:
        heights = [level for level, _ in levels]
        allowed = tolerance + 4 * max(error for _, error in levels) + 1e-14 * max(map(abs, heights))
        if max(heights) - min(heights) > allowed:
            across = heights[-1] - heights[0]
            size = across if abs(across) > allowed else max(heights) - min(heights)
            return flaw("step" if typed else "jump", size)
    # Rounding that blurs more than this shows in the curve, so it must not be excused.
    clearance = min(max((limit.clearance for limit in limits), default=0), _MOST_BLUR * extent)
    if len(failed) or flags & (POLE | STEP | TYPED_STEP) == POLE:
        value, error = levels[0] if levels else (math.nan, 0)
        return flaw("hole", 0.0 if abs(value) <= 2 * error else value, clearance)
    return flaw("seam" if bounded else "guarded", margin=clearance)


def _roundest(low: float, high: float, estimate: float, is_point: bool) -> float:
    """A round number that a narrow stretch holds, since that is where a user put it."""
    if is_point and low <= 0 <= high:
        return 0.0
    candidates = (significant(estimate, digits) for digits in ((6, 12) if is_point else (12,)))
    return next((number for number in candidates if low <= number <= high), estimate)
