import warnings

import numpy as np
import pytest

from curvesieve.core.metrics.entropy import entropies
from tests.naive.series import cases

pytestmark = pytest.mark.validation


@pytest.mark.parametrize(
    ("iterations", "apen", "sampen"),
    [
        (1, 0.000446213, 0.000358175),
        (2, 0.00101618, 0.000873266),
        (3, 0.00206159, 0.00176326),
        (4, 0.00414188, 0.00352716),
        (5, 0.00832669, 0.0070633),
    ],
)
def test_iterates_of_the_logistic_map_have_the_reference_entropies(iterations, apen, sampen):
    x = np.linspace(0, 1, 35_001)
    for _ in range(iterations):
        x = 4 * x * (1 - x)
    found = entropies(x)
    assert (float(f"{found.apen:.6g}"), float(f"{found.sampen:.6g}")) == (apen, sampen)


@pytest.mark.parametrize(
    ("points", "apen", "sampen"),
    [(35_001, 0.0442416114, 0.0197720279), (350_001, 0.00428238409, 0.00195949235)],
)
def test_the_oscillating_hydrogen_model_has_the_reference_entropies(points, apen, sampen):
    t = np.linspace(750, 1100, points)
    found = entropies(8.9065269419 / np.cos(np.cos(np.exp(np.sin(t + 1)) - 2)))
    assert (found.apen, found.sampen) == pytest.approx((apen, sampen), rel=1e-8)


@pytest.mark.parametrize("m", [1, 2, 3])
@pytest.mark.parametrize("kind", ["noise", "tenths", "slow wave", "aliased"])
def test_entropies_agree_with_entropyhub(kind, m):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import EntropyHub
    [(values, _)] = cases(kind, [600])
    found = entropies(values, m)
    assert found.apen == pytest.approx(EntropyHub.ApEn(values, m=m, r=found.r)[0][m], abs=1e-12)
    assert found.sampen == pytest.approx(EntropyHub.SampEn(values, m=m, r=found.r)[0][m], abs=1e-12)
