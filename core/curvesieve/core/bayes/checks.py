"""Clauses of rules as tests on a model's curves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.logistic import probability
from curvesieve.core.bayes.model import Inputs, Misses, Model
from curvesieve.core.bayes.places import Stretch, applies, line, stretches, values_of
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tree import Name, names
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.rules.rule import Bound, Clause, Trend, TurningPoints

OFFSET_DEVIATION = 10.0
"""Of the free offset of a rule on an effect only, in standardised units."""
ROUNDING = 1e-9
"""A difference between neighbouring values below this, in standardised units, is equality."""

Measure = Callable[[Floats, Floats], Floats]
"""From parameter values and the points behind them to an array with a column for each."""


@dataclass(frozen=True, eq=False)
class Check:
    """One clause along one stretch. `excess` has a row for each check, positive where it is broken."""

    term: str
    count: int
    excess: Measure
    scale: float
    """Of the excess."""
    leverage: float = 1.0
    """Brings differences between neighbours to the size of the curve, for the guide."""
    tolerance: float = 0.0
    unguided: int = 0
    """Checks at each end that the guide ignores. Where `then` meets `else`, one of two is always broken."""

    def add_violations(self, values: Floats, points: Floats, tally: Floats) -> None:
        """Add the number of broken checks, their total size, and their squares for the guide."""
        excess = np.ascontiguousarray(self.excess(values, points))
        _tally(excess, 1 / self.scale, self.tolerance, self.leverage, self.unguided, tally)


@dataclass(frozen=True, eq=False)
class Equality:
    """The piecewise term: a normal density for the rule's value at each of `count` places."""

    misses: Misses
    count: int
    deviation: float
    shift: Measure | None

    def log_density(self, values: Floats, points: Floats) -> Floats:
        total, squares = self.misses(values)
        if self.shift:
            shift = self.shift(values, points)[0]
            squares = squares + shift * (2 * total + self.count * shift)
        return -0.5 * squares / self.deviation**2


def rule_checks(rule: ReadRule, model: Model, offset_row: int) -> tuple[list[Check], list[Equality]]:
    """The tests of a rule. One on an effect only has its offset in that row of a point."""
    builder = _Builder(rule, model, offset_row)
    checks: list[Check] = []
    equalities: list[Equality] = []
    for clause in rule.clauses:
        term, claim = rule.term_of(clause, model.classifies), clause.claim
        lines = stretches(clause, rule.axes, model.means)
        if term == "piecewise" and isinstance(claim, Bound) and not builder.other_curves(claim):
            rows = applies(clause, model.case.inputs)
            places: list[Inputs] = (
                [{name: x[rows] for name, x in model.case.inputs.items()}] if rows.any() else []
            )
            equalities += [builder.equality(claim, inputs) for inputs in places or [s.inputs for s in lines]]
        else:
            term = term.replace("piecewise", "distance")
            checks += [
                check for stretch in lines if (check := builder.check(clause, stretch, term)).count > 0
            ]
    return checks, equalities


class _Builder:
    def __init__(self, rule: ReadRule, model: Model, offset_row: int) -> None:
        self.rule, self.model, self.offset_row = rule, model, offset_row

    def other_curves(self, bound: Bound) -> list[str]:
        return [curve for curve in self.model.case.curves if curve in names(bound.limit)]

    def placed(self, inputs: Inputs) -> Inputs:
        """For a rule on an effect, the other inputs rest at the anchor."""
        name = self.rule.effect_of
        return line(name, inputs[name], self.model.anchor()).inputs if name else inputs

    def shift(self, curve: str) -> Measure | None:
        """What turns a prediction into an effect plus the rule's own offset."""
        if not self.rule.effect_of:
            return None
        model = self.model
        at_anchor = model.predictor(curve, {name: np.array([x]) for name, x in model.anchor().items()})
        centre, spread = model.centres[curve], OFFSET_DEVIATION * model.scales[curve]
        return lambda values, points: centre + spread * points[self.offset_row] - at_anchor(values)

    def curve(self, curve: str, inputs: Inputs, as_probability: bool) -> Measure:
        predict, shift = self.model.predictor(curve, self.placed(inputs)), self.shift(curve)

        def measure(values: Floats, points: Floats) -> Floats:
            levels = predict(values)
            if shift:
                levels += shift(values, points)
            return probability(levels) if as_probability and self.model.classifies else levels

        return measure

    def limit(self, bound: Bound, inputs: Inputs) -> Floats:
        limit = values_of(bound.limit, inputs)
        if len(failed := np.flatnonzero(~np.isfinite(limit))):
            place = ", ".join(f"{name} = {inputs[name][failed[0]]:g}" for name in names(bound.limit))
            raise InputError(
                f"The rule '{self.rule.choice.text}' has no finite limit{place and ' at '}{place}."
            )
        return limit

    def equality(self, bound: Bound, inputs: Inputs) -> Equality:
        target = self.limit(bound, inputs)
        misses = self.model.misses(bound.curve, self.placed(inputs), target)
        deviation = self.model.scales[bound.curve] / self.rule.strength**0.5
        return Equality(misses, len(target), deviation, self.shift(bound.curve))

    def check(self, clause: Clause, stretch: Stretch, term: str) -> Check:
        claim, count = clause.claim, len(stretch.x)
        scale = self.model.scales[claim.curve]
        if isinstance(claim, Bound):
            unguided = int(clause.condition is not None and count > 2)
            return Check(term, count, self.bound(claim, stretch.inputs), scale, unguided=unguided)
        # Log odds rise and fall with the probability, and do not round to a constant far from 0.5.
        curve = self.curve(claim.curve, stretch.inputs, isinstance(claim, Trend) and claim.order == 2)
        if isinstance(claim, Trend):
            leverage = float(count**claim.order)
            return Check(
                term, count - claim.order, _trend(claim, curve, stretch.x), scale, leverage, ROUNDING
            )
        return Check(term, count * (count > 2), _turns(claim, curve, scale), scale)

    def bound(self, bound: Bound, inputs: Inputs) -> Measure:
        curve = self.curve(bound.curve, inputs, True)
        others = {name: self.curve(name, inputs, True) for name in self.other_curves(bound)}
        program = assemble(bound.limit, list(names(bound.limit)))
        fixed = None if others else self.limit(bound, inputs)[:, np.newaxis]

        def excess(values: Floats, points: Floats) -> Floats:
            levels, limit = curve(values, points), fixed
            if limit is None and isinstance(bound.limit, Name):
                limit = others[bound.limit.name](values, points)
            elif limit is None:
                given = {name: other(values, points).ravel() for name, other in others.items()}
                given |= {
                    name: np.repeat(inputs[name], values.shape[1])
                    for name in program.inputs
                    if name in inputs
                }
                limit = evaluate(program, given).reshape(levels.shape)
            if bound.relation == "==":
                return np.abs(levels - limit)
            return levels - limit if bound.relation == "<=" else limit - levels

        return excess


def _trend(trend: Trend, curve: Measure, x: Floats) -> Measure:
    # On a logarithmic axis the steps differ, and bending is a change of slope, not of rise.
    evening = (np.ptp(x) / max(len(x) - 1, 1) / np.diff(x))[:, np.newaxis]

    def excess(values: Floats, points: Floats) -> Floats:
        levels = curve(values, points)
        rises = levels[1:] - levels[:-1]
        return -trend.sign * (rises if trend.order == 1 else np.diff(rises * evening, axis=0))

    return excess


def _turns(claim: TurningPoints, curve: Measure, scale: float) -> Measure:
    """Each turning point too many or too few breaks a fifth of the stretch's checks."""

    def excess(values: Floats, points: Floats) -> Floats:
        levels = curve(values, points)
        turns, last = np.zeros((2, levels.shape[1]))
        for rise in np.diff(levels, axis=0):
            direction = np.where(np.abs(rise) > ROUNDING * scale, np.sign(rise), last)
            turns, last = turns + (direction * last < 0), direction
        surplus = turns - claim.count
        wrong = {"<=": surplus, ">=": -surplus, "==": np.abs(surplus)}[claim.relation]
        return np.where(np.arange(len(levels))[:, np.newaxis] < 5 * wrong, 0.2 * scale, 0.0)

    return excess


@kernel
def _tally(
    excess: Floats, unit: float, tolerance: float, leverage: float, unguided: int, tally: Floats
) -> None:
    """O(checks x points). A curve without a value breaks the check, by one standardised unit."""
    for row in range(len(excess)):
        pull = leverage * leverage if unguided <= row < len(excess) - unguided else 0.0
        for i in range(excess.shape[1]):
            size = excess[row, i] * unit
            size = 0.0 if size <= tolerance else (size if size < 1e100 else 1.0)
            tally[0, i] += 1.0 if size else 0.0
            tally[1, i] += size
            tally[2, i] += size * size * pull
