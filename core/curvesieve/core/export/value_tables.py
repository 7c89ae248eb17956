"""The measurements, predictions and dense curves as cells, made a stretch at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.analysis.fields import Cell
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.analysis.using import Predictions
from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.export.columns import Columns, Date, Stretch
from curvesieve.core.figures.subjects import across, held_values
from curvesieve.core.numerics.evaluator import Values, evaluate
from curvesieve.core.project.project import Project
from curvesieve.core.project.view import View
from curvesieve.core.tables.table import Column

MAX_CURVE_VALUES = 100_000_000
_STRETCH = 8192
_STEPS_AT_ONCE = 20_000_000
"""Of all formulas at all points of a stretch. It keeps the memory small, and Stop prompt."""


def column_cells(column: Column, values: NDArray[Any]) -> list[Cell]:
    """Values of this column, with None for the missing ones."""
    cells: list[Any] = values.tolist()
    if column.kind == "datetime":
        return [Date(value) if value == value else None for value in cells]
    return cells if (values == values).all() else [value if value == value else None for value in cells]


def row_uses(project: Project, rows: Ints) -> list[Cell]:
    """What becomes of each of these rows, in a word or two."""
    data, response = project.data, project.response
    needed = [data.table.column(name).values[rows] for name in (response.column, *response.inputs)]
    cases = {
        "excluded": data.excluded[rows],
        "filtered out": ~data.is_used[rows],
        "incomplete": ~np.isfinite(needed).all(axis=0),
        "test": data.is_test[rows],
    }
    uses: list[Cell] = np.select(list(cases.values()), list(cases), "training").tolist()
    return uses


def data_cells(project: Project, rows: Ints | None = None, sections: Sequence[int] | None = None) -> Columns:
    """The data as its tab shows it: section 0 is the row's use, and the table's columns follow."""
    table = project.data.table
    rows = np.arange(table.rows) if rows is None else rows
    every: list[Column | None] = [None, *table.columns]
    columns = every if sections is None else [every[section] for section in sections]
    parts = (rows[start : start + _STRETCH] for start in range(0, len(rows), _STRETCH))
    return Columns(
        [column.label if column else "Use" for column in columns],
        (
            [stretch_of(c, c.values[part]) if c else row_uses(project, part) for c in columns]
            for part in parts
        ),
        len(rows),
    )


def prediction_cells(made: Predictions) -> Columns:
    """A table of inputs with the prediction for each row, and how far it can be trusted."""
    table, proven = made.table, "proven " * made.is_proven
    inside = "within the proven range" if made.is_proven else "not proven"
    words = np.array([inside, f"OUTSIDE the {proven}range", "no value"], object)
    checks = words[np.where(np.isfinite(made.values), made.outside, 2)]
    parts = (slice(start, start + _STRETCH) for start in range(0, table.rows, _STRETCH))
    return Columns(
        [*(column.label for column in table.columns), made.label, "Check"],
        (
            [
                *(stretch_of(c, c.values[part]) for c in table.columns),
                made.values[part],
                checks[part].tolist(),
            ]
            for part in parts
        ),
        table.rows,
    )


def stretch_of(column: Column, values: NDArray[Any]) -> Floats | list[Cell]:
    """Values of this column, as an array if they are all plain numbers."""
    return values if column.kind == "number" and not np.isnan(values).any() else column_cells(column, values)


def formula_rows(rows: Sequence[Assessment]) -> list[Assessment]:
    """Those candidates that can be evaluated anywhere."""
    return [row for row in rows if row.model and not row.candidate.is_prediction]


def curve_cells(analysis: Analysis, view: View, rows: Sequence[Assessment]) -> Columns:
    """The formulas on the entropy grid along the plotted input, with the other inputs held as in the plot."""
    axis, points, rows = across(analysis, view), analysis.study.grid.points, formula_rows(rows)
    if axis is None or not rows:
        raise InputError("There is no curve to export. It takes an input and a formula that is shown.")
    if points * len(rows) > MAX_CURVE_VALUES:
        raise InputError(
            f"{len(rows):,} curves of {points:,} points are more than {MAX_CURVE_VALUES:,} values."
            " Filter the candidates or choose fewer points."
        )
    measurements, held, x = analysis.study.rows, held_values(analysis, view), axis.grid(points)
    unit = f" ({measurements.response.unit})" if measurements.response.unit else ""

    def stretches() -> Iterator[Stretch]:
        size = min(
            max(_STEPS_AT_ONCE // sum(len(row.model.program.code) for row in rows if row.model), 128),
            _STRETCH,
        )
        for start in range(0, points, size):
            part = x[start : start + size]
            inputs: Values = {**held, axis.name: part}
            columns = [stretch_of(c, np.full(len(part), inputs[c.identifier])) for c in measurements.inputs]
            yield columns + [evaluate(row.model.program, inputs, len(part)) for row in rows if row.model]

    labels = [column.label for column in measurements.inputs]
    return Columns([*labels, *(row.name + unit for row in rows)], stretches(), points)
