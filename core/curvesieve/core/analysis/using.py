"""A chosen formula put to work on inputs that were not measured."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.errors import InputError
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Predictions:
    """A formula's value on each row of a table, and whether that row lies outside the operating range."""

    table: Table
    label: str
    values: Floats
    outside: Bools
    is_proven: bool


def used_axes(analysis: Analysis, row: Assessment) -> tuple[Axis, ...]:
    """The operating ranges of the inputs that a formula uses."""
    if row.model is None or row.candidate.is_prediction:
        raise InputError(f"{row.name} is not a working formula. {row.error or ''}".rstrip())
    return tuple(axis for axis in analysis.study.grid.axes if axis.name in row.model.formula.inputs)


def is_proven(row: Assessment) -> bool:
    """Whether the proof accepted the formula and the user did not object."""
    return row.verdict is not None and row.verdict.status == row.status == "accepted"


def value_at(analysis: Analysis, row: Assessment, inputs: Mapping[str, float]) -> tuple[float, list[str]]:
    """The formula's value, and the inputs that lie outside the operating range."""
    outside = [
        axis.name for axis in used_axes(analysis, row) if not axis.low <= inputs[axis.name] <= axis.high
    ]
    assert row.model
    return float(evaluate(row.model.program, inputs)[0]), outside


def predict(analysis: Analysis, row: Assessment, table: Table) -> Predictions:
    """Predictions for a new table, whose columns are matched by name. Computed columns are computed anew."""
    data, axes = analysis.project.data, used_axes(analysis, row)
    assert row.model
    stacked = data.with_test_table(table)
    fresh = slice(stacked.sources[0].rows, None)
    inputs = {axis.name: stacked.table.column(axis.name).values[fresh] for axis in axes}
    outside = np.zeros(table.rows, bool)
    for axis in axes:
        if np.isnan(inputs[axis.name]).all():
            raise InputError(
                f"{table.source} has no numbers for '{axis.name}'. {stacked.table.column(axis.name).question}".rstrip()
            )
        outside |= (inputs[axis.name] < axis.low) | (inputs[axis.name] > axis.high)
    values = evaluate(row.model.program, inputs, table.rows)
    return Predictions(
        table, f"Predicted {analysis.study.rows.response.label}", values, outside, is_proven(row)
    )
