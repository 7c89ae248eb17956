"""The rows on which all candidates of one response are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.outliers import find_outliers
from curvesieve.core.metrics.replicates import Noise, group_settings, replicate_noise
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis, looks_geometric
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.tables.table import Column

MAX_INPUTS = 100


@dataclass(frozen=True, eq=False)
class Measurements:
    """The rows that have the response and every input, so that all formulas are scored on the same rows."""

    data: Dataset
    response: Column
    inputs: tuple[Column, ...]
    everything: Sample
    train: Sample
    test: Sample | None
    incomplete: int
    """The number of rows left out for a missing value."""
    settings: int
    """The number of distinct settings among the training rows."""
    noise: Noise | None
    variance: float
    typical: Mapping[str, float]
    extents: tuple[Axis, ...]
    """The range and the natural scale of each input in the data."""

    @cached_property
    def outliers(self) -> Ints:
        """The table's rows that stand far from their neighbours. They are marked, and still used."""
        return self.everything.rows[find_outliers(self.everything)]


def complete_rows(data: Dataset, response: str, inputs: Sequence[str]) -> Bools:
    """The rows in use that have all these columns. Losing every training row, or every test row, is an error."""
    target = data.table.column(response)
    if response in inputs:
        raise InputError(f"'{target.name}' cannot be both the response and an input.")
    if len(inputs) > MAX_INPUTS:
        raise InputError(f"A response can have at most {MAX_INPUTS} inputs.")
    complete = data.is_used.copy()
    groups = {"training": ~data.is_test} | ({"test": data.is_test} if (complete & data.is_test).any() else {})
    for column in (target, *map(data.table.column, inputs)):
        complete &= np.isfinite(column.numbers())
        for kind, rows in groups.items():
            if not (complete & rows).any():
                also = "" if column is target else " together with the other chosen columns"
                raise InputError(
                    f"No {kind} row has a number for '{column.name}'{also}. {column.question}".rstrip()
                )
    return complete


def select_rows(data: Dataset, response: str, inputs: Sequence[str]) -> Measurements:
    """Split the usable rows into training and test rows."""
    table, complete = data.table, complete_rows(data, response, inputs)
    target, columns = table.column(response), tuple(table.column(name) for name in inputs)
    whole = Sample({c.identifier: c.values for c in columns}, target.values, np.arange(table.rows))
    everything = whole if complete.all() else whole.take(complete)
    is_test = data.is_test[complete]
    train, test = (
        (everything.take(~is_test), everything.take(is_test)) if is_test.any() else (everything, None)
    )
    labels = group_settings(train)
    # Test rows only lend their scatter, and only where the training rows have no replicates.
    noise = replicate_noise(train, labels) or (replicate_noise(test) if test else None)
    extents = tuple(
        Axis(c.identifier, float(x.min()), float(x.max()), looks_geometric(x), c.unit)
        for c, x in zip(columns, everything.inputs.values(), strict=True)
    )
    incomplete = int(data.is_used.sum()) - len(everything)
    with np.errstate(over="ignore", invalid="ignore"):
        variance = float(train.response.var())
    settings, typical = int(labels.max()) + 1, train.typical()
    return Measurements(
        data,
        target,
        columns,
        everything,
        train,
        test,
        incomplete,
        settings,
        noise,
        variance,
        typical,
        extents,
    )
