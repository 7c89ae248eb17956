"""Oscillations and spikes on one traced line, judged against the measurements."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.numerics.evaluator import evaluate, evaluate_steps
from curvesieve.core.numerics.program import NUMBER, OPCODES
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.subject import Subject
from curvesieve.core.verdicts.support import Support, Swings
from curvesieve.core.verdicts.tracing import Trace

_GUARD, _GUARD_SHARE = 1e-5, 1e-4
"""A guard is an added constant no larger than the first, and than this share of what it is added to."""
_FEW_TURNS = 20
_SUMS = OPCODES["+"], OPCODES["-"]


@dataclass(frozen=True, eq=False)
class Feature:
    """`crowded` turns lie in one gap between settings, `unseen` ones anywhere. A guard caps a `plunge`."""

    nature: Literal["crowded", "unseen", "spike", "plunge"]
    line: Floats
    axis: int
    low: float
    high: float
    position: float
    value: float
    size: float
    """The largest swing, or how far a spike leaves its band, with the sign of its direction."""
    is_fault: bool = True
    turns: int = 1
    counted_all: bool = True

    def box(self) -> Floats:
        """The point where it shows best."""
        box = self.line.copy()
        box[self.axis] = self.position
        return box


def features_of(trace: Trace, subject: Subject, evidence: Evidence, support: Support) -> list[Feature]:
    """The oscillations and spikes of a trace."""
    return _Turns(trace, subject, evidence, support).features() if trace.turns else []


def prominences(values: Floats, ends: Floats, is_peak: Bools) -> Floats:
    """Two rows: how far peaks and dips leave the band of the `ends` of their gap, and of their bin."""
    with np.errstate(all="ignore"):
        beyond = np.where(is_peak, values - ends, ends - values)
        return np.minimum(beyond[::2], beyond[1::2])


class _Turns:
    """Turn i is extreme i + 1 of the trace, between swings i and i + 1."""

    def __init__(self, trace: Trace, subject: Subject, evidence: Evidence, support: Support) -> None:
        self.trace, self.subject, self.support = trace, subject, support
        self.limits, self.span = evidence.thresholds, evidence.span
        self.track = evidence.tracks[trace.axis]
        self.x: list[float] = trace.positions[1:-1].tolist()
        self.y: list[float] = trace.values[1:-1].tolist()
        self.rises: list[float] = (trace.values[1:] - trace.values[:-1]).tolist()
        self.gaps: list[int] = self.track.settings.searchsorted(self.x).tolist()
        self.windows = self.track.windows(trace.positions[1:-1])
        self.ends = subject.along(trace.line, trace.axis, self.windows.ravel())[:, 3].reshape(4, -1)

    def features(self) -> list[Feature]:
        trace, limits = self.trace, self.limits
        crowded, swings, unseen = self.crowded(), None, []
        # A trace that was cut short for its crowded turns is no cycle, and needs no further look.
        settled = crowded and not trace.complete and trace.turns < _FEW_TURNS
        if trace.turns >= (2 if self.track.stride else limits.turns_unseen) and not settled:
            swings = self.support.swings(trace)
            unseen = np.flatnonzero(swings.unseen[:-1] | swings.unseen[1:]).tolist()
        usual = self.usual(swings)
        crowded = [turns for turns in crowded if not usual.issuperset(turns)]
        spikes = self.spikes(usual)
        if swings and not crowded and len(unseen) < limits.turns_unseen:
            crowded = self.crowded_in_bins(swings)
        # A spike on a slope makes two turns, which need no finding of their own.
        tips = {spike.position for spike in spikes if spike.is_fault}
        crowded = [turns for turns in crowded if len(turns) > 2 or tips.isdisjoint(self.x[t] for t in turns)]
        if crowded:
            return [self.oscillation("crowded", max(crowded, key=len)), *spikes]
        return [self.oscillation("unseen", unseen), *spikes] if len(unseen) >= limits.turns_unseen else spikes

    def crowded(self) -> list[list[int]]:
        """Runs of turns in one gap. The first and last count only if the curve swings to them in that gap."""
        runs, swing = [], self.limits.swing * self.span
        for gap, group in groupby(range(len(self.x)), self.gaps.__getitem__):
            run = list(group)
            first, last = run[0], run[-1]
            start = int(abs(self.y[first] - self.ends[0, first]) <= swing)
            stop = len(run) - int(abs(self.y[last] - self.ends[1, last]) <= swing)
            if stop - start >= self.limits.turns_between and 0 < gap < len(self.track.settings):
                runs.append(run[start:stop])
        return runs

    def crowded_in_bins(self, swings: Swings) -> list[list[int]]:
        """Runs of turns within a bin of dense settings, which the measurements deny."""
        count, last = int(self.limits.turns_between), len(self.track.settings)
        runs = [list(range(turn, turn + count)) for turn in range(len(self.x) - count + 1)]
        return [
            run
            for run in (runs if count > 1 else [])
            if 0
            < self.gaps[run[0]]
            < self.gaps[run[-1]]
            <= min(last - 1, self.gaps[run[0]] + self.track.stride)
            and swings.denied[run[1] : run[-1] + 1].all()
        ]

    def usual(self, swings: Swings | None) -> set[int]:
        """Turns that carry a cycle on through a gap in the data, or beyond it."""
        if not swings or not swings.cyclic:
            return set()
        lengths = np.diff(self.trace.positions)
        wide = 2 * (self.windows[1] - self.windows[0]) >= np.maximum(lengths[:-1], lengths[1:])
        return set(np.flatnonzero(wide & ~swings.unseen[:-1] & ~swings.unseen[1:]).tolist())

    def spikes(self, usual: set[int]) -> list[Feature]:
        least = self.limits.spike_warning * self.span
        heights: dict[int, tuple[float, int]] = {}
        doubted = []
        values = self.trace.values
        standing = prominences(values[1:-1], self.ends, values[1:-1] > values[:-2])
        for turn, (in_gap, in_bin) in enumerate(standing.T.tolist()):
            if turn not in usual:
                if in_gap > least:
                    heights[turn] = in_gap, 0
                if in_bin > max(least, 1.1 * in_gap) and not in_gap > self.limits.spike_fault * self.span:
                    doubted.append((turn, in_bin))
        if doubted:
            lefts, rights, sizes = np.array([(*self.windows[2:, turn], size) for turn, size in doubted]).T
            sizes *= np.sign([self.rises[turn] for turn, _ in doubted])
            denied = self.support.denies_bumps(self.trace.axis, lefts, rights, sizes)
            heights |= {turn: (size, 2) for (turn, size), no in zip(doubted, denied, strict=True) if no}
        trace, spikes = self.trace, []
        for turn, (height, window) in sorted(heights.items(), key=lambda item: -item[1][0]):
            low, high = self.windows[window : window + 2, turn].tolist()
            size = height if self.rises[turn] > 0 else -height
            is_fault = height > self.limits.spike_fault * self.span
            spikes.append(
                Feature(
                    "spike", trace.line, trace.axis, low, high, self.x[turn], self.y[turn], size, is_fault
                )
            )
        return spikes

    def oscillation(self, nature: Literal["crowded", "unseen"], turns: list[int]) -> Feature:
        trace, first, last, middle = self.trace, turns[0], turns[-1], turns[len(turns) // 2]
        size = max(map(abs, self.rises[first + 1 : last + 1] or self.rises[first : first + 1]))
        place = trace.line, trace.axis, self.x[first], self.x[last], self.x[middle]
        return Feature(nature, *place, self.y[middle], size, True, len(turns), trace.complete)


def plunges(subject: Subject, evidence: Evidence, line: Floats, axis: int) -> list[Feature]:
    """Ends of the range outside the data at which only a guard constant keeps the curve from a pole."""
    ends, settings, program = subject.ranges.axes[axis], evidence.tracks[axis].settings, subject.program
    found = []
    for end, setting in ((ends.low, float(settings[0])), (ends.high, float(settings[-1]))):
        if settings[0] <= end <= settings[-1]:
            continue
        guards = [
            pair
            for opcode, a, b, _ in program.code.tolist()
            for pair in (((a, b), (b, a)) if opcode in _SUMS else ())
            if 0 < abs(program.numbers[pair[0]]) <= _GUARD and program.code[pair[0], 0] == NUMBER
        ]
        if not guards:
            break
        point = dict(zip(program.inputs, line[:, 0].tolist(), strict=True))
        steps, others = np.array(guards).T
        usual = np.abs(evaluate_steps(program, point | {ends.name: setting}, others)[:, 0])
        numbers = program.numbers.copy()
        numbers[steps[np.abs(numbers[steps]) <= _GUARD_SHARE * usual]] = 0
        bare = float(evaluate(replace(program, numbers=numbers), point | {ends.name: end})[0])
        value, before = subject.along(line, axis, [end, setting])[:, 3].tolist()
        limit = evidence.thresholds.spike_fault * evidence.span
        if abs(value - before) > limit and abs(bare - value) > limit:
            low, high = sorted((end, min(max(setting, ends.low), ends.high)))
            found.append(Feature("plunge", line, axis, low, high, end, value, value - before))
    return found
