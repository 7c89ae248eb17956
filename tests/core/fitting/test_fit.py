import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import least_squares, lsq_linear

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.formulas.formula import read_formula
from curvesieve.core.progress import Cancelled, Progress
from tests.core.fitting.samples import SCOPE, curve, fit_text, noisy, rows, values
from tests.validation.curves import CURVES, is_found

T = np.linspace(1, 10, 20)
LINE = noisy(T, 1 + 2 * T, 0.1)
DECAY = noisy(T, 1 + 5 * np.exp(-0.4 * T), 0.02)


@pytest.mark.parametrize("name", CURVES)
def test_engineering_curves_need_no_start(name):
    assert all(is_found(name, seed, noise) for seed, noise in enumerate([0, 0.01, 0.01]))


def test_weighted_constants_and_their_errors_match_linear_algebra():
    weights = np.random.default_rng(1).uniform(0.1, 10, len(T))
    result = fit_text("c*t^2 + b*t + a", LINE, weights=weights)
    expected, covariance = np.polyfit(T, LINE.response, 2, w=np.sqrt(weights), cov=True)
    assert list(values(result).values()) == pytest.approx(expected, rel=1e-9)
    assert [c.stderr for c in result.constants.values()] == pytest.approx(
        np.diag(covariance) ** 0.5, rel=1e-9
    )
    assert result.freedom == 17


def test_the_filled_formula_reads_back_to_the_same_curve():
    filled = fit_text("c + a*exp(-k*t)", DECAY).formula
    assert filled.constants == ()
    assert (curve(read_formula(filled.text, SCOPE), T) == curve(filled, T)).all()


@pytest.mark.parametrize("across", [1e-100, 1e-9, 1e12])
@pytest.mark.parametrize("up", [1e-100, 1e-15, 1e80])
def test_units_do_not_matter(across, up):
    plain = values(fit_text("c + a*exp(-k*t)", DECAY))
    scaled = values(fit_text("c + a*exp(-k*t)", rows(T * across, DECAY.response * up)))
    assert [scaled["c"] / up, scaled["a"] / up, scaled["k"] * across] == pytest.approx(list(plain.values()))


@pytest.mark.parametrize("seed", range(30))
def test_bounded_linear_fits_match_scipy(seed):
    random = np.random.default_rng(seed)
    low, high = np.sort(random.normal(0, 2, (2, 4)), axis=0)
    bounds = [Constant(name, None, *pair) for name, *pair in zip("abcd", low, high, strict=True)]
    result = fit_text("a + b*t + c*sin(t) + d/t", LINE, *bounds)
    expected = lsq_linear(np.c_[T**0, T, np.sin(T), 1 / T], LINE.response, (low, high), "bvls").x
    assert list(values(result).values()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_bounded_curved_fits_are_as_close_as_scipy(seed):
    random = np.random.default_rng(seed)
    low, high = np.sort(random.uniform(0, 2.5, (2, 3)) * [1, 5, 0.4], axis=0)
    bounds = [Constant(name, None, *pair) for name, *pair in zip("cak", low, high, strict=True)]
    result = fit_text("c + a*exp(-k*t)", DECAY, *bounds)
    found = np.array(list(values(result).values()))
    peer = least_squares(
        lambda v: v[0] + v[1] * np.exp(-v[2] * T) - DECAY.response, (low + high) / 2, bounds=(low, high)
    )
    assert ((low <= found) & (found <= high)).all()
    assert np.sum((curve(result.formula, T) - DECAY.response) ** 2) <= 2 * peer.cost * (1 + 1e-8)


def test_a_constant_on_its_bound_is_like_a_fixed_one_but_gets_a_note():
    bounded = fit_text("c + a*exp(-k*t)", DECAY, Constant("k", high=0.3))
    fixed = fit_text("c + a*exp(-k*t)", DECAY, Constant("k", 0.3, fixed=True))
    assert values(bounded) == pytest.approx(values(fixed))
    assert bounded.constants["a"].stderr == pytest.approx(fixed.constants["a"].stderr)
    assert math.isnan(bounded.constants["k"].stderr)
    assert (bounded.notes, fixed.notes) == (
        ("k stopped at its bound of 0.3, so it has no standard error.",),
        (),
    )


def test_all_constants_may_be_fixed():
    result = fit_text("a + b*t", LINE, Constant("a", 1, fixed=True), Constant("b", low=2, high=2))
    assert result.formula.text == "1 + 2*t"


def test_a_start_chooses_the_peak_and_a_useless_one_is_replaced():
    t = np.linspace(0, 10, 200)
    peaks = noisy(t, 3 * np.exp(-4 * (t - 3) ** 2) + 2 * np.exp(-4 * (t - 7) ** 2), 0.02)
    text = "a*exp(-((t - m)/w)^2)"
    chosen = fit_text(text, peaks, Constant("m", 7.2))
    assert values(chosen)["m"] == pytest.approx(7, abs=0.01)
    assert "closer" in chosen.notes[0]
    rescued = fit_text(text, peaks, Constant("m", 900), Constant("w", 1))
    assert values(rescued)["m"] == pytest.approx(3, abs=0.01)
    assert "others were used" in rescued.notes[0]


@pytest.mark.parametrize(
    ("text", "sample", "unknown"),
    [
        ("a*b*t + c", LINE, "ab"),
        ("a + b + c*t", LINE, "ab"),
        ("c + a*exp(b - k*t)", DECAY, "ab"),
        ("a + c*t + 0*b", LINE, "b"),
        ("c + a*t/(b + t)", noisy(T, 1 + T + 0.001 * T**2, 0.001), ""),
    ],
)
def test_constants_that_the_data_cannot_determine_have_no_error_and_a_note(text, sample, unknown):
    result = fit_text(text, sample)
    assert {name for name, e in result.constants.items() if math.isnan(e.stderr)} == set(unknown)
    assert any(f"cannot determine {' and '.join(unknown)}" in note for note in result.notes) == bool(unknown)


def test_a_constant_that_runs_off_is_never_given_as_known():
    result = fit_text("c + a*(1 - exp(-b^2*t))", noisy(T, 1 + T + 0.01 * T**2, 0.001))
    # Where the descent stops, and so whether the error is huge or absent, depends on the platform's exp.
    assert not result.constants["a"].stderr < abs(result.constants["a"].value)
    assert any("cannot determine a" in note for note in result.notes)


def test_a_constant_that_is_simply_zero_keeps_its_error():
    shift = values(fit_text("c + a*exp(-k*t)", DECAY))["c"]
    result = fit_text("c + a*exp(-k*t)", rows(T, DECAY.response - shift))
    assert 0 < result.constants["c"].stderr < 0.05


@pytest.mark.parametrize(
    ("text", "sample", "cause"),
    [
        ("a + b*t", rows([], []), "Too few points"),
        ("a + b*t", rows([1, 2], [1, 2]), "at least 3"),
        ("a + b*t + c*t^2", rows([1, 1, 2, 2, 2], [1, 2, 3, 4, 5]), "3 different settings"),
        ("a + b*t", rows(T, 0 * T + 3), "same on every row"),
        ("a*ln(t - 5)", LINE, "fails at t = 1"),
        ("sign(t - a)", LINE, "did not converge"),
        ("ln(y) = a + b*t", rows(T, T - 2), "row 1"),
    ],
)
def test_a_hopeless_fit_is_explained(text, sample, cause):
    with pytest.raises(InputError, match=cause):
        fit_text(text, sample)


def test_a_left_side_sets_the_scale_of_the_misfit():
    result = fit_text("ln(y/t) = b*t + a", DECAY)
    line = np.polyfit(T, np.log(DECAY.response / T), 1)
    assert list(values(result).values()) == pytest.approx(line)
    assert curve(result.formula, T) == pytest.approx(T * np.exp(np.polyval(line, T)))
    relative = fit_text("ln(y/t) = b*t + a", DECAY, weights=DECAY.response**-2)
    assert values(relative) == pytest.approx(values(result))


def test_a_row_of_weight_zero_is_left_out():
    weights = (T > 3).astype(float)
    assert (
        fit_text("a + b*t", LINE, weights=weights).constants
        == fit_text("a + b*t", LINE.take(T > 3)).constants
    )


def test_equivalent_answers_are_given_in_the_usual_form():
    t = np.linspace(0, 10, 150)
    wave = values(fit_text("a*sin(w*t + p)", noisy(t, -2 * np.sin(-3 * t + 20), 0.01)))
    assert wave == pytest.approx({"a": 2, "w": 3, "p": 6 * math.pi - 20}, abs=0.01)
    y = np.exp(-((t - 7) ** 2)) + 2 * np.exp(-(((t - 2) / 0.5) ** 2))
    peaks = values(fit_text("a*exp(-((t - m)/w)^2) + b*exp(-((t - n)/v)^2)", rows(t, y)))
    assert peaks == pytest.approx({"a": 2, "m": 2, "w": 0.5, "b": 1, "n": 7, "v": 1})


def test_a_pole_is_not_used_to_absorb_noise_but_a_real_one_is_found():
    text = "(a + b*t + c*t^2)/(1 + d*t + f*t^2)"
    for seed in range(10):
        found = values(fit_text(text, noisy(T, 5 * T / (2 + T) + np.exp(-T), 0.03, seed)))
        assert np.ptp(np.sign(1 + found["d"] * T + found["f"] * T**2)) == 0
    assert values(fit_text("a/(t - b)", noisy(T, 1 / (T - 4.1), 0.01)))["b"] == pytest.approx(4.1, abs=0.01)


@pytest.mark.parametrize("deviation", [0, 0.02])
def test_evenly_spaced_rows_get_the_slow_wave_and_not_an_alias(deviation):
    t = np.linspace(0, 10, 24)
    for seed, w in enumerate(np.linspace(1, 6, 25)):
        sample = noisy(t, np.exp(-0.2 * t) * np.sin(w * t + 1), deviation, seed)
        assert values(fit_text("a*exp(-k*t)*sin(w*t + p)", sample))["w"] == pytest.approx(w, abs=0.05)


def test_long_tables_are_fitted_on_all_rows_and_keep_their_fast_waves():
    t = np.random.default_rng(0).uniform(0, 100, 100_000)
    result = fit_text("a*sin(w*t + p)", noisy(t, np.sin(40 * t + 1), 0.1))
    assert values(result) == pytest.approx({"a": 1, "w": 40, "p": 1}, abs=0.005)
    assert result.constants["a"].stderr == pytest.approx(0.1 * (2 / len(t)) ** 0.5, rel=0.02)


def test_fits_repeat_exactly_from_any_thread():
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda _: fit_text("c + a*exp(-(t/b)^n)", DECAY).formula.text, range(12)))
    assert len(texts) == 1


def test_a_fit_can_be_stopped():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        fit(read_equation("a*t^b", SCOPE), LINE, progress=progress)
