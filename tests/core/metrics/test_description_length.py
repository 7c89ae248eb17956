import math

import pytest

from curvesieve.core.formulas.parser import parse
from curvesieve.core.metrics.description_length import count_constants, description_length, parsimony
from curvesieve.core.metrics.replicates import Noise


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        ("x^2/(1 + x)", 0),
        ("1.3*(2.7*x + 0.4) + 5.1", 2),
        ("4.2*0.8*x/(1 + 0.8*x)", 2),
        ("3e7*exp(-52000/(8.314*(x + 273.15)))", 2),
        ("1.3*exp(0.2*x + 0.7)", 2),
        ("(1.2*x)/(0.3 + 0.7*x)", 2),
        ("0.9*ln(1.7*x) + 0.1", 2),
        ("sin(0.3 + ln(1.2))*x", 1),
        ("1.1*x + 1.2*x^2 + 1.3*x^3.3", 4),
        ("1.1*tanh(1.2*x + 1.3) + 1.4", 4),
    ],
)
def test_only_constants_that_can_shape_the_curve_count(text, constants):
    assert count_constants(parse(text)) == constants


@pytest.mark.parametrize("noise", [None, Noise(0.1, 16)])
def test_a_constant_must_earn_its_place(noise):
    def length(mse, constants):
        return description_length(mse, 24, 1 + 4 * constants, constants, 9.0, noise)

    assert length(0.0095, 3) > length(0.01, 2) > length(0.002, 3)


@pytest.mark.parametrize("noise", [None, Noise(0.1, 16)])
def test_units_do_not_change_a_comparison(noise):
    def gap(unit):
        scaled = noise and Noise(noise.deviation * unit, noise.freedom)
        one, other = (
            description_length(m * unit**2, 24, 9, k, 9 * unit**2, scaled) for m, k in ((0.03, 2), (0.01, 3))
        )
        return one - other

    assert gap(1e-9) == pytest.approx(gap(1e6))


def test_rounding_does_not_decide_between_exact_formulas():
    assert description_length(1e-26, 50, 5, 2, 1.0, None) < description_length(0.0, 50, 7, 2, 1.0, None)


def test_a_formula_without_an_mse_has_no_scores():
    assert math.isnan(parsimony(parse("1.1*x"), math.nan, 9, 1.0, None).description_length)
