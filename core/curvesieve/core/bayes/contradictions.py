"""Whether typed rules leave any curve at all, whatever the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.inequalities import solvable
from curvesieve.core.bayes.model import Model
from curvesieve.core.bayes.places import Stretch, applies, line, stretches, values_of
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.uncertainty import listing
from curvesieve.core.formulas.tree import names
from curvesieve.core.progress import Progress
from curvesieve.core.rules.rule import Bound, Clause, Trend, TurningPoints

_MOST_LINES, _MOST_PLACES = 40, 150


@dataclass(frozen=True, eq=False)
class _Demands:
    """What a rule asks of the curves along one line."""

    rule: str
    rows: list[Floats] = field(default_factory=list)
    directions: set[tuple[str, int, int]] = field(default_factory=set)
    """A curve, a step between neighbouring places, and the sign of its rise."""
    turns: list[tuple[TurningPoints, bytes]] = field(default_factory=list)
    """With the steps over which they are counted."""


def refuse_contradictions(rules: Sequence[ReadRule], model: Model, progress: Progress) -> None:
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
        progress.check()
        x = np.unique(np.concatenate(grids))
        x = x[np.linspace(0, len(x) - 1, min(len(x), _MOST_PLACES)).round().astype(int)]
        shared = line(along, x, dict(zip((axis.name for axis in model.case.axes), held, strict=True)))
        demands = [_demands(rule, shared, model) for rule in rules]
        if not _possible(demands):
            guilty = _fewest(demands)
            quoted = listing([f"'{each.rule}'" for each in guilty])
            if len(guilty) == 1:
                raise InputError(f"The rule {quoted} contradicts itself: no curve can obey it.")
            raise InputError(f"The rules {quoted} contradict each other: no curve can obey them all.")


def _demands(rule: ReadRule, shared: Stretch, model: Model) -> _Demands:
    demands, x = _Demands(rule.choice.text), shared.x
    between = {name: (values[1:] + values[:-1]) / 2 for name, values in shared.inputs.items()}
    for clause in rule.clauses:
        claim = clause.claim
        if isinstance(claim, Bound):
            # A bound on an effect has a free offset of its own, so it binds no other rule.
            demands.rows.extend([] if rule.effect_of else _bound_rows(clause, claim, shared.inputs, model))
        elif claim.along == shared.along:
            inside = applies(clause, shared.inputs)
            # A shape says nothing across a gap in its condition.
            steps = inside[1:] & inside[:-1] & applies(clause, between)
            if isinstance(claim, TurningPoints):
                demands.turns.append((claim, steps.tobytes()))
            else:
                demands.rows.append(_trend_rows(claim, x, steps, model.case.curves))
                if claim.order == 1:
                    demands.directions.update(
                        (claim.curve, k, claim.sign) for k in np.flatnonzero(steps).tolist()
                    )
    return demands


def _possible(demands: Sequence[_Demands]) -> bool:
    directions = {direction for each in demands for direction in each.directions}
    if any((curve, step, -sign) in directions for curve, step, sign in directions):
        return False
    turns = [pair for each in demands for pair in each.turns]
    for (least, here), (most, there) in product(turns, turns):
        is_same = (least.curve, here) == (most.curve, there)
        if is_same and least.relation != "<=" and most.relation != ">=" and least.count > most.count:
            return False
    if not (rows := [part for each in demands for part in each.rows]):
        return True
    system = np.concatenate(rows)
    return solvable(system[np.isfinite(system).all(axis=1)])


def _fewest(guilty: list[_Demands]) -> list[_Demands]:
    """Of demands that conflict, some that still do and of which none can be spared."""
    for power in reversed(range(len(guilty).bit_length())):
        start = 0
        while start < len(guilty):
            others = guilty[:start] + guilty[start + 2**power :]
            guilty, start = (guilty, start + 2**power) if _possible(others) else (others, start)
    return guilty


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


def _trend_rows(trend: Trend, x: Floats, steps: Bools, curves: Sequence[str]) -> Floats:
    differences = np.diff(np.eye(len(x)), axis=0)
    if trend.order == 2:
        differences, steps = np.diff(differences / np.diff(x)[:, np.newaxis], axis=0), steps[1:] & steps[:-1]
    differences = -trend.sign * differences[steps]
    differences /= np.abs(differences).max(axis=1, keepdims=True)
    return np.column_stack([*(differences * (c == trend.curve) for c in curves), np.zeros(len(differences))])
