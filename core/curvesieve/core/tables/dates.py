"""Dates and times, held as days since 1899-12-30 as in Excel."""

import math
from datetime import datetime, timedelta

from curvesieve.core.errors import InputError

EPOCH = datetime(1899, 12, 30)


def parse_date(text: str) -> float:
    """The date or time that a user typed; NaN if the text is empty."""
    try:
        return (datetime.fromisoformat(text.strip()) - EPOCH) / timedelta(1) if text.strip() else math.nan
    except ValueError:
        raise InputError(f"'{text}' is not a date. Write it as 2024-03-31 14:30.") from None


def format_date(days: float) -> str:
    """The value as ISO text; empty for NaN."""
    return "" if math.isnan(days) else (EPOCH + timedelta(milliseconds=round(days * 864e5))).isoformat()
