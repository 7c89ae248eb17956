"""The four examples of Botsas et al. (2022), against independently recomputed values."""

from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core import bayes_examples
from curvesieve.core.analysis.bayes_case import accepting_best, discover_rules, fit_bayes
from curvesieve.core.api import project_for
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.project.bayes_edits import with_bayes
from tests.core.bayes.cases import assert_moments
from tests.naive import discovery as naive

pytestmark = pytest.mark.validation

THRESHOLD = "if x <= 4.8 then y <= 10.65 else y >= 10.65"
DISTANCE = "if x <= 4.85 then y <= 11 else y >= 11"


def with_only(project, *rules):
    """The fit with these rules, without their trial."""
    return fit_bayes(with_bayes(project, rules=tuple(replace(r, adopted=True) for r in rules)))


@pytest.fixture(scope="module")
def turbine(shared_data):
    file = shared_data / "plant" / "gas_turbine_2013.csv"
    return with_bayes(
        project_for(file, "CO", x=["AT", "AH", "AFDP", "GTEP"], train="AH >= 97"), discover="piecewise"
    )


@pytest.fixture(scope="module")
def plant(shared_data):
    project = project_for(
        shared_data / "plant" / "power_plant.csv", "PE", x=["AT", "V", "AP", "RH"], train="AT >= 25"
    )
    return with_bayes(project, model="logistic", class_condition="PE < 440")


def test_linear_costs():
    project = bayes_examples.linear()
    assert discover_rules(project)[0].rule == replace(project.response.bayes.rules[0], effect_only=False)
    found = discover_rules(with_bayes(project, discover="distance"))[0].rule
    assert (found.text, found.cost) == (DISTANCE, pytest.approx(33.22545, abs=1e-5))


@pytest.mark.parametrize(
    ("rule", "intercept", "slope", "waic"),
    [
        (None, (-2.006, 5.904), (2.486, 1.332), 249.8),
        (BayesRule(THRESHOLD, effect_only=True), (-3.941, 4.474), (2.924, 1.008), 249.3),
        (BayesRule(DISTANCE, term="distance", effect_only=True), (-2.724, 4.570), (2.648, 1.030), 249.3),
        (BayesRule(THRESHOLD), (-7.924, 4.081), (3.882, 0.854), 249.1),
        (BayesRule(DISTANCE, term="distance"), (-8.365, 3.855), (3.999, 0.796), 249.6),
    ],
)
def test_linear_posteriors(rule, intercept, slope, waic):
    result = with_only(bayes_examples.linear(), *([replace(rule, grammar="threshold")] if rule else []))
    fit = result.fits["with_rules" if rule else "plain"]
    assert len(result.case.first) == 49
    assert_moments(fit, {"intercept": intercept, "x": slope})
    assert fit.waic == pytest.approx(waic, abs=0.25)


def test_advection():
    project = bayes_examples.advection()
    rules = project.response.bayes.rules
    assert tuple(proposal.rule for proposal in discover_rules(project)) == rules
    assert [rule.cost for rule in rules] == [19, 20]
    expert = [BayesRule(f"if x > pi then u{k} >= u{k + 1} else u{k} <= u{k + 1}") for k in (1, 2)]
    fits = [*with_only(project, *rules).fits.values(), with_only(project, *expert).fits["with_rules"]]
    x = 2 * np.pi * np.arange(64) / 64
    errors = [
        np.mean(
            [
                (fit.bands(f"u{t}", {"x": x}).mean - bayes_examples.true_advection(x, t)) ** 2
                for t in (1, 2, 3)
            ]
        )
        for fit in fits
    ]
    assert errors == pytest.approx([2.87e-7, 2.50e-7, 2.17e-7], rel=0.05)
    assert all(fit.convergence.converged for fit in fits)


def test_turbine(turbine):
    chosen, proposals = accepting_best(turbine)
    costs = {"GTEP": 207.5518, "AFDP": 254.6826, "AT": 523.6331, "AH": 543.3559}
    assert {p.found.input: p.rule.cost for p in proposals} == pytest.approx(costs, abs=1e-4)
    result = fit_bayes(chosen)
    rows, plain = result.case.first, result.fits["plain"]
    assert (len(rows), len(result.case.test["CO"])) == (547, 6605)
    slopes = {
        "AT": (-0.1213, 0.0398),
        "AH": (-0.0402, 0.0304),
        "AFDP": (0.1804, 0.0850),
        "GTEP": (-0.8831, 0.0846),
    }
    assert_moments(
        plain, {x: np.array(pair) * rows.response.std() / rows.inputs[x].std() for x, pair in slopes.items()}
    )
    z = f"(AH - {rows.inputs['AH'].mean()})/{rows.inputs['AH'].std()}"
    mean, deviation = rows.response.mean(), rows.response.std()
    authors = BayesRule(
        f"if {z} >= -1.55 then CO = {mean} - 0.05*{deviation}*{z} else CO = {mean} - 0.2*{deviation}"
    )
    fits = plain, result.fits["with_rules"], with_only(turbine, authors).fits["with_rules"]
    assert [fit.test.mse / 8.671 for fit in fits] == pytest.approx([1.3457, 0.4491, 1.3373], rel=0.03)
    assert [fit.test.mae / 2.945 for fit in fits] == pytest.approx([0.9890, 0.5296, 1.0184], rel=0.02)


def test_power_plant(plant):
    proposals = {p.found.input: p.rule for p in discover_rules(plant)}
    rule = proposals["AT"]
    assert rule.text == "if AT >= 25.342 then y >= 0.5 else y <= 0.5"
    shared = with_only(plant, rule)
    rows, plain = shared.case.first, shared.fits["plain"]
    for name, x in rows.inputs.items():
        assert proposals[name].cost <= naive.classes(x, rows.response > 0, naive.steps(-1.4, 3.5, 0.05))
    counts = [np.bincount(sample.response.astype(int)).tolist() for sample in (rows, shared.case.test["PE"])]
    assert counts == [[704, 2065], [6416, 383]]
    slopes = [plain.parameters[name].mean * x.std() for name, x in rows.inputs.items()]
    assert slopes == pytest.approx([1.117, 0.728, -0.610, 0.606], abs=0.006)
    assert plain.values[0].mean() == pytest.approx(1.675, abs=0.006)
    latent = with_only(plant, replace(rule, effect_only=True)).fits["with_rules"]
    upsampled = fit_bayes(with_bayes(plant, upsample=True)).fits["plain"]
    for fit, accuracy, sensitivity, auc in (
        (plain, 0.9596, pytest.approx(0.676, abs=0.012), 0.9659),
        (latent, 0.9596, pytest.approx(0.676, abs=0.025), 0.9659),
        (shared.fits["with_rules"], 0.960, pytest.approx(0.56, abs=0.02), 0.9667),
        (upsampled, 0.956, pytest.approx(0.32, abs=0.04), 0.966),
    ):
        assert fit.convergence.converged
        assert fit.test.sensitivity == sensitivity
        assert (fit.test.accuracy, fit.test.roc_auc) == pytest.approx((accuracy, auc), abs=0.0015)


def test_the_recommended_fit_holds_the_true_slope_where_the_fit_with_the_rule_does_not():
    """A tenth of the experiment that `tests.benchmarks.bayes` runs in full."""
    held = {"recommended": 0, "with_rules": 0}
    for seed in range(1, 11):
        result = fit_bayes(accepting_best(bayes_examples.linear(seed))[0])
        for key, name in (("recommended", result.recommended), ("with_rules", "with_rules")):
            slope = result.fits[name].parameters["x"]
            held[key] += abs(slope.mean - 2) <= 2 * slope.sd
    assert held["recommended"] >= 9 > held["with_rules"]
