"""What the measurements say, worked out once for all formulas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.replicates import group_settings
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.verdicts.neighbourhood import Neighbourhood
from curvesieve.core.verdicts.ranges import Ranges, build_ranges
from curvesieve.core.verdicts.thresholds import Thresholds

DEFAULTS = Thresholds()
BINS = 40
"""With more settings than this, a feature is also held against a bin of neighbouring ones."""
MOST_ROWS = 2048
"""With several inputs, this many rows drawn at random stand for all."""
_ANCHORS = 3
_NEEDLE = 0.1
"""A peak on a setting must be borne out by that measurement if it is narrower than this share of a gap."""


@dataclass(frozen=True, eq=False)
class Track:
    """The measurements in the order of one input."""

    settings: Floats
    edges: Floats
    """The settings between the two ends of the range, all clipped to it. Gap g runs from edge g to g + 1."""
    spacing: float
    """The median distance between settings."""
    stride: int
    """The settings in a bin, or 0 where they are too few to bin."""
    reach: float
    """The least width of a bin, for where settings happen to crowd."""
    order: Ints
    positions: Floats
    """The input in the evidence's rows, taken in this `order`."""

    def windows(self, x: Floats) -> Floats:
        """Four rows: the ends of each position's gap, and of its bin or, among few settings, of a needle."""
        edges, gaps = self.edges, self.settings.searchsorted(x)
        left, right = edges[gaps], edges[gaps + 1]
        if self.stride:
            low = np.minimum(x - self.reach, edges.take(gaps - self.stride, mode="clip"))
            high = np.maximum(x + self.reach, edges.take(gaps + 1 + self.stride, mode="clip"))
        else:
            reach = _NEEDLE * np.minimum(right - left, self.spacing)
            low, high = x - reach, x + reach
        return np.array([left, right, np.maximum(low, edges[0]), np.minimum(high, edges[-1])])


@dataclass(frozen=True, eq=False)
class Evidence:
    """The ranges in which a formula must hold, and the measurements that it is judged against."""

    axes: tuple[Axis, ...]
    response: str
    unit: str
    thresholds: Thresholds
    span: float
    """The range of the measured response; its size, or 1, if it is constant."""
    extremes: tuple[float, float]
    ranges: Ranges
    rows: Floats
    """A row for each input and a column for each measurement. With one input, replicates are averaged."""
    measured: Floats
    tracks: tuple[Track, ...]
    nearby: Neighbourhood | None
    """Only with several inputs."""
    anchors: Floats
    """A few measured points far apart, the typical one first, through which shape is traced."""


def gather_evidence(
    sample: Sample, axes: Sequence[Axis], response: str, unit: str, thresholds: Thresholds = DEFAULTS
) -> Evidence:
    """Everything about a verdict that depends on the data alone."""
    if not len(sample):
        raise InputError("There are no measurements to judge a formula against.")
    low, high = float(sample.response.min()), float(sample.response.max())
    span = high - low if high - low > 1e-12 * abs(high) else abs(high) or 1.0
    sample = Sample({axis.name: sample.inputs[axis.name] for axis in axes}, sample.response, sample.rows)
    varying = [axis for axis in axes if axis.low < axis.high or np.ptp(sample.inputs[axis.name]) > 0]
    several = len(varying) > 1
    if several and len(sample) > MOST_ROWS:
        sample = _thinned(sample)
    ranges = build_ranges(axes, np.array(list(sample.typical().values())))
    rows, measured = np.array(list(sample.inputs.values()) or [np.zeros(len(sample))]), sample.response
    nearby, anchors, bin_share = None, ranges.typical[np.newaxis], 1 / BINS
    if several:
        nearby = Neighbourhood(rows, ranges)
        anchors, bin_share = _anchors(rows, ranges), nearby.reach / 2
    else:
        rows, measured = _averaged(sample, rows)
    tracks = tuple(
        _track(values, axis, bin_share, several) for values, axis in zip(rows, ranges.axes, strict=True)
    )
    return Evidence(
        tuple(axes),
        response,
        unit,
        thresholds,
        span,
        (low, high),
        ranges,
        rows,
        measured,
        tracks,
        nearby,
        anchors,
    )


def _thinned(sample: Sample) -> Sample:
    """A seeded draw, and the rows at both ends of every input."""
    drawn = np.random.default_rng(0).choice(len(sample), MOST_ROWS, replace=False)
    ends = [row for values in sample.inputs.values() for row in (values.argmin(), values.argmax())]
    return sample.take(np.union1d(drawn, ends))


def _averaged(sample: Sample, rows: Floats) -> tuple[Floats, Floats]:
    """The mean of each setting. Equal values keep their digits exactly."""
    labels = group_settings(sample)
    counts, one_row = np.bincount(labels), np.empty(labels.max() + 1, np.int64)
    one_row[labels] = np.arange(len(labels))
    means = [row[one_row] + np.bincount(labels, row - row[one_row][labels]) / counts for row in rows]
    return np.array(means), np.bincount(labels, sample.response) / counts


def _track(values: Floats, axis: Axis, bin_share: float, several: bool) -> Track:
    order = np.argsort(values, kind="stable")
    positions = settings = values[order]
    if several:
        settings = _averaged(Sample({axis.name: positions}, positions, order), positions[np.newaxis])[0][0]
    edges = np.concatenate([[axis.low], settings.clip(axis.low, axis.high), [axis.high]])
    spacing = float(np.median(np.diff(settings))) if len(settings) > 1 else np.inf
    stride = int(len(settings) * bin_share) if len(settings) > BINS / 2 else 0
    reach = 0.0 if axis.logarithmic else min(bin_share * float(np.ptp(settings)), 2 * stride * spacing)
    # Among scattered rows a spike can be as broad as their zones and still touch none of them.
    return Track(settings, edges, spacing, stride, 2 * reach if several else reach, order, positions)


def _anchors(rows: Floats, ranges: Ranges) -> Floats:
    points = rows.T.clip(ranges.box[:, 0], ranges.box[:, 1])
    widths = np.where(ranges.grain[:, 1] > 0, ranges.grain[:, 1], 1)
    chosen, distance = [ranges.typical], np.full(len(points), np.inf)
    for _ in range(_ANCHORS - 1):
        distance = np.minimum(distance, (((points - chosen[-1]) / widths) ** 2).sum(axis=1))
        if distance.max() > 0:
            chosen.append(points[distance.argmax()])
    return np.array(chosen)
