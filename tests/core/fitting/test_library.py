import numpy as np
import pytest

from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.fitting.library import adapt, fit_library, forms
from curvesieve.core.formulas.formula import Scope
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import Cancelled, Progress
from tests.core.fitting.samples import SCOPE, curve, noisy, rows

T = np.linspace(20, 120, 24)
PEAK = noisy(T, 10 + 6 * np.exp(-(((T - 60) / 20) ** 2)), 0.1)


def by_name(sample, unit=""):
    return {entry.name: entry for entry in fit_library(sample, Axis("t", 0, 1, unit=unit))}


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
        formula, constants = adapt(form, Axis(column, 0, 1, unit="°C"), scope.columns)
        typed = read_equation(formula.text, scope)
        assert (typed.inputs, typed.constants) == ((column,), tuple(c.name for c in constants))
        assert len(set(typed.constants)) == len(form.formula.constants)


@pytest.mark.parametrize(
    ("unit", "t"),
    [("°C", T), ("deg C", T), ("ºC", T), ("°F", 1.8 * T + 32), ("K", T + 273.15), ("", T + 273.15)],
)
def test_arrhenius_uses_absolute_temperature(unit, t):
    result = by_name(rows(t, 1e13 * np.exp(-1e5 / (8.314462618 * (T + 273.15)))), unit)["Arrhenius"].fit
    assert [estimate.value for estimate in result.constants.values()] == pytest.approx([1e13, 1e5])


def test_forms_that_do_not_apply_say_why():
    entries = by_name(rows(T - 50, -T), "bar")
    assert "is in bar" in entries["Arrhenius"].reason
    assert "no finite value" in entries["Logarithm"].reason
    assert "negative" in by_name(PEAK)["Ergun"].reason
    assert "absolute" in by_name(rows(T - 50, T))["Eyring"].reason
    assert all((entry.fit is None) == bool(entry.reason) for entry in entries.values())


def test_the_right_form_is_closest_and_each_text_refits_alike():
    fitted = [entry for entry in by_name(PEAK).values() if entry.fit]
    best = min(fitted, key=lambda entry: np.sum((curve(entry.fit.formula, T) - PEAK.response) ** 2))
    assert best.name == "Gaussian with baseline"
    for entry in fitted:
        again = fit(read_equation(entry.text, SCOPE), PEAK, entry.constants)
        assert again.formula.text == entry.fit.formula.text


def test_results_stream_and_the_run_can_be_stopped():
    seen = []
    progress = Progress(on_partial=lambda entry: (seen.append(entry), progress.cancel()))
    with pytest.raises(Cancelled):
        fit_library(PEAK, Axis("t", 20, 120), progress=progress)
    assert [entry.name for entry in seen] == [forms()[0].name]
