"""Approximate entropy (ApEn) and sample entropy (SampEn), from exact counts of matching templates."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curvesieve.core.arrays import Floats, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.metrics.matches import match_counts
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR, checked_series
from curvesieve.core.progress import Progress

# This many shares of at least 1 / MAX_POINTS multiply without underflow.
_FACTORS = 40
_COLUMNS = 128


@dataclass(frozen=True)
class Entropies:
    """Both entropies and the absolute tolerance used. An undefined value is NaN, and `reason` says why."""

    apen: float
    sampen: float
    reason: str = ""
    r: float = math.nan


def entropies(
    values: ArrayLike,
    m: int = 1,
    r: float | None = None,
    progress: Progress | None = None,
    *,
    r_factor: float = DEFAULT_R_FACTOR,
) -> Entropies:
    """ApEn and SampEn for templates of m values. r is absolute; None is `r_factor` standard deviations."""
    series = checked_series(values, m, r, r_factor=r_factor)
    if series.reason:
        return Entropies(math.nan, math.nan, series.reason, series.r)
    if series.flat:
        return Entropies(0.0, 0.0, "", series.r)
    m, size = series.m, len(series.values)
    short, long, starts = match_counts(series.values, m, series.r, progress or Progress())
    short_total, short_phi = _total_and_phi(short, size - m + 1, np.empty(_COLUMNS))
    long_total, long_phi = _total_and_phi(long, size - m, np.empty(_COLUMNS))
    # SampEn leaves out each template's match with itself, and the last short one, which has no successor.
    last = int(short[size - m if starts is None else np.argmax(starts == size - m)])
    short_pairs = short_total - (2 * last - 1) - (size - m)
    long_pairs = long_total - (size - m)
    if not long_pairs:
        length = m + 1 if short_pairs else m
        reason = f"SampEn is undefined: no two templates of length {length} match within r = {series.r:.3g}."
        return Entropies(short_phi - long_phi, math.nan, reason, series.r)
    return Entropies(short_phi - long_phi, math.log(short_pairs / long_pairs), "", series.r)


@kernel
def _total_and_phi(counts: Ints32, templates: int, products: Floats) -> tuple[int, float]:
    """The sum of the counts and the mean of ln(count / templates), zeros left out.

    One logarithm serves a product of many shares, and the products grow side by side in vector lanes.
    """
    total = 0
    logarithms = 0.0
    share = 1.0 / templates
    width = min(_COLUMNS, len(counts) // _FACTORS + 1)
    for block in range(0, len(counts), _FACTORS * width):
        for column in range(width):
            products[column] = 1.0
        for row in range(block, min(block + _FACTORS * width, len(counts)), width):
            for column in range(min(width, len(counts) - row)):
                count = counts[unsigned(row + column)]
                total += count
                products[column] *= count * share if count else 1.0
        for column in range(width):
            logarithms += math.log(products[column])
    return total, logarithms * share
