"""Edits to the cells, rows and columns of a dataset. Each leaves it usable or raises `InputError`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tokens import NAME
from curvesieve.core.project.dataset import Computed, Dataset
from curvesieve.core.tables.dates import parse_date
from curvesieve.core.tables.names import split_header
from curvesieve.core.tables.numbers import parse_number
from curvesieve.core.tables.table import Table


def with_cells(data: Dataset, identifier: str, rows: int | slice, *texts: str) -> Dataset:
    """With typed values, or one for all, in these rows of a column; empty text is a missing value."""
    column = data.measured.find(identifier)
    if column is None:
        raise InputError(f"'{identifier}' is computed. Change the columns that it comes from.")
    readers: dict[str, Callable[[str], object]] = {
        "number": parse_number,
        "datetime": parse_date,
        "text": str.strip,
    }
    values = column.values.copy()
    typed = [readers[column.kind](text) for text in texts]
    values[rows] = typed if typed[1:] else typed[0]
    columns = tuple(replace(c, values=values) if c is column else c for c in data.measured.columns)
    return replace(data, measured=replace(data.measured, columns=columns), has_edits=True).checked()


def with_block(data: Dataset, top: int, left: int, lines: Sequence[Sequence[str]]) -> Dataset:
    """With pasted cells, whose first lies in this row and column."""
    width, columns = max(map(len, lines)), data.measured.columns
    if top + len(lines) > data.measured.rows or left + width > len(columns):
        raise InputError(
            f"{len(lines):,} rows by {width} columns do not fit there. To add rows, reload the file."
        )
    for offset, cells in enumerate(zip_longest(*lines, fillvalue="")):
        data = with_cells(data, columns[left + offset].identifier, slice(top, top + len(lines)), *cells)
    return data


def with_excluded(data: Dataset, rows: Ints, excluded: bool) -> Dataset:
    return replace(data, excluded=_marked(data.excluded, rows, excluded)).checked()


def with_test_rows(data: Dataset, rows: Ints, is_test: bool) -> Dataset:
    """Mark rows by hand. Marks replace a training condition, starting from the split that it gave."""
    return replace(data, marked_test=_marked(data.is_test, rows, is_test), train_condition="").checked()


def with_missing(
    data: Dataset, identifier: str, values: Sequence[float], everywhere: bool = False
) -> Dataset:
    """With exactly these values standing for "not measured" in a column, and on request added to all others."""
    numeric = [column.identifier for column in data.measured.columns if column.kind == "number"]
    kept = [pair for pair in data.missing if pair[0] != identifier]
    added = [(name, value) for name in (numeric if everywhere else [identifier]) for value in values]
    return replace(data, missing=tuple(dict.fromkeys(kept + added))).checked()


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
