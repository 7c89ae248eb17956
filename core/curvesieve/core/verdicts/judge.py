"""The verdict on one formula."""

from collections.abc import Sequence

import numpy as np

from curvesieve.core.formulas.formula import Formula
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress
from curvesieve.core.rules.rule import Rule
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.verdict import Finding, Verdict


def judge(
    formula: Formula, evidence: Evidence, rules: Sequence[Rule] = (), progress: Progress | None = None
) -> Verdict:
    """Reject a formula that fails on the diagonal of the ranges. Sampling proves nothing else."""
    points = {axis.name: axis.grid(257) for axis in evidence.axes}
    failed = ~np.isfinite(evaluate(assemble(formula.tree, formula.inputs), points, 257))
    if not failed.any():
        return Verdict("undecided", reason="It was sampled, not proven.")
    at = {name: float(values[failed.argmax()]) for name, values in points.items()}
    axis = evidence.axes[0]
    message = f"Undefined at {axis.name} = {at[axis.name]:g}"
    return Verdict(
        "rejected", (Finding("undefined", "fault", at, message, axis.name, (axis.low, axis.high)),)
    )


def passes(formula: Formula, evidence: Evidence, rules: Sequence[Rule] = ()) -> bool:
    """Whether no fault is found."""
    return judge(formula, evidence, rules).status != "rejected"
