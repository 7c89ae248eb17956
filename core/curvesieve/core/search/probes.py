"""Places at which every fitted sketch is evaluated, to drop hopeless ones before the verdict's costly proof."""

import math
from collections.abc import Sequence

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.rules.rule import Bound, Clause, Rule, Trend
from curvesieve.core.search.points import Points

CURVE = 64
"""The first probes lie among the measurements, in order if there is one input. Curves are compared there."""
_CORNERS = 96
_LINES, _LINE = 12, 9


class Probes:
    """The places, with a row for each input, and a first look at the rules. Nothing here is a proof."""

    def __init__(self, points: Points, axes: Sequence[Axis], rules: Sequence[Rule]) -> None:
        inputs, response, scales = points.rows
        self._names, self._slack = [axis.name for axis in axes], 1e-9 * np.ptp(response)
        self.axes, random = axes, np.random.default_rng(0)
        if len(axes) == 1:
            low, high = float(inputs.min()), float(inputs.max())
            measured = Axis("", low, high, axes[0].logarithmic and low > 0)
            blocks = [measured.grid(CURVE)[np.newaxis], axes[0].grid(_LINE)[np.newaxis]]
            scales = np.exp(np.interp(blocks[0][0], inputs[0], np.log(scales)))
        else:
            chosen = random.integers(len(response), size=CURVE)
            blocks, scales = [inputs[:, chosen], _box(axes, _CORNERS, random)], scales[chosen]
        self.scales: Floats = scales * math.sqrt(len(response) / points.count)
        """The root of the weight that a row would have at each of the first probes."""
        self._checks: list[tuple[Clause, slice, Floats, Bools]] = []
        for clause in (clause for rule in rules for clause in rule.clauses):
            along = 0 if isinstance(clause.claim, Bound) else self._names.index(clause.claim.along)
            lines, length = (1, CURVE) if len(axes) == 1 else (_LINES, _LINE)
            places = np.repeat(_box(axes, lines, random), length, axis=1)
            places[along] = np.tile(axes[along].grid(length), lines)
            limit = self._at(clause.claim.limit, places) if isinstance(clause.claim, Bound) else places[along]
            applies = (
                np.full(len(limit), True)
                if clause.condition is None
                else self._at(clause.condition, places) > 0
            )
            first = sum(block.shape[1] for block in blocks)
            part = slice(first, first + len(limit))
            self._checks.append((clause, part, limit.reshape(lines, -1), applies.reshape(lines, -1)))
            blocks.append(places)
        self.places: Floats = np.ascontiguousarray(np.hstack(blocks))

    def keep_rules(self, curves: Floats) -> Bools:
        """Which of these curves, each a row of values at the places, show no breach of a rule."""
        kept = np.full(len(curves), True)
        for clause, part, given, applies in self._checks:
            claim, values = clause.claim, curves[:, part].reshape(len(curves), *given.shape)
            if isinstance(claim, Bound):
                low = (values < given - self._slack) & (claim.relation != "<=")
                broken = applies & (low | ((values > given + self._slack) & (claim.relation != ">=")))
            elif isinstance(claim, Trend):
                change, inside = np.diff(values), applies[:, 1:] & applies[:, :-1]
                if claim.order == 2:
                    steps = np.diff(given)
                    change = change[..., 1:] - change[..., :-1] * steps[:, 1:] / steps[:, :-1]
                    inside = inside[:, 1:] & inside[:, :-1]
                broken = inside & (claim.sign * change < -self._slack)
            else:
                change = np.diff(values)
                change = np.sign(change) * ((np.abs(change) > self._slack) & applies[:, 1:] & applies[:, :-1])
                turns = (change[..., 1:] * change[..., :-1] < 0).sum(axis=2, keepdims=True)
                # Too few turns on a line prove nothing: the probes may have stepped over a pair.
                broken = (turns > claim.count) & (claim.relation != ">=")
            kept &= ~broken.any(axis=(1, 2))
        return kept

    def _at(self, tree: Node, places: Floats) -> Floats:
        return evaluate(assemble(tree, self._names), dict(zip(self._names, places, strict=True)))


def _box(axes: Sequence[Axis], count: int, random: np.random.Generator) -> Floats:
    """Places in the box of the ranges, most of them corners."""
    steps = random.integers(_LINE, size=(len(axes), count))
    steps[:, count // 4 :] = (_LINE - 1) * random.integers(2, size=(len(axes), count - count // 4))
    return np.array([axis.grid(_LINE)[row] for axis, row in zip(axes, steps, strict=True)])
