"""Whether typed rules leave any curve at all, whatever the model."""

from collections.abc import Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.model import Model
from curvesieve.core.bayes.places import Stretch, applies, line, stretches, values_of
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.uncertainty import listing
from curvesieve.core.formulas.tree import names
from curvesieve.core.rules.rule import Bound, Clause, Trend, TurningPoints

_MOST_LINES, _MOST_PLACES = 40, 150


def refuse_contradictions(rules: Sequence[ReadRule], model: Model) -> None:
    """Raise `InputError` naming rules that cannot hold together.

    On a line through the inputs, bounds and shapes are linear inequalities in the curves' values, so a linear
    program decides. Curves that could only be flat count as none where `increasing` meets `decreasing`.
    """
    rules = [rule for rule in rules if not rule.choice.grammar]
    clauses = [clause for rule in rules for clause in rule.clauses]
    if len(clauses) < 2:
        return
    lines: dict[tuple[str, tuple[float, ...]], list[Floats]] = {}
    for clause in clauses:
        for stretch in stretches(clause, model.case.axes, model.means):
            held = tuple(0.0 if name == stretch.along else x[0] for name, x in stretch.inputs.items())
            lines.setdefault((stretch.along, held), []).append(stretch.x[:: max(len(stretch.x) // 4, 1)])
    for (along, held), grids in list(lines.items())[:_MOST_LINES]:
        x = np.unique(np.concatenate(grids))[:_MOST_PLACES]
        shared = line(along, x, dict(zip((axis.name for axis in model.case.axes), held, strict=True)))
        if not _possible(rules, shared, model):
            guilty = list(rules)
            for rule in rules:
                if not _possible(others := [r for r in guilty if r is not rule], shared, model):
                    guilty = others
            quoted = listing([f"'{rule.choice.text}'" for rule in guilty])
            if len(guilty) == 1:
                raise InputError(f"The rule {quoted} contradicts itself: no curve can obey it.")
            raise InputError(f"The rules {quoted} contradict each other: no curve can obey them all.")


def _possible(rules: Sequence[ReadRule], shared: Stretch, model: Model) -> bool:
    curves, count = model.case.curves, len(shared.x)
    rows: list[Floats] = []
    directions: dict[str, Floats] = {curve: np.zeros((2, count - 1)) for curve in curves}
    turns: dict[tuple[str, bytes], tuple[float, float]] = {}
    for rule in rules:
        for clause in rule.clauses:
            claim, inside = clause.claim, applies(clause, shared.inputs)
            if isinstance(claim, Bound):
                # A bound on an effect has a free offset of its own, so it binds no other rule.
                rows += [] if rule.effect_of else _bound_rows(clause, claim, shared.inputs, model)
            elif claim.along != shared.along:
                continue
            elif isinstance(claim, TurningPoints):
                low, high = turns.get(key := (claim.curve, inside.tobytes()), (0, np.inf))
                turns[key] = (
                    low if claim.relation == "<=" else max(low, claim.count),
                    high if claim.relation == ">=" else min(high, claim.count),
                )
            else:
                rows.append(_trend_rows(claim, shared.x, inside.astype(np.float64), curves))
                if claim.order == 1:
                    directions[claim.curve][int(claim.sign > 0)] += inside[1:] & inside[:-1]
    if any(both.all(axis=0).any() for both in directions.values()) or any(a > b for a, b in turns.values()):
        return False
    system = np.concatenate([np.zeros((0, len(curves) * count + 1)), *rows])
    system = system[np.isfinite(system).all(axis=1)]
    if (system[:, -1] <= 0).all():
        return True
    from scipy.optimize import linprog

    return bool(
        linprog(np.zeros(len(curves) * count), system[:, :-1], -system[:, -1], bounds=(None, None)).status
        != 2
    )


def _bound_rows(clause: Clause, bound: Bound, inputs: Mapping[str, Floats], model: Model) -> list[Floats]:
    """Rows r with r·(standardised values, 1) <= 0. A limit that is not linear in other curves gives none."""
    curves, inside = model.case.curves, applies(clause, inputs)
    count = len(inside)

    def excess(scores: Sequence[float]) -> Floats:
        given = {
            c: np.full(count, model.centres[c] + model.scales[c] * z)
            for c, z in zip(curves, scores, strict=True)
        }
        return np.asarray(
            (given[bound.curve] - values_of(bound.limit, {**inputs, **given})) / model.scales[bound.curve]
        )

    base = excess([0.0] * len(curves))
    slopes = np.array([excess(unit) - base for unit in np.eye(len(curves)).tolist()])
    probe = -2.5 - np.arange(len(curves))
    if names(bound.limit).keys() & set(curves) and not np.allclose(
        excess(probe.tolist()), base + probe @ slopes
    ):
        return []
    rows = np.column_stack([*map(np.diag, slopes), base])[inside]
    return [rows] * (bound.relation != ">=") + [-rows] * (bound.relation != "<=")


def _trend_rows(trend: Trend, x: Floats, inside: Floats, curves: Sequence[str]) -> Floats:
    differences, inside = np.diff(np.eye(len(x)), axis=0), inside[1:] * inside[:-1]
    if trend.order == 2:
        differences, inside = (
            np.diff(differences / np.diff(x)[:, np.newaxis], axis=0),
            inside[1:] * inside[:-1],
        )
    differences = -trend.sign * differences[inside > 0]
    differences /= np.abs(differences).max(axis=1, keepdims=True)
    return np.column_stack([*(differences * (c == trend.curve) for c in curves), np.zeros(len(differences))])
