import numpy as np
import pytest

from curvesieve.core.metrics.matches import match_counts
from curvesieve.core.progress import Progress
from tests.naive.entropy import counts_of, match_matrix
from tests.naive.series import KINDS, cases


def counts_in_series_order(values, m, r):
    short, long, starts = match_counts(values, m, r, Progress())
    order = slice(None) if starts is None else np.argsort(starts)
    return {m: short[order], m + 1: long[order]}


@pytest.mark.parametrize("m", [1, 2, 3, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_counts_equal_the_naive_twin(kind, m):
    for values, r in cases(kind, [m + 1, m + 2, 31, 200, 201, 255, 256, 511, 512, 700, 1025, 2047, 2050]):
        for length, counts in counts_in_series_order(values, m, r).items():
            expected = match_matrix(values, length, r).sum(axis=1)
            np.testing.assert_array_equal(counts, np.pad(expected, (0, length - 1)))


@pytest.mark.parametrize(
    ("kind", "m", "size"),
    [(kind, m, 70_001) for kind in KINDS for m in (1, 2)] + [("noise", 3, 20_000), ("aliased", 1, 2_200_000)],
)
def test_counts_of_long_series_equal_the_naive_twin_where_sampled(kind, m, size):
    [(values, r)] = cases(kind, [size])
    starts = [0, size - m - 1, *np.random.default_rng(0).integers(size - m, size=20)]
    for length, counts in counts_in_series_order(values, m, r).items():
        assert counts[starts].tolist() == [counts_of(values, start, length, r) for start in starts]


def test_wide_tolerance_on_a_long_series_is_counted_in_parts():
    values = np.random.default_rng(1).random(66_000)
    counts = counts_in_series_order(values, 3, 0.99)[4]
    starts = range(0, len(values) - 3, 997)
    assert counts[starts].tolist() == [counts_of(values, start, 4, 0.99) for start in starts]
