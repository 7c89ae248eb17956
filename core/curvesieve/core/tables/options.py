"""What a user can say about how a table is to be read."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
Orientation = Literal["upright", "sideways"]
Replicates = Literal["stack", "keep"]

SPACES = " "
"""The separator of fixed-width text, and of any text whose cells are set apart by runs of blanks."""


@dataclass(frozen=True)
class ReadOptions:
    """Choices for reading a table; None means "find out". Rows count from 1, as in an editor or in Excel.

    Every field is plain JSON, and `ReadOptions(**stored)` restores what `dataclasses.asdict` gave.
    """

    sheet: str | None = None
    block: int | None = None
    """Which of several tables in the file or sheet, from 1."""
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    """The mark between groups of three digits; empty if there is none."""
    date_order: DateOrder | None = None
    header_row: int | None = None
    """The row with the names; 0 if there is none."""
    units_row: int | None = None
    """The row with the units; 0 if there is none."""
    first_row: int | None = None
    last_row: int | None = None
    skip_rows: tuple[int, ...] = ()
    orientation: Orientation | None = None
    replicates: Replicates | None = None
    """Whether replicates side by side (`H2 run 1`, `H2 run 2`) are stacked into one column."""
    missing: tuple[str, ...] = ()
    """Further words or numbers that stand for a missing value."""

    def __post_init__(self) -> None:
        # JSON gives lists, which would make the options unhashable.
        object.__setattr__(self, "skip_rows", tuple(self.skip_rows))
        object.__setattr__(self, "missing", tuple(self.missing))
