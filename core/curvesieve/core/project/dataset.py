"""The measurements, and what the user has said about their rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.numerics.conditions import rows_where
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.table import Column, Table


@dataclass(frozen=True)
class Source:
    """Where a run of rows came from. The path is empty for pasted text and examples."""

    path: str
    options: ReadOptions
    rows: int


@dataclass(frozen=True)
class Computed:
    """A column that is a formula of the columns before it."""

    identifier: str
    unit: str
    formula: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """`measured` holds the rows of the data file, then those of the test file if there is one."""

    measured: Table
    sources: tuple[Source, ...]
    marked_test: Bools
    excluded: Bools
    train_condition: str = ""
    """Rows that do not meet it are test rows."""
    row_filter: str = ""
    """Rows that do not meet it take no part."""
    group: str = ""
    """A second filter, which picks one value of a column when the data is split by it."""
    has_edits: bool = False
    """Whether cells were changed by hand, which reading the file again would undo."""
    missing: tuple[tuple[str, float], ...] = ()
    """Columns with a value that stands for "not measured"."""
    computed: tuple[Computed, ...] = ()

    @classmethod
    def of(cls, table: Table, path: str = "", options: ReadOptions | None = None) -> "Dataset":
        """All rows of a table, as training rows."""
        nothing = np.zeros(table.rows, bool)
        return cls(table, (Source(path, options or ReadOptions(), table.rows),), nothing, nothing)

    @cached_property
    def table(self) -> Table:
        """The columns that formulas see: declared values blanked, computed columns added."""
        columns = []
        for column in self.measured.columns:
            if codes := [value for name, value in self.missing if name == column.identifier]:
                column = replace(
                    column, values=np.where(np.isin(column.values, codes), np.nan, column.values)
                )
            columns.append(column)
        table = replace(self.measured, columns=tuple(columns))
        for extra in self.computed:
            formula = read_formula(extra.formula, Scope([column.identifier for column in table.columns]))
            inputs = {name: table.column(name).numbers() for name in formula.inputs}
            values = evaluate(assemble(formula.tree, formula.inputs), inputs, table.rows)
            values[np.isinf(values)] = np.nan
            column = Column(extra.identifier, extra.identifier, extra.unit, "number", values)
            table = replace(table, columns=(*table.columns, column))
        return table

    @cached_property
    def passes_filter(self) -> Bools:
        passes = np.ones(self.table.rows, bool)
        for condition in filter(None, (self.row_filter, self.group)):
            passes &= rows_where(self.table, condition)
        return passes

    @cached_property
    def is_used(self) -> Bools:
        """The rows that are neither excluded nor filtered out."""
        return self.passes_filter & ~self.excluded

    @cached_property
    def is_test(self) -> Bools:
        if not self.train_condition:
            return self.marked_test
        return self.marked_test | ~rows_where(self.table, self.train_condition)

    @property
    def is_train(self) -> Bools:
        return self.is_used & ~self.is_test

    def checked(self) -> "Dataset":
        """This dataset, once its formulas and conditions are known to work and to leave training rows."""
        if not self.is_train.any():
            conditions = " and ".join(
                f"'{text}'" for text in (self.row_filter, self.group, self.train_condition) if text
            )
            raise InputError(f"No training row is left{' that meets ' + conditions if conditions else ''}.")
        return self

    def with_test_table(self, test: Table, path: str = "", options: ReadOptions | None = None) -> "Dataset":
        """These rows as test rows, in place of any earlier test file. Columns are matched by name."""
        own = self.without_test_table()
        names = {column.name for column in own.measured.columns}
        pairs = [(column, _counterpart(column, test, names)) for column in own.measured.columns]
        if not any(other for _, other in pairs):
            raise InputError(f"{test.source} has none of the columns of {own.measured.source}.")
        columns = tuple(_stacked(column, other, test) for column, other in pairs)
        notes = (*own.measured.notes, *(f"{test.source}: {note}" for note in test.notes))
        return replace(
            own,
            measured=replace(own.measured, columns=columns, notes=notes),
            sources=(own.sources[0], Source(path, options or ReadOptions(), test.rows)),
            marked_test=np.append(own.marked_test, np.ones(test.rows, bool)),
            excluded=np.append(own.excluded, np.zeros(test.rows, bool)),
        )

    def without_test_table(self) -> "Dataset":
        """Only the rows of the data file."""
        rows = self.sources[0].rows
        columns = tuple(replace(column, values=column.values[:rows]) for column in self.measured.columns)
        return replace(
            self,
            measured=replace(self.measured, columns=columns),
            sources=self.sources[:1],
            marked_test=self.marked_test[:rows],
            excluded=self.excluded[:rows],
        )


def _counterpart(column: Column, table: Table, own: Collection[str]) -> Column | None:
    same = [other for other in table.columns if other.header == column.header != ""]
    same = same or [other for other in table.columns if other.name == column.name]
    same = same or [
        other
        for other in table.columns
        if other.name.casefold() == column.name.casefold() and other.name not in own
    ]
    if len(same) > 1:
        same = [other for other in same if other.unit == column.unit] or same
    return same[0] if len(same) == 1 else table.find(column.identifier)


def _stacked(column: Column, other: Column | None, test: Table) -> Column:
    """A column followed by its test rows, which are empty where the test file lacks it."""
    # The same header with the unit in it means the same unit, whatever the user has called it since.
    is_same = other and other.header == column.header and other.unit in other.header
    if other and not is_same and column.unit and other.unit and column.unit != other.unit:
        raise InputError(f"'{column.name}' is in {column.unit}, but in {other.unit} in {test.source}.")
    if column.kind == "text":
        cells = [""] * test.rows if other is None else other.values
        more = np.array([c if isinstance(c, str) else ("" if c != c else f"{c:.15g}") for c in cells], object)
    elif other is None or other.kind == "text":
        # That matters only if the column is used, which is when the question is asked.
        more = np.full(test.rows, np.nan)
        column = replace(
            column, question=f"In {test.source}: {other.question or 'it holds text.'}" if other else ""
        )
    else:
        more, column = other.values, replace(column, question="")
    return replace(column, values=np.concatenate([column.values, more]))
