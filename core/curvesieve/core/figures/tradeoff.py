"""Accuracy against entropy or size, with the Pareto front."""

import numpy as np

from curvesieve.core.analysis.fields import FIELDS
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.figures.figure import Figure, Ink, Line, Points, Symbol, message_figure, scale_for
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

TRADEOFFS = ("apen", "sampen", "size")
_OWN_COLOURS = 10
_SYMBOLS: dict[str | None, Symbol] = {"accepted": "disc", "rejected": "cross", "undecided": "square"}
_INKS: dict[str | None, Ink] = {"accepted": 1, "rejected": "fault", "undecided": "warning"}


def pareto_front(x: Floats, y: Floats) -> Ints:
    """The points that no other beats on both counts, by rising x."""
    order = np.lexsort((y, x))
    return order[y[order] < np.minimum.accumulate(np.append(np.inf, y[order]))[:-1]]


def tradeoff_figure(analysis: Analysis, view: View, _: Progress) -> Figure:
    """Each formula as a point; the best lie towards the lower left."""
    field = FIELDS[view.tradeoff if view.tradeoff in TRADEOFFS else TRADEOFFS[0]]
    rows = [row for row in analysis.candidates if row.train and row.parsimony]
    values = np.array([(field.value(row, analysis), row.train and row.train.mse) for row in rows], float)
    known = np.isfinite(values.reshape(-1, 2)).all(axis=1)
    if not known.any():
        return message_figure(f"No formula has both an MSE and {field.title} yet.")
    rows = [row for row, is_known in zip(rows, known, strict=True) if is_known]
    x, y = values[known].T
    keys, status = np.array([row.candidate.key for row in rows]), np.array([row.status for row in rows])
    noise = analysis.study.rows.noise
    heights = np.append(y, [noise.deviation**2] if noise else [])
    x_scale = scale_for(field.title, x, 0.08, 0 < 30 * x.min() < x.max())
    y_scale = scale_for("Training MSE", heights, 0.1, 0 < 30 * heights.min() < heights.max())
    lines = []
    fronts: list[tuple[Ints, Ink, str]] = [(np.arange(len(x)), "muted", "Pareto front")]
    if 0 < (status == "accepted").sum() < len(x):
        fronts.append((np.flatnonzero(status == "accepted"), "text", "Front of the accepted"))
    for members, ink, label in fronts:
        front = members[pareto_front(x[members], y[members])]
        lines.append(
            Line(np.append(x[front].repeat(2)[1:], x_scale.high), y[front].repeat(2), ink, label, 1.2)
        )
    if noise:
        lines.append(
            Line(np.array([x_scale.low, x_scale.high]), heights[[-1, -1]], "warning", "Replicate noise", 1.2)
        )

    def layer(members: Ints, ink: Ink, symbol: Symbol, label: str) -> Points:
        return Points(x[members], y[members], ink, symbol, label, candidates=keys[members])

    if len(rows) <= _OWN_COLOURS:
        points = [
            layer(np.array([i]), row.candidate.key, _SYMBOLS[row.status], f"{row.name}, {row.status}")
            for i, row in enumerate(rows)
        ]
    else:
        points = [layer(np.flatnonzero(status == s), _INKS[s], _SYMBOLS[s], str(s).title()) for s in _SYMBOLS]
    points.append(layer(np.flatnonzero(np.isin(keys, view.selected)), "text", "halo", ""))
    note = "" if known.all() else f"Not shown, for an undefined value: {(~known).sum():,}."
    return Figure(x_scale, y_scale, tuple(lines), tuple(p for p in points if len(p.x)), note=note)
