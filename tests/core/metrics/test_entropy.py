import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.metrics.entropy import entropies
from curvesieve.core.metrics.series import MAX_M
from curvesieve.core.numerics.axis import MAX_POINTS
from curvesieve.core.progress import Cancelled, Progress
from tests.naive import entropy as naive
from tests.naive.series import KINDS, cases

NOISE = np.random.default_rng(0).normal(size=600)
WAVE = np.sin(np.linspace(0, 5, 600))


def both(*arguments, **options):
    found = entropies(*arguments, **options)
    return found.apen, found.sampen


@pytest.mark.parametrize("m", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_entropies_equal_the_naive_twin(kind, m):
    for values, r in cases(kind, [m + 2, 9, 40, 250, 900]):
        assert both(values, m, r) == pytest.approx(naive.entropies(values, m, r), abs=1e-13, nan_ok=True)


@pytest.mark.parametrize("size", [600, 200_000])
def test_the_default_tolerance_is_a_fifth_of_the_sample_standard_deviation(size):
    values = np.random.default_rng(size).normal(1000, 3, size)
    assert entropies(values).r == pytest.approx(0.2 * values.std(ddof=1), rel=1e-14)
    assert entropies(values, r_factor=0.5).r == pytest.approx(0.5 * values.std(ddof=1), rel=1e-14)


def test_a_straight_line_keeps_its_negative_apen():
    apen, sampen = both(range(5000))
    assert apen < 0
    assert sampen == 0


@pytest.mark.parametrize(
    "values", [[0] * 9, [0.1] * 999, [1e308] * 9, np.sin(NOISE) ** 2 + np.cos(NOISE) ** 2]
)
def test_a_series_constant_up_to_rounding_gives_zero(values):
    assert both(values) == (0, 0)


def test_a_given_tolerance_sees_the_last_digit():
    assert entropies(np.sin(NOISE) ** 2 + np.cos(NOISE) ** 2, r=0).sampen > 0.1


@pytest.mark.parametrize("values", [NOISE / np.abs(NOISE).max(), WAVE])
@pytest.mark.parametrize("scale", [1.9 * 2.0**1023, 1e160, 1e-160, 1e-310])
def test_huge_and_tiny_values_give_the_same_entropies(values, scale):
    assert both(values * scale) == both(values)


def test_sampen_without_matches_is_undefined_and_says_why():
    found = entropies(NOISE, r=0)
    assert math.isnan(found.sampen)
    assert found.apen == pytest.approx(math.log(599 / 600))
    assert "length 1" in found.reason


@pytest.mark.parametrize(
    ("values", "cause"),
    [([], "at least 2"), ([1], "at least 2"), ([1, math.nan, 3], "Point 2"), ([1, 2, -math.inf], "Point 3")],
)
def test_short_or_broken_series_have_no_entropy(values, cause):
    assert np.isnan(both(values)).all()
    assert cause in entropies(values).reason


def test_any_sequence_is_accepted_and_left_alone():
    whole = (NOISE * 9).astype(int)
    frozen, plain = whole.astype(float), whole.astype(float)
    frozen.flags.writeable = False
    forms = [plain, frozen, whole.tolist(), tuple(whole), whole.astype(">f4"), np.repeat(plain, 2)[::2]]
    assert {entropies(form) for form in forms} == {entropies(whole)}
    np.testing.assert_array_equal(plain, whole)


@pytest.mark.parametrize(
    "options",
    [{"m": m} for m in (0, MAX_M + 1, 1.5, "2", True, None)]
    + [{"r": r} for r in (-1, math.nan, math.inf, "1")]
    + [{"r_factor": -0.2}]
    + [
        {"values": v} for v in (3, None, "123", ["a"], [1j, 2], [[1, 2], [3, 4]], [[1], [2, 3]], [10**400, 1])
    ],
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(InputError):
        entropies(**{"values": NOISE} | options)


@pytest.mark.parametrize("size", [MAX_POINTS + 1, 10**12])
def test_too_many_points_are_refused_before_any_is_read(size):
    with pytest.raises(InputError, match="limit"):
        entropies(range(size))


@pytest.mark.parametrize("values", [NOISE, WAVE])
def test_work_can_be_cancelled(values):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        entropies(values, 3, progress=progress)


def test_threads_do_not_disturb_each_other():
    jobs = [(values, m) for kind in KINDS for values, _ in cases(kind, [3000, 20_000]) for m in (1, 2)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: both(*job), jobs))
    np.testing.assert_array_equal(together, [both(*job) for job in jobs])
