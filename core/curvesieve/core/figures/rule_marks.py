"""Rules as they appear on a plot: forbidden areas are shaded, and shapes are named along their stretch."""

from collections.abc import Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.figures.figure import Band, Span
from curvesieve.core.formulas.tree import Node, names
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.rules.reading import TRENDS
from curvesieve.core.rules.rule import Bound, Rule, Trend

_POINTS = 1500
_WORDS = {shape: word for word, shape in TRENDS.items()}


def rule_marks(
    rules: Sequence[Rule], reach: Axis, axis: Axis, held: Mapping[str, float]
) -> tuple[tuple[Band, ...], tuple[Span, ...]]:
    """The marks within `reach` of the operating range `axis`, with the other inputs held."""
    low, high = max(reach.low, axis.low), min(reach.high, axis.high)
    if not rules or low >= high:
        return (), ()
    x = Axis(axis.name, low, high, axis.logarithmic).grid(_POINTS)

    def values(tree: Node) -> Floats:
        return evaluate(assemble(tree, list(names(tree))), {**held, axis.name: x}, _POINTS)

    bands: list[Band] = []
    spans = []
    for clause in (clause for rule in rules for clause in rule.clauses):
        claim = clause.claim
        applies = values(clause.condition) > 0 if clause.condition else np.ones(_POINTS, bool)
        if isinstance(claim, Bound):
            if names(claim.limit).keys() <= held.keys():
                limit, beyond = np.where(applies, values(claim.limit), np.nan), np.full(_POINTS, np.inf)
                for relation, below, above in ((">=", -beyond, limit), ("<=", limit, beyond)):
                    if claim.relation in (relation, "=="):
                        bands.append(Band(x, below, above, "fault", "" if bands else "Ruled out"))
        elif claim.along == axis.name and applies.any():
            if isinstance(claim, Trend):
                text = _WORDS[claim.order, claim.sign]
            else:
                text = f"turning points {claim.relation.replace('==', '=')} {claim.count}"
            edges = np.flatnonzero(np.diff(applies, prepend=False, append=False)).reshape(-1, 2)
            spans += [Span(x[start], x[stop - 1], text) for start, stop in edges[:4]]
    return tuple(bands), tuple(spans)
