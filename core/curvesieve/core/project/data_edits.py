"""Edits to the cells, rows and columns of a dataset. Each leaves it usable or raises `InputError`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tokens import NAME
from curvesieve.core.project.dataset import Computed, Dataset
from curvesieve.core.tables.dates import parse_date
from curvesieve.core.tables.names import split_header
from curvesieve.core.tables.numbers import parse_number
from curvesieve.core.tables.table import Table


def with_cells(data: Dataset, identifier: str, rows: int | slice, text: str) -> Dataset:
    """With a typed value in these rows of a column; empty text makes them missing."""
    column = data.measured.find(identifier)
    if column is None:
        raise InputError(f"'{identifier}' is computed. Change the columns that it comes from.")
    readers: dict[str, Callable[[str], object]] = {
        "number": parse_number,
        "datetime": parse_date,
        "text": str.strip,
    }
    values = column.values.copy()
    values[rows] = readers[column.kind](text)
    columns = tuple(replace(c, values=values) if c is column else c for c in data.measured.columns)
    return replace(data, measured=replace(data.measured, columns=columns)).checked()


def with_excluded(data: Dataset, rows: Ints, excluded: bool) -> Dataset:
    return replace(data, excluded=_marked(data.excluded, rows, excluded)).checked()


def with_test_rows(data: Dataset, rows: Ints, is_test: bool) -> Dataset:
    """Mark rows by hand. Marks replace a training condition, starting from the split that it gave."""
    return replace(data, marked_test=_marked(data.is_test, rows, is_test), train_condition="").checked()


def with_missing(data: Dataset, identifiers: Sequence[str], values: Sequence[float]) -> Dataset:
    """With exactly these values standing for "not measured" in these columns."""
    kept = tuple(pair for pair in data.missing if pair[0] not in identifiers)
    return replace(data, missing=kept + tuple((name, v) for name in identifiers for v in values)).checked()


def with_computed(data: Dataset, text: str) -> Dataset:
    """With a column such as `T (K) = t + 273.15`, in place of a computed column of that name."""
    header, equals, formula = text.partition("=")
    if not equals:
        raise InputError("Write a name, an optional unit and a formula, as in 'T (K) = t + 273.15'.")
    name, unit = split_header(header)
    new = Computed(name, unit, formula.strip())
    if any(old.identifier == name for old in data.computed):
        return replace(
            data, computed=tuple(new if old.identifier == name else old for old in data.computed)
        ).checked()
    check_identifier(name, data.table)
    return replace(data, computed=(*data.computed, new)).checked()


def check_identifier(name: str, table: Table) -> None:
    """Refuse a name that formulas could not use for a further column."""
    if not re.fullmatch(NAME, name) or name in ("and", "or", "not"):
        raise InputError(f"'{name}' cannot name a column. Use letters, digits and _, starting with a letter.")
    if any(column.identifier == name for column in table.columns):
        raise InputError(f"There is a column '{name}' already.")


def _marked(marks: Bools, rows: Ints, value: bool) -> Bools:
    changed = marks.copy()
    changed[rows] = value
    return changed
