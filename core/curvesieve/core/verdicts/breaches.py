"""The user's rules, each clause proven or refuted with a counter-example."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.formulas.tree import Number, call, names
from curvesieve.core.numerics.derivatives import ZERO, differentiate
from curvesieve.core.numerics.program import OPCODES, assemble
from curvesieve.core.rules.rule import Bound, Clause, Trend, TurningPoints
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.flaws import SMALLEST_JUMP, scan_line
from curvesieve.core.verdicts.limits import sides
from curvesieve.core.verdicts.lowest import Lowest, find_lowest
from curvesieve.core.verdicts.proof import Survey, survey
from curvesieve.core.verdicts.ranges import point_box, point_on
from curvesieve.core.verdicts.rewriting import assuming, with_single_saturations
from curvesieve.core.verdicts.subject import Effort, Subject
from curvesieve.core.verdicts.tracing import stretches, trace

ROUNDING = 1e-12
"""A rule is not broken by less than this share of the response's size."""
SLACK, TREND_SLACK = 1e-6, 1e-4
"""Where a bound or a trend holds with equality, a proof to within this share of the span will do."""
_POLISH = 1e-3
"""A counter-example is the worst to within this share."""


Nature = Literal["value", "derivative", "jump", "turns"]


@dataclass(frozen=True, eq=False)
class Breach:
    """A counter-example. `value` is the response, a derivative, a jump in either, or a count of turns."""

    nature: Nature
    point: Floats
    axis: int
    inputs: list[int]
    """Those that the formula or the clause uses."""
    value: float
    order: int = 0
    counted_all: bool = True


Outcome = Breach | bool
"""A counter-example, or else whether the clause is proven."""


def applies(clause: Clause, evidence: Evidence) -> bool:
    """Whether a clause is about this response and its inputs alone, and not about other curves."""
    claim = clause.claim
    used = set(names(claim.limit)) if isinstance(claim, Bound) else {claim.along}
    used |= set(names(clause.condition or Number(1)))
    return claim.curve == evidence.response and used <= set(evidence.ranges.names)


def check_clause(clause: Clause, formula: Subject, evidence: Evidence, proof: Survey) -> Outcome:
    """Prove or refute a clause wherever the formula has values."""
    if isinstance(claim := clause.claim, Bound) and _is_plainly_kept(claim, formula):
        return True
    check = _Check(clause, formula, evidence, proof)
    if not check.boxes:
        return True
    if isinstance(claim, Bound):
        return check.bound(claim)
    axis = evidence.ranges.names.index(claim.along)
    return (
        check.trend(axis, claim.order, claim.sign) if isinstance(claim, Trend) else check.turns(claim, axis)
    )


def _is_plainly_kept(claim: Bound, formula: Subject) -> bool:
    """Most limits are numbers that one enclosure of the whole range already keeps clear of."""
    if not isinstance(claim.limit, Number) or claim.relation == "==":
        return False
    low, high = formula.probe(formula.ranges.box[np.newaxis])[0, :2].tolist()
    return bool(high <= claim.limit.value if claim.relation == "<=" else low >= claim.limit.value)


def first_breach(outcomes: Iterable[Outcome]) -> Outcome:
    """The first counter-example, or else whether all are proven."""
    proven = True
    for outcome in outcomes:
        if isinstance(outcome, Breach):
            return outcome
        proven &= outcome
    return proven


class _Check:
    def __init__(self, clause: Clause, formula: Subject, evidence: Evidence, proof: Survey) -> None:
        self.evidence, self.ranges, self.span = evidence, evidence.ranges, evidence.span
        self.rounding = ROUNDING * max(self.span, *map(abs, evidence.extremes))
        self.proof, self.share = proof, 0.05 if proof.faults else 1.0
        claim, tree, code = clause.claim, formula.tree, formula.program.code
        if (code[code[code[:, 0] == OPCODES["/"], 2], 0] == OPCODES["+"]).any():
            tree = with_single_saturations(tree)
        if clause.condition and clause.region() is None and len(formula.free) > 1:
            tree = assuming(clause.condition, tree)
        margin = call("-", tree, claim.limit) if isinstance(claim, Bound) else tree
        # One program holds the condition, the margin over a limit and the formula as operands of its result.
        program = assemble(call("if", clause.condition or 1, margin, tree), self.ranges.names)
        self.condition, self.margin, self.curve = program.code[program.result, 1:].tolist()
        self.derivatives = [self.curve]
        if not isinstance(claim, Bound):
            for _ in range(claim.order if isinstance(claim, Trend) else 2):
                program, slopes = differentiate(program, [claim.along])
                last = self.derivatives[-1]
                self.derivatives.append(ZERO if last == ZERO else int(slopes[0, last]))
        self.subject = Subject(program, self.ranges, self.span, formula.effort, formula.progress)
        self.where = self.subject.about(self.condition, 1)
        self.region = self.narrowed(clause) if clause.condition else self.ranges.box
        self.boxes = self.in_region(proof.pieces)

    def in_region(self, pieces: list[Floats]) -> list[Floats]:
        low, high = self.region.T
        met = [
            piece for piece in pieces if (np.maximum(piece[:, 0], low) <= np.minimum(piece[:, 1], high)).all()
        ]
        return [piece.clip(self.region[:, :1], self.region[:, 1:]) for piece in met]

    def narrowed(self, clause: Clause) -> Floats:
        """The box of the condition, without its edge where the comparison is strict."""
        region = self.ranges.box.copy()
        for name, (low, high) in (clause.region() or {}).items():
            axis = self.ranges.names.index(name)
            region[axis] = max(low, region[axis, 0]), min(high, region[axis, 1])
        inner = np.nextafter(region, region[:, ::-1])
        if (region[:, 0] <= region[:, 1]).all():
            closed, opened = self.where.probe(np.array([region, inner]))[:, 0]
            if closed <= 0 < opened:
                return inner
        return region

    def lowest(self, step: int, sign: int, unit: float, slack: float) -> tuple[Floats | None, bool]:
        """A point where `sign` times a step is negative, and whether there is proven to be none."""
        enough, slack = -self.rounding * unit, slack * self.span * unit
        subject = self.subject.about(step, self.span * unit)
        subject.free = self.subject.free

        def search(boxes: list[Floats], share: float) -> Lowest:
            return find_lowest(subject, boxes, sign, 0, _POLISH, enough, slack, self.condition, share)

        found = search(self.boxes, self.share / (10 if self.proof.has_holes else 1))
        if self.proof.has_holes and found.value >= enough and found.bound < enough - slack:
            found = search(self.in_region(self.proof.clear_pieces(self.ranges)), self.share)
        return found.point if found.value < enough else None, found.bound >= enough - slack

    def breach(self, nature: Nature, point: Floats, axis: int, value: float, order: int = 0) -> Breach:
        return Breach(nature, point, axis, sorted({axis, *self.subject.free}), value, order)

    def value(self, step: int, point: Floats) -> float:
        return float(self.subject.about(step, 1).probe(point_box(point[np.newaxis]))[0, 3])

    def bound(self, claim: Bound) -> Outcome:
        outcomes: list[Outcome] = []
        for sign in {"<=": (-1,), ">=": (1,), "==": (-1, 1)}[claim.relation]:
            point, proven = self.lowest(self.margin, sign, 1, SLACK)
            axis = (self.subject.free or [0])[0]
            outcomes.append(
                proven if point is None else self.breach("value", point, axis, self.value(self.curve, point))
            )
        return first_breach(outcomes)

    def trend(self, axis: int, order: int, sign: int) -> Outcome:
        if self.region[axis, 0] == self.region[axis, 1]:
            return True
        width, proven = float(self.ranges.grain[axis, 1]), True
        steps = self.derivatives[: order + 1]
        if steps[-1] != ZERO:
            point, proven = self.lowest(steps[-1], sign, (1 / width) ** order, TREND_SLACK)
            if point is not None:
                return self.breach("derivative", point, axis, self.value(steps[-1], point), order)
        outcomes: list[Outcome] = [proven]
        for level, step in enumerate(steps[:order]):
            if step != ZERO:
                subject = self.subject.about(step, self.span / width**level)
                outcomes.append(self.jumps(subject, axis, level, sign if level == order - 1 else 0))
        return first_breach(outcomes)

    def jumps(self, subject: Subject, axis: int, level: int, sign: int) -> Outcome:
        """Derivatives say nothing of a step or a kink. Those in the direction of `sign` are allowed."""
        if axis not in subject.free or not subject.probe(self.region[np.newaxis])[0, 2]:
            return True
        subject.ranges = self.ranges.within(self.region)
        subject.effort *= self.share
        found = survey(subject, None)
        for flaw in found.flaws:
            if flaw.axis != axis or flaw.nature not in ("jump", "step", "pole"):
                continue
            before, after = sides(subject, flaw.line, axis, flaw.low, flaw.high)
            ends = subject.along(flaw.line, axis, [flaw.low, flaw.high, flaw.position])[:, 3].tolist()
            if flaw.nature == "pole" and not (before and after):
                continue
            levels = [before.value if before else ends[0], after.value if after else ends[1]]
            if level == 0 and flaw.has_values and np.isfinite(ends[2]):
                levels.insert(1, ends[2])  # A single point can stand apart from both sides.
            changes = [later - earlier for earlier, later in pairwise(levels) if later != earlier]
            size = max(changes, key=abs if sign == 0 else lambda change: -sign * change, default=0.0)
            wrong = abs(size) if sign == 0 else -sign * size
            # A kink at the very end of the range bends nothing.
            inside = level == 0 or (before and after)
            if (
                inside
                and wrong > SMALLEST_JUMP * subject.scale
                and self.where.probe(flaw.box()[np.newaxis])[0, 0] > 0
            ):
                return self.breach("jump", flaw.point(), axis, size, level)
        return found.complete

    def turns(self, claim: TurningPoints, axis: int) -> Outcome:
        """Lines can refute. They prove only where all lines turn alike; elsewhere a steady trend may."""
        curve = self.subject.about(self.curve, self.span)
        slope = self.derivatives[1]
        others = set(self.where.free) | set(
            curve.free if slope == ZERO else self.subject.about(slope, 1).free
        )
        alike = slope == ZERO or others <= {axis}
        points = self.evidence.anchors[:1] if alike else [*self.evidence.anchors, *self.ranges.scattered(12)]
        effort, complete = Effort(curve, self.share), True
        for point in points:
            line = self.ranges.line(point.clip(self.region[:, 0], self.region[:, 1]), axis)
            parts, located = self.where_it_holds(effort, line, axis)
            traces = [
                trace(curve, effort, line, axis, part, SLACK * self.span, claim.count + 8, lambda _: True)
                for part in parts
            ]
            turns = [x for traced in traces for x in traced.positions[1:-1].tolist()]
            counted_all = located and all(traced.complete for traced in traces)
            too_many = claim.relation != ">=" and len(turns) > claim.count
            if too_many or (claim.relation != "<=" and parts and counted_all and len(turns) < claim.count):
                place = point_on(line, axis, turns[claim.count] if too_many else self.region[axis].mean())
                return replace(self.breach("turns", place, axis, len(turns)), counted_all=counted_all)
            complete &= counted_all or (claim.relation == ">=" and len(turns) >= claim.count)
        if alike or (claim.relation, claim.count) == (">=", 0):
            return complete
        if claim.relation == ">=" or (claim.relation == "==" and claim.count):
            return False
        orders = (1, 2) if claim.count else (1,)
        return any(self.trend(axis, order, sign) is True for order in orders for sign in (1, -1))

    def where_it_holds(
        self, effort: Effort, line: Floats, axis: int
    ) -> tuple[list[list[tuple[float, float]]], bool]:
        """The unbroken stretches of a line that meet the condition, each less the formula's flaws."""
        flaws, complete = scan_line(self.where, effort, line, axis, None)
        cuts = [line[axis, 0], *(end for flaw in flaws for end in (flaw.low, flaw.high)), line[axis, 1]]
        spans = [(float(low), float(high)) for low, high in list(pairwise(cuts))[::2] if low < high]
        holds = self.where.along(line, axis, [low / 2 + high / 2 for low, high in spans])[:, 3] > 0
        parts = stretches(self.proof.pieces, line, axis)
        return [
            [(max(low, a), min(high, b)) for a, b in parts if a < high and low < b]
            for (low, high), held in zip(spans, holds, strict=True)
            if held
        ], complete
