"""Measurements that stand far from their neighbours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.metrics.replicates import group_settings
from curvesieve.core.metrics.sample import Sample

DEVIATIONS = 5
MIN_ROWS = 12
_NEIGHBOURS = 2


def find_outliers(sample: Sample) -> Bools:
    """Rows that miss what their neighbours suggest by five robust deviations and a twentieth of the span."""
    if len(sample) < MIN_ROWS or not sample.inputs:
        return np.zeros(len(sample), bool)
    miss = np.abs(sample.response - _expected(sample))
    deviation = np.quantile(miss, 0.9, method="lower") / 1.645
    low, high = np.quantile(sample.response, [0.05, 0.95])
    return np.asarray(miss > max(DEVIATIONS * deviation, (high - low) / 20))


def _expected(sample: Sample) -> Floats:
    """The median of a row's replicates; without them, of its neighbours along one input, or else a plane."""
    y, labels = sample.response, group_settings(sample)
    counts = np.bincount(labels)
    if np.median(counts[labels]) >= 3:
        ordered, starts = y[np.lexsort((y, labels))], np.cumsum(counts) - counts
        return np.asarray((ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2])[labels] / 2)
    if len(sample.inputs) == 1:
        order, expected = np.argsort(labels, kind="stable"), np.empty(len(y))
        windows = sliding_window_view(np.pad(y[order], _NEIGHBOURS, "edge"), 2 * _NEIGHBOURS + 1)
        expected[order] = np.sort(windows, axis=1)[:, _NEIGHBOURS]
        return expected
    design = np.array([np.ones(len(y)), *((x - x.mean()) / (np.ptp(x) or 1) for x in sample.inputs.values())])
    return np.asarray(np.linalg.lstsq(design @ design.T, design @ y)[0] @ design)
