import numpy as np
import pytest

from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name
from curvesieve.core.numerics.derivatives import ZERO, differentiate
from curvesieve.core.numerics.evaluator import BLOCK, evaluate, evaluate_steps
from curvesieve.core.numerics.program import assemble
from tests.naive.formulas import random_tree, value


def single_call(name):
    return Call(name, tuple(Name(n) for n in "abc"[: FUNCTIONS[name].arity]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_matches_numpy_and_passes_nan_on(name):
    rng = np.random.default_rng(1)
    inputs = {n: np.concatenate([rng.normal(0, 2, 300), rng.integers(-3, 5, 99), [np.nan]]) for n in "abc"}
    expected = np.broadcast_to(value(single_call(name), inputs), 400)
    found = evaluate(assemble(single_call(name), "abc"), inputs)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("count", [0, 1, BLOCK - 1, BLOCK, 2 * BLOCK + 1])
def test_random_formulas_match_numpy_across_block_edges(count):
    rng = np.random.default_rng(count)
    inputs = {"x": rng.uniform(0.1, 2, count), "z": 1.25}
    for _ in range(100):
        tree = random_tree(rng, 3, functions=("exp", "ln", "abs", "min", "if", "<", "atan", "negate"))
        expected = np.broadcast_to(value(tree, {**inputs, "z": np.float64(1.25)}), count)
        np.testing.assert_allclose(
            evaluate(assemble(tree, ["x", "z"]), inputs), expected, rtol=1e-7, atol=1e-12
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x/x", np.nan), ("0*ln(x - 1)", np.nan), ("ln(x - 1)^0", np.nan), ("9^9^9^9", np.inf),
     ("if(x > 0, 1/x, 7)", 7), ("1/(1 + exp(1000 + x))", 0)],
)  # fmt: skip
def test_nothing_is_simplified_away(text, expected):
    np.testing.assert_equal(evaluate(assemble(template(text), ["x"]), {"x": np.zeros(1)}), [expected])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_slopes_match_finite_differences(name):
    rng = np.random.default_rng(2)
    inputs = {n: rng.uniform(0.1, 0.9, 50) + (name == "acosh") for n in "abc"}
    program = assemble(single_call(name), "abc")
    longer, slopes = differentiate(program, "abc")
    for n, step in zip("abc", slopes[:, program.result], strict=True):
        above, below = (evaluate(program, {**inputs, n: inputs[n] + h}) for h in (1e-7, -1e-7))
        found = np.zeros(50) if step == ZERO else evaluate_steps(longer, inputs, np.array([step]))[0]
        np.testing.assert_allclose(found, (above - below) / 2e-7, rtol=1e-5, atol=1e-7)


def test_differentiating_twice_gives_curvature_and_keeps_parameters_apart():
    program = assemble(template("p*sin(q*x)*x"), ["x"], ["p", "q"])
    once, first = differentiate(program, ["x", "p", "q"])
    twice, second = differentiate(once, ["x"])
    x = np.linspace(0, 3, 7)
    steps = np.array([second[0, first[0, program.result]], *first[1:, program.result]])
    expected = [12 * np.cos(3 * x) - 18 * x * np.sin(3 * x), np.sin(3 * x) * x, 2 * x * x * np.cos(3 * x)]
    np.testing.assert_allclose(
        evaluate_steps(twice, {"x": x, "p": 2.0, "q": 3.0}, steps), expected, atol=1e-12
    )
