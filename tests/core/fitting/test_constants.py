import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.formulas.formula import Scope
from curvesieve.core.formulas.tree import FormulaError

SCOPE = Scope(["t", "flow", "H2"], "H2")


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("a*T + b*t", "T", "only in case"),
        ("a*t + Flow", "Flow", "only in case"),
        ("a*t + h2", "h2", "response"),
        ("a*t + H2", "H2", "response"),
        ("a*x0 + b", "x0", "looks like an input"),
        ("a*t + b*X1", "X1", "looks like an input"),
        ("a*t - x1", "x1", "looks like an input"),
        ("a*(t - x)", "x", "looks like an input"),
        ("a*temp + b", "a", "no input"),
        ("a*t + exp", "exp", "function"),
    ],
)
def test_a_typing_slip_does_not_become_a_constant(text, marked, cause):
    with pytest.raises(FormulaError, match=cause) as error:
        read_equation(text, SCOPE)
    assert text[error.value.start : error.value.end] == marked


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        ("a*exp(-E/(8.314*(t + 273.15)))", ("a", "E")),
        ("a*exp(-((t - x0)/w)^2)", ("a", "x0", "w")),
        ("a*(t + 273.15 - x0)^2", ("a", "x0")),
        ("a*ln(t/x0)", ("a", "x0")),
        ("b1*(1 - exp(-b2*t))*pi", ("b1", "b2")),
        ("y0 + t0*t", ("y0", "t0")),
    ],
)
def test_usual_names_stay_legal(text, constants):
    assert read_equation(text, SCOPE).constants == constants


def test_a_numbered_name_beside_mapped_ones_is_a_missing_input():
    with pytest.raises(FormulaError, match="'x1' looks like an input"):
        read_equation("a*(x0 - x1)", Scope(["t", "H2"], "H2", {"x0": "t"}))


@pytest.mark.parametrize(
    "constant",
    [Constant("a", low=2, high=1), Constant("a", 3, 0, 1), Constant("a", fixed=True), Constant("a", 1e999)],
)
def test_contradictory_settings_are_refused(constant):
    with pytest.raises(InputError, match=r"\ba\b"):
        constant.check()
