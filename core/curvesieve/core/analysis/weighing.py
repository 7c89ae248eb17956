"""How much each training row counts in fits and in the description length."""

import math
from dataclasses import dataclass

import numpy as np

from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.weights import column_weights, relative_weights, replicate_weights, spans_decades
from curvesieve.core.metrics.replicates import Noise, group_settings


@dataclass(frozen=True, eq=False)
class Weighing:
    """Weights that average 1, or None for equal ones, with the variance and the noise on their scale."""

    kind: str
    weights: Floats | None
    variance: float
    noise: Noise | None

    def misfit(self, measured: Floats, predicted: Floats) -> float:
        """The weighted MSE, or NaN."""
        assert self.weights is not None
        with np.errstate(all="ignore"):
            mse = float(np.mean(self.weights * (measured - predicted) ** 2))
        return mse if math.isfinite(mse) else math.nan


def weigh(rows: Measurements, choice: str) -> Weighing:
    """`choice` is as in `Response.weights`."""
    train = rows.train
    kind, _, column = choice.partition(":")
    if kind == "auto":
        kind = "relative" if spans_decades(train) else "equal"
    if kind == "equal":
        return Weighing(kind, None, rows.variance, rows.noise)
    if kind in ("weight", "sd"):
        values = rows.data.table.column(column).numbers()[train.rows]
        weights = column_weights(train, values, deviations=kind == "sd")
    elif kind in ("relative", "replicates"):
        weights = relative_weights(train) if kind == "relative" else replicate_weights(train)
    else:
        raise InputError(
            f"Weights are auto, equal, relative, replicates, weight:COLUMN or sd:COLUMN, not '{choice}'."
        )
    if not weights.any():
        raise InputError("Every training row has a weight of zero.")
    weights, y, labels = weights / weights.mean(), train.response, group_settings(train)
    noise = None
    if rows.noise and rows.noise.freedom == len(y) - rows.settings:
        means = np.bincount(labels, weights * y) / np.maximum(np.bincount(labels, weights), 1e-300)
        deviation = math.sqrt(weights @ (y - means[labels]) ** 2 / rows.noise.freedom)
        noise = Noise(deviation, rows.noise.freedom) if deviation else None
    return Weighing(kind, weights, float(np.mean(weights * (y - np.mean(weights * y)) ** 2)), noise)
