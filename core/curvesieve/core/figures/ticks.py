"""Round values to mark on an axis."""

import math
from datetime import datetime, timedelta

from curvesieve.core.digits import superscript
from curvesieve.core.figures.figure import Scale
from curvesieve.core.tables.dates import EPOCH, format_date

Ticks = list[tuple[float, str]]

_SECONDS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
_DAYS = (1, 2, 7, 14)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12_000, 120_000)


def ticks(scale: Scale, most: int) -> Ticks:
    """About `most` values at most between the ends of the scale, with their texts."""
    low, high = scale.low, scale.high
    if scale.is_date and low > -693_000 and high < 2_958_000:
        found = _dates(low, high, most)
    elif scale.logarithmic and high >= 10 * low:
        found = _decades(low, high, most)
    else:
        found = _even(low, high, most)
    slack = 0 if scale.logarithmic else (high - low) * 1e-9
    return [(value, text) for value, text in found if low - slack <= value <= high + slack]


def _even(low: float, high: float, most: int) -> Ticks:
    rough = max((high - low) / most, 1e-15 * max(abs(low), abs(high)), 1e-300)
    decade = 10.0 ** math.floor(math.log10(rough))
    step = decade * next(factor for factor in (1, 2, 5, 10, 20) if factor * decade >= rough)
    values = [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
    digits = min(max(math.ceil(math.log10(max(map(abs, (step, *values))) / step)) + 1, 6), 16)
    return [(value, _number(value, digits)) for value in values]


def _decades(low: float, high: float, most: int) -> Ticks:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    width = math.log10(high) - math.log10(low)
    leads, stride = (1, 2, 5) if 3 * width <= most else (1,), math.ceil(width / most)
    values = [float(f"{lead}e{k}") for k in range(first, last + 1) if k % stride == 0 for lead in leads]
    return [(value, _number(value, 5)) for value in values]


def _number(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".replace("-0e", "0e").partition("e")
    if exponent:
        mantissa = f"{mantissa}×10{superscript(str(int(exponent)))}".removeprefix("1×")
    return mantissa.replace("-", "−")


def _dates(low: float, high: float, most: int) -> Ticks:
    rough = (high - low) / most
    for step in (*(seconds / 86_400 for seconds in _SECONDS), *_DAYS):
        if step >= rough:
            values = [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
            return [(value, format_date(round(value * 86_400) / 86_400)) for value in values]
    stride = next(months for months in _MONTHS if 30.4 * months >= rough)
    first, last = ((EPOCH + timedelta(end)).year for end in (low, high))
    months = [month for month in range(12 * first, 12 * last + 12) if month % stride == 0]
    starts = [datetime(month // 12, month % 12 + 1, 1) for month in months]
    return [((start - EPOCH).days, start.isoformat()[: 7 if stride < 12 else 4]) for start in starts]
