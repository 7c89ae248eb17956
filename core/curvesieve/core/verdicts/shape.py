"""Where to trace a formula so that no oscillation or spike is missed."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.box_walks import cover_turns
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.features import Feature, features_of, plunges
from curvesieve.core.verdicts.flaws import scan_line
from curvesieve.core.verdicts.neighbourhood import NO_ZONES
from curvesieve.core.verdicts.proof import MOST_FAULTS, Stack, Survey, between_flaws
from curvesieve.core.verdicts.subject import Effort, Subject
from curvesieve.core.verdicts.summits import Summits, into_branches
from curvesieve.core.verdicts.support import Support
from curvesieve.core.verdicts.tracing import Trace, stretches, trace

_FEW_SETTINGS = 10
"""Fewer cannot show a cycle."""
_BATCH = 2048
"""So many settled cells are searched for summits at once."""


@dataclass(frozen=True, eq=False)
class Shape:
    features: list[Feature]
    complete: bool
    """Whether every turn that could reject the formula has been seen."""


def inspect_shape(subject: Subject, evidence: Evidence, proof: Survey) -> Shape:
    """Trace the one input, or lines through measured rows and through the summits in the box."""
    return _Inspection(subject, evidence, proof).run()


class _Inspection:
    def __init__(self, subject: Subject, evidence: Evidence, proof: Survey) -> None:
        self.subject, self.evidence, self.proof = subject, evidence, proof
        self.effort = Effort(subject)
        self.support = Support(subject, evidence)
        self.summits = Summits(subject, evidence)
        self.swing = evidence.thresholds.swing * evidence.span
        self.features: list[Feature] = []
        self.complete = True

    def run(self) -> Shape:
        subject, proof, nearby = self.subject, self.proof, self.evidence.nearby
        several = len(subject.free) > 1
        lines = [
            (point, axis)
            for point in self.evidence.anchors[: None if several else 1]
            for axis in subject.free
        ]
        for point, axis in chain(lines, into_branches(subject, self.evidence) if several else ()):
            if not self.is_rejected():
                self.follow(point, axis)
        # The whole box gets a quick look. Only what lies near the measurements can reject.
        if several and nearby and (not self.cover(proof.pieces, NO_ZONES, 1) or self.features):
            self.complete = proof.complete and self.cover(
                proof.clear_pieces(subject.ranges), nearby.zones, None
            )
        return Shape(self.features, self.complete)

    def is_rejected(self) -> bool:
        return any(feature.is_fault for feature in self.features)

    def follow(self, point: Floats, axis: int) -> Trace:
        """Trace the line through a point and note its features."""
        subject, evidence, limits = self.subject, self.evidence, self.evidence.thresholds
        line, track = subject.ranges.line(point, axis), evidence.tracks[axis]
        crowd = int(max(limits.turns_between + 2, limits.turns_unseen))

        def is_crowded(turns: Floats) -> bool:
            first, last = turns[-crowd], turns[-1]
            too_fast = len(track.settings) < _FEW_SETTINGS or last - first < (crowd - 1) * track.spacing
            return bool(too_fast and track.settings.searchsorted(first) == track.settings.searchsorted(last))

        pieces = self.proof.pieces
        if len(subject.free) > 1 and (self.proof.has_holes or not self.proof.complete):
            # Holes that are no slab were not cut out, and rounding beside them would look like a wave.
            pieces = between_flaws(line, scan_line(subject, self.effort, line, axis, MOST_FAULTS)[0])
        parts = stretches(pieces, line, axis)
        traced = trace(subject, self.effort, line, axis, parts, self.swing, crowd + 2, is_crowded)
        found = features_of(traced, subject, evidence, self.support) + plunges(subject, evidence, line, axis)
        if nearby := evidence.nearby:
            found = [f if nearby.meets(f.box(), subject.free) else replace(f, is_fault=False) for f in found]
        self.features += found
        # With several inputs it is the cover that shows nothing was missed.
        self.complete &= traced.complete or len(subject.free) > 1
        return traced

    def cover(self, pieces: list[Floats], zones: Floats, last_stage: int | None) -> bool:
        """Whether the box could be cut into cells that hide no turn. Lines go through their summits."""
        subject, ranges = self.subject, self.subject.ranges
        effort, stack = Effort(subject), Stack(subject, pieces)
        settled, axes = np.empty((_BATCH, *ranges.box.shape)), np.empty(_BATCH, np.int64)
        tolerance = self.evidence.thresholds.spike_fault * self.evidence.span / 2
        while stack.count and effort.stage != last_stage and not self.is_rejected() and effort.remains():
            machine = subject.machine(max(1, effort.order), max(1, effort.order))
            stack.count, kept = cover_turns(
                machine, effort.fuel, subject.target, stack.cells, stack.count, ranges.grain, zones,
                self.swing, tolerance, settled, axes,
            )  # fmt: skip
            for point, axis in self.summits.among(settled[:kept], axes[:kept]):
                self.climb(point, axis)
        return stack.count == 0

    def climb(self, point: Floats, first: int) -> None:
        """Trace a summit. If it only warns, go on to its very tip by tracing each input in turn."""
        known = len(self.features)
        for axis in [first, *(k for k in self.subject.free if k != first), first]:
            if self.is_rejected():
                return
            turns = self.follow(point, axis).positions[1:-1]
            if len(self.features) == known:
                return
            if len(turns):
                point[axis] = turns[np.abs(turns - point[axis]).argmin()]
