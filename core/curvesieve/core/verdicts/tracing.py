"""The turning points of a formula along a line, found from enclosures so that none hides between samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.line_walks import trace_turns
from curvesieve.core.verdicts.proof import BLURRED
from curvesieve.core.verdicts.subject import Effort, Subject

MOST_TURNS = 20_000
_FINE, _FINE_STAGES = 0.2, 3
"""The first stages follow the curve to this share of the smallest swing, and later ones to all of it."""
_SAMPLES = 1024


@dataclass(frozen=True, eq=False)
class Trace:
    """Peaks and dips in turn. The first and last are the outermost extremes and no turning points."""

    line: Floats
    axis: int
    positions: Floats
    values: Floats
    complete: bool

    @property
    def turns(self) -> int:
        return max(0, len(self.positions) - 2)


def stretches(pieces: list[Floats], line: Floats, axis: int) -> list[tuple[float, float]]:
    """The parts of a line that lie in the pieces, from low to high."""
    if len(line) == 1:
        return [tuple(piece[0].tolist()) for piece in pieces]
    others = np.arange(len(line)) != axis
    held = [p for p in pieces if ((p[:, 0] <= line[:, 0]) & (line[:, 1] <= p[:, 1]))[others].all()]
    return sorted({tuple(piece[axis].tolist()) for piece in held})


def trace(
    subject: Subject,
    effort: Effort,
    line: Floats,
    axis: int,
    parts: list[tuple[float, float]],
    swing: float,
    expected: int,
    suffices: Callable[[Floats], bool],
) -> Trace:
    """Follow the parts of a line as one curve, leaving out swings up to `swing`.

    From `expected` turning points on, `suffices` is now and then shown their positions and may end the trace.
    Where the budget runs out the rest is sampled, which can still show a fault.
    """
    turns, count, cell, complete = np.empty((expected + 2, 2)), 0, line.copy(), True
    finest, width = subject.ranges.grain[axis].tolist()
    ends = subject.ranges.axes[axis]
    for x, stop in parts:
        holes = x if x > ends.low else -math.inf, stop if stop < ends.high else math.inf
        while True:
            if complete and not effort.remains():
                effort, finest, complete = Effort(subject, 0.2), width / _SAMPLES, False
            if not complete and not effort.remains():
                break
            order = effort.order if complete else 0
            machine = subject.machine(order + 1, order + 1 if order else 0, axis)
            tolerance = swing * (_FINE if effort.stage < _FINE_STAGES else 1)
            blurred = BLURRED * width if effort.stage >= _FINE_STAGES else 0.0
            x, count = trace_turns(
                machine,
                effort.fuel,
                subject.target,
                cell,
                axis,
                x,
                stop,
                finest,
                (*holes, blurred),
                swing,
                tolerance,
                turns,
                count,
            )
            if count == len(turns):
                if count > MOST_TURNS or suffices(turns[1:-1, 0]):
                    return Trace(line, axis, turns[:, 0], turns[:, 1], False)
                turns = np.concatenate([turns, np.empty_like(turns)])
            if x >= stop:
                break
    return Trace(line, axis, turns[:count, 0], turns[:count, 1], complete)
