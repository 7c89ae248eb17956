"""The measurements as the search fits them: weighted, with replicates merged, and thinned if they are many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.fitting.least_squares import Rows
from curvesieve.core.fitting.problem import spread_rows
from curvesieve.core.metrics.description_length import description_length
from curvesieve.core.metrics.replicates import Noise
from curvesieve.core.metrics.sample import Sample

MAX_MERGED = 50_000
"""More rows than this are not searched for replicates."""
OUTLYING = 4.0
"""No tempered point counts for more than a miss of this many RMS errors."""


@dataclass(frozen=True, eq=False)
class Points:
    """Points that stand for `count` measured rows. The weights bring the response's variance to about 1."""

    rows: Rows
    count: int
    scatter: float
    """The sum of squares within merged replicates, which no formula can lower."""
    noise: Noise | None

    def __len__(self) -> int:
        return len(self.rows[1])

    def length(self, squares: float, size: int, constants: int) -> float:
        """The description length of a formula with this sum of squares at the points."""
        mse = (squares + self.scatter) / self.count
        return description_length(mse, self.count, size, constants, 1.0, self.noise)

    def deviation(self, squares: float, constants: int) -> float:
        """The noise of a row, as the residuals of such a formula show it."""
        return max(math.sqrt((squares + self.scatter) / max(self.count - constants, 1)), 1e-12)

    def tempered(self, predicted: Floats) -> "Points":
        """The same points, with less weight on those that lie far off a fitted curve."""
        inputs, response, scales = self.rows
        misses = np.abs(response - predicted) * scales
        limit = OUTLYING * math.sqrt(np.mean(misses**2))
        return replace(self, rows=(inputs, response, scales * np.where(misses > limit, limit / misses, 1.0)))

    def binned(self, bins: int) -> "Points":
        """Averages of neighbours along the first input, taken as so many rows without replicates."""
        inputs, response, scales = self.rows
        labels = np.argsort(np.argsort(inputs[0], kind="stable")) * bins // len(self)
        return Points(_merge(inputs, response, scales**2 * bins / self.count, labels), bins, 0.0, None)


class Measured:
    """All training rows that have a weight, from which points are taken."""

    def __init__(
        self, sample: Sample, names: Sequence[str], noise: Noise | None, weights: Floats | None
    ) -> None:
        weights = np.ones(len(sample)) if weights is None else weights / weights.mean()
        if not weights.all():
            sample, weights = sample.take(weights > 0), weights[weights > 0]
        self.sample, self.names = sample, tuple(names)
        with np.errstate(all="ignore"):
            mean = np.average(sample.response, weights=weights)
            self.spread = math.sqrt(np.mean(weights * (sample.response - mean) ** 2))
            self.weights: Floats = weights / self.spread / self.spread
            self.noise = noise and Noise(float(np.divide(noise.deviation, self.spread)), noise.freedom)

    def __len__(self) -> int:
        return len(self.sample)

    def choose(self, size: int) -> Ints:
        """About `size` rows from all over the table."""
        return spread_rows([self.sample.response, *(self.sample.inputs[name] for name in self.names)], size)

    def points(self, size: int) -> Points:
        """Points for about `size` of the rows."""
        chosen = self.choose(size)
        inputs = np.array([self.sample.inputs[name][chosen] for name in self.names], np.float64)
        response, weights = self.sample.response[chosen].astype(np.float64), self.weights[chosen]
        noise = self.noise
        if noise:
            noise = Noise(noise.deviation, max(noise.freedom * len(chosen) // len(self), 1))
        if len(chosen) > MAX_MERGED:
            return Points((inputs, response, np.sqrt(weights)), len(chosen), 0.0, noise)
        order = np.lexsort(inputs[::-1])
        labels = np.zeros(len(order), np.int64)
        labels[order[1:]] = np.cumsum(np.diff(inputs[:, order]).any(axis=0))
        rows = _merge(inputs, response, weights, labels)
        # An average of equal inputs may differ from them in the last digit, and leave their range.
        rows[0][:, labels] = inputs
        return Points(rows, len(chosen), float(np.sum(weights * (response - rows[1][labels]) ** 2)), noise)


def _merge(inputs: Floats, response: Floats, weights: Floats, labels: Ints) -> Rows:
    totals = np.bincount(labels, weights)
    shares = weights / totals[labels]
    means = np.array([np.bincount(labels, shares * column) for column in (*inputs, response)], np.float64)
    return means[:-1], means[-1], np.sqrt(totals)
