import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Scope, bind
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.verdicts.cancelling import without_holes
from curvesieve.core.verdicts.judge import judge, passes
from curvesieve.core.verdicts.thresholds import Thresholds
from tests.naive.formulas import random_tree
from tests.naive.verdicts import certified_models, evidence_of, formula_of, own_evidence, planted, verdict_of

X = np.linspace(0, 1, 12)
XZ = ("x", "z")


def expanded(roots):
    return " + ".join(f"{k!r}*x^{len(roots) - i}" for i, k in enumerate(np.poly(roots).tolist()))


def summary(verdict):
    return verdict.status, *((finding.kind, finding.severity) for finding in verdict.findings)


@pytest.mark.parametrize(("inputs", "count"), [(1, 1050), (2, 210), (3, 70)])
def test_no_planted_fault_is_missed(inputs, count):
    for seed in range(count):
        plant = planted(seed, inputs)
        assert plant.is_found_by(verdict_of(plant.text, plant.evidence)), plant.text


@pytest.mark.validation
def test_all_certified_nist_models_are_accepted(shared_data):
    verdicts = {name: summary(judge(*case)) for name, *case in certified_models(shared_data)}
    assert len(verdicts) == 27
    assert verdicts == dict.fromkeys(verdicts, ("accepted",))


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("1/(1 + exp(-1e6*(x - 0.43)))", 0, 1), ("tanh(1e9*(x - 0.43))", 0, 1),
        ("1/(1 + exp(2000 - 5000*x))^0.3", 0, 1), ("1/(1 + 1/exp(800 - 2000*x))", 0, 1),
        ("exp(60*x - 30)/(1 + exp(60*x - 30))", 0, 1), ("exp(-exp(2000 - 5000*x))", 0, 1),
        ("abs(x - 0.43)", 0, 1), ("min(x, 0.43) + max(x, 0.7)", 0, 1), ("if(x < 0.43, x, 3*x - 0.86)", 0, 1),
        ("sqrt(1 - x^2)", -1, 1), ("sqrt(x - 0.1)", 0.1, 1), ("x^0.7", 0, 1), ("sqrt(x - x^2)", 0, 1),
        ("sqrt(sin(x))", 0, math.pi), ("acos(x)", -1, 1), ("(1 - x/647.1)^0.38", 300, 647.1), ("x^x", 0, 2),
        ("cbrt(x - 0.3)", 0, 1), ("sign(x - 0.3)*abs(x - 0.3)^0.2", 0, 1), ("(x - 2)^(1 + 1)", 0, 3),
        ("if(x > 1, ln(x), 0)", -1, 2), ("if(x > 0, ln(x), 0)", -2, 0), ("if(x > 0, x*ln(x), 0)", -1, 2),
        ("if(x > 0, sqrt(x), 0)", -1, 2), ("if(x == 0, 1, sin(x)/x)", -1, 2), ("pdiv(x, x - x) + x", -1, 2),
        (f"1/(0.001 + {expanded([1] * 8)})", 0, 2), (expanded(np.linspace(760, 1090, 8)), 750, 1100),
        (f"({expanded([800, 900, 1000])})/(1e8 + {expanded([850, 850, 950, 950])})", 750, 1100),
    ],
)  # fmt: skip
def test_sound_formulas_raise_no_alarm(text, low, high):
    assert summary(verdict_of(text, own_evidence(text, low, high, 41))) == ("accepted",)


@pytest.mark.parametrize(
    ("text", "low", "high", "place", "limit"),
    [
        ("tanh(x)/x", -2, 3, 0, "1"), ("x*ln(x)", 0, 2, 0, "0"), ("exp(-1/x)", 0, 2, 0, "0"),
        ("(1 - cos(x))/x^2", -2, 3, 0, "0.5"), ("x/(exp(x) - 1)", 0, 5, 0, "1"),
        ("(x^2 - 1)/(x - 1)", 0, 3, 1, "2"), ("3/x*(coth(x) - 1/x)", 0, 5, 0, "1"),
        ("1/(1 + (2/x)^1.5)", 0, 9, 0, "0"), ("sqrt(0.01 - x^2)", 0, 0.1, 0.1, "0"),
        ("ln(1 + (x - 750)/3)/((x - 750)/3)", 750, 753, 750, "1"),
    ],
)  # fmt: skip
def test_a_single_point_with_a_limit_only_warns(text, low, high, place, limit):
    verdict = verdict_of(text, own_evidence(text, low, high, 41))
    assert summary(verdict) == ("accepted", ("undefined", "warning"))
    assert verdict.findings[0].at["x"] == pytest.approx(place)
    assert verdict.findings[0].message.endswith(f"it tends to {limit} there")


@pytest.mark.parametrize(
    ("text", "kind", "place"),
    [
        ("1e-30/(x - 0.3)", "pole", 0.3), ("ln(x)", "pole", 0), ("exp(1/(x - 0.3))", "pole", 0.3),
        ("if(x > 0.3, ln(x - 0.3), 0)", "pole", 0.3), ("sin(x - 0.3)/(x - 0.3)^2", "pole", 0.3),
        ("1/(x^2 - 0.6*x + 0.09)", "pole", 0.3), ("pdiv(1, x - 0.3)", "jump", 0.299), ("floor(x)", "jump", 1),
        ("x + (x == 0.3)", "jump", 0.3), ("atan(1/(x - 0.3))", "jump", 0.3), ("sin(1/x)", "oscillation", 0),
    ],
)  # fmt: skip
def test_faults_are_located(text, kind, place):
    verdict = verdict_of(text, evidence_of({"x": X}, X))
    assert summary(verdict)[:2] == ("rejected", (kind, "fault"))
    assert verdict.findings[0].at["x"] == pytest.approx(place, abs=1e-7)


@pytest.mark.parametrize(
    ("text", "stretch"),
    [
        ("sqrt(x - 0.25)", (0, 0.25)),
        ("exp(1000*x)", (0.70978, 1)),
        ("(-2)^x", (0, 1)),
        ("(-2)^cot(x + 1e-9)", (0, 1)),
    ],
)
def test_a_stretch_without_values_is_given_from_end_to_end(text, stretch):
    ends = re.search(
        r"from x = (\S+) to ([^,]+),", verdict_of(text, evidence_of({"x": X}, X)).findings[0].message
    )
    assert tuple(map(float, ends.groups())) == pytest.approx(stretch, abs=2e-3)


def test_a_hole_that_is_filled_with_the_wrong_value_warns():
    assert summary(verdict_of("if(x == 0, 0, sin(x)/x)", evidence_of({"x": X}, X)))[1] == ("jump", "warning")


def test_a_typed_step_warns():
    verdict = verdict_of("if(x < 0.43, x, x + 0.5)", evidence_of({"x": X}, X))
    assert summary(verdict) == ("accepted", ("jump", "warning"))
    assert verdict.findings[0].message.startswith("Your 'if' steps up by 0.5 at x = 0.43, between")


@pytest.mark.parametrize(
    "text", ["tan(1e5*x)", "floor(1e6*x)", "ln(sin(1000*x))", "if(sin(1e4*x) > 0, x, 1.01*x)"]
)
def test_findings_stay_few(text):
    assert 1 <= len(verdict_of(text, evidence_of({"x": X}, X)).findings) <= 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(x*z)", ()), ("if(x > z, sqrt(x - z), 0)", ()), ("spow(x - z, 1.5)", ()),
        ("1/(x^2 - 2*x*z + z^2 + 0.3)", ()), ("tanh(1000*(x - z))", ()),
        ("x*ln(x) + z*ln(z)", ("undefined", "warning")), ("x*z/(x + z)", ("undefined", "warning")),
        ("sin(x*z)/(x*z)", ("undefined", "warning")), ("if(x > z, x, z + 1)", ("jump", "warning")),
        ("x*z/(x^2 + z^2)^2", ("pole", "fault")), ("pdiv(x, x - z)", ("jump", "fault")),
        ("x + floor(x*z)", ("jump", "fault")), ("z - (x*z < 1)", ("jump", "fault")),
    ],
)  # fmt: skip
def test_two_inputs_are_proven_over_the_box(text, expected):
    status, *findings = summary(verdict_of(text, own_evidence(text, 0, 1, 11, XZ)))
    assert (status, findings) == (
        "rejected" if "fault" in expected else "accepted",
        [expected] if expected else [],
    )


CANCELLING = [
    "(x - z)/ln(x/z)", "3*(z - x)/(log10(x) - log10(z))*w", "(x/z - 1)/log2(x/z)", "ln(x - z + 1.5)/(x - z + 0.5)",
    "(x - w - z + v)/ln((x + 2 - w)/(z + 2 - v))", "log1p(x/z - 1)/(z - x)", "sin(9*(x - z))/(x - z)",
    "tanh(x*z - 2)/(x*z - 2)", "(x - z)/(exp(x - z) - 1)", "(1 - exp(z - x))/sinh(x - z)", "tan(x - z)/expm1(z - x)",
    "x/(z - x)*(exp(-x*w) - exp(-z*w))",
]  # fmt: skip


@pytest.mark.parametrize("text", CANCELLING)
def test_a_surface_of_removable_points_only_warns(text):
    formula = formula_of(text)
    evidence = own_evidence(text, 1, 2, 11, sorted(formula.inputs))
    assert summary(judge(formula, evidence)) == ("accepted", ("undefined", "warning"))
    assert passes(formula, evidence)
    points = dict(zip("xzwv", np.random.default_rng(0).uniform(1, 2, (4, 50)), strict=True))
    typed, smooth = (
        evaluate(assemble(t, "xzwv"), points) for t in (formula.tree, without_holes(formula.tree))
    )
    assert smooth == pytest.approx(typed, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "rule", "status"),
    [
        ("(x - z)/ln(x/z)", "increasing in x", "accepted"),
        ("(x - z)/ln(x/z)", "y <= 1.99", "rejected"),
        ("if(abs(x - z) < 1e-6, x, (x - z)/ln(x/z))", "y > 0", "accepted"),
        ("(x - z + 1e-9)/ln(x/z)", "y > -1e99", "rejected"),
        ("(x - z)/ln(x/z) + 3*exp(-((x - 1.33)^2 + (z - 1.34)^2)/1e-8)", "y > 0", "rejected"),
        ("(x - z)/ln(x/z) + 1e-9*ln((x - 1.93)^2 + (z - 1.81)^2 - 1e-9)", "y > 0", "rejected"),
        ("(x^2 - z^2)/(x - z)", "y > 0", "undecided"),
    ],
)
def test_cancelling_a_hole_hides_no_fault(text, rule, status):
    assert verdict_of(text, own_evidence(text, 1, 2, 6, XZ), rule).status == status


@pytest.mark.parametrize(
    ("text", "whereabouts"),
    [
        ("x + 0.01/(x - z + 0.4)", "away from"),
        ("x + sqrt(x - z + 0.3)", "away from"),
        ("x + 0.01/(x + z - 0.7)", "among"),
    ],
)
def test_a_fault_is_placed_against_correlated_inputs_and_a_narrower_range_avoids_it(text, whereabouts):
    inputs = {"x": X, "z": X + np.random.default_rng(0).normal(0, 0.02, len(X))}
    (fault,) = verdict_of(text, evidence_of(inputs, X)).findings
    assert fault.message.endswith(f"{whereabouts} your measurements")
    name, low, high = fault.safe_range
    assert high - low > 0.2
    assert verdict_of(text, evidence_of(inputs, X, **{name: (low, high)})).status == "accepted"


def test_constant_inputs_and_formulas_without_inputs():
    pinned = evidence_of({"x": X, "z": X * 0 + 2}, X)
    texts = ("x/z", "5", "x/(z - 2)", "ln(-1)")
    assert [verdict_of(text, pinned).status for text in texts] == ["accepted"] * 2 + ["rejected"] * 2
    assert verdict_of("5", evidence_of({}, X)).status == "accepted"
    with pytest.raises(InputError, match="'w' has neither a range nor a value"):
        judge(formula_of("x + w"), pinned)


def test_a_formula_of_ten_thousand_nodes_is_decided():
    waves = " + ".join(f"1e-4*sin({1 + k / 50}*x + {k})" for k in range(1250))
    assert summary(verdict_of(f"x + {waves} + 1e-9/(x - 0.377)", evidence_of({"x": X}, X)))[1] == (
        "pole",
        "fault",
    )


def test_out_of_budget_is_undecided_and_does_not_pass():
    text, evidence = "0.01/(x^2 - 2*x + 1.01)", evidence_of({"x": X}, X, Thresholds(effort=1e-5))
    verdict = verdict_of(text, evidence)
    assert verdict.status == "undecided"
    assert "defined, bounded and continuous" in verdict.reason
    assert not passes(formula_of(text), evidence)


def test_judging_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        judge(formula_of("x"), evidence_of({"x": X}, X), progress=progress)


def test_random_formulas_that_are_accepted_are_finite_and_threads_agree():
    rng = np.random.default_rng(3)
    evidence = evidence_of({"x": X * 4 + 0.3}, X, Thresholds(effort=0.1))
    formulas = [bind(random_tree(rng, 3, ("x",)), Scope(["x"])) for _ in range(300)]
    verdicts = [judge(formula, evidence) for formula in formulas]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda formula: judge(formula, evidence), formulas)) == verdicts
    assert sum(verdict.status == "accepted" for verdict in verdicts) > 100
    for formula, verdict in zip(formulas, verdicts, strict=True):
        assert passes(formula, evidence) == (verdict.status == "accepted")
        if verdict.status == "accepted":
            assert np.isfinite(
                evaluate(assemble(formula.tree, ["x"]), {"x": rng.uniform(0.3, 4.3, 2000)})
            ).all()


@pytest.mark.parametrize(
    "changes",
    [{"swing": 0}, {"effort": math.nan}, {"turns_between": 1.5}, {"spike_warning": 0.6}, {"swing": "1"}],
)
def test_unusable_thresholds_are_refused_by_name(changes):
    with pytest.raises(InputError, match=next(iter(changes))):
        Thresholds(**changes)
