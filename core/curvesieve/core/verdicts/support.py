"""Whether the measurements show the features of a curve."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.subject import Subject
from curvesieve.core.verdicts.tracing import Trace

FOLLOWED = 0.25
"""The measurements show a feature if they follow at least this share of it."""
_ROWS = 256
_CYCLE = 4
"""This many swings that the measurements show make a cycle."""
_GROWTH = 1.5
"""A cycle goes on where there is no data if its swings grow no more than this."""


@dataclass(frozen=True, eq=False)
class Swings:
    """For each swing of a trace, from one extreme to the next."""

    unseen: Bools
    """The measurements do not show it, and it continues no cycle that they show."""
    denied: Bools
    """Noise cannot be the reason."""
    cyclic: bool


class Support:
    """Regresses the residuals on a feature. They are unrelated to a real one, and cancel an invented one.

    Every row is used with its own values of the other inputs, so this holds for scattered data too.
    """

    def __init__(self, subject: Subject, evidence: Evidence) -> None:
        self._values, self.evidence = subject.values, evidence

    def swings(self, trace: Trace) -> Swings:
        evidence, track = self.evidence, self.evidence.tracks[trace.axis]
        x, y = trace.positions, trace.values
        after = np.searchsorted(track.positions, x).clip(1, len(track.positions) - 1)
        below, above = track.positions[after - 1], track.positions[after]
        nearest = np.where(x - below < above - x, below, above)
        followed, denied, seen = self._regress(trace.axis, nearest[:-1], nearest[1:], None)
        heights = np.abs(np.diff(y))
        blind = ~(seen >= np.minimum(heights / 4, evidence.thresholds.swing * evidence.span))
        unseen = blind | denied
        for alike in (slice(0, None, 2), slice(1, None, 2)):
            # Noise hides single swings of a real cycle, so rises and falls are also weighed as groups.
            shares = followed[alike][~blind[alike]].clip(-1, 2)
            if len(shares) and shares.mean() < 2 * FOLLOWED:
                unseen[alike] |= followed[alike] < FOLLOWED
        lengths, shown = np.diff(x), np.flatnonzero(~unseen[1:-1]) + 1
        cyclic = len(shown) >= _CYCLE
        if cyclic:
            shortest = max(lengths[shown].min() / 2, track.spacing)
            lengths[[0, -1]] = math.inf
            unseen &= ~(blind & (lengths >= shortest) & (heights <= _GROWTH * heights[shown].max()))
        # With one input, what lies between neighbouring settings is judged there and not in bins.
        return Swings(unseen, unseen & (denied | blind * bool(evidence.nearby)), cyclic)

    def denies_bumps(self, axis: int, lefts: Floats, rights: Floats, heights: Floats) -> Bools:
        """Whether the data lacks bumps of these signed heights over the chords from `lefts` to `rights`."""
        positions = self.evidence.tracks[axis].positions
        starts = positions[(np.searchsorted(positions, lefts, "right") - 1).clip(0)]
        stops = positions[np.searchsorted(positions, rights).clip(max=len(positions) - 1)]
        _, denied, seen = self._regress(axis, starts, stops, (lefts, rights, heights))
        lacking: Bools = denied | ~(seen >= np.abs(heights) / 4)
        return lacking

    def _regress(
        self, axis: int, starts: Floats, stops: Floats, chords: tuple[Floats, Floats, Floats] | None
    ) -> tuple[Floats, Bools, Floats]:
        """For each window: the share of the feature that its rows follow, whether they clearly do not, and
        how much of it they span. The feature is the change from the window's start, or the rise over a chord.
        """
        track, ends = self.evidence.tracks[axis], self.evidence.ranges.axes[axis]
        first = np.searchsorted(track.positions, np.maximum(starts, ends.low))
        counts = (np.searchsorted(track.positions, np.minimum(stops, ends.high), "right") - first).clip(0)
        slots = np.arange(min(_ROWS, max(1, counts.max())))
        offsets = (np.maximum(1, counts / _ROWS)[:, np.newaxis] * slots).astype(np.int64)
        chosen = track.order[(first[:, np.newaxis] + offsets).clip(max=len(track.order) - 1)]
        rows = self.evidence.rows[:, chosen]
        curve = self._values(rows)
        with np.errstate(all="ignore"):
            if chords is None:
                feature = curve - self._values(rows, axis, rows[axis, :, :1])
            else:
                left, right, height = (part[:, np.newaxis] for part in chords)
                way = (rows[axis] - left) / (right - left)
                chord = self._values(rows, axis, left) * (1 - way) + self._values(rows, axis, right) * way
                # Gentle curvature that is real must not vouch for a bump on top of it.
                on_bump = (way > 0) & (way < 1) & ((curve - chord) / height > 1 / 8)
                feature = np.where(on_bump, curve - chord, 0)
            valid = (slots < counts[:, np.newaxis]) & np.isfinite(feature + curve)
            seen = feature.max(axis=1, where=valid, initial=-np.inf) - feature.min(
                axis=1, where=valid, initial=np.inf
            )
            mean = feature.sum(axis=1, where=valid) / valid.sum(axis=1)
            feature = np.where(valid, feature - mean[:, np.newaxis], 0)
            size = np.sqrt((feature * feature).sum(axis=1))
            missed = (feature * (curve - self.evidence.measured[chosen])).sum(axis=1, where=valid) / size
            followed = 1 - missed / size
        # The more windows there are, the further the worst of them strays by chance.
        chance = 2 + math.sqrt(2 * math.log(len(starts) + 1))
        return followed, (followed < FOLLOWED) & (missed > chance * self._noise), seen

    @cached_property
    def _noise(self) -> float:
        """The scatter of the residuals, by a median that a local misfit does not sway."""
        every = len(self.evidence.measured) // _ROWS + 1
        residuals = self.evidence.measured[::every] - self._values(self.evidence.rows[:, ::every])
        residuals = np.sort(residuals[np.abs(residuals) < 1e300])
        middle = len(residuals) // 2
        return 1.48 * float(np.sort(np.abs(residuals - residuals[middle]))[middle]) if len(residuals) else 0.0
