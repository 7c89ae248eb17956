import numpy as np
import pytest

from curvesieve.core.metrics.matches import match_counts
from curvesieve.core.progress import Progress
from tests.naive.entropy import match_matrix
from tests.naive.series import KINDS, cases


@pytest.mark.parametrize("m", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("kind", KINDS)
def test_counts_equal_the_naive_twin(kind, m):
    for values, r in cases(kind, [m + 1, m + 2, 13, 31, 64, 65, 200, 510, 512, 700, 1025, 2100]):
        for length, counts in enumerate(match_counts(values, m, r, Progress()), m):
            np.testing.assert_array_equal(counts, match_matrix(values, length, r).sum(axis=1))
