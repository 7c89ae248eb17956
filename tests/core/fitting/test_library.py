import numpy as np
import pytest

from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.library import adapt, fit_library, forms
from curvesieve.core.formulas.formula import Scope
from curvesieve.core.numerics.axis import Axis
from tests.core.fitting.samples import curve, noisy, rows

T = np.linspace(20, 120, 24)
PEAK = noisy(T, 10 + 6 * np.exp(-(((T - 60) / 20) ** 2)), 0.1)


def by_name(sample, unit=""):
    return dict(
        zip((form.name for form in forms()), fit_library(sample, Axis("t", 0, 1, unit=unit)), strict=True)
    )


def test_there_are_over_sixty_different_forms_each_with_a_remark():
    assert (
        len({form.name for form in forms()}) == len({form.formula.text for form in forms()}) == len(forms())
    )
    assert len(forms()) >= 60
    for form in forms():
        assert form.remark.endswith(".")
        assert len(form.formula.inputs) == 1
        assert set(form.positive) <= set(form.formula.constants)


@pytest.mark.parametrize("column", ["t", "x", "T", "A", "k", "e", "x0"])
def test_every_form_can_be_typed_beside_any_columns(column):
    scope = Scope([column, "B", "n", "Y0"], "Y0")
    for form in forms():
        formula, constants = adapt(form, Axis(column, 0, 1, unit="°C"), PEAK, scope.columns)
        typed = read_equation(formula.text, scope)
        assert (typed.inputs, typed.constants) == ((column,), tuple(c.name for c in constants))
        assert len(set(typed.constants)) == len(form.formula.constants)


@pytest.mark.parametrize(
    ("unit", "t"),
    [("°C", T), ("deg C", T), ("ºC", T), ("°F", 1.8 * T + 32), ("K", T + 273.15), ("", T + 273.15)],
)
def test_arrhenius_uses_absolute_temperature(unit, t):
    result = by_name(rows(t, 1e13 * np.exp(-1e5 / (8.314462618 * (T + 273.15)))), unit)["Arrhenius"]
    assert [estimate.value for estimate in result.constants.values()] == pytest.approx([1e13, 1e5])


def test_the_right_form_is_closest():
    misses = {n: np.sum((curve(f.formula, T) - PEAK.response) ** 2) for n, f in by_name(PEAK).items() if f}
    assert min(misses, key=misses.get) == "Gaussian with baseline"
