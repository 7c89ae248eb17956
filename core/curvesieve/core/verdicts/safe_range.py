"""A narrower range of one input that avoids a fault and keeps as many measurements as it can."""

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.proof import Survey, is_sound
from curvesieve.core.verdicts.ranges import without
from curvesieve.core.verdicts.subject import Subject
from curvesieve.core.verdicts.wording import rounded_within

SafeRange = tuple[str, float, float]

_HALVINGS = 6
_LEAST_KEPT = 1 / 16
_CLEARANCE = 0.02
"""A range stops this share short of a fault, since values just beside a pole are of no use either."""
_MOST_INPUTS = 8


def beside(evidence: Evidence, axis: int, faults: list[tuple[float, float]], end: float) -> SafeRange | None:
    """The best stretch up to `end` between faults on a line. It stops at the measurements next to them."""
    ends, settings = evidence.ranges.axes[axis], evidence.tracks[axis].settings
    cuts = [ends.low, *(edge for fault in sorted(faults) for edge in fault), end]
    best, most = None, 1
    for low, high in zip(cuts[::2], cuts[1::2], strict=True):
        first = int(settings.searchsorted(low, "left" if low == ends.low else "right"))
        stop = int(settings.searchsorted(high, "right" if high == ends.high else "left"))
        if stop - first > most:
            start = low if low == ends.low else float(settings[first])
            best, most = (
                (ends.name, start, high if high == ends.high else float(settings[stop - 1])),
                stop - first,
            )
    return best


def narrower_box(subject: Subject, evidence: Evidence, proof: Survey) -> SafeRange | None:
    """The range of one input that is proven to leave a box without flaws, found by halving."""
    best, most = None, 0
    across = {flaw.axis for flaw in proof.faults}
    for axis in sorted(subject.free, key=lambda k: k not in across)[:_MOST_INPUTS]:
        ends, positions = evidence.ranges.axes[axis], evidence.tracks[axis].positions
        for start, goal in ((ends.low, ends.high), (ends.high, ends.low)):
            reach = _proven_reach(subject, proof.pieces, axis, start, goal)
            if reach is not None:
                low, high = sorted((start, reach))
                kept = int(np.count_nonzero((low <= positions) & (positions <= high)))
                if kept > most:
                    best, most = (ends.name, low, high), kept
    return best


def _proven_reach(
    subject: Subject, pieces: list[Floats], axis: int, start: float, goal: float
) -> float | None:
    """How far an input may go from one end of its range towards the other."""

    def holds(share: float) -> bool:
        cut = start + share * (goal - start)
        low, high = (cut, np.inf) if goal > start else (-np.inf, cut)
        return is_sound(subject, without(pieces, axis, low, high), 0.2)

    good, bad = _LEAST_KEPT, 1.0
    if not holds(good):
        return None
    for _ in range(_HALVINGS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return rounded_within(start + (good - _CLEARANCE) * (goal - start), start + good * (goal - start))
