"""A formula typed for fitting. With a left side such as `ln(y)`, the misfit is measured on that side."""

from dataclasses import dataclass, replace

from curvesieve.core.fitting.constants import check_constants
from curvesieve.core.formulas.formula import Formula, Scope, equals_sign, read_formula
from curvesieve.core.formulas.tokens import tokenise
from curvesieve.core.formulas.tree import Call, Name, Node, names, substitute

LEVEL = "_level_"
"""The name of the value that `Equation.left` and `Equation.inverse` are applied to."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Equation(Formula):
    """A formula, solved for the response as any other, that remembers the sides as they were typed."""

    left: Node
    """From the response to the scale of the right side."""
    right: Node
    inverse: Node
    """From the scale of the right side back to the response."""


def read_equation(text: str, scope: Scope) -> Formula:
    """Read a formula whose unknown names are constants to fit, and refuse typing slips."""
    formula = read_formula(text, scope, with_constants=True)
    check_constants(formula, scope)
    tokens = tokenise(text)
    if (split := equals_sign(tokens)) < 0 or not formula.constants:
        return formula
    sign = tokens[split]
    inverse = read_formula(f"{text[: sign.end]} {LEVEL}", scope, with_constants=True)
    if not isinstance(inverse.tree, Call) or inverse.constants != (LEVEL,):
        return formula
    left = read_formula(text[: sign.start], replace(scope, response=""), with_constants=True).tree
    response = {name: Name(LEVEL) for name in names(left) if name not in inverse.inputs}
    return Equation(
        formula.tree,
        formula.inputs,
        formula.constants,
        left=substitute(left, response),
        right=read_formula(text[sign.end :], scope, with_constants=True).tree,
        inverse=inverse.tree,
    )
