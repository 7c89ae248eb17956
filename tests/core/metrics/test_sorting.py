import numpy as np
import pytest

from curvesieve.core.metrics.sorting import sort_into


@pytest.mark.parametrize("size", [1, 2, 7, 255, 256, 5000])
@pytest.mark.parametrize("spread", [1, 50, 10**4, 10**7])
def test_values_that_differ_only_in_their_last_bits_are_sorted(size, spread):
    rng = np.random.default_rng(size + spread)
    levels = rng.choice([-1e300, -1.0, -0.0, 0.0, 0.3, 1.0], size)
    values = (levels.view(np.int64) + rng.integers(0, spread, size)).view(float)
    ascending = np.empty(size)
    order = sort_into(values, False, ascending)
    np.testing.assert_array_equal(ascending, np.sort(values))
    np.testing.assert_array_equal(ascending, values[order])
    np.testing.assert_array_equal(np.sort(order), np.arange(size))
