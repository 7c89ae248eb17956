import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.weights import column_weights, relative_weights, replicate_weights, spans_decades
from curvesieve.core.metrics.sample import Sample
from tests.core.fitting.samples import noisy, rows

T = np.linspace(1, 10, 12)
THRICE = np.repeat(T, 3)


def test_deviations_and_relative_errors_become_inverse_squares():
    sample = rows([1, 2, 3], [-1, 2, 4])
    assert list(relative_weights(sample)) == [1, 1 / 4, 1 / 16]
    assert list(column_weights(sample, np.array([4.0, 2, 1]), deviations=True)) == [1 / 16, 1 / 4, 1]
    assert list(column_weights(sample, np.array([4.0, 0, 1]))) == [4, 0, 1]


def test_an_unusable_weight_is_named_by_its_row():
    sample = rows([1, 2, 3], [1, 0, 4])
    with pytest.raises(InputError, match="row 2"):
        relative_weights(sample)
    with pytest.raises(InputError, match="row 3"):
        column_weights(sample, np.array([1, 1, np.nan]))
    with pytest.raises(InputError, match="row 1"):
        column_weights(sample, np.array([0.0, 1, 1]), deviations=True)
    with pytest.raises(InputError, match="repeated"):
        replicate_weights(sample)


def test_replicate_weights_follow_scatter_that_grows():
    y = np.exp(0.5 * THRICE)
    ratios = replicate_weights(noisy(THRICE, y, 0.05 * y)) * y**2
    assert ratios.max() / ratios.min() < 10


def test_replicates_that_agree_by_luck_do_not_take_over():
    sample = noisy(THRICE, 20 + THRICE, 0.5)
    sample.response[15:18] = 25
    weights = replicate_weights(sample)
    assert weights.max() < 3 * np.median(weights)


@pytest.mark.parametrize("t", [T, THRICE, np.linspace(1, 10, 400)])
def test_relative_is_the_default_only_where_small_values_are_measured_well(t):
    for seed in range(10):
        decay = np.exp(-t)
        assert spans_decades(noisy(t, decay, 0.03 * decay, seed))
        assert spans_decades(noisy(t, -decay, 0.03 * decay, seed))
        assert not spans_decades(noisy(t, t, 0.1, seed))
        assert not spans_decades(rows(t, t - 0.999))
        assert not spans_decades(rows(t, np.exp(-((t - 5) ** 2))))
        assert not spans_decades(rows(t, np.abs(noisy(t, np.exp(-3 * t), 0.0005, seed).response)))


def test_noisy_plant_data_with_a_few_extreme_values_keeps_equal_weights():
    rng = np.random.default_rng(0)
    response = np.concatenate([rng.lognormal(0.6, 0.6, 2000), [0.005, 35]])
    inputs = {name: rng.random(len(response)) for name in "ab"}
    assert not spans_decades(Sample(inputs, response, np.arange(len(response))))
