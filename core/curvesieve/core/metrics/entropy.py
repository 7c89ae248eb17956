"""Approximate entropy (ApEn) and sample entropy (SampEn), from exact counts of matching templates."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from curvesieve.core.arrays import Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.matches import match_counts
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR, MAX_M, MAX_POINTS, checked_series
from curvesieve.core.progress import Progress

__all__ = ["DEFAULT_R_FACTOR", "MAX_M", "MAX_POINTS", "Entropies", "entropies"]

# This many counts of up to MAX_POINTS multiply without overflow.
_FACTORS = 40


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
    short, long = match_counts(series.values, series.m, series.r, progress or Progress())
    short_total, short_phi = _total_and_phi(short)
    long_total, long_phi = _total_and_phi(long)
    # SampEn leaves out each template's match with itself, and the last short one, which has no successor.
    short_pairs = short_total - (2 * int(short[-1]) - 1) - len(long)
    long_pairs = long_total - len(long)
    if not long_pairs:
        length = m + 1 if short_pairs else m
        reason = f"SampEn is undefined: no two templates of length {length} match within r = {series.r:.3g}."
        return Entropies(short_phi - long_phi, math.nan, reason, series.r)
    return Entropies(short_phi - long_phi, math.log(short_pairs / long_pairs), "", series.r)


@kernel
def _total_and_phi(counts: Ints32) -> tuple[int, float]:
    """The sum of the counts and the mean of ln(count / templates), with one logarithm per product."""
    total = 0
    logarithms = 0.0
    share = 1.0 / len(counts)
    for start in range(0, len(counts), _FACTORS):
        product = 1.0
        for count in counts[start : start + _FACTORS]:
            total += count
            product *= count * share
        logarithms += math.log(product)
    return total, logarithms * share
