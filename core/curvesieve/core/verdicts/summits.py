"""The places in a box of several inputs that stand out from the curve on either side, and so deserve a line."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.features import prominences
from curvesieve.core.verdicts.lowest import find_lowest
from curvesieve.core.verdicts.rewriting import branch_margins
from curvesieve.core.verdicts.subject import Subject

_SLABS, _LEAST_DRAWN, _MOST_BRANCHES = 16, 32, 100
_HIGHER = 1.1
"""A slab gets another line only for a summit that is this many times higher than its last."""


class Summits:
    """Keeps the highest peak and the deepest dip of each slab across an input, near the data and away from it.

    One highest of all would not do: a peak that the data show would hide a lower one that they do not.
    """

    def __init__(self, subject: Subject, evidence: Evidence) -> None:
        self._subject, self._evidence = subject, evidence
        self._records: dict[tuple[int, int], float] = {}

    def among(self, cells: Floats, axes: Ints) -> list[tuple[Floats, int]]:
        """Points and the inputs to trace them along, the highest first, from cells as `cover_turns` keeps them."""
        found = [summit for axis in set(axes.tolist()) for summit in self._along(axis, cells[axes == axis])]
        return [(point, axis) for _, point, axis in sorted(found, key=lambda summit: -summit[0])]

    def _along(self, axis: int, cells: Floats) -> Iterator[tuple[float, Floats, int]]:
        evidence, limits = self._evidence, self._evidence.thresholds
        points, is_peak = self._points(axis, cells)
        places = np.vstack([points[axis], evidence.tracks[axis].windows(points[axis])])
        values = self._subject.values(points[:, np.newaxis].repeat(len(places), axis=1), axis, places)
        in_gap, in_bin = prominences(values[0], values[1:], is_peak) / evidence.span
        is_narrow = in_gap > limits.swing
        chosen = np.flatnonzero(is_narrow | (in_bin > limits.spike_warning))
        if not len(chosen) or not evidence.nearby:
            return
        points, heights = points.T[chosen], np.fmax(in_gap, in_bin)[chosen]
        slabs = (evidence.ranges.axes[axis].fraction(points[:, axis]) * _SLABS).astype(np.int64)
        is_near = evidence.nearby.surrounds(points, self._subject.free)
        kinds = 8 * slabs + 4 * is_peak[chosen] + 2 * is_narrow[chosen] + is_near
        order = np.argsort(-heights)
        for best in order[np.unique(kinds[order], return_index=True)[1]].tolist():
            key, height = (axis, int(kinds[best])), float(heights[best])
            if height > _HIGHER * self._records.get(key, 0):
                self._records[key] = height
                yield height, points[best], axis

    def _points(self, axis: int, cells: Floats) -> tuple[Floats, Bools]:
        """A column for each cell's lowest and highest corner, and for a measured row moved to those two faces.

        A ridge may be at its tallest, or near the data, far from either corner.
        """
        rows = self._evidence.rows
        cells = cells.repeat(1 + _LEAST_DRAWN // len(cells), axis=0)
        corners = cells.transpose(1, 2, 0)
        drawn = rows[:, np.arange(2 * len(cells)) * 7919 % rows.shape[1]].reshape(corners.shape)
        moved = drawn.clip(corners.min(axis=1, keepdims=True), corners.max(axis=1, keepdims=True))
        moved[axis] = corners[axis]
        is_peak = np.array([False, True, False, True]).repeat(len(cells))
        return np.hstack([corners, moved]).reshape(len(rows), -1), is_peak


def into_branches(subject: Subject, evidence: Evidence) -> Iterator[tuple[Floats, int]]:
    """Lines through each branch of a typed `if` that no anchor lies in, since it may be a narrow pulse."""
    if not subject.plain.typed.any():
        return
    for margin in islice(branch_margins(subject.tree), _MOST_BRANCHES):
        outside = subject.of(margin, 1)
        if not (outside.values(evidence.anchors.T) < 0).any():
            deepest = find_lowest(outside, [subject.ranges.box], 1, 0, 0.5, enough=0.0, share=0.1)
            yield from ((deepest.point, axis) for axis in outside.free if deepest.value < 0)
