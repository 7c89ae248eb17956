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


def beside(
    evidence: Evidence, axis: int, faults: list[tuple[float, float]], are_all: bool
) -> SafeRange | None:
    """The best stretch between faults on a line, ending at the measurements next to them.

    Unless the faults `are_all` there is, nothing is known beyond the last.
    """
    ends, settings = evidence.ranges.axes[axis], evidence.tracks[axis].settings
    cuts = [-np.inf, *(edge for fault in sorted(faults) for edge in fault), np.inf]
    best, most = None, 1
    for low, high in zip(cuts[::2][: None if are_all else -1], cuts[1::2], strict=False):
        first = int(settings.searchsorted(low, "right") if low > -np.inf else settings.searchsorted(ends.low))
        stop = int(
            settings.searchsorted(high) if high < np.inf else settings.searchsorted(ends.high, "right")
        )
        if stop - first > most:
            start = float(settings[first]) if low > -np.inf else ends.low
            best, most = (
                (ends.name, start, float(settings[stop - 1]) if high < np.inf else ends.high),
                stop - first,
            )
    return best


def narrower_box(subject: Subject, evidence: Evidence, proof: Survey) -> SafeRange | None:
    """The range of one input that is proven to leave a box without flaws, found by halving."""
    best, most = None, 0
    across = {flaw.axis for flaw in proof.faults}
    for axis in sorted(subject.free, key=lambda k: k not in across)[:_MOST_INPUTS]:
        ends, positions = evidence.ranges.axes[axis], evidence.tracks[axis].positions
        for pivot in dict.fromkeys((ends.low, ends.high, float(evidence.ranges.typical[axis]))):
            if proven := _proven_around(subject, proof.pieces, axis, pivot):
                kept = int(np.count_nonzero((proven[0] <= positions) & (positions <= proven[1])))
                if kept > most:
                    best, most = (ends.name, *proven), kept
    return best


def _proven_around(
    subject: Subject, pieces: list[Floats], axis: int, pivot: float
) -> tuple[float, float] | None:
    """The widest sound range of an input that comes from shrinking it towards a value."""
    ends = subject.ranges.axes[axis]

    def shrunk(share: float) -> tuple[float, float]:
        return pivot + share * (ends.low - pivot), pivot + share * (ends.high - pivot)

    def holds(share: float) -> bool:
        low, high = shrunk(share)
        return is_sound(subject, without(without(pieces, axis, -np.inf, low), axis, high, np.inf), 0.1)

    good, bad = _LEAST_KEPT, 1.0
    if not holds(good):
        return None
    for _ in range(_HALVINGS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    low, high = map(rounded_within, shrunk(good - _CLEARANCE), shrunk(good - _CLEARANCE / 2))
    return low, high
