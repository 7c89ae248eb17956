import numpy as np
import pytest
from scipy.stats import norm

from curvesieve.core.analysis.bayes_case import case_of, fit_bayes
from curvesieve.core.bayes.fitted import build_model
from curvesieve.core.bayes.laplace import laplace
from curvesieve.core.bayes.posterior import SMOOTH, Posterior
from curvesieve.core.bayes.scores import predict_rows
from curvesieve.core.bayes.stand_in import stand_in_for
from curvesieve.core.bayes.sweeps import Sweep, is_linear_in, linear_sweep
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.parser import parse
from curvesieve.core.progress import Cancelled, Progress
from tests.core.bayes.cases import assert_moments, fitted, project

RANDOM = np.random.default_rng(3)
X = RANDOM.uniform(1, 10, 30_000)
DATA = {"x": X, "y": 4 * X / (3 + X) + RANDOM.normal(0, 0.5, len(X))}


@pytest.mark.parametrize(
    "setup",
    [{"model": "formula", "formula": "a*x/(b + x)"}, {"model": "logistic", "class_condition": "y > 2.5"}],
)
def test_the_stand_in_gives_the_exact_density_near_the_mode_and_leaves_it_alone_far_off(setup):
    posterior = Posterior(build_model(case_of(project(DATA, **setup)), Progress()), (), Progress())
    mode, root = laplace(lambda p: posterior.terms(p)[SMOOTH], posterior.start)
    scores = np.random.default_rng(0).normal(size=(len(mode), 200)) * np.repeat([1.5, 300], 100)
    points = mode[:, np.newaxis] + root @ scores
    exact = posterior.terms(points)[SMOOTH]
    posterior.focus_on(mode, root)
    errors = np.abs(posterior.terms(points)[SMOOTH] - exact)
    assert 0 < errors[:100].max() < 0.01
    assert not errors[100:].any()


@pytest.mark.parametrize("height", [lambda z: -np.abs(z), lambda z: np.where(z > 3, -np.inf, -z * z)])
def test_a_kink_or_a_cliff_gets_no_stand_in(height):
    assert stand_in_for(lambda points: height(points[0]), np.zeros(2), np.eye(2)) is None


def test_a_long_table_gives_the_moments_of_least_squares():
    design = np.column_stack([np.ones(len(X)), np.log(X), X**2])
    solution, (squares,), *_ = np.linalg.lstsq(design, DATA["y"])
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / len(X))
    fit = fitted(DATA, model="formula", formula="a + b*ln(x) + c*x^2").fits["plain"]
    assert_moments(fit, dict(zip("abc", zip(solution, errors, strict=True), strict=True)))


def test_a_long_nonlinear_fit_agrees_with_the_same_model_written_linearly():
    expected = fitted(DATA, model="formula", formula="a + b*ln(x)").fits["plain"].parameters
    fit = fitted(DATA, model="formula", formula="a + ln(x^b)").fits["plain"]
    assert_moments(fit, {name: (p.mean, p.sd) for name, p in expected.items()})


def test_parts_without_constants_are_worked_out_once():
    sweep, x = Sweep(parse("a*sin(ln(x) + 1) + x^b + sqrt(2)"), ["a", "b"], {"x": X[:9]}), X[:9, np.newaxis]
    a, b = values = np.array([[1.0, -2.0], [0.5, 3.0]])
    np.testing.assert_allclose(sweep.predict(values), a * np.sin(np.log(x) + 1) + x**b + 2**0.5)
    assert sweep.steps == 9


@pytest.mark.parametrize(
    ("text", "is_linear"),
    [("1e3 - (a - b*x^-20)/x*2 + -a", True), ("a*b*x", False), ("x/a + b", False), ("a + abs(b)", False)],
)
def test_a_formula_that_is_linear_in_its_constants_needs_no_pass_over_the_rows(text, is_linear):
    tree, inputs = parse(text), {"x": X + 9}
    assert is_linear_in(tree, ["a", "b"]) == is_linear
    if is_linear:
        values = np.array([[1.0, -2.0], [1e24, 3e24]])
        quick = linear_sweep(tree, {"a": 0.0, "b": 1e24}, inputs, DATA["y"], Progress())
        np.testing.assert_allclose(
            quick(values), Sweep(tree, ["a", "b"], inputs).misses(DATA["y"])(values), 1e-10
        )


def test_coverage_is_that_of_the_predictive_distribution():
    fit = fitted({name: values[:600] for name, values in DATA.items()}).fits["plain"]
    model, draws = fit.model, fit.values[:, :400].copy()
    levels = model.predictor("y", model.case.inputs)(draws)
    ranks = norm.cdf(DATA["y"][:600, np.newaxis], levels, draws[-1]).mean(axis=1)
    covered = predict_rows(model, draws, model.case.train, Progress()).covered
    np.testing.assert_array_equal(covered, np.abs(ranks - 0.5) <= 0.475)


def test_separation_is_judged_on_all_rows():
    def notes(y):
        setup = project({"x": X, "y": y}, model="logistic", class_condition="y > 5")
        return build_model(case_of(setup), Progress()).notes

    assert notes(X)
    assert not notes(np.where(np.arange(len(X)) == 1, 10 - X, X))


def test_stop_is_heeded_while_sampling():
    progress = Progress(lambda _, text: text.startswith("Sampling") and progress.cancel())
    with pytest.raises(Cancelled):
        fit_bayes(project(DATA, model="formula", formula="a*x/(b + x)"), progress)


def test_too_many_rules_are_refused():
    with pytest.raises(InputError, match="at most 1,000 rules"):
        fitted(rules=[f"y >= -{k}" for k in range(1001)])
