"""Plots of each candidate's misses: residuals, and predicted against measured."""

import numpy as np

from curvesieve.core.analysis.models import predictions
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.arrays import Floats
from curvesieve.core.figures.figure import Band, Figure, Line, Points, message_figure, scale_for
from curvesieve.core.figures.subjects import across, focus, input_scale, row_points, shown_candidates
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

_MOST_POINTS = 1_000_000
_MOST_CANDIDATES = 10


def residual_figure(analysis: Analysis, view: View, progress: Progress) -> Figure:
    """Measured minus predicted along an input, over the band of the replicate noise."""
    rows, axis = analysis.study.rows, across(analysis, view)
    if axis is None:
        return message_figure("Choose an input to see residuals.")
    sample = rows.everything
    points, heights, note = _layers(analysis, view, progress, sample.inputs[axis.name], sample.response)
    x_scale = input_scale(analysis, axis)
    ends = np.array([x_scale.low, x_scale.high])
    noise = np.full(2, 2 * rows.noise.deviation if rows.noise else 0.0)
    bands = (Band(ends, -noise, noise, "muted", "Replicate noise, ±2 SD"),) if rows.noise else ()
    unit = f" ({rows.response.unit})" if rows.response.unit else ""
    y_scale = scale_for(
        f"Measured − predicted{unit}", np.concatenate([heights, -heights, noise, -noise]), 0.1
    )
    return Figure(x_scale, y_scale, (Line(ends, np.zeros(2), "muted", width=1),), points, bands, note=note)


def parity_figure(analysis: Analysis, view: View, progress: Progress) -> Figure:
    """Predicted against measured; a perfect formula lies on the diagonal."""
    rows = analysis.study.rows
    measured, label = rows.everything.response, rows.response.label
    points, heights, note = _layers(analysis, view, progress, measured, None)
    x_scale = scale_for(f"Measured {label}", measured, 0.08, view.y_logarithmic)
    ends = np.array([x_scale.low, x_scale.high])
    y_scale = scale_for(f"Predicted {label}", np.append(ends, heights), 0.02, view.y_logarithmic)
    return Figure(x_scale, y_scale, (Line(ends, ends, "muted", "Perfect agreement", 1),), points, note=note)


def _layers(
    analysis: Analysis, view: View, progress: Progress, x: Floats, subtract_from: Floats | None
) -> tuple[tuple[Points, ...], Floats, str]:
    """Points for the shown candidates, the heights that the scale should cover, and a note."""
    rows = analysis.study.rows
    sample, main = rows.everything, focus(analysis, view)
    shown, note = shown_candidates(analysis, view, min(max(_MOST_POINTS // len(sample), 1), _MOST_CANDIDATES))
    points = [Points(x[:0], x[:0], "muted", "ring", "Test rows")] if rows.test else []
    heights: dict[Assessment, Floats] = {}
    for row in shown:
        progress.check()
        assert row.model
        y = predictions(row.model, sample, rows)
        y = y if subtract_from is None else subtract_from - y
        faint = bool(view.selected) and row.candidate.key not in view.selected
        points += row_points(analysis, x, y, sample.rows, row.candidate.key, row.name, faint)
        finite = y[np.isfinite(y)]
        heights[row] = np.array([finite.min(), finite.max()] if len(finite) else [])
        if row is main and len(finite) < len(y) and not row.candidate.is_prediction:
            note = f"{row.name} has no finite value on {len(y) - len(finite):,} of {len(y):,} rows."
    # One wild formula must not flatten the rest.
    reach = 3 * np.ptp(sample.response) + np.abs(sample.response).max() * (subtract_from is None)
    covered = [ends for row, ends in heights.items() if row is main or (np.abs(ends) <= reach).all()]
    return tuple(points), np.concatenate([[], *covered]), note
