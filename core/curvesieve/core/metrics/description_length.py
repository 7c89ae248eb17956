"""Scores that weigh a formula's misfit against its complexity. Lower is better."""

import math
from dataclasses import dataclass

from curvesieve.core.formulas.tree import Node, Number, size, walk
from curvesieve.core.metrics.replicates import Noise

SYMBOL_COST = math.log(2)
"""Nats for each operator, name or number."""
WHOLE_UP_TO = 10
"""A whole number up to this size, such as an exponent, is structure and not a fitted constant."""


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
    numbers = {abs(node.value) for node in walk(tree) if isinstance(node, Number)}
    constants = sum(number > WHOLE_UP_TO or 2 * number % 1 != 0 for number in numbers)
    nodes = size(tree)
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
    if noise:
        scatter = noise.deviation**2
    else:
        scatter = mse * n / (n - constants) if n > constants else max(variance, mse)
    scatter = max(scatter, _floor(variance))
    misfit = n / 2 * (math.log(2 * math.pi * scatter) + mse / scatter)
    return misfit + nodes * SYMBOL_COST + constants / 2 * math.log1p(n * max(variance / scatter, 1))


def _floor(variance: float) -> float:
    """Errors this small are rounding, and must not decide between two exact formulas."""
    return max(1e-24 * variance, 1e-300)
