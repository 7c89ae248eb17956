"""What a user can say about how a table is to be read."""

from dataclasses import dataclass
from typing import Literal, get_args

from curvesieve.core.errors import InputError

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
        choices = {
            "decimal": (".", ","),
            "thousands": ("", ".", ",", " ", "'"),
            "date_order": get_args(DateOrder),
            "orientation": get_args(Orientation),
            "replicates": get_args(Replicates),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in (None, *allowed):
                raise InputError(f"--{name.replace('_', '-')} takes one of {', '.join(map(repr, allowed))}.")
        for name, least in {
            "block": 1,
            "header_row": 0,
            "units_row": 0,
            "first_row": 1,
            "last_row": 1,
        }.items():
            if (value := getattr(self, name)) is not None and (not isinstance(value, int) or value < least):
                raise InputError(f"--{name.replace('_', '-')} takes a whole number from {least} up.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n\0'):
            raise InputError("--separator takes one character, other than a quote or a line end.")
        if self.decimal and self.decimal == self.thousands:
            raise InputError("The decimal mark and the thousands separator must differ.")


FIND_OUT = ReadOptions()
