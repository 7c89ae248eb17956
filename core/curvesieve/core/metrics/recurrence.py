"""Recurrence quantification and the recurrence plot, in memory proportional to the series."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.machine_words import WORD
from curvesieve.core.metrics.recurrence_matrix import count_lines, fill_density
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR, checked_series
from curvesieve.core.progress import Progress

MAX_RECURRENCE_POINTS = 5_000_001
MAX_PIXELS = 4096


@dataclass(frozen=True)
class Recurrence:
    """Measures of the recurrence matrix. An undefined one is NaN, and `reason` says why.

    A line has at least two points. The main diagonal is no line, but its points count
    towards the recurrence rate and the vertical lines.
    """

    recurrence_rate: float = math.nan
    determinism: float = math.nan
    laminarity: float = math.nan
    mean_line: float = math.nan
    longest_line: float = math.nan
    line_entropy: float = math.nan
    trapping_time: float = math.nan
    reason: str = ""


def recurrence(
    values: ArrayLike,
    m: int = 1,
    r: float | None = None,
    progress: Progress | None = None,
    *,
    r_factor: float = DEFAULT_R_FACTOR,
) -> Recurrence:
    """The measures for templates of m values. r is absolute; None is `r_factor` standard deviations."""
    series = checked_series(values, m, r, MAX_RECURRENCE_POINTS, r_factor)
    if series.reason:
        return Recurrence(reason=series.reason)
    progress = progress or Progress()
    points, verticals = count_lines(series, False, progress)
    points_above, diagonals = count_lines(series, True, progress)
    in_verticals, in_diagonals = _points_in(verticals), _points_in(diagonals)
    lengths = np.flatnonzero(diagonals)
    shares = diagonals[lengths] / diagonals.sum()
    missing = " or ".join(
        kind for kind, n in (("diagonal", in_diagonals), ("vertical", in_verticals)) if not n
    )
    return Recurrence(
        recurrence_rate=points / (len(series.values) - series.m + 1) ** 2,
        determinism=_ratio(in_diagonals, points_above),
        laminarity=in_verticals / points,
        mean_line=_ratio(in_diagonals, int(diagonals.sum())),
        longest_line=int(lengths[-1]) if in_diagonals else min(1, points_above),
        line_entropy=abs(float((shares * np.log(shares)).sum())) if in_diagonals else math.nan,
        trapping_time=_ratio(in_verticals, int(verticals.sum())),
        reason=missing and f"There is no {missing} line within r = {series.r:.3g}.",
    )


def recurrence_image(
    values: ArrayLike,
    m: int = 1,
    r: float | None = None,
    pixels: int = 512,
    progress: Progress | None = None,
    *,
    r_factor: float = DEFAULT_R_FACTOR,
) -> Floats:
    """A square image of the share of recurrent points in each pixel; all NaN if the series has none to show.

    Its side is `pixels`, or the number of templates if that is less. Up to 64 templates a pixel it is exact.
    Beyond that a pixel is judged by one template drawn from each 64th of it, so no wave can alias.
    """
    if not isinstance(pixels, Integral) or not 1 <= pixels <= MAX_PIXELS:
        raise InputError(f"The recurrence plot must be 1 to {MAX_PIXELS:,} pixels wide, not {pixels!r}.")
    series = checked_series(values, m, r, r_factor=r_factor)
    size = max(0, len(series.values) - series.m + 1)
    side = min(int(pixels), size)
    image = np.full((side, side), np.nan)
    if series.reason:
        return image
    starts, sizes = _sample_pixels(size, side)
    samples = series.values[starts[:, None, :] + np.arange(series.m)[:, None]]
    samples = np.where(np.arange(WORD) < sizes[:, None, None], samples, np.inf)
    progress = progress or Progress()
    for row in range(side):
        progress.check()
        fill_density(samples, sizes, series.r, row, image)
    return image


def _sample_pixels(size: int, side: int) -> tuple[Ints, Ints]:
    """For each pixel, 64 starts of templates and how many of them to use. The draw is always the same."""
    borders = np.arange(side + 1) * size // side
    widths = np.diff(borders)[:, None]
    sizes = np.minimum(widths, WORD)
    # A random shift keeps every template equally likely to be drawn, whatever the width of its stratum.
    shifts = np.random.default_rng(0).random((side, WORD)) * (widths > WORD)
    offsets = ((np.arange(WORD) + shifts) * widths / sizes).astype(np.int64)
    return borders[:-1, None] + np.minimum(offsets, widths - 1), sizes.ravel()


def _points_in(lines: Ints) -> int:
    return int(lines @ np.arange(len(lines)))


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
