"""Rounding to significant digits, and raised digits."""

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("-0123456789", "⁻" + SUPERSCRIPTS)


def significant(value: float, digits: int) -> float:
    """The number that `value` reads as when it is written with this many significant digits."""
    return float(f"{value:.{digits}g}")


def superscript(text: str) -> str:
    """The text with its digits and minus signs raised."""
    return text.translate(_RAISED)
