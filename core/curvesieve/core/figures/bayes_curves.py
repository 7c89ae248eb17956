"""Posterior curves with their bands, over the measurements and the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.claims import is_equation, read_choice
from curvesieve.core.bayes.fitted import BayesFit
from curvesieve.core.bayes.places import applies, line, named_inputs, values_of
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.errors import InputError
from curvesieve.core.figures.figure import Band, Figure, Ink, Line, Points, Span, scale_for, upright_band
from curvesieve.core.figures.rule_marks import rule_marks
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Name, names
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.rules.rule import Bound, Rule
from curvesieve.core.tables.table import Table

_POINTS, _RULE_POINTS = 120, 1500
_MOST_SPANS = 24


def curve_figures(
    case: Case,
    table: Table,
    panels: Sequence[tuple[BayesFit | None, Sequence[BayesRule]]],
    along: str,
    curve: str,
) -> list[Figure]:
    """A figure for each fit with the rules to show on it, all on the same scales.

    Without a `curve`, all are shown. The other inputs are held at their training means.
    """
    axis = next((axis for axis in case.axes if axis.name == along), case.axes[0])
    curves = [curve] if curve in case.curves else list(case.curves)
    held = {name: float(x.mean()) for name, x in case.inputs.items()}
    places = line(axis.name, axis.grid(_POINTS), held)
    points = tuple(
        layer for name in curves for layer in measured_points(case, name, axis.name, len(curves) > 1)
    )
    measured = np.concatenate([layer.y for layer in points])
    heights, layers = [measured], []
    for fit, rules in panels:
        lines, bands, spans = _rule_layers(case, rules, curves, axis, held)
        for name in curves if fit else ():
            assert fit
            found, ink = fit.bands(name, places.inputs), case.curves.index(name) + 1
            labelled = len(curves) == 1
            if found.prediction is not None and labelled:
                bands.append(
                    Band(places.x, found.prediction[0], found.prediction[1], "muted", "95 % of measurements")
                )
            bands.append(
                Band(places.x, found.credible[0], found.credible[1], ink, "95 % of curves" * labelled)
            )
            lines.append(Line(places.x, found.mean, ink, "Mean" if labelled else name, 2.2))
            # A band that flares far from the data must not flatten them.
            reach = np.ptp(measured)
            widest = found.prediction if found.prediction is not None and labelled else found.credible
            heights.append(np.clip(widest.ravel(), measured.min() - reach, measured.max() + reach))
        layers.append((tuple(lines), tuple(bands), tuple(spans)))
    column = table.column(axis.name)
    x = scale_for(
        column.label, np.array([axis.low, axis.high]), 0.03, axis.logarithmic, column.kind == "datetime"
    )
    y = scale_for(response_label(case, table, curves), np.concatenate(heights), 0.06)
    # The named stretches are drawn along the foot, which is kept clear for them.
    y = replace(y, low=y.low - 0.1 * min(max(len(spans) for _, _, spans in layers), 4) * (y.high - y.low))
    note = "Other inputs at their training means" if len(held) > 1 else ""
    return [
        Figure(x, y, lines, points, bands, spans=spans, note=note if fit else "")
        for (lines, bands, spans), (fit, _) in zip(layers, panels, strict=True)
    ]


def response_label(case: Case, table: Table, curves: Sequence[str]) -> str:
    if case.setup.model == "logistic":
        return f"Probability of {case.setup.class_condition or 'class 1'}"
    return ", ".join(table.column(name).label for name in curves)


def measured_points(case: Case, curve: str, along: str, coloured: bool) -> list[Points]:
    """Test rows as rings, then training rows as discs."""
    ink: Ink = case.curves.index(curve) + 1 if coloured else "text"
    train, test = case.train[curve], case.test.get(curve)
    layers = [
        Points(
            train.inputs[along],
            train.response,
            ink,
            "disc",
            "Training" * (not coloured),
            coloured,
            train.rows,
        )
    ]
    if test:
        ink, label = (ink, "") if coloured else ("muted", "Test")
        layers.insert(0, Points(test.inputs[along], test.response, ink, "ring", label, True, test.rows))
    return layers


def _rule_layers(
    case: Case, choices: Sequence[BayesRule], curves: Sequence[str], axis: Axis, held: Mapping[str, float]
) -> tuple[list[Line], list[Band], list[Span]]:
    """Forbidden areas are shaded, a rule's own curve is drawn, and an order is named along its stretch."""
    lines: list[Line] = []
    bands: list[Band] = []
    spans: list[Span] = []
    # Areas of one kind, range and side become one, however many rules there are.
    ruled_out: dict[tuple[str, bool, bool], Band] = {}
    for choice in choices:
        try:
            rule = read_choice(choice, case)
        except InputError:
            continue
        reach = next(each for each in rule.axes if each.name == axis.name)
        places = line(axis.name, replace(reach, logarithmic=axis.logarithmic).grid(_RULE_POINTS), held)
        usual = []
        for clause in rule.clauses:
            claim, named, inside = (
                clause.claim,
                named_inputs(clause, list(held)),
                applies(clause, places.inputs),
            )
            others = names(claim.limit).keys() & set(case.curves) if isinstance(claim, Bound) else set()
            if (
                (named and axis.name not in named)
                or not {claim.curve, *others} & set(curves)
                or not inside.any()
            ):
                continue
            if isinstance(claim, Bound) and others:
                stretch: Floats = places.x[inside]
                text = f"{claim.curve} {claim.relation.replace('==', '=')} {to_text(claim.limit)}"
                spans.append(Span(stretch[0], stretch[-1], text))
                upper = (
                    claim.limit.name
                    if claim.relation == "<=" and isinstance(claim.limit, Name)
                    else claim.curve
                )
                if len(choices) == 1 or len(curves) == 1:
                    bands.append(upright_band(stretch[0], stretch[-1], case.curves.index(upper) + 1))
            elif isinstance(claim, Bound) and is_equation(clause):
                y = np.where(inside, values_of(claim.limit, places.inputs), np.nan)
                lines.append(Line(places.x, y, "fault", "" if lines else "Rule", 2.2))
            else:
                usual.append(clause)
        shaded, shapes = rule_marks(
            [Rule(choice.text, tuple(usual))], axis, replace(reach, logarithmic=axis.logarithmic), held
        )
        label = "Ruled out, up to an offset" if choice.effect_only else "Ruled out"
        for band in shaded:
            key = label, bool(choice.grammar), bool(np.isneginf(band.low).all())
            known = ruled_out.get(key, band)
            ruled_out[key] = replace(
                band, low=np.fmin(band.low, known.low), high=np.fmax(band.high, known.high)
            )
        spans += shapes
    for (label, _, _), band in ruled_out.items():
        bands.append(replace(band, label=label * all(other.label != label for other in bands)))
    return lines, bands, list(dict.fromkeys(spans))[:_MOST_SPANS]
