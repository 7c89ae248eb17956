"""The search for formulas that fit the measurements and pass the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.library import fit_library
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.metrics.description_length import parsimony
from curvesieve.core.metrics.replicates import Noise, group_settings
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress
from curvesieve.core.rules.rule import Rule
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.judge import passes


@dataclass(frozen=True)
class Found:
    """Sound formulas, the shortest description first, and what the user should know about them."""

    formulas: tuple[Formula, ...] = ()
    notes: tuple[str, ...] = ()


def search(
    sample: Sample,
    evidence: Evidence,
    axes: Sequence[Axis],
    rules: Sequence[Rule] = (),
    noise: Noise | None = None,
    weights: Floats | None = None,
    options: SearchOptions | None = None,
    progress: Progress | None = None,
) -> Found:
    """Find formulas for the response. Cancelling returns what has been found so far."""
    progress = progress or Progress()
    if group_settings(sample).max(initial=0) < 2:
        raise InputError("A search needs measurements at three or more different settings.")
    if not np.ptp(sample.response):
        raise InputError("The response is constant, so there is nothing for a formula to explain.")

    def length(formula: Formula) -> float:
        errors = evaluate(assemble(formula.tree, formula.inputs), sample.inputs) - sample.response
        mse, variance = float(np.mean(errors**2)), float(sample.response.var())
        return parsimony(formula.tree, mse, len(sample), variance, noise).description_length

    fits = [entry.fit for axis in axes for entry in fit_library(sample, axis, weights)]
    sound = [fit.formula for fit in fits if fit and passes(fit.formula, evidence, rules)]
    found = Found(tuple(sorted(sound, key=length)[:20]))
    progress.partial(found)
    return found
