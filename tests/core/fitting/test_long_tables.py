import numpy as np
import pytest

from curvesieve.core.fitting import optimum
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.cross_validation import cross_validate
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import KEPT_ROWS
from tests.core.fitting.samples import SCOPE, fit_text, noisy, values

T = np.random.default_rng(0).uniform(1, 10, 30_000)


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        ("a + b*t^n/(k + t^n)", ()),
        ("exp(a - b/(t + c))", ()),
        ("a + b*t + c*t^2", ()),
        ("a*b*t^n + c", ()),
        ("a + b*exp(-k*t)", [Constant("k", low=0.5)]),
    ],
)
def test_a_sample_and_a_few_passes_end_where_a_full_descent_does(text, constants, monkeypatch):
    sample = noisy(T, 3 + 5 * T**2.5 / (40 + T**2.5), 0.05)
    quick = fit_text(text, sample, *constants)
    monkeypatch.setattr(optimum, "from_sample", lambda *_: None)
    full = fit_text(text, sample, *constants)
    assert quick.notes == full.notes
    for found, expected in zip(quick.constants.values(), full.constants.values(), strict=True):
        assert found.stderr == pytest.approx(expected.stderr, rel=0.01, nan_ok=True)
        assert not abs(found.value - expected.value) > 0.01 * expected.stderr


@pytest.mark.parametrize("seed", range(4))
def test_a_start_keeps_a_peak_that_is_too_narrow_for_a_sample(seed):
    t = np.random.default_rng(seed).uniform(0, 10, 100_000)
    sample = noisy(t, 0.1 * t + np.exp(-(((t - 4.3) / 1e-3) ** 2)), 0.1)
    found = fit_text("b*t + a*exp(-((t - m)/w)^2)", sample, Constant("m", 4.3004), Constant("w", 1.5e-3))
    assert values(found) == pytest.approx({"b": 0.1, "a": 1, "m": 4.3, "w": 1e-3}, rel=0.15)


def test_a_fit_keeps_only_the_rows_that_cross_validation_needs():
    sample = noisy(T, 2 * T, 0.5)
    assert len(fit_text("a*t + b", sample).solution.problem) < 1.01 * KEPT_ROWS
    assert cross_validate(read_equation("a*t + b", SCOPE), sample).mse == pytest.approx(0.25, rel=0.03)
