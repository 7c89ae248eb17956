import numpy as np
import pytest
from scipy.stats import t as student

from curvesieve.core.fitting.bands import bands, student_quantile
from curvesieve.core.fitting.weights import column_weights, relative_weights
from tests.core.fitting.samples import fit_text, noisy, rows

T = np.linspace(1, 10, 12)


@pytest.mark.parametrize("freedom", [1, 2, 5, 30, 41, 1000, 10**6])
def test_student_quantiles_match_scipy(freedom):
    for level in (0.5, 0.95, 0.999):
        assert student_quantile(level, freedom) == pytest.approx(student.ppf(0.5 + level / 2, freedom), 1e-5)


def test_a_line_has_the_textbook_bands_even_with_a_redundant_constant():
    sample, t = noisy(T, 2 * T, 0.5), np.linspace(-5, 20, 10_000)
    line = np.polyfit(T, sample.response, 1)
    reach = student.ppf(0.95, 10) * np.sqrt(np.sum((np.polyval(line, T) - sample.response) ** 2) / 10)
    leverage = 1 / 12 + (t - T.mean()) ** 2 / np.sum((T - T.mean()) ** 2)
    for text in ("a + b*t", "a + b*c*t"):
        found = bands(fit_text(text, sample), {"t": t}, 0.9)
        np.testing.assert_allclose(found.confidence[1] - found.curve, reach * np.sqrt(leverage), 1e-5)
        np.testing.assert_allclose(found.curve - found.prediction[0], reach * np.sqrt(1 + leverage), 1e-5)


@pytest.mark.parametrize("kind", ["even", "relative", "column", "left side"])
def test_bands_cover_as_often_as_they_claim(kind):
    random, places = np.random.default_rng(3), np.array([1.5, 5.0, 9.5])
    t = np.append(T, places)
    truth = 3 * np.exp(0.5 * t)
    deviations = {"even": 0 * t + 2, "column": 0.3 * t}.get(kind, 0.03 * truth)
    covered = []
    for _ in range(300):
        y = truth + deviations * random.standard_normal(len(t))
        sample, weights = rows(T, y[:12]), None
        if kind == "relative":
            weights = relative_weights(sample)
        elif kind == "column":
            weights = column_weights(sample, deviations[:12], deviations=True)
        text = "ln(y) = a + k*t" if kind == "left side" else "a*exp(k*t)"
        found = bands(fit_text(text, sample, weights=weights), {"t": places})
        pairs = (found.confidence, truth[12:]), (found.prediction, y[12:])
        covered.append([(low < value) & (value < high) for (low, high), value in pairs])
    assert np.mean(covered, axis=0) == pytest.approx(np.full((2, 3), 0.95), abs=0.04)


def test_a_band_that_passes_a_pole_of_the_left_side_is_open():
    found = bands(fit_text("1/y = a + b/t", rows(T, 1 / noisy(T, 0.03 + 1 / T, 0.02).response)), {"t": 1e3})
    assert 0 < found.prediction[0][0] < found.curve[0] < found.prediction[1][0] == np.inf
