import math

import numpy as np
import pytest

from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import FormulaError
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from tests.naive.formulas import random_tree

VALUES = {"t": 3.0, "E": 2.0, "I": 5.0, "N": 7.0, "beta": 0.5, "sign": -4.0, "x": 1.0, "z": 2.0}
SCOPE = Scope([*VALUES, "P"], "P", {"x0": "t"})


def result(text, scope=SCOPE, values=VALUES):
    formula = read_formula(text, scope)
    return evaluate(assemble(formula.tree, formula.inputs), values)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("-t^2", -9), ("-3^2", -9), ("2^3^2", 512), ("2**3**2", 512), ("2^-t*4", 0.5), ("t - 1 - 1", 1),
     ("12/t/2", 2), ("t - -0.5", 3.5), ("E*I*N*beta", 35), ("sign(sign)", -1), ("log(e)", 1), ("x0 + t", 6),
     ("max(1, t, 2)", 3), ("if(2 < t <= 3, 1, 0)", 1), ("if(not 4 < t < 5 and t = 3, 1, 0)", 1),
     ("2×t² − 1", 17), ("t⁻¹·3", 1), ("1.5E-1 + .5", 0.65), ("EXP(0)", 1), ("pow(t, 2)", 9), ("=t", 3),
     ("P = t", 3), ("y = t", 3), ("f(t) = t", 3), ("P(t, E) = t", 3), ("ln(P) = t", math.exp(3)),
     ("log10(P/2) = t", 2000), ("1/P = t", 1 / 3), ("t/P = E", 1.5), ("π", math.pi)],
)  # fmt: skip
def test_meaning(text, expected):
    assert result(text) == pytest.approx(expected)


def test_a_name_may_be_typed_as_in_its_header():
    assert result("\u00b5*CO₂", Scope(["\u03bc", "CO2"]), {"\u03bc": 2.0, "CO2": 3.0}) == 6


def test_a_column_wins_over_a_constant():
    assert result("e*pi", Scope(["e"]), {"e": 2.0}) == 2 * math.pi


@pytest.mark.parametrize(
    ("text", "start", "words"),
    [("2t", 1, "2*t"), ("sinn(t)", 0, "'sin'"), ("t(1 + t)", 0, "t*("), ("1 + T", 4, "'t'"),
     ("(t + 1", 0, "')'"), ("t + 1)", 5, "'('"), ("t *", 2, "missing"), ("0,5*t", 1, "point"),
     ("ln(t, 2)", 0, "1 argument"), ("LOG(t)", 0, "log10"), ("t[0]", 1, "round"), ("", 0, "missing"),
     ("1e999", 0, "large"), ("P + 1", 0, "response"), ("E = t", 0, "response"), ("abs(P) = t", 0, "undone"),
     ("P = t = 1", 6, "second"), ("sin t", 4, "sin(t)"), ("__import__('os')", 0, "Unknown function"),
     ("t + 'a'", 4, "Quoted"), pytest.param("(" * 10_000 + "t" + ")" * 10_000, 1000, "nested", id="deep"),
     pytest.param("t+" * 60_000, 100_000, "limit", id="long")],
)  # fmt: skip
def test_an_error_gives_the_place_and_advice(text, start, words):
    with pytest.raises(FormulaError) as caught:
        read_formula(text, SCOPE)
    assert caught.value.start == start
    assert words in str(caught.value)


def test_long_chains_need_no_recursion():
    assert result("+".join(["t"] * 5000)) == 15_000
    assert result("-" * 5001 + "t") == -3
    assert read_formula("^".join(["x"] * 2000), SCOPE).text.count("^") == 1999


def test_printing_then_parsing_keeps_every_value():
    rng = np.random.default_rng(0)
    values = {"x": rng.normal(size=20), "z": rng.uniform(0, 3, 20)}
    for _ in range(1000):
        tree = random_tree(rng, 4)
        again = read_formula(to_text(tree), SCOPE)
        expected, found = (evaluate(assemble(t, ["x", "z"]), values) for t in (tree, again.tree))
        np.testing.assert_array_equal(found, expected, to_text(tree))


def test_random_text_is_read_or_refused():
    rng = np.random.default_rng(0)
    words = [*"t12.+-*/^(),=<> e'²é\0", "sin(", "if(", " and ", "not ", "P"]
    outcomes = set()
    for _ in range(5000):
        try:
            result("".join(rng.choice(words, rng.integers(1, 9))))
            outcomes.add("read")
        except FormulaError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
