import numpy as np
import pytest

from curvesieve.core.bayes.places import applies, values_of
from curvesieve.core.discovery.costs import trees_of
from curvesieve.core.discovery.discover import Search, discover
from curvesieve.core.discovery.evolution import evolve
from curvesieve.core.discovery.grammar import read_grammar
from curvesieve.core.discovery.kinds import KINDS, automatic_values
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.progress import Progress
from curvesieve.core.rules.reading import read_rule
from tests.naive import discovery as naive

X = np.linspace(0, 10, 60)


def best(kind, x, *curves, grammar=None):
    names = ["y"] if len(curves) == 1 else ["a", "b"]
    return discover(Search(KINDS[kind], grammar), {"t": x}, dict(zip(names, curves, strict=True)))[0]


@pytest.mark.parametrize("seed", range(3))
def test_every_grammar_reaches_its_enumerated_optimum(seed):
    random = np.random.default_rng(seed)
    x = np.round(random.uniform(0, 10, 50), 1)
    y, other = np.round(np.sin(x / 2) + random.normal(0, 0.5, (2, 50)), 1)
    xs, ys = automatic_values("x", x), automatic_values("y", y)
    assert best("threshold", x, y).cost == naive.threshold(x, y, xs, ys)
    assert best("distance", x, y).cost == pytest.approx(naive.threshold(x, y, xs, ys, True))
    assert best("ordering", x, y, other).cost == naive.ordering(x, y, other, xs)
    assert best("piecewise", x, y).cost == pytest.approx(naive.piecewise(x, y))
    assert best("class", x, 1.0 * (y > 0)).cost == naive.classes(
        x, y > 0, automatic_values("z", naive.standard(x))
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_sentence_in_the_datas_units_has_the_cost_that_was_found(seed):
    random = np.random.default_rng(seed)
    x = 1000 + 1e-3 * X
    y = 5e6 * (np.abs(X - random.uniform(2, 8)) ** random.uniform(0.5, 2) + random.normal(size=len(X)))
    found, squares = best("piecewise", x, y), 0.0
    for clause in read_rule(found.text, ["t"], ["y"]).clauses:
        squares += np.sum((values_of(clause.claim.limit, {"t": x}) - y)[applies(clause, {"t": x})] ** 2)
    assert squares / y.var(ddof=1) == pytest.approx(found.cost, rel=2e-3)


def test_evolution_alone_finds_a_planted_rule():
    kind = KINDS["threshold"]
    grammar = read_grammar(
        kind.grammar, kind, {"x": [*map(float, range(1, 10))], "y": [*map(float, range(-5, 6))]}
    )
    rule = evolve(grammar, kind, np.array([X, np.where(X > 6, 2.5, 1.5)]), 0, Progress()).rule
    assert [to_text(tree).split()[-1] for tree in trees_of(rule, kind)] == ["6", "2"]


def test_a_recursive_grammar_goes_beyond_its_simplest_rules():
    grammar = (
        "<r> ::= if z > 0 then <e> else <e>\n<e> ::= z | <c>\n | (<e>)*(<e>) | ln(<e>)\n<c> ::= -3..3/0.02"
    )
    z = naive.standard(X)
    found = best("piecewise", X, z**3, grammar=grammar)
    assert not found.proven
    assert (
        found.cost
        < 0.5 * best("piecewise", X, z**3, grammar=grammar.replace("\n | (<e>)*(<e>) | ln(<e>)", "")).cost
    )
    assert found == best("piecewise", X, z**3, grammar=grammar)


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("", "needs from 1 to"),
        ("rule = x", "Line 1: write"),
        ("<r> ::= x > 1", "the form"),
        ("<r> ::= <r> + 1", "never end"),
        ("<r> ::= (x > <a>) XOR (y > 1)", "Line 1: <a> is not defined"),
        (
            "<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= <b>\n<b> ::= <b> + 1 | 2*<b>",
            "Line 3: <b> is endlessly recursive",
        ),
        ("<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= 1\n<a> ::= 2", "already defined on line 2"),
        ("<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= 1 |", "empty alternative"),
        ("<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= 5..1/1", "must run upwards"),
        ("<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= 0..1/1e-9", "pass the limit"),
        ("<r> ::= (x > <a>) XOR (y > 1)\n<a> ::= 1..2", "is no range"),
        ("<r> ::= (x > 1 +) XOR (y > 1)", "It can produce"),
        ("<r> ::= (x > 1) XOR (w > 1)", "Unknown name 'w'"),
        ("<r> ::= (x > 1) XOR (y + 1)", "second test must compare y"),
        ("<r> ::= (x > ln(-1)) XOR (y > 1)", "No rule was found"),
        (
            "<r> ::= (x > <a0>) XOR (y > 1)\n"
            + "".join(f"<a{k}> ::= <a{k + 1}>+<a{k + 1}>\n" for k in range(40))
            + "<a40> ::= 1",
            "short enough",
        ),
    ],
    ids=range(16),
)
def test_a_faulty_grammar_gets_a_clear_message(grammar, message):
    with pytest.raises(InputError, match=message):
        best("threshold", X, X, grammar=grammar)
