"""Cells become numbers."""

from curvesieve.core.errors import InputError


def parse_number(text: str) -> float:
    """The number that a user typed, with a decimal point or comma; NaN if the text is empty."""
    try:
        return float(text.replace(",", ".").strip() or "nan")
    except ValueError:
        raise InputError(f"'{text}' is not a number.") from None
