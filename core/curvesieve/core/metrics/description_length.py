"""Scores that weigh a formula's misfit against its complexity. Lower is better."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold, size, walk
from curvesieve.core.metrics.replicates import Noise

SYMBOL_COST = 0.85
"""Nats for each operator, name or number."""
WHOLE_UP_TO = 10
"""A whole number up to this size, such as an exponent, is structure and not a fitted constant."""
PHYSICAL = (273.15, 459.67, 8.314, 8.3145, 8.31446, 8.314462618)
"""So are the offsets of temperature scales, and the gas constant."""


@dataclass(frozen=True)
class Parsimony:
    """The scores are NaN where the formula has no MSE, and AICc also where it has too few rows."""

    size: int
    constants: int
    description_length: float
    aicc: float
    bic: float


def parsimony(tree: Node, mse: float, n: int, variance: float, noise: Noise | None) -> Parsimony:
    """The scores of a formula with this MSE on `n` rows, whose response has this variance."""
    nodes, constants = size(tree), count_constants(tree)
    if math.isnan(mse):
        return Parsimony(nodes, constants, math.nan, math.nan, math.nan)
    deviance = n * (math.log(2 * math.pi * max(mse, _floor(variance))) + 1)
    k = constants + 1
    aicc = deviance + 2 * k * n / (n - k - 1) if n > k + 1 else math.nan
    length = description_length(mse, n, nodes, constants, variance, noise)
    return Parsimony(nodes, constants, length, aicc, deviance + k * math.log(n))


def description_length(
    mse: float, n: int, nodes: int, constants: int, variance: float, noise: Noise | None
) -> float:
    """Nats to state the structure, each constant as finely as the data can tell, and the residuals.

    Without replicates the noise is what the residuals show. A formula with a constant for every row
    leaves no residuals to judge by, so it earns nothing for its fit.
    """
    floor = _floor(variance)
    if noise:
        pure = max(noise.deviation**2, floor)
        # The replicates only estimate the noise, so the residuals follow Student's law and not Gauss's.
        surprise = (n + noise.freedom) / 2 * math.log1p(n * mse / (noise.freedom * pure))
        scatter = (noise.freedom * pure + n * mse) / (noise.freedom + n)
        misfit = n / 2 * math.log(2 * math.pi * pure) + surprise
    else:
        scatter = max(mse * n / (n - constants) if n > constants else max(variance, mse), floor)
        misfit = n / 2 * (math.log(2 * math.pi * scatter) + mse / scatter)
    # A constant is stated in steps whose rounding error, a step over the root of 12, equals its standard error.
    return misfit + nodes * SYMBOL_COST + constants / 2 * math.log1p(n * max(variance / scatter / 12, 1))


def is_plain(number: float) -> bool:
    """Whether a number is structure, like the exponent 2 or the 273.15 of kelvin, and not the result of a fit."""
    return (abs(number) <= WHOLE_UP_TO and 2 * number % 1 == 0) or abs(number) in PHYSICAL


def count_constants(tree: Node) -> int:
    """The constants that can shape the curve: `1.3*(2.7*x + 0.4) + 5.1` has two, and so has `a*k*x/(1 + k*x)`."""
    fitted = [abs(n.value) for n in walk(tree) if isinstance(n, Number) and not is_plain(n.value)]
    repeated = {number for number, uses in Counter(fitted).items() if uses > 1}

    def visit(node: Node, parts: list[_Freedom]) -> _Freedom:
        if isinstance(node, Call) and any(part.varies for part in parts):
            return _combine(node.function, parts[0], parts[-1], sum(part.constants for part in parts))
        if isinstance(node, Number):
            free = not is_plain(node.value) and abs(node.value) not in repeated
        else:
            free = any(part.constants for part in parts)
        return _Freedom(int(free), isinstance(node, Name), free, free)

    return fold(tree, visit).constants + len(repeated)


class _Freedom(NamedTuple):
    """A part's constants, whether an input reaches it, and whether they can rescale it or shift it."""

    constants: int
    varies: bool
    scales: bool
    shifts: bool


def _combine(function: str, a: _Freedom, b: _Freedom, constants: int) -> _Freedom:
    """Where both operands offer the same freedom, one constant is spare. A lone operand is both `a` and `b`."""
    spare = scales = shifts = False
    if function in ("+", "-"):
        spare, scales, shifts = a.shifts and b.shifts, a.scales and b.scales, a.shifts or b.shifts
    elif function in ("*", "/"):
        spare, scales = a.scales and b.scales, a.scales or b.scales
        shifts = (a.shifts and not b.varies) or (function == "*" and b.shifts and not a.varies)
    elif function == "^":
        spare = not a.varies and a.scales and b.scales
        scales = (a.scales and not b.varies) or (b.shifts and not a.varies)
    elif function == "exp":
        scales = a.shifts
    elif function in ("ln", "log10", "log2"):
        shifts = a.scales
    elif function in ("negate", "sqrt", "cbrt", "abs"):
        scales, shifts = a.scales, a.shifts and function == "negate"
    return _Freedom(constants - spare, True, scales, shifts)


def _floor(variance: float) -> float:
    """Errors this small are rounding, and must not decide between two exact formulas."""
    return max(1e-20 * variance, 1e-300)
