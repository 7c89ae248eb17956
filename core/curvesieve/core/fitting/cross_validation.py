"""How well a formula predicts settings that its constants were not fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.fit import Solution, check_size, fit
from curvesieve.core.fitting.optimum import settle
from curvesieve.core.fitting.problem import Problem
from curvesieve.core.fitting.refit import free_constants
from curvesieve.core.fitting.uncertainty import uncertainty
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.metrics.accuracy import accuracy
from curvesieve.core.metrics.replicates import group_settings
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress

MAX_BLOCKS = 10


@dataclass(frozen=True)
class CrossValidation:
    """The plain MSE over all rows, each predicted without its block; or NaN, and the reason."""

    mse: float
    blocks: int
    reason: str = ""


def cross_validate(
    formula: Formula,
    sample: Sample,
    constants: Sequence[Constant] = (),
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Leave out each setting, or each of ten blocks of neighbouring settings, refit, and predict it.

    A formula without named constants has its numbers refitted.
    """
    progress = progress or Progress()
    if not formula.constants:
        formula, constants = free_constants(formula)
    if weights is not None and not weights.all():
        sample, weights = sample.take(weights != 0), weights[weights != 0]
    settings = group_settings(sample)
    total = int(settings.max(initial=-1)) + 1
    count = min(total, MAX_BLOCKS)
    if count < 3:
        return CrossValidation(math.nan, count, "Cross-validation takes at least three different settings.")
    try:
        whole = fit(formula, sample, constants, weights, progress)
    except InputError as error:
        return CrossValidation(math.nan, count, str(error))
    program = assemble(formula.tree, formula.inputs, formula.constants)
    values = {name: estimate.value for name, estimate in whole.constants.items()}
    predicted = np.empty(len(sample))
    blocks = settings * count // total
    for block in range(count):
        hidden = blocks == block
        if whole.solution:
            rest = whole.solution.problem.take(~hidden[whole.solution.rows])
            try:
                values.update(_refit(rest, whole.solution, progress))
            except InputError as error:
                left_out = "a setting" if count == total else "a block"
                return CrossValidation(math.nan, count, f"With {left_out} left out: {error}")
        inputs = {name: sample.inputs[name][hidden] for name in formula.inputs}
        predicted[hidden] = evaluate(program, {**inputs, **values})
    scores = accuracy(sample, predicted)
    return CrossValidation(scores.mse, count, scores.reasons.get("mse", ""))


def _refit(rest: Problem, whole: Solution, progress: Progress) -> dict[str, float]:
    check_size(rest, whole.uncertainty.rank)
    optimum = settle(rest, whole.values, progress)
    if not optimum.converged:
        raise InputError("The fit did not converge.")
    with np.errstate(all="ignore"):
        unseen = uncertainty(rest, optimum).idle & ~whole.uncertainty.idle
    if unseen[: rest.curve.linear].any():
        raise InputError(f"The other rows cannot determine {rest.curve.names[unseen.argmax()]}.")
    return dict(zip(rest.curve.names, optimum.values.tolist(), strict=True))
