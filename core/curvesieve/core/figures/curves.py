"""The main plot: dense curves over the measurements, with findings and rules."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from curvesieve.core.analysis.results import Analysis, Assessment, Model
from curvesieve.core.analysis.series import predicted_rows
from curvesieve.core.analysis.worksheet import Worksheet
from curvesieve.core.figures.figure import (
    Band,
    Figure,
    Flag,
    Line,
    Points,
    Scale,
    message_figure,
    scale_for,
    upright_band,
)
from curvesieve.core.figures.rule_marks import rule_marks
from curvesieve.core.figures.subjects import (
    across,
    focus,
    groups,
    held_values,
    input_scale,
    row_points,
    shown_candidates,
)
from curvesieve.core.figures.tracing import Sampling, Trace, sample_view, trace
from curvesieve.core.fitting.bands import bands as fit_bands
from curvesieve.core.fitting.fit import Fit
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.project.view import View
from curvesieve.core.verdicts.verdict import Finding

MAX_CURVES = 60
NEAR_SLICE = 0.1
"""Rows whose other inputs are within this share of their ranges count as lying on the slice."""

Window = tuple[float, float]


class CurveFigures:
    """Makes one figure after another, tracing again only the curves that changed."""

    def __init__(self) -> None:
        self._sheet = Worksheet()
        self._traces: dict[object, Trace] = {}

    def figure(
        self, analysis: Analysis, view: View, progress: Progress, window: Window | None = None
    ) -> Figure:
        """`window` is the stretch of x in view, by default the operating range."""
        axis, study = across(analysis, view), analysis.study
        if axis is None:
            return message_figure("Choose an input to see curves.")
        held, x_scale = held_values(analysis, view), input_scale(analysis, axis)
        reach = _with_margins(axis, window or (x_scale.low, x_scale.high))
        spacing = reach, axis, study.grid.points
        sampling = self._sheet.part("sampling", spacing, lambda: sample_view(*spacing))
        y_scale, points = self._sheet.part(
            "points",
            (study.rows, axis, held, view.colour_by, view.y_logarithmic),
            lambda: (_response_scale(analysis, view), _measurements(analysis, view, axis, held)),
        )
        shown, note = shown_candidates(analysis, view, MAX_CURVES)
        formulas = [row for row in shown if not row.candidate.is_prediction]
        traces = self._trace_all(formulas, sampling, held, progress)
        lines, flags = [], []
        for row in shown:
            key, model = row.candidate.key, row.model
            assert model
            selected = key in view.selected
            style = partial(Line, ink=key, label=row.name, width=3 if selected else 1.7, candidate=key)
            if key not in traces:
                series = _prediction(analysis, row, axis)
                if len(study.grid.axes) == 1:
                    lines.append(style(series.x, series.y))
                else:
                    points = (*points, Points(series.x, series.y, key, "square", row.name))
                continue
            exact = partial(_value, model, held, axis.name)
            faint = not selected and row.status == "rejected" and row.name not in analysis.recommended
            lines.append(style(traces[key].x, traces[key].y, faint=faint, exact=exact))
            for finding in row.findings if selected or len(shown) <= 12 else ():
                if _on_slice(finding, row, axis.name, held):
                    x = finding.at[axis.name]
                    flags.append(Flag(x, exact(x), key, finding, selected))
        lines.sort(key=lambda line: not line.faint)
        bands, spans = rule_marks(study.rules, reach, axis, held)
        if (main := focus(analysis, view)) and view.selected and main.model and main.model.fit:
            bands += _fit_bands(main.model.fit, main.candidate.key, reach, held)
        outside = upright_band(-math.inf, axis.low, "muted"), upright_band(axis.high, math.inf, "muted")
        return Figure(
            x_scale, y_scale, tuple(lines), points, (*outside, *bands), tuple(flags), spans, note=note
        )

    def _trace_all(
        self, rows: list[Assessment], sampling: Sampling, held: Mapping[str, float], progress: Progress
    ) -> dict[int, Trace]:
        def inputs(row: Assessment) -> tuple[Model, Sampling, tuple[float, ...], tuple[float, ...], object]:
            assert row.model
            places = tuple(f.at[sampling.along] for f in row.findings if sampling.along in f.at)
            cuts = [f for f in row.findings if f.kind in ("pole", "jump") and f.along == sampling.along]
            breaks = tuple(f.at[f.along] for f in cuts if _on_slice(f, row, f.along, held))
            others = tuple(held[name] for name in row.model.formula.inputs if name != sampling.along)
            return row.model, sampling, places, breaks, others

        def work(row: Assessment) -> Trace:
            progress.check()
            model, _, places, breaks, _ = wanted[row.candidate.key]
            return trace(model.program, sampling, held, places, breaks)

        wanted = {row.candidate.key: inputs(row) for row in rows}
        self._traces = {key: self._traces[key] for key in wanted.values() if key in self._traces}
        missing = [row for row in rows if wanted[row.candidate.key] not in self._traces]
        for row, traced in zip(missing, (in_parallel if missing[1:] else map)(work, missing), strict=True):
            self._traces[wanted[row.candidate.key]] = traced
        return {key: self._traces[needs] for key, needs in wanted.items()}


def finding_heights(model: Model, finding: Finding, whole: Scale) -> Window:
    """A range of y in which a finding shows plainly, without letting a pole take it over."""
    x = np.linspace(*finding.view, 2001)
    y = evaluate(model.program, {**finding.at, finding.along: x}, len(x))
    y = y[np.isfinite(y) & (y > 0 if whole.logarithmic else True)]
    if not len(y):
        return whole.low, whole.high
    ends = np.quantile(y, [0.02, 0.98] if finding.kind == "pole" else [0, 1])
    if finding.kind in ("spike", "rule"):
        ends = np.append(ends, evaluate(model.program, finding.at))
    if np.ptp(ends) < 1e-3 * (whole.high - whole.low) and not whole.logarithmic:
        ends = np.append(ends, ends[0] + np.array([-0.05, 0.05]) * (whole.high - whole.low))
    scale = scale_for("", ends, 0.2, whole.logarithmic)
    return scale.low, scale.high


def _fit_bands(fit: Fit, key: int, reach: Axis, held: Mapping[str, float]) -> tuple[Band, ...]:
    if fit.solution is None:
        return ()
    x = reach.grid(400)
    with np.errstate(all="ignore"):
        found = fit_bands(fit, {**held, reach.name: x})
    return Band(x, *found.prediction, key, "95 % prediction"), Band(
        x, *found.confidence, key, "95 % confidence (inner)"
    )


def _with_margins(axis: Axis, window: Window) -> Axis:
    """The window and a fifth more on each side, so that panning does not show the curves' ends."""
    scale = scale_for("", np.array(window), 0.2, axis.logarithmic)
    return replace(axis, low=scale.low, high=scale.high)


def _response_scale(analysis: Analysis, view: View) -> Scale:
    rows = analysis.study.rows
    return scale_for(rows.response.label, rows.everything.response, 0.3, view.y_logarithmic)


def _value(model: Model, held: Mapping[str, float], along: str, x: float) -> float:
    return float(evaluate(model.program, {**held, along: x})[0])


def _on_slice(finding: Finding, row: Assessment, along: str, held: Mapping[str, float]) -> bool:
    used = row.model.formula.inputs if row.model else ()
    others = (name for name in used if name != along)
    return along in used and all(math.isclose(finding.at[name], held[name]) for name in others)


def _prediction(analysis: Analysis, row: Assessment, axis: Axis) -> Trace:
    rows = analysis.study.rows
    chosen = predicted_rows(rows, row.text)
    return Trace(*(rows.data.table.column(name).values[chosen] for name in (axis.name, row.text)))


def _measurements(
    analysis: Analysis, view: View, axis: Axis, held: Mapping[str, float]
) -> tuple[Points, ...]:
    """The rows in use, faint where they lie off the slice; then excluded rows and outliers."""
    rows = analysis.study.rows
    sample, x, y = rows.everything, rows.data.table.column(axis.name).values, rows.response.values
    distance = np.zeros(len(sample))
    for other in analysis.study.grid.axes:
        if other is not axis:
            offset = other.fraction(sample.inputs[other.name]) - other.fraction(np.array(held[other.name]))
            distance = np.maximum(distance, np.abs(offset))
    near = distance <= NEAR_SLICE
    far = sample.rows[~near]
    points = [Points(x[far], y[far], "muted", "disc", "Off this slice", True, far)] if len(far) else []
    for label, ink, members in groups(analysis, view):
        chosen = sample.rows[members][near[members]]
        points += row_points(analysis, x[chosen], y[chosen], chosen, ink, label)
    excluded = np.flatnonzero(rows.data.excluded & rows.data.passes_filter)
    points.append(Points(x[excluded], y[excluded], "muted", "cross", "Excluded", rows=excluded))
    points.append(Points(x[rows.outliers], y[rows.outliers], "warning", "halo", "Possible outlier"))
    return tuple(layer for layer in points if len(layer.x))
