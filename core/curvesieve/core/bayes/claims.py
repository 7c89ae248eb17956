"""The rules of a case, read and given the ranges over which they hold."""

import math
from dataclasses import dataclass, replace

from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.places import named_inputs
from curvesieve.core.bayes.setup import CONFIDENCES, TERMS, BayesRule
from curvesieve.core.errors import InputError, about
from curvesieve.core.formulas.tree import Number, names
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.rules.rule import Bound, Clause


@dataclass(frozen=True, eq=False)
class ReadRule:
    choice: BayesRule
    clauses: tuple[Clause, ...]
    axes: tuple[Axis, ...]
    """The operating range for a typed rule, and the training range for a discovered one."""
    effect_of: str = ""
    """The input whose effect alone is tested, if any."""

    @property
    def strength(self) -> float:
        """The K of the rule's confidence."""
        return CONFIDENCES[self.choice.confidence]

    def term_of(self, clause: Clause, classifies: bool) -> str:
        """A curve is never exactly equal to anything, so an equation has no share of broken checks."""
        if is_equation(clause) and (classifies or self.choice.term != "distance"):
            return "distance" if classifies else "piecewise"
        return "proportion" if self.choice.term == "piecewise" else self.choice.term


def is_equation(clause: Clause) -> bool:
    return isinstance(clause.claim, Bound) and clause.claim.relation == "=="


def read_choice(choice: BayesRule, case: Case) -> ReadRule:
    """Read a rule, and refuse one that the case's model cannot use."""
    with about(f"In the rule '{choice.text}'"):
        for word, known in ((choice.confidence, tuple(CONFIDENCES)), (choice.term, TERMS)):
            if word not in known:
                raise InputError(f"'{word}' is none of: {', '.join(known)}.")
        inputs = list(case.inputs)
        clauses = read_rule(choice.text, inputs, case.curves).clauses
        if choice.term == "piecewise" and not any(map(is_equation, clauses)):
            raise InputError("The piecewise term needs the curve's value, as in 'if t > 900 then y = 12'.")
        if case.setup.model == "logistic":
            clauses = tuple(_about_probability(clause, case) for clause in clauses)
        effect_of = ""
        if choice.effect_only:
            named = {name for clause in clauses for name in named_inputs(clause, inputs)} or set(inputs)
            if len(named) > 1 or len(case.curves) > 1:
                raise InputError("To constrain one input's effect only, it must name one input of one curve.")
            effect_of = named.pop()
    axes = case.axes
    if choice.grammar:
        axes = tuple(Axis(name, float(x.min()), float(x.max())) for name, x in case.inputs.items())
    return ReadRule(choice, clauses, axes, effect_of)


def _about_probability(clause: Clause, case: Case) -> Clause:
    """`y = 1`, `y = 0` and the class condition itself all say on which side of 0.5 the probability lies."""
    claim = clause.claim
    if not isinstance(claim, Bound) or names(claim.limit):
        return clause
    value = claim.limit.value if isinstance(claim.limit, Number) else math.nan
    is_one = None
    if claim.relation == "==" and value in (0, 1):
        is_one = value == 1
    elif value < 0 or value > 1:
        match _class_bounds(case):
            case [Bound(_, relation, Number(limit))] if limit == value and "==" not in (
                relation,
                claim.relation,
            ):
                is_one = relation == claim.relation
            case _:
                raise InputError(
                    "Here the response is the probability of class 1. Write 'y >= 0.5' or 'y <= 0.5'."
                )
    if is_one is None:
        return clause
    return replace(clause, claim=Bound(claim.curve, ">=" if is_one else "<=", Number(0.5)))


def _class_bounds(case: Case) -> list[object]:
    try:
        return [clause.claim for clause in read_rule(case.setup.class_condition, [], case.curves).clauses]
    except InputError:
        return []
