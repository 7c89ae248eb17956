import numpy as np
import pytest

from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Number, walk
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.search.budget import Stopwatch
from curvesieve.core.search.plausibility import unit_clashes
from curvesieve.core.search.screening import dissect, forecast
from curvesieve.core.search.sketch import FIRST_INPUT, compose, from_tree, leaf, to_tree
from curvesieve.core.search.trials import fit_sketches, lay_out
from curvesieve.core.search.writing import tidy

X = np.linspace(1, 5, 23)


def sketch(text):
    """Numbers that are not whole are constants to fit."""
    tree = parse(text)
    return from_tree(tree, ["x", "z"], [n.value for n in walk(tree) if isinstance(n, Number) and n.value % 1])


def fit(text, response):
    rows = X[np.newaxis].copy(), response, np.ones(len(X))
    return fit_sketches([sketch(text)], rows, np.linspace(1, 5, 64)[np.newaxis], np.array([np.inf]), 30)


@pytest.mark.parametrize(
    ("text", "constants", "linear"),
    [
        ("1.1*x + 2.2", 2, 2),
        ("1.1*exp(0.3*x) - 0.7/(x + 0.4)", 4, 2),
        ("(1 + 0.2*x)*(1.1*x + 2.2)", 3, 2),
        ("1.1*0.3*x/(1 + 0.3*x)", 2, 1),
        ("ln(1.1*x)", 1, 0),
    ],
)
def test_linear_constants_are_recognised(text, constants, linear):
    made = sketch(text)
    _, slots, found = lay_out(np.array(made.symbols), made.numbers[:, 0].copy())
    assert (len(slots), found) == (constants, linear)


def test_a_constant_written_twice_is_fitted_once():
    trials = fit("1.1*0.3*x/(1 + 0.3*x)", 4 * 0.8 * X / (1 + 0.8 * X))
    assert trials.squares[0] < 1e-20
    assert trials.values[trials.values != 0] == pytest.approx([4, 0.8, 1, 0.8])


@pytest.mark.parametrize("text", ["1.1*x*1.2", "1.1/(x - 3.05)", "1.1*ln(x - 2)"])
def test_redundant_constants_poles_and_gaps_fail(text):
    assert fit(text, 1 / (X - 3.1)).squares[0] == np.inf


def test_multiplying_by_a_reciprocal_is_written_as_a_division():
    x = leaf(FIRST_INPUT, [0.0])
    made = compose("2*v", v=compose("1/(1 + 3*v)", v=compose("1/x", x=x)))
    assert to_text(to_tree(made.symbols, made.numbers[:, 0], ["x"])) == "2/(1 + 3/x)"


def test_the_forecast_of_a_linear_term_equals_its_refit():
    random = np.random.default_rng(0)
    response, scales, features = random.normal(size=23), random.uniform(1, 2, 23), random.normal(size=(5, 23))
    anatomy = dissect(sketch("1.1*x + 2.2"), (X[np.newaxis].copy(), response, scales))
    gains, values = forecast(anatomy, anatomy.influences[-1:], features)
    design = np.array([X, np.ones(23)]) * scales
    before = np.linalg.lstsq(design.T, response * scales)[1][0]
    for feature, gain, value in zip(features, gains[0], values[0], strict=True):
        solution, after, *_ = np.linalg.lstsq(np.vstack([design, feature * scales]).T, response * scales)
        assert (gain, value) == pytest.approx((before - after[0], solution[-1]))
    assert anatomy.errors[[0, 3]] == pytest.approx(np.sqrt(np.diag(np.linalg.inv(design @ design.T))))


@pytest.mark.parametrize(
    ("text", "tidied"),
    [
        ("8.3/z*x*x^1", "8.3*x^2/z"),
        ("sqrt(x*x*x)", "x^1.5"),
        ("1.1*(x*z^-0.5)", "1.1*x/sqrt(z)"),
        ("x + (z - 1*x)", "x + z - x"),
    ],
)
def test_tidying_keeps_the_value(text, tidied):
    trees = parse(text), tidy(parse(text))
    before, after = (evaluate(assemble(tree, ["x", "z"]), {"x": X, "z": X[::-1]}) for tree in trees)
    assert after == pytest.approx(before)
    assert to_text(trees[1]) == tidied


@pytest.mark.parametrize(
    ("text", "clashes"),
    [
        ("1.1*tanh(0.2*(x - 8.1))", 0),
        ("1.1*tanh(x - 8.1)", 1),
        ("1.1*(x + z)", 1),
        ("x/z", 1),
        ("1.1*x^0.3", 0),
    ],
)
def test_formulas_that_hold_in_one_unit_only_are_noticed(text, clashes):
    assert unit_clashes(sketch(text)) == clashes


def test_the_stopwatch_stands_still_during_compilation(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("curvesieve.core.search.budget.monotonic", lambda: now[0])
    watch = Stopwatch()
    for now[0], step in (
        (1.0, watch.on_start),
        (5.0, watch.on_start),
        (9.0, watch.on_end),
        (20.0, watch.on_end),
    ):
        step(None)
        assert watch.seconds == 1
    now[0] = 20.5
    assert watch.seconds == 1.5
