import numpy as np
import pytest

from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import call
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.verdicts.judge import judge, passes
from curvesieve.core.verdicts.rewriting import with_guards, with_single_saturations
from tests.naive.formulas import random_tree, value
from tests.naive.verdicts import formula_of, own_evidence, verdict_of


def evidence_for(text, rule, low, high):
    return own_evidence(text, low, high, 21, ("x", "z") if "z" in text + rule else ("x",))


@pytest.mark.parametrize(
    ("text", "low", "high", "rule"),
    [
        ("x^2", -1, 2, "y >= 0 and convex"), ("3*x/(2 + x)", 0, 50, "0 <= y <= 3 and increasing and concave"),
        ("x - x^2", 0, 1, "0 <= y <= 0.25 and turning points = 1"), ("x^2 - 2*x + 1", 0, 3, "y >= 0"),
        ("min(x, 1)", 0, 3, "increasing and concave and y <= 1"), ("abs(x - 1)", 0, 3, "convex"),
        ("abs(x - 1)", 0, 3, "if x >= 1 then increasing and concave else decreasing"),
        ("100*exp(20*x - 20)/(1 + exp(20*x - 20))", 0, 3, "increasing and y <= 100"),
        ("x^4/(16 + x^4)", 0, 1000, "increasing"), ("100/(1 + exp(2000 - 2000*x))", 0, 3, "increasing"),
        ("if(x < 1, x, x + 0.5)", 0, 3, "increasing"),
        ("if(x <= 1, x, x + 1)", 0, 3, "if x > 1 then y >= 2 else y <= 1"),
        ("x^3", -1, 1, "if x > 0 then convex else concave"), ("x^3", -1, 1, "turning points <= 0"),
        ("x^3 - x", -2, 2, "if x < -1 or x > 1 then increasing"),
        ("x^3 - x", -2, 2, "if x > 0 then turning points = 1"),
        ("sqrt(x)", 0, 2, "concave and y <= x + 0.25"), ("sin(x)/x", 0, 3, "decreasing and y <= 1"),
        ("2*x + 1", 0, 3, "if x = 0 then y = 1"), ("x", 0, 1, "if x > 5 then y < 0"), ("5", 0, 1, "decreasing"),
        ("x*z", -1, 1, "if z >= 0 then increasing in x"), ("x*z", 0, 1, "0 <= y <= x"),
        ("(x - z)^2", 0, 1, "turning points in x <= 1"), ("x - z", 0, 1, "if x > z then y >= 0"),
        ("abs(x - 0.3)*z", 0, 1, "convex in x"), ("x*z/(1 + x + z)", 0, 1, "increasing in x and concave in z"),
    ],
)  # fmt: skip
def test_rules_that_hold_are_proven(text, low, high, rule):
    assert verdict_of(text, evidence_for(text, rule, low, high), rule).status == "accepted"


@pytest.mark.parametrize(
    ("text", "low", "high", "rule", "says"),
    [
        ("(x - 0.5)^2 - 1e-9", 0, 1, "y >= 0", "y is -1e-9 at x = 0.5"),
        ("x + 1e-6*exp(-((x - 0.377)/1e-9)^2)", 0, 1, "increasing", "y falls at x = 0.377"),
        ("x^3", -1, 1, "convex", "y bends downwards at x = -1"),
        ("min(x, 1)", 0, 3, "convex", "y has a kink downwards at x = 1"),
        ("sqrt(abs(x))", -1, 1, "concave", "y has a kink upwards at x = 0"),
        ("if(x < 1, x, x - 0.5)", 0, 3, "increasing", "y jumps down by 0.5 at x = 1"),
        ("1/x", -1, 1, "decreasing", "y jumps up at x = 0"),
        ("sqrt(max(x, 0)) - x", -1, 0.1, "increasing", "y falls at x = -"),
        ("x^3 - x", -2, 2, "turning points <= 1", "y turns twice along x"),
        ("x", 0, 1, "turning points >= 1", "y never turns along x"),
        ("2*x + 1", 0, 3, "if x = 1 then y = 4", "y is 3 at x = 1"),
        ("x^2", 0, 3, "if x <= 2 then y <= 3", "y is 4 at x = 2"),
        ("x*z", -1, 1, "increasing in x", "y falls with x at x = -1, z = -1"),
        ("x", 0, 1, "y <= z", "y is 1 at x = 1, z = 0"),
        ("abs(x - z)", 0, 1, "concave in x", "y has a kink upwards at x = 0.5, z = 0.5"),
    ],
)
def test_broken_rules_get_a_counter_example(text, low, high, rule, says):
    evidence = evidence_for(text, rule, low, high)
    verdict = verdict_of(text, evidence, rule)
    (message,) = (finding.message for finding in verdict.findings if finding.kind == "rule")
    assert verdict.status == "rejected"
    assert message.startswith(f"Breaks the rule '{rule}': {says}")
    assert not passes(formula_of(text), evidence, [read_rule(rule, evidence.ranges.names, ["y"])])


def test_a_rule_that_can_be_neither_proven_nor_refuted_is_named():
    verdict = verdict_of("abs(x - z)", own_evidence("abs(x - z)", 0, 1, 11, ("x", "z")), "convex in x")
    assert verdict.status == "undecided"
    assert "the rule 'convex in x'" in verdict.reason


def test_rules_about_other_responses_do_not_apply():
    rules = [read_rule(text, ["x"], ["y", "other"]) for text in ("other <= -1", "y <= other")]
    assert judge(formula_of("x"), own_evidence("x", 0, 1), rules).status == "accepted"


def test_rewriting_keeps_the_values():
    rng = np.random.default_rng(1)
    inputs = {name: rng.uniform(-2, 2, 200) for name in "xz"}
    trees = [
        template("if(x > z and x < 1, sqrt(x - z)*x, z - x)"),
        template("3*x/(2 + 5*x) + exp(z)/(exp(z) + 2)"),
    ]
    for _ in range(200):
        a, b, c = (random_tree(rng, 1, functions=("abs", "exp", "if", "<")) for _ in range(3))
        trees += [call("if", call(">", a, b), call("*", call("-", a, b), c), call("+", call("-", b, a), a))]
    for tree in trees:
        rewritten = with_single_saturations(with_guards(tree))
        np.testing.assert_allclose(value(rewritten, inputs), value(tree, inputs), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("rule", ["increasing", "convex"])
def test_a_single_point_that_stands_apart_breaks_a_trend(rule):
    text = "if(x == 0.5, 0.4, x)"
    assert verdict_of(text, own_evidence(text, 0, 1), rule).findings[0].kind == "rule"
