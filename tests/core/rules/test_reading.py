import math

import numpy as np
import pytest

from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import FormulaError
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.rules.rule import Trend, TurningPoints


def clauses(text, inputs=("t",), curves=("H2",)):
    return read_rule(text, inputs, curves).clauses


def test_a_chain_gives_a_lower_and_an_upper_bound():
    found = [(c.claim.curve, c.claim.relation, to_text(c.claim.limit)) for c in clauses("0 <= y < 2*t")]
    assert found == [("H2", ">=", "0"), ("H2", "<=", "2*t")]


@pytest.mark.parametrize(
    ("text", "claim"),
    [("increasing", Trend("H2", "t", 1, 1)), ("H2 is Concave in t", Trend("H2", "t", 2, -1)),
     ("turning points <= 1", TurningPoints("H2", "t", "<=", 1)),
     ("turning points in t < 3", TurningPoints("H2", "t", "<=", 2))],
)  # fmt: skip
def test_shapes(text, claim):
    assert [c.claim for c in clauses(text)] == [claim]


def test_conditions_become_boxes_where_they_can():
    then, otherwise = clauses("if t <= 800 then y <= 12 else decreasing")
    assert (then.region(), otherwise.region()) == ({"t": (-math.inf, 800)}, {"t": (800, math.inf)})
    assert clauses("if 1 < t < 2 and p = 3 then y > 0", "tp")[0].region() == {"t": (1, 2), "p": (3, 3)}
    assert clauses("if t*p > 1 then y > 0", "tp")[0].region() is None


def test_a_bound_may_be_another_curve():
    (clause,) = clauses("u2 >= u1", curves=("u1", "u2"))
    assert (clause.claim.curve, to_text(clause.claim.limit)) == ("u2", "u1")


@pytest.mark.parametrize(
    ("text", "words"),
    [("incresing", "'increasing'"), ("increasing", "'in t' or 'in p'"), ("if t > 1 y < 2", "'then'"),
     ("if y > 1 then y < 2", "inputs only"), ("t < 3", "alone"), ("y < q", "Unknown name"),
     ("turning points <= 1.5", "whole number"), ("", "Not a rule")],
)  # fmt: skip
def test_a_bad_rule_gets_advice(text, words):
    with pytest.raises(FormulaError, match=words):
        clauses(text, "tp")


def test_random_words_are_read_or_refused():
    rng = np.random.default_rng(0)
    words = [
        "if",
        "then",
        "else",
        "and",
        "y",
        "t",
        "in",
        "is",
        "convex",
        "turning points",
        "<",
        "=",
        "1",
        "(",
        ")",
    ]
    read = 0
    for _ in range(5000):
        try:
            read += bool(clauses(" ".join(rng.choice(words, rng.integers(1, 7)))))
        except FormulaError:
            continue
    assert read > 10
