import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import is_definition, read_definitions
from curvesieve.core.formulas.formula import Scope, read_formula


def expanded(text, *definitions):
    return read_formula(text, Scope(["t", "k"], "P", build_call=read_definitions(definitions))).text


def test_a_call_is_written_out():
    assert expanded("damping(t + 1, 2)", "damping(x, k) = x/(1 + k*x)") == "(t + 1)/(1 + 2*(t + 1))"


def test_definitions_call_each_other_in_any_order_without_capturing_columns():
    assert expanded("outer(t)", "outer(k) = 2*inner(k)", "inner(x) = x + k") == "2*(t + k)"


def test_the_last_definition_of_a_name_counts():
    assert expanded("g(t)", "g(x) = 1", "g(x) = x") == "t"


@pytest.mark.parametrize(
    ("definitions", "words"),
    [(["g(x) = g(x)"], "itself"), (["g(x) = h(x)", "h(x) = g(x)"], "itself"), (["g = 1"], "Write it like"),
     (["g(x, x) = x"], "repeated"), (["exp(x) = x"], "built in"), (["g(x) = x +"], "missing"),
     (["g(x) = 2x"], r"write 2\*x"), (["g(x, z) = x"], "2 arguments"),
     (["g(x) = h(x)"], "Unknown function 'h'"),
     (["g0(x) = x*x", *(f"g{i + 1}(x) = g{i}(g{i}(x))" for i in range(99))], "grows")],
)  # fmt: skip
def test_bad_definitions_are_refused(definitions, words):
    with pytest.raises(InputError, match=words):
        expanded("g(t)", *definitions)


@pytest.mark.parametrize("text", ["g(" * 900 + "t" + ")" * 900, "0<(" * 900 + "t" + ")<1" * 900], ids=len)
def test_nesting_that_doubles_the_formula_is_refused(text):
    with pytest.raises(InputError, match="grows"):
        expanded(text, "g(x) = x*x")


def test_equations_for_the_response_are_not_definitions():
    assert is_definition("damping(x, k) = x/(1 + k*x)")
    assert is_definition("K(T) = exp(-1/T)", ["T", "H2"])
    assert not is_definition("rate(t) = t", ["t", "rate"])
    for text in ("y(t) = t", "f(t) = t", "H2(t) = t", "ln(P) = t", "g(t) == 1", "g(t)", "P = t"):
        assert not is_definition(text)
