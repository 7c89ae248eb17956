from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core.analysis.bayes_case import accepting_best, fit_bayes, fit_key
from curvesieve.core.bayes.setup import BayesRule, Prior
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.column_edits import renaming_column
from tests.core.bayes.cases import LINE, X, fitted, project

NOISE = np.random.default_rng(7).normal(size=(3, len(X)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"rules": ["increasing", "y >= 0", "decreasing"]},
            "'increasing' and 'decreasing' contradict each other",
        ),
        (
            {"rules": ["if x <= 2 then y >= 9", "if x >= 5 then y <= 3", "increasing"]},
            "contradict each other",
        ),
        ({"rules": ["if x <= 4 then y >= 9", "if x >= 3 then y <= 3"]}, "contradict each other"),
        ({"rules": ["turning points >= 2", "turning points <= 1"]}, "contradict each other"),
        ({"rules": ["10 <= y <= 5"]}, "contradicts itself"),
        (
            {
                "data": {**LINE, "u": X},
                "model": "spline",
                "curves": ("u",),
                "rules": ["y >= u + 1", "u >= y"],
            },
            "contradict",
        ),
        ({"rules": ["y <= ln(x)"]}, "no finite limit at x = 0"),
        ({"rules": [BayesRule("increasing", term="piecewise")]}, "needs the curve's value"),
        ({"model": "logistic", "class_condition": "y > 99"}, "only one class"),
        ({"model": "logistic"}, "more than two values"),
        ({"model": "logistic", "class_condition": "y > 9", "rules": ["y <= 20"]}, "probability of class 1"),
        ({"data": {**LINE, "w": 0 * X}}, "'w' is constant"),
        ({"train": "x > 99"}, "No training row"),
        ({"train": "x < 0.3"}, "at least 3 training rows"),
        ({"data": {**LINE, "w": X**2}, "model": "spline"}, "takes one input"),
        ({"model": "formula"}, "Give a formula"),
        ({"priors": (Prior("sigma", "normal", 1, 1),)}, "only values above zero"),
        ({"priors": (Prior("x", "uniform", 2, 1),)}, "is empty"),
    ],
)
def test_unusable_input_gets_a_clear_message(options, message):
    with pytest.raises(InputError, match=message):
        fitted(**options)


def test_rules_that_meet_without_overlapping_are_no_contradiction():
    rules = ["if x <= 5 then increasing else decreasing", "if x < 2 then y <= 0.9 else y >= -9"]
    result = fitted({"x": X, "y": np.sin(np.pi * X / 10) + 0.1 * NOISE[0]}, rules, model="spline")
    assert result.recommended == "with_rules"
    assert max(result.fits["with_rules"].broken.values()) < 0.05


def test_a_shape_says_nothing_across_a_gap_in_its_condition():
    rules = ["if x <= 4 or x >= 6 then increasing", "if x <= 4 then y >= 9", "if x >= 6 then y <= 3"]
    y = np.where(X < 5, 10 + X, X - 10) + 0.1 * NOISE[0]
    assert "with_rules" in fitted({"x": X, "y": y}, rules, model="spline").fits


def test_a_contradiction_among_many_rules_names_only_those_at_fault():
    rules = [f"if x >= {k / 7} then y >= {k / 10}" for k in range(60)] + ["if x >= 9.5 then y <= 5.85"]
    with pytest.raises(InputError, match=r"^The rules '[^']*y >= 5.9' and '[^']*y <= 5.85' contradict"):
        fitted(rules=rules)


def test_separated_classes_are_fitted_with_a_note():
    result = fitted(model="logistic", class_condition="x > 5")
    assert "perfectly separated" in result.notes[0]
    assert result.fits["plain"].train.accuracy == 1
    assert not fitted({"x": X, "y": X + 2 * NOISE[0]}, model="logistic", class_condition="y > 5").notes


def test_a_typed_rule_reaches_over_the_operating_range_and_a_discovered_one_does_not():
    typed, found = (
        fitted(rules=[BayesRule("y <= 38", "very high", grammar=kind, adopted=True)], ranges={"x": (0, 20)})
        for kind in ("", "threshold")
    )
    far = {"x": np.array([20.0])}
    assert (
        typed.fits["with_rules"].bands("y", far).credible[1]
        <= 38
        < found.fits["with_rules"].bands("y", far).mean
    )


def test_the_responses_own_rules_are_used_unless_unticked():
    base = project()
    base = base.with_response(replace(base.response, rules=("increasing",)))
    assert [rule.text for rule in fit_bayes(base).case.rules] == ["increasing"]
    assert list(fit_bayes(with_bayes(base, rules=(BayesRule("increasing", used=False),))).fits) == ["plain"]


def test_a_rule_against_the_data_is_recommended_only_once_adopted():
    refused, adopted = (fitted(rules=[BayesRule("decreasing", adopted=choice)]) for choice in (False, True))
    assert (refused.recommended, adopted.recommended) == ("plain", "with_rules")
    assert "speak against" in refused.reason
    assert refused.fits["with_rules"].parameters["x"].high <= 0


def test_a_discovered_rule_that_helps_on_unseen_rows_earns_its_place():
    x = np.linspace(0, 1, 24)
    random = np.random.default_rng(8)
    idle = {f"w{k}": random.normal(size=len(x)) for k in range(14)}
    chosen, _ = accepting_best(
        project(
            {"x": x, **idle, "y": 3 * x + random.normal(0, 0.5, len(x))},
            discover="piecewise",
            discover_on="x",
        )
    )
    result = fit_bayes(chosen)
    assert result.trial.clear
    assert result.recommended == "with_rules"


def test_test_rows_take_no_part_in_the_search_or_the_choice():
    changed = {"x": X, "y": np.where(X > 7, -50, LINE["y"])}
    one, other = (fit_bayes(accepting_best(project(data, train="x <= 7"))[0]) for data in (LINE, changed))
    assert (one.case.rules, one.trial, one.reason) == (other.case.rules, other.trial, other.reason)


def test_too_few_rows_to_hold_out_leave_a_discovered_rule_unrecommended():
    result = fit_bayes(accepting_best(project(train="x < 1.5"))[0])
    assert result.recommended == "plain"
    assert "too few" in result.reason


def test_default_priors_and_rule_terms_do_not_depend_on_units():
    usual = fitted(rules=[BayesRule("y <= 20", term="distance")]).fits["with_rules"].parameters["x"]
    data = {"x": X / 1e6 + 1, "y": LINE["y"] * 1e9}
    scaled = fitted(data, [BayesRule("y <= 20e9", term="distance")]).fits["with_rules"].parameters["x"]
    assert scaled.mean / 1e15 == pytest.approx(usual.mean, abs=0.1 * usual.sd)


def test_an_arrhenius_factor_does_not_drag_the_activation_temperature():
    t = np.linspace(600, 640, len(X))
    data = {"T": t, "y": 3e9 * np.exp(-15_000 / t) * (1 + 0.2 * NOISE[1])}
    for formula in ("a*exp(-b/T)", "ln(y) = a - b/T"):
        fit = fitted(data, model="formula", formula=formula).fits["plain"]
        assert fit.convergence.converged
        assert fit.parameters["b"].low < 15_000 < fit.parameters["b"].high
        assert fit.train.coverage95 >= 0.9


@pytest.mark.parametrize(
    "setup", [{}, {"model": "spline", "knots": 14}, {"model": "formula", "formula": "1.5 + 2.1*x"}]
)
def test_the_fitted_formula_is_the_mean_curve(setup):
    fit, places = fitted(**setup).fits["plain"], {"x": np.linspace(-1, 11, 50)}
    formula = read_formula(fit.formulas["y"].text, Scope(["x"]))
    bands = fit.bands("y", places)
    assert (
        np.abs(evaluate(assemble(formula.tree, ["x"]), places) - bands.mean)
        < 0.03 * np.ptp(bands.credible, axis=0)
    ).all()
    assert (np.ptp(bands.prediction, axis=0) > np.ptp(bands.credible, axis=0)).all()


def test_exact_data_give_the_exact_line():
    fit = fitted({"x": X, "y": 1 + 2 * X}).fits["plain"]
    assert fit.convergence.converged
    assert fit.parameters["x"].mean == pytest.approx(2, abs=1e-6)


def test_renaming_a_column_reaches_rules_and_priors():
    renamed = renaming_column(project(rules=["if x > 3 then y >= 0"], priors=(Prior("x"),)), "x", "t", "")
    assert renamed.response.bayes.rules[0].text == "if t > 3 then y >= 0"
    assert renamed.response.bayes.priors[0].parameter == "t"


def test_only_edits_that_change_the_fit_change_its_key():
    base = project()
    assert (
        fit_key(with_bayes(base, discover="piecewise")) == fit_key(base) != fit_key(with_bayes(base, seed=1))
    )
