"""The verdict on one formula: proof, then shape, then the user's rules."""

from collections.abc import Iterator, Sequence

from curvesieve.core.formulas.formula import Formula
from curvesieve.core.progress import Progress
from curvesieve.core.rules.rule import Rule
from curvesieve.core.verdicts.breaches import Breach, Outcome, applies, check_clause, first_breach
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.findings import Writer
from curvesieve.core.verdicts.proof import MOST_FAULTS, Survey, prove
from curvesieve.core.verdicts.shape import inspect_shape
from curvesieve.core.verdicts.subject import Subject, prepare
from curvesieve.core.verdicts.verdict import Verdict

_SOUND = "that it is defined, bounded and continuous"
_RIDGE = "that it has a limit at every one of the points where it is undefined"
_ADVICE = "Narrow the range or raise the effort."


def judge(
    formula: Formula, evidence: Evidence, rules: Sequence[Rule] = (), progress: Progress | None = None
) -> Verdict:
    """Prove a formula sound over the ranges, or say where it fails. Any thread may call this."""
    subject = prepare(formula, evidence.ranges, evidence.span, evidence.thresholds.effort, progress)
    subject, proof = prove(subject, MOST_FAULTS, evidence.nearby)
    writer = Writer(subject, evidence)
    findings = writer.flaws(proof) if proof.flaws or proof.filled else []
    doubts = [] if proof.complete else [_RIDGE if len(subject.free) > 1 and proof.has_holes else _SOUND]
    if not proof.faults:
        shape = inspect_shape(subject, evidence, proof)
        findings += writer.features(shape.features) if shape.features else []
        doubts += [] if shape.complete else ["that it has no oscillation or spike"]
    for rule, outcome in _check_rules(rules, subject, evidence, proof):
        if isinstance(outcome, Breach):
            findings.append(writer.breach(rule.text, outcome))
        elif not outcome:
            doubts.append(f"the rule '{rule.text}'")
    ordered = tuple(sorted(findings, key=lambda finding: finding.severity != "fault"))
    if ordered and ordered[0].severity == "fault":
        return Verdict("rejected", ordered)
    if doubts:
        return Verdict(
            "undecided",
            ordered,
            f"No fault was found, but the work allowed did not prove {doubts[0]}. {_ADVICE}",
        )
    return Verdict("accepted", ordered)


def passes(formula: Formula, evidence: Evidence, rules: Sequence[Rule] = ()) -> bool:
    """Whether `judge` would accept the formula. This stops at the first fault and writes no sentences."""
    subject = prepare(formula, evidence.ranges, evidence.span, evidence.thresholds.effort)
    subject, proof = prove(subject, 1)
    if proof.faults or not proof.complete:
        return False
    shape = inspect_shape(subject, evidence, proof)
    if not shape.complete or any(feature.is_fault for feature in shape.features):
        return False
    return all(outcome is True for _, outcome in _check_rules(rules, subject, evidence, proof))


def _check_rules(
    rules: Sequence[Rule], subject: Subject, evidence: Evidence, proof: Survey
) -> Iterator[tuple[Rule, Outcome]]:
    for rule in rules:
        clauses = [clause for clause in rule.clauses if applies(clause, evidence)]
        yield rule, first_breach(check_clause(c, subject, evidence, proof) for c in clauses)
