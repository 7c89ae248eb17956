"""The proof that a formula is defined, bounded and continuous over the box of its ranges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.box_walks import next_suspect_cell
from curvesieve.core.numerics.cells import DEPTH
from curvesieve.core.numerics.enclosures import BLAME
from curvesieve.core.numerics.intervals import FLAGS, STEP, TYPED_STEP
from curvesieve.core.verdicts.cancelling import without_holes
from curvesieve.core.verdicts.flaws import Flaw, scan_line
from curvesieve.core.verdicts.limits import approach
from curvesieve.core.verdicts.neighbourhood import NO_ZONES, Neighbourhood
from curvesieve.core.verdicts.ranges import Ranges, without
from curvesieve.core.verdicts.subject import Effort, Subject

MOST_FAULTS = 3
BLURRED = 0.02
"""Within this share of the range from a hole, terms may cancel too nearly for enclosures to be of use."""
_MOST_SUSPECTS, _MOST_PARTS = 40, 1024


@dataclass(frozen=True, eq=False)
class Survey:
    flaws: list[Flaw]
    complete: bool
    """Whether everything but the flaws is proven sound."""
    pieces: list[Floats]
    """The box, less the slabs around flaws in which values are missing or of no use."""
    filled: Sequence[Flaw] = ()
    """The holes of the formula as typed, if another way to write it was surveyed."""

    @property
    def faults(self) -> list[Flaw]:
        return [flaw for flaw in self.flaws if flaw.is_fault]

    @property
    def has_holes(self) -> bool:
        return any(flaw.nature in ("hole", "guarded") for flaw in self.flaws)

    def clear_pieces(self, ranges: Ranges) -> list[Floats]:
        """The pieces, kept well away from the holes that they were cut at."""
        if not self.has_holes:
            return self.pieces
        inward = BLURRED * ranges.grain[:, 1:] * (1, -1)
        pieces = [piece + inward * (piece != ranges.box) for piece in self.pieces]
        return [piece for piece in pieces if (piece[:, 0] <= piece[:, 1]).all()]


class Stack:
    """Cells that wait for a walk."""

    def __init__(self, subject: Subject, boxes: list[Floats]) -> None:
        self.count = len(boxes)
        self.cells = np.empty((self.count + DEPTH * len(subject.free) + 1, *subject.ranges.box.shape))
        if boxes:
            self.cells[: self.count] = boxes


def survey(subject: Subject, most_faults: int | None, nearby: Neighbourhood | None = None) -> Survey:
    """Look for flaws until `most_faults` are found, or for all of them, typed steps included.

    With several inputs one fault is enough, but one that is `nearby` is sought before another is settled for.
    """
    ranges = subject.ranges
    if len(subject.free) > 1:
        whole = _BoxSurvey(subject, most_faults, None).run()
        if not nearby or not whole.faults or any(nearby.meets(f.box(), subject.free) for f in whole.faults):
            return whole
        return replace(whole, flaws=_BoxSurvey(subject, most_faults, nearby).run().faults + whole.flaws)
    axis = subject.free[0] if subject.free else 0
    flaws, complete = scan_line(
        subject, Effort(subject), ranges.line(ranges.typical, axis), axis, most_faults
    )
    return Survey(flaws, complete, between_flaws(ranges.box, flaws))


def prove(subject: Subject, most_faults: int, nearby: Neighbourhood | None = None) -> tuple[Subject, Survey]:
    """A survey, and the subject to go on with: the same curve without its holes, if that settles the matter."""
    proof = survey(subject, most_faults, nearby)
    if proof.complete or proof.faults or len(subject.free) < 2 or not (tree := without_holes(subject.tree)):
        return subject, proof
    smooth = subject.of(tree, subject.scale)
    second = survey(smooth, most_faults, nearby)
    if second.faults:
        # The other form has limits of its own, so a fault counts only where the typed one has it too.
        point, axis = second.faults[0].point(), second.faults[0].axis
        flaws = scan_line(subject, Effort(subject), subject.ranges.line(point, axis), axis, most_faults)[0]
        return subject, replace(proof, flaws=proof.flaws + flaws)
    holes = [flaw for flaw in proof.flaws if flaw.nature in ("hole", "step")]
    return (smooth, replace(second, filled=holes)) if second.complete else (subject, proof)


def between_flaws(box: Floats, flaws: list[Flaw]) -> list[Floats]:
    """The pieces of a box between the flaws of one scan."""
    pieces = [box]
    for flaw in flaws:
        pieces[-1:] = _without_flaw(pieces[-1:], flaw)
    return pieces


def is_sound(subject: Subject, boxes: list[Floats], share: float) -> bool:
    """Whether a small share of the budget proves the boxes free of all flaws but typed steps."""
    effort = Effort(subject, share)
    stack, suspect = Stack(subject, boxes), subject.ranges.box.copy()
    while stack.count and effort.stage < 2 and effort.remains():
        if _next_cell(subject, effort, FLAGS & ~TYPED_STEP, stack, NO_ZONES, suspect):
            return False
    return stack.count == 0


def _next_cell(
    subject: Subject, effort: Effort, mask: int, stack: Stack, zones: Floats, suspect: Floats
) -> int:
    free, grain = np.array(subject.free, np.int64), subject.ranges.grain
    stack.count, flags = next_suspect_cell(
        effort.machine(),
        effort.fuel,
        subject.target,
        mask,
        stack.cells,
        stack.count,
        grain,
        zones,
        free,
        suspect,
    )
    return flags


def _without_flaw(boxes: list[Floats], flaw: Flaw) -> list[Floats]:
    if flaw.has_values:
        return boxes
    return without(boxes, flaw.axis, flaw.low - flaw.margin, flaw.high + flaw.margin)


class _BoxSurvey:
    """The walk over the box finds suspects, and scans of lines through them say what they are.

    A flaw is mostly a surface, which no number of cells can cover. One fault settles the matter. A harmless
    flaw at a fixed value of one input is cut out of the box as a slab, and the walk starts again.
    """

    def __init__(self, subject: Subject, most_faults: int | None, nearby: Neighbourhood | None) -> None:
        self.subject, self.most_faults, self.nearby = subject, most_faults, nearby
        self.zones = nearby.cores if nearby else NO_ZONES
        self.share = 0.1 if nearby else 1.0
        self.line_effort = Effort(subject, self.share)
        self.flaws: list[Flaw] = []
        self.parts = self.pieces = [subject.ranges.box]
        self.scanned: dict[int, list[list[Flaw]]] = {}
        self.mask = FLAGS
        self.doubtful = False

    def run(self) -> Survey:
        subject, effort = self.subject, Effort(self.subject, self.share)
        most = _MOST_SUSPECTS // 4 if self.nearby else _MOST_SUSPECTS
        stack, suspect, suspects = Stack(subject, self.parts), subject.ranges.box.copy(), 0
        while stack.count and suspects < most and effort.remains() and not self.is_settled():
            if flags := _next_cell(subject, effort, self.mask, stack, self.zones, suspect):
                suspects += 1
                axes = subject.inputs_in(flags >> BLAME) or subject.free
                if any(self.cuts_slab(axis, suspect) for axis in axes):
                    stack = Stack(subject, self.parts)
                elif not self.is_settled():
                    self.examine(suspect, axes, flags)
        complete = stack.count == 0 and not self.doubtful and not self.is_settled()
        if not complete:
            # A walk that is stuck in one corner has not seen the rest.
            self.line_effort = Effort(subject, self.share / 4)
            for axis in subject.free:
                if not self.is_settled():
                    self.crossings(axis)
        return Survey(self.flaws, complete, self.pieces)

    def is_settled(self) -> bool:
        return self.most_faults is not None and any(flaw.is_fault for flaw in self.flaws)

    def scan(self, line: Floats, axis: int) -> list[Flaw]:
        flaws = scan_line(self.subject, self.line_effort, line, axis, self.most_faults)[0]
        self.flaws += [f for f in flaws if not self.nearby or self.nearby.meets(f.box(), self.subject.free)]
        return flaws

    def crossings(self, axis: int) -> list[list[Flaw]]:
        """The flaws on a few lines along an input, the first of them through the typical row."""
        if axis not in self.scanned:
            ranges = self.subject.ranges
            lines = [ranges.line(point, axis) for point in (ranges.typical, *ranges.scattered(3))]
            self.scanned[axis] = [self.scan(line, axis) for line in lines if not self.is_settled()]
        return self.scanned[axis]

    def cuts_slab(self, axis: int, suspect: Floats) -> bool:
        """Cut out the suspect if lines along this input meet it at the same value wherever they run."""
        low, high = suspect[axis].tolist()
        met = [
            next((f for f in flaws if f.low <= high and low <= f.high and f.nature != "unresolved"), None)
            for flaws in self.crossings(axis)
        ]
        found = [flaw for flaw in met if flaw]
        if self.is_settled() or len(found) < 3 or len(self.parts) > _MOST_PARTS:
            return False
        slab = max(found, key=lambda flaw: (not flaw.has_values, flaw.margin))
        if slab.is_fault and self.most_faults:
            return False
        self.pieces = _without_flaw(self.pieces, slab)
        self.parts = without(self.parts, axis, slab.low - slab.margin, slab.high + slab.margin)
        return True

    def examine(self, suspect: Floats, axes: list[int], flags: int) -> None:
        """Look at a suspect that is no slab. A harmless point is passed by, and so are typed steps."""
        ranges, explained = self.subject.ranges, False
        if self.nearby:
            row = self.nearby.nearest(suspect[:, 0], self.subject.free).clip(*ranges.box.T)
            for axis in axes:
                self.scan(ranges.line(row, axis), axis)
        for axis in axes:
            line = suspect.copy()
            line[axis] = ranges.box[axis]
            explained |= any(flaw.nature != "unresolved" for flaw in self.scan(line, axis))
            if self.is_settled():
                return
        if flags & STEP:
            # In a corner of the box, as for floor(x*z) at 1 and 1, only the very edge jumps.
            for corner in suspect.T:
                self.scan(ranges.line(corner, axes[0]), axes[0])
        if flags & FLAGS == TYPED_STEP:
            self.mask &= ~TYPED_STEP
            self.doubtful |= self.most_faults is None
            return
        self.doubtful |= not explained
        # Lines along the inputs see nothing of x*z/(x^2 + z^2)^2 at the origin.
        centre = suspect.mean(axis=1)
        for point in ranges.scattered(2):
            limit = approach(self.subject, suspect, point - centre, 1e-13, 0.1)
            if limit and math.isinf(limit.value):
                low, high = suspect[axes[0]].tolist()
                self.flaws.append(Flaw("pole", suspect.copy(), axes[0], low, high, float(centre[axes[0]])))
                return
