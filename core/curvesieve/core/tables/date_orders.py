"""Whether dates such as `03/04/2024` put the day, the month or the year first."""

import re

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.tables.dates import Stamps
from curvesieve.core.tables.rows import Cell, text_of


def possible_orders(stamps: Stamps, cells: list[Cell], *, follows_dates: bool) -> list[str]:
    """The orders that read the most cells, the likeliest first; `cells` are some of them as written."""
    if not stamps.ordered:
        return []
    counts = {order: np.count_nonzero(~np.isnan(days)) for order, days in stamps.ordered.items()}
    orders = [order for order in ("dmy", "mdy", "ymd", "hms") if counts.get(order) == max(counts.values())]
    if "hms" in orders and (follows_dates or len(orders) == 1):
        return ["hms"]
    mark = next((found[0] for cell in cells if (found := re.search("[-/.]", text_of(cell)))), "/")
    # No country puts the month first between points, and a year of two digits leads only between dashes.
    unusual = {".": ("mdy", "ymd", "hms"), "/": ("ymd", "hms"), "-": ("hms",)}[mark]
    orders = [order for order in orders if order not in unusual] or orders[:1]
    seamless = [order for order in orders if _is_seamless(stamps.days(order))]
    return seamless if len(seamless) == 1 else orders


def _is_seamless(days: Floats) -> bool:
    """Whether these are the stamps of a log that runs through midnight without a leap."""
    days = days[~np.isnan(days)]
    return len(days) > 2 and int(days[0]) != int(days[-1]) and bool(np.abs(np.diff(days)).max() <= 0.25)


def first_difference(stamps: Stamps, orders: list[str]) -> int | None:
    """A row to which these orders give different dates."""
    for order in orders[1:]:
        differs = np.abs(stamps.days(order) - stamps.days(orders[0])) > 0
        if differs.any():
            return int(differs.argmax())
    return None
