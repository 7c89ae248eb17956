"""How well predictions match measurements."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from curvesieve.core.arrays import Floats
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.sample import Sample

MEASURES = ("mse", "pcc", "rmse", "mae", "r2", "mean_percent", "max_percent")


@dataclass(frozen=True)
class Accuracy:
    """An undefined measure is NaN, and `reasons` says why under its name."""

    n: int
    mse: float
    pcc: float
    rmse: float
    mae: float
    r2: float
    mean_percent: float
    max_percent: float
    reasons: Mapping[str, str]


def accuracy(sample: Sample, predicted: Floats) -> Accuracy:
    """All measures on all rows. One row without a prediction leaves them undefined; none is dropped."""
    n = len(sample)
    failed, first, squares, absolute, percent, worst, spread, pcc = _sums(sample.response, predicted)
    if failed or not n:
        reason = "There are no rows."
        if failed:
            place = "".join(f", {name} = {x[first]:g}" for name, x in list(sample.inputs.items())[:3])
            reason = (
                f"No finite value on {failed:,} of {n:,} rows, first on row {sample.rows[first] + 1}{place}."
            )
        return Accuracy(n, **dict.fromkeys(MEASURES, math.nan), reasons=dict.fromkeys(MEASURES, reason))
    r2 = 1 - squares / spread if spread else math.nan
    numbers = (squares / n, pcc, math.sqrt(squares / n), absolute / n, r2, percent / n, worst)
    values = dict(zip(MEASURES, numbers, strict=True))
    reasons = {}
    for name, value in values.items():
        if not math.isfinite(value):
            values[name] = math.nan
            if name in ("pcc", "r2") and not spread:
                reasons[name] = "The measurements are all the same."
            elif name == "pcc":
                reasons[name] = "The predictions are all the same."
            elif name.endswith("percent") and not sample.response.all():
                reasons[name] = "A measurement is zero."
            else:
                reasons[name] = "The errors are too large to represent."
    return Accuracy(n, **values, reasons=reasons)


@kernel
def _sums(measured: Floats, predicted: Floats) -> tuple[int, int, float, float, float, float, float, float]:
    """Two passes, O(n): ranges, then sums. The correlation is taken on values scaled to their range,
    so it neither overflows nor cancels; a range within rounding of nothing counts as constant."""
    n, failed, first = len(measured), 0, 0
    y_low = p_low = math.inf
    y_high = p_high = -math.inf
    y_mean = p_mean = 0.0
    for i in range(n):
        y, p = measured[i], predicted[i]
        if not abs(p) < math.inf:
            first = first if failed else i
            failed += 1
        y_low, y_high, y_mean = min(y_low, y), max(y_high, y), y_mean + y / n
        p_low, p_high, p_mean = min(p_low, p), max(p_high, p), p_mean + p / n
    y_scale = 1 / (y_high - y_low) if y_high > y_low else 0.0
    p_scale = 1 / (p_high - p_low) if p_high - p_low > 1e-15 * abs(p_mean) else 0.0
    squares = absolute = percent = worst = yy = pp = yp = 0.0
    for i in range(n):
        error = abs(predicted[i] - measured[i])
        share = 100 * error / abs(measured[i]) if measured[i] else math.inf
        squares, absolute, percent, worst = (
            squares + error * error,
            absolute + error,
            percent + share,
            max(worst, share),
        )
        y, p = (measured[i] - y_mean) * y_scale, (predicted[i] - p_mean) * p_scale
        yy, pp, yp = yy + y * y, pp + p * p, yp + y * p
    pcc = max(-1.0, min(1.0, yp / math.sqrt(yy * pp))) if yy * pp > 0 else math.nan
    return failed, first, squares, absolute, percent, worst, yy / y_scale / y_scale if y_scale else 0.0, pcc
