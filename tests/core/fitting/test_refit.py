import math

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.cross_validation import cross_validate
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fill, fit
from curvesieve.core.fitting.refit import free_constants, round_constants
from curvesieve.core.formulas.formula import read_formula
from curvesieve.core.numerics.axis import Axis
from tests.core.fitting.samples import SCOPE, curve, fit_text, noisy, rows

T = np.linspace(1, 10, 20)


@pytest.mark.parametrize(
    ("text", "freed"),
    [
        ("2*t^2 - 3*t^1.3 + 1", "c1*t^2 - c2*t^c3 + c4"),
        ("5/(1 + 0.2*t^(1/3))", "c1/(1 + c2*t^(1/3))"),
        ("10^(4 - 900/(8.314*(t + 273.15)))", "10^(c1 - c2/(8.314*(t + 273.15)))"),
        ("3*0.12345*t/(1 + 0.12345*t)", "c1*c2*t/(1 + c2*t)"),
        ("if(t < 4.5, 2, 2*t)", "if(t < 4.5, c1, c2*t)"),
    ],
)
def test_numbers_are_freed_and_structure_stays(text, freed):
    formula = read_formula(text, SCOPE)
    loose, constants = free_constants(formula)
    assert loose.text == freed
    assert (curve(fill(loose, {c.name: c.start for c in constants}), T) == curve(formula, T)).all()


def test_freed_constants_avoid_the_columns():
    assert free_constants(read_formula("2*t + 3", SCOPE), ["C1"])[0].constants == ("c1_1", "c2")


def test_redundant_numbers_neither_break_a_refit_nor_cost_rows():
    t = np.array([1.0, 2, 4, 6, 9])
    sample = noisy(t, 1 + 5 * np.exp(-0.4 * t), 0.02)
    bloated = read_formula("0.1 + 1.1*(0.7 + 2.2*(1.9*exp(0.2 + (-0.6)*(0.5*t))))", SCOPE)
    loose, constants = free_constants(bloated)
    lean = fit_text("c + a*exp(-k*t)", sample)
    assert curve(fit(loose, sample, constants).formula, T) == pytest.approx(curve(lean.formula, T))


def test_rounding_drops_digits_that_do_not_show():
    formula = read_formula("2.00001234*exp(-0.49999871*(t + 273.15)/100) + 0.700002", SCOPE)
    rounded = round_constants(formula, noisy(T, curve(formula, T), 0.01), [Axis("t", 1, 10)])
    assert rounded.text == "2*exp(-0.5*(t + 273.15)/100) + 0.7"


@pytest.mark.parametrize("high", [1100, 3000])
def test_rounding_keeps_a_cancelling_polynomial_in_place_over_the_whole_range(high):
    t = np.linspace(750, 1100, 12)
    sample = noisy(t, 10 + 6 * np.exp(-(((t - 900) / 80) ** 2)), 0.1)
    exact = fit_text("a + b*t + c*t^2 + d*t^3 + f*t^4", sample).formula
    axis = Axis("t", 750, high)
    rounded = round_constants(exact, sample, [axis])
    assert len(rounded.text) < 0.7 * len(exact.text)
    assert curve(rounded, axis.grid(999)) == pytest.approx(curve(exact, axis.grid(999)), rel=1e-3, abs=0.006)


def test_rounding_keeps_the_small_end_of_data_that_spans_decades():
    formula = read_formula("1.23456789e-6 + 3.3333333*exp(-2.123456789*t)", SCOPE)
    y = curve(formula, T)
    rounded = round_constants(formula, noisy(T, y, 0.03 * y), [Axis("t", 1, 10)])
    assert curve(rounded, T) == pytest.approx(y, rel=1e-3)


@pytest.mark.parametrize(("t", "blocks"), [(np.repeat(T[:6], 3), 6), (np.linspace(0, 1, 50), 10)])
def test_cross_validation_leaves_out_whole_settings(t, blocks):
    sample = noisy(t, t**3, 0.1)
    errors = []
    for hidden in np.split(np.arange(len(t)), blocks):
        line = np.polyfit(np.delete(t, hidden), np.delete(sample.response, hidden), 2)
        errors += list(np.polyval(line, t[hidden]) - sample.response[hidden])
    shuffled = sample.take(np.random.default_rng(0).permutation(len(t)))
    for text in ("a + b*t + c*t^2", "0.3 + 0.2*t + 4*t^2"):
        result = cross_validate(read_equation(text, SCOPE), shuffled)
        assert (result.mse, result.blocks, result.reason) == (
            pytest.approx(np.mean(np.square(errors))),
            blocks,
            "",
        )


def test_a_formula_without_numbers_has_its_plain_error():
    assert cross_validate(read_formula("t^2", SCOPE), rows(T, T**2 + 3)).mse == pytest.approx(9)


@pytest.mark.parametrize(
    ("text", "t", "reason"),
    [
        ("a*t", [1, 1, 2, 2], "three different settings"),
        ("a + b*t + c*t^2", [1, 1, 2, 2, 3, 3], "With a setting left out"),
        ("a*t + if(t > 4, b, 0)", [1, 2, 3, 4, 5], "cannot determine b"),
        ("2*ln(-t)", [1, 2, 3, 4], "no finite value"),
    ],
)
def test_cross_validation_says_why_it_cannot_be_done(text, t, reason):
    result = cross_validate(read_equation(text, SCOPE), noisy(t, np.square(t), 0.1))
    assert math.isnan(result.mse)
    assert reason in result.reason


def test_more_numbers_than_a_fit_takes_are_not_rounded():
    text = " + ".join(f"{1.2345 + k}*exp(-{2.3456 + k}*t)" for k in range(101))
    with pytest.raises(InputError, match="202 numbers pass the limit of 200"):
        round_constants(read_equation(text, SCOPE), rows([1, 2, 3], [1, 2, 4]), [])
