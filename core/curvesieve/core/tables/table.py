"""A table of measurements."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from numpy.typing import NDArray

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError

Kind = Literal["number", "datetime", "text"]


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `header` is `Shear rate (1/s)`, `name` is `Shear rate`, `identifier` is `Shear_rate`.

    Numbers are float64 with NaN for a missing cell. Dates are float64 too, in days since 1899-12-30 as
    in Excel. Text is an object array of `str`, empty for a missing cell. The values are never written to.
    """

    identifier: str
    name: str
    unit: str
    kind: Kind
    values: NDArray[Any]
    header: str = ""
    question: str = ""
    """Why the cells are ambiguous and stayed text, to be asked once the column is used."""

    @property
    def label(self) -> str:
        """The name with its unit, for axes and lists."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def numbers(self) -> Floats:
        """The values to compute with."""
        if self.kind == "text":
            raise InputError(self.question or f"Column '{self.name}' holds text, not numbers.")
        return self.values


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with notes on whatever was skipped while reading `source`."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    source: str = "the table"

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def find(self, key: str) -> Column | None:
        """The column with this identifier, whole header or name, in that order of preference."""
        for attribute in ("identifier", "header", "label", "name"):
            for column in self.columns:
                if getattr(column, attribute) == key:
                    return column
        return None

    def column(self, key: str) -> Column:
        """As `find`, but a missing column is an error that lists the choices."""
        if column := self.find(key):
            return column
        names = {column.identifier.casefold(): column.identifier for column in self.columns}
        close = get_close_matches(key.casefold(), names, n=1)
        listed = ", ".join(column.identifier for column in self.columns[:20])
        hint = f"Did you mean '{names[close[0]]}'?" if close else f"Its columns are: {listed}."
        raise InputError(f"There is no column '{key}' in {self.source}. {hint}")
