"""Settings, their replicates, and the noise that the replicates show."""

import math
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.metrics.sample import Sample

NEAR = 0.005
"""Inputs within this share of their range, and twice this share of their size, may be one setting."""
MIN_FREEDOM = 3
"""Fewer repeated rows than this say too little about the noise."""


@dataclass(frozen=True)
class Noise:
    """The pooled standard deviation of replicates. Its square is the lowest MSE that a formula can earn."""

    deviation: float
    freedom: int


def group_settings(sample: Sample) -> Ints:
    """The setting of each row, numbered from 0 in the order of the inputs' values."""
    labels = np.zeros(len(sample), np.int64)
    for values in sample.inputs.values():
        levels = _levels(values)
        labels = np.unique(labels * len(values) + levels, return_inverse=True)[1] if labels.any() else levels
        if labels.max(initial=-1) == len(labels) - 1:
            break
    return labels


def replicate_noise(sample: Sample, settings: Ints | None = None) -> Noise | None:
    """The scatter within settings, or None where too few are repeated or the repeats are mere copies."""
    labels = group_settings(sample) if settings is None else settings
    counts = np.bincount(labels)
    freedom = len(sample) - len(counts)
    if freedom < MIN_FREEDOM:
        return None
    scatter = sample.response - (np.bincount(labels, sample.response) / counts)[labels]
    deviation = math.sqrt(float(scatter @ scatter) / freedom)
    return Noise(deviation, freedom) if deviation > 1e-12 * np.abs(sample.response).max() else None


def _levels(values: Floats) -> Ints:
    """Equal values share a level. So do near-equal ones, if the input as a whole comes in tight clusters."""
    distinct, exact = np.unique(values, return_inverse=True)
    if len(distinct) < 4:
        return exact
    reach = NEAR * np.minimum(distinct[-1] - distinct[0], 2 * np.abs(distinct))
    starts = np.concatenate([[True], np.diff(distinct) > reach[1:]])
    first = np.flatnonzero(starts)
    last = np.append(first[1:], len(distinct)) - 1
    tight = (distinct[last] - distinct[first] <= 2 * reach[last]).all()
    return (np.cumsum(starts) - 1)[exact] if tight and len(first) <= 0.6 * len(values) else exact
