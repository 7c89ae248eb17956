import math
from dataclasses import asdict

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.metrics.recurrence import MAX_RECURRENCE_POINTS, recurrence, recurrence_image
from curvesieve.core.progress import Cancelled, Progress
from tests.naive import recurrence as naive
from tests.naive.series import KINDS, cases


@pytest.mark.parametrize("m", [1, 2, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_measures_equal_the_naive_twin(kind, m):
    for values, r in cases(kind, [m + 1, m + 2, 30, 62 + m, 63 + m, 64 + m, 128, 300, 1200]):
        measures = asdict(recurrence(values, m, r))
        reason = measures.pop("reason")
        assert measures == pytest.approx(naive.recurrence(values, m, r), rel=1e-12, nan_ok=True)
        assert bool(reason) == any(map(math.isnan, measures.values()))


def test_a_long_straight_line_has_the_measures_of_a_band():
    size, reach = 100_000, 700
    found = recurrence(np.arange(size), r=reach)
    assert found.recurrence_rate == (size * (2 * reach + 1) - reach * (reach + 1)) / size**2
    assert (found.determinism, found.laminarity, found.longest_line) == (1, 1, size - 1)
    assert found.line_entropy == pytest.approx(math.log(reach))


def test_scale_changes_nothing():
    values = np.sin(np.arange(500.0) / 9)
    assert recurrence(values * 2.0**1023) == recurrence(values) == recurrence(values * 2.0**-900)


@pytest.mark.parametrize("values", [[], [1.0], [1, math.nan, 2], [1, 2, math.inf]])
def test_an_unusable_series_has_a_reason_and_no_measures(values):
    found = recurrence(values)
    assert found.reason
    assert math.isnan(found.recurrence_rate)
    assert np.isnan(recurrence_image(values)).all()


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(InputError, match="limit"):
        recurrence(range(MAX_RECURRENCE_POINTS + 1))
    with pytest.raises(InputError, match="pixels"):
        recurrence_image([1, 2, 3], pixels=10**6)


@pytest.mark.parametrize("work", [recurrence, recurrence_image])
def test_work_can_be_cancelled(work):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        work(range(100), progress=progress)


@pytest.mark.parametrize("m", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_the_image_is_exact_up_to_64_templates_a_pixel(kind, m):
    for values, r in cases(kind, [5, 21, 333, 1279 + m]):
        side = min(20, len(values) - m + 1)
        np.testing.assert_allclose(recurrence_image(values, m, r, 20), naive.density(values, m, r, side))


@pytest.mark.parametrize("period", [2, 4, 8, 8.01, 512])
def test_a_wave_in_step_with_the_pixels_does_not_alias(period):
    # Evenly spaced samples would all match, giving 1 in place of 0.5 or less.
    values = np.cos(2 * np.pi * np.arange(4096) / period)
    np.testing.assert_allclose(
        recurrence_image(values, 1, 0.15, 8), naive.density(values, 1, 0.15, 8), atol=0.1
    )


@pytest.mark.parametrize("m", [1, 3])
def test_long_uniform_stretches_are_skipped_without_losing_lines(m):
    values = np.repeat([0.0, 5.0, 0.5], [2400, 2300, 300]) + np.linspace(0, 0.6, 5000)
    measures = asdict(recurrence(values, m, 1.0))
    assert not measures.pop("reason")
    assert measures == pytest.approx(naive.recurrence(values, m, 1.0), rel=1e-12)
