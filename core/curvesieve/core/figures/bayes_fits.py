"""Histograms, ROC curves and predicted against measured, for fits side by side."""

from collections.abc import Sequence

import numpy as np

from curvesieve.core.bayes.fitted import BayesFit
from curvesieve.core.bayes.scores import Classes
from curvesieve.core.figures.bayes_curves import response_label
from curvesieve.core.figures.figure import (
    Band,
    Figure,
    Line,
    Points,
    Scale,
    message_figure,
    scale_for,
    upright_band,
)
from curvesieve.core.tables.table import Table

_BINS = 45


def histogram_figures(fits: Sequence[BayesFit], name: str) -> list[Figure]:
    """The posterior of one parameter under each fit, with the others' outlines for comparison."""
    parameters = [fit.parameters.get(name) or next(iter(fit.parameters.values())) for fit in fits]
    name = name if name in fits[0].parameters else next(iter(fits[0].parameters))
    if not all(parameter.sd for parameter in parameters):
        return [message_figure(f"{name} is fixed at {parameters[0].mean:g}.")] * len(fits)
    outlines = []
    for parameter in parameters:
        low, high = np.quantile(parameter.draws, [0.001, 0.999]).tolist()
        edges = np.linspace(low, high, _BINS + 1)
        density = np.histogram(parameter.draws, edges)[0] / (len(parameter.draws) * (edges[1] - edges[0]))
        outlines.append((np.repeat(edges, 2), np.concatenate([[0], np.repeat(density, 2), [0]])))
    x = scale_for(name, np.concatenate([edges for edges, _ in outlines]), 0.03)
    y = Scale("Posterior density", 0, 1.08 * max(float(heights.max()) for _, heights in outlines))
    figures = []
    for own, parameter in zip(outlines, parameters, strict=True):
        lines = [Line(o[0], o[1], "muted", "The other fit", 1, True) for o in outlines if o is not own]
        bands = (
            upright_band(parameter.low, parameter.high, "muted", "95 % interval"),
            Band(own[0], 0 * own[1], own[1], 1),
        )
        top = Points(np.array([parameter.map]), np.array([0.03 * y.high]), "text", "cross", "MAP")
        figures.append(Figure(x, y, (*lines, Line(own[0], own[1], 1, "This fit")), (top,), bands))
    return figures


def roc_figures(fits: Sequence[BayesFit]) -> list[Figure]:
    """On the test rows, or on the training rows where there are none."""
    x, y = Scale("False positive rate (1 − specificity)", -0.02, 1.02), Scale("Sensitivity", -0.02, 1.02)
    figures = []
    for fit in fits:
        scores, rows = fit.test or fit.train, "Test" if fit.test else "Training"
        assert isinstance(scores, Classes)
        if np.isnan(scores.roc_auc):
            return [message_figure("A ROC curve needs test rows of both classes.")] * len(fits)
        curve = Line(scores.roc[0], scores.roc[1], 1, f"{rows} rows, AUC {scores.roc_auc:.4f}", 2.2)
        chance = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), "muted", "Guessing", 1)
        used = Points(
            np.array([1 - scores.specificity]), np.array([scores.sensitivity]), "text", label="Cut at 0.5"
        )
        figures.append(Figure(x, y, (curve, chance), (used,)))
    return figures


def parity_figures(fits: Sequence[BayesFit], table: Table) -> list[Figure]:
    """The mean prediction against the measurement, which shows all inputs at once."""
    case, layers = fits[0].model.case, []
    for fit in fits:
        train = fit.training
        points = [
            Points(train.sample.response, train.mean, "text", "disc", "Training", rows=train.sample.rows)
        ]
        if test := fit.testing:
            points.insert(
                0, Points(test.sample.response, test.mean, 1, "ring", "Test", rows=test.sample.rows)
            )
        layers.append(tuple(points))
    label = response_label(case, table, case.curves)
    x = scale_for(f"Measured {label}", np.concatenate([points.x for points in layers[0]]), 0.05)
    ends = np.array([x.low, x.high])
    y = scale_for(
        f"Predicted {label}", np.concatenate([ends, *(p.y for layer in layers for p in layer)]), 0.02
    )
    return [Figure(x, y, (Line(ends, ends, "muted", "Perfect agreement", 1),), layer) for layer in layers]
