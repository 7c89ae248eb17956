"""Weights for a fit: each is proportional to one over the variance of its row."""

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.replicates import group_settings, replicate_noise
from curvesieve.core.metrics.sample import Sample

DECADES = 2
PRIOR_FREEDOM = 4
"""How many replicates' worth of trust the trend of the scatter gets against a setting's own scatter."""


def column_weights(sample: Sample, values: Floats, *, deviations: bool = False) -> Floats:
    """Weights from a column of weights or of standard deviations, with one value per row of the sample."""
    if not deviations:
        _refuse(sample, ~(np.isfinite(values) & (values >= 0)), "A weight must be a number and not negative")
        return np.array(values, np.float64)
    _refuse(sample, ~(np.isfinite(values) & (values > 0)), "A standard deviation must be a positive number")
    return _inverse_squares(values)


def relative_weights(sample: Sample) -> Floats:
    """Weights that make an error of 1 % count the same on every row."""
    _refuse(sample, sample.response == 0, "Relative weights need a response that is not zero")
    return _inverse_squares(np.abs(sample.response))


def replicate_weights(sample: Sample) -> Floats:
    """Weights from the scatter of replicates.

    Two or three replicates can agree by luck and would then take over the fit. So each setting's variance is
    drawn towards a power law in the response through all settings, which also serves those measured once.
    """
    labels = group_settings(sample)
    noise = replicate_noise(sample, labels)
    if noise is None:
        raise InputError(
            "Weights from replicates need at least three repeated rows that are not mere copies."
        )
    counts = np.bincount(labels)
    means = np.bincount(labels, sample.response) / counts
    squares = np.bincount(labels, ((sample.response - means[labels]) / noise.deviation) ** 2)
    freedom = counts - 1
    sizes = np.log(np.maximum(np.abs(means / np.abs(sample.response).max()), 1e-30))
    sizes -= np.average(sizes, weights=freedom)
    trends = [np.exp(power * sizes) for power in np.linspace(0, 2, 9)]
    # The sizes are centred, so the likeliest power is the one with the least scaled scatter.
    trend = min(trends, key=lambda trend: float(np.sum(squares / trend)))
    trend *= np.sum(squares / trend) / noise.freedom
    variances = (squares + PRIOR_FREEDOM * trend) / (freedom + PRIOR_FREEDOM)
    return _inverse_squares(np.sqrt(variances)[labels])


def spans_decades(sample: Sample) -> bool:
    """Whether relative weights are the right default.

    The response must keep its sign and cover two decades, and its small values must be real measurements:
    the noisy end of a decay also covers decades and must not steer the fit, nor must the two tails of a peak.
    """
    response = sample.response
    if len(sample) < 4 or not ((response > 0).all() or (response < 0).all()):
        return False
    sizes = np.abs(response)
    ordered = np.sort(sizes)
    # Lone values, such as the start of a straight line or a plant's upsets, do not make a span.
    low_end, high_end = ordered[len(sizes) // 6], ordered[-1 - len(sizes) // 20]
    if ordered[-1] < 10**DECADES * ordered[0] or high_end < 10 ** (DECADES - 0.5) * low_end:
        return False
    labels = group_settings(sample)
    logs, counts = np.log(sizes), np.bincount(labels)
    means = np.bincount(labels, logs) / counts
    if len(sample.inputs) == 1 and max(means[0], means[-1]) < means.max() - np.log(10):
        return False
    if replicate_noise(sample, labels):
        low = (means[labels] <= np.quantile(means, 0.25)) & (counts[labels] > 1)
        if low.any():
            return bool(np.sqrt(np.mean((logs - means[labels])[low] ** 2)) < 0.2)
    if len(sample.inputs) != 1 or len(means) < 4:
        return True
    # Without replicates, noise shows as a zigzag among the small values.
    steps = np.diff(means)
    zigzag = np.where(steps[1:] * steps[:-1] < 0, np.minimum(np.abs(steps[1:]), np.abs(steps[:-1])), 0.0)
    return bool(zigzag[means[1:-1] <= np.median(means[1:-1])].mean() < 0.1)


def _inverse_squares(deviations: Floats) -> Floats:
    return np.asarray((deviations.min(initial=np.inf) / deviations) ** 2, np.float64)


def _refuse(sample: Sample, bad: Bools, demand: str) -> None:
    if bad.any():
        raise InputError(f"{demand}; see row {sample.rows[bad.argmax()] + 1}.")
