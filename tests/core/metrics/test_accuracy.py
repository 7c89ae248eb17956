import math

import numpy as np
import pytest

from curvesieve.core.metrics.accuracy import MEASURES, accuracy
from curvesieve.core.metrics.description_length import description_length
from curvesieve.core.metrics.ranking import entropy_ranks
from curvesieve.core.metrics.replicates import group_settings, replicate_noise
from curvesieve.core.metrics.sample import Sample


def sample(y, x=None):
    x = np.arange(len(y)) if x is None else x
    return Sample({"x": np.array(x, float)}, np.array(y, float), np.arange(len(y)))


@pytest.mark.parametrize("seed", range(10))
def test_measures_match_their_definitions(seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(10.0**seed, 1, 50)
    p = y + rng.normal(0, 0.5, 50)
    error = abs(p - y)
    mse, percent = np.mean(error**2), 100 * error / abs(y)
    expected = [
        mse,
        np.corrcoef(y, p)[0, 1],
        mse**0.5,
        error.mean(),
        1 - mse / y.var(),
        percent.mean(),
        percent.max(),
    ]
    found = accuracy(sample(y), p)
    assert [getattr(found, name) for name in MEASURES] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("y", "p", "undefined", "words"),
    [([1, 2, 3], [1, math.nan, math.inf], MEASURES, "2 of 3 rows, first on row 2"),
     ([1, 2, 3], [0.1, 0.1, 0.1], ["pcc"], "predictions are all the same"),
     ([0.1, 0.1, 0.1], [1, 2, 3], ["pcc", "r2"], "measurements are all the same"),
     ([0, 2, 3], [0, 2, 3], ["mean_percent", "max_percent"], "zero"),
     ([1, 2, 3], [1e200, 2e200, 3e200], ["mse", "rmse", "r2"], "too large")],
)  # fmt: skip
def test_an_undefined_measure_has_a_reason(y, p, undefined, words):
    found = accuracy(sample(y), np.array(p, float))
    assert [name for name in MEASURES if math.isnan(getattr(found, name))] == list(undefined)
    assert all(words in found.reasons[name] for name in undefined)


def test_ties_share_a_rank_and_the_tolerance_follows_the_step():
    pairs = [(0.04, 0.02), (0.00148, 0.00028), (0.00152, 0.0003), (-1.0, math.nan)]
    assert entropy_ranks(*np.transpose(pairs)) == [3, 1, 1, None]
    assert entropy_ranks(*np.transpose(pairs) / 10, 350_001) == [3, 1, 1, None]


def test_near_equal_inputs_are_one_setting_but_dense_ones_are_not():
    campaign = sample([1, 3, 5, 7, 9, 11], [749.9, 750.2, 900, 900.4, 1100, 1099.7])
    assert group_settings(campaign).tolist() == [0, 0, 1, 1, 2, 2]
    assert replicate_noise(campaign).deviation == pytest.approx(2**0.5)
    for x in (np.linspace(750, 1100, 1000), np.geomspace(1e-6, 1, 30)):
        assert replicate_noise(sample(x, x)) is None


def test_a_formula_with_a_constant_per_row_earns_nothing_for_its_fit():
    assert description_length(1e-20, 6, 25, 6, 4.0, None) > description_length(0.1, 6, 9, 3, 4.0, None)
