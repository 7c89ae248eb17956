"""Which candidates, inputs and rows a plot is about."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.figures.figure import Ink, Points, Scale, scale_for
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.project.view import View
from curvesieve.core.tables.table import Column

MAX_GROUPS = 10


def shown_candidates(analysis: Analysis, view: View, most: int) -> tuple[list[Assessment], str]:
    """The visible candidates, then the selected ones even if hidden, and a note if there were too many to draw."""
    selected, note = set(view.selected), ""
    visible = [
        row
        for row in analysis.candidates
        if row.model and (row.candidate.visible or row.candidate.key in selected)
    ]
    if len(visible) > most:
        note = f"Showing {most} of {len(visible):,} candidates: the selected, the recommended and the first."
        visible.sort(
            key=lambda row: (row.candidate.key not in selected, row.name not in analysis.recommended)
        )
    return sorted(visible[:most], key=lambda row: row.candidate.key in selected), note


def focus(analysis: Analysis, view: View) -> Assessment | None:
    """The selected candidate, else the recommended one, else the first that works."""
    if view.selected and (selected := analysis.find(view.selected[0])):
        return selected
    if analysis.best:
        return analysis.best
    return next((row for row in analysis.candidates if row.model), None)


def across(analysis: Analysis, view: View) -> Axis | None:
    """The input that runs across the plots."""
    axes = analysis.study.grid.axes
    return next((axis for axis in axes if axis.name == view.along), axes[0] if axes else None)


def held_values(analysis: Analysis, view: View) -> dict[str, float]:
    """The value of each input while it is not the one plotted."""
    grid = analysis.study.grid
    chosen = {**grid.through, **dict(view.held)}
    return {axis.name: min(max(chosen[axis.name], axis.low), axis.high) for axis in grid.axes}


def input_scale(analysis: Analysis, axis: Axis, margin: float = 0.03) -> Scale:
    """A scale over the operating range."""
    column = analysis.study.rows.data.table.column(axis.name)
    ends = np.array([axis.low, axis.high])
    return scale_for(column.label, ends, margin, axis.logarithmic, column.kind == "datetime")


def row_points(
    analysis: Analysis, x: Floats, y: Floats, rows: Ints, ink: Ink, label: str = "", faint: bool = False
) -> list[Points]:
    """Training rows as discs and test rows as rings."""
    is_test = analysis.study.rows.data.is_test[rows]
    if not is_test.any():
        return [Points(x, y, ink, "disc", label, faint, rows)]
    names = ("Test rows", "Training rows") if label == "Measured" else ("", label)
    return [
        Points(x[is_test], y[is_test], ink, "ring", names[0], faint, rows[is_test]),
        Points(x[~is_test], y[~is_test], ink, "disc", names[1], faint, rows[~is_test]),
    ]


def groups(analysis: Analysis, view: View) -> list[tuple[str, Ink, Bools | slice]]:
    """The label, colour and rows of each group of measurements; the rarest values share one group."""
    rows = analysis.study.rows
    column = rows.data.table.find(view.colour_by) if view.colour_by else None
    if column is None:
        return [("Measured", "text", slice(None))]
    values = column.values[rows.everything.rows]
    found: list[tuple[str, Ink, Bools | slice]] = []
    rest = np.ones(len(values), bool)
    for index, value in enumerate(common_values(values)):
        members = values == value
        found.append(
            (f"{column.name} {value if isinstance(value, str) else f'{value:g}'}", index + 1, members)
        )
        rest &= ~members
    return found + ([("Others", "muted", rest)] if rest.any() else [])


def can_group(column: Column) -> bool:
    """Whether a column holds labels, or so few different numbers that they may be labels."""
    values = column.values
    most = min(MAX_GROUPS, len(values) / 3)
    # The first glance settles most columns of a wide table.
    samples = (values[:: len(values) // count + 1] for count in (2 * MAX_GROUPS, 500))
    return column.kind == "text" or all(len(set(sample.tolist())) <= most for sample in samples)


def common_values(values: NDArray[Any], most: int = MAX_GROUPS) -> list[Any]:
    """The most frequent values of a column that are not missing, in their natural order."""
    counts = Counter(value for value in values[:: len(values) // 50_000 + 1].tolist() if value == value != "")
    return sorted(value for value, _ in counts.most_common(most))
