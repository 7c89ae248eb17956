"""Plots that are pictures: the contour map over two inputs, and the recurrence plot."""

import math

import numpy as np

from curvesieve.core.analysis.assessing import series_of
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.arrays import Floats
from curvesieve.core.figures.figure import Figure, Map, Points, Scale, message_figure
from curvesieve.core.figures.subjects import across, focus, held_values, input_scale, row_points
from curvesieve.core.metrics.recurrence import recurrence_image
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

PIXELS = 600


def upward(analysis: Analysis, view: View) -> Axis | None:
    """The second input of the contour map."""
    others = [axis for axis in analysis.study.grid.axes if axis is not across(analysis, view)]
    return next((axis for axis in others if axis.name == view.against), others[0] if others else None)


def contour_figure(analysis: Analysis, view: View, _: Progress) -> Figure:
    """The selected formula over two inputs, with the measured rows and its findings on top."""
    row, first, second = focus(analysis, view), across(analysis, view), upward(analysis, view)
    if first is None or second is None:
        return message_figure("A contour map needs two inputs.")
    if row is None or row.model is None or row.candidate.is_prediction:
        return message_figure("Select a formula to see its contour map.")
    scales = input_scale(analysis, first, 0), input_scale(analysis, second, 0)
    x, y = (Axis("", s.low, s.high, s.logarithmic).grid(2 * PIXELS + 1)[1::2] for s in scales)
    mesh = {first.name: x.repeat(PIXELS), second.name: np.tile(y, PIXELS)}
    values = evaluate(row.model.program, {**held_values(analysis, view), **mesh}, PIXELS**2)
    finite = values[np.abs(values) < 1e300][::7]
    rows = analysis.study.rows
    levels = round_levels(*np.quantile(finite if len(finite) else rows.everything.response, [0.01, 0.99]))
    inputs = rows.everything.inputs
    points = row_points(
        analysis, inputs[first.name], inputs[second.name], rows.everything.rows, "text", "Measured"
    )
    if places := [(f.at[first.name], f.at[second.name]) for f in row.findings]:
        across_at, up_at = np.array(places).T
        points.append(Points(across_at, up_at, "fault", "star", "Finding"))
    note = "Blank areas have no finite value." if not np.isfinite(values).all() else ""
    picture = Map(values.reshape(PIXELS, PIXELS), levels, f"{row.name}: {rows.response.label}")
    return Figure(*scales, points=tuple(points), map=picture, note=note)


def round_levels(low: float, high: float) -> Floats:
    """About ten round numbers that cover a range."""
    rough = max(high - low, 1e-9 * abs(high), 1e-300) / 10
    decade = 10.0 ** math.floor(math.log10(rough))
    step = decade * next(factor for factor in (1, 2, 2.5, 5, 10, 20) if factor * decade >= rough)
    first = math.floor(low / step)
    return np.arange(first, max(math.ceil(high / step), first + 1) + 1, dtype=np.float64) * step


def recurrence_figure(analysis: Analysis, view: View, progress: Progress) -> Figure:
    """Dark where the curve has about the same value at two places."""
    row, grid = focus(analysis, view), analysis.study.grid
    if row is None or row.entropy is None:
        return message_figure("Select a candidate to see its recurrence plot.")
    if math.isnan(row.entropy.apen):
        return message_figure(f"{row.name} has no recurrence plot. {row.entropy.reason}")
    values = series_of(row, analysis.study)
    image = recurrence_image(values, grid.m, row.entropy.r, PIXELS)
    scale = (
        input_scale(analysis, grid.axis(row.entropy_along), 0)
        if row.entropy_along
        else Scale("Point", 0, len(values))
    )
    label = f"{row.name}: share of pairs within r"
    return Figure(scale, scale, map=Map(image, np.linspace(0, 1, 11), label, monochrome=True))
