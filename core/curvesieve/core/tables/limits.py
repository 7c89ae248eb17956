"""How large a table may be."""

from curvesieve.core.errors import InputError

FILE_BYTES = 1_000_000_000
LINE_BYTES = 1_000_000
ROWS = 20_000_000
COLUMNS = 5_000
CELLS = 100_000_000
LOOSE_CELLS = 20_000_000
"""Cells handled one by one: those of a sheet, and of text lines that differ from their neighbours."""
LOOSE_ROWS = 1_100_000
LINES_IN_A_CELL = 50
WORKBOOK_BYTES = 200_000_000
UNPACKED_BYTES = 1_000_000_000


def check(count: int, limit: int, what: str) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(f"It has more than {limit:,} {what}, which is the limit. Save the part you need.")
