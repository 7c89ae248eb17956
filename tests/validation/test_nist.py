import pytest

from curvesieve.core.fitting.weights import spans_decades
from tests.validation.nist import cases

pytestmark = pytest.mark.validation


@pytest.mark.parametrize("start", ["start1", "start2"])
def test_official_starts_reach_the_certified_constants_and_errors(shared_data, start):
    digits = {case.name: case.digits(case.fit(start)) for case in cases(shared_data)}
    assert len(digits) == 27
    assert {name: pair for name, pair in digits.items() if not (pair[0] >= 6 and pair[1] >= 3)} == {}


def test_no_start_values_are_needed(shared_data):
    missed = [case.name for case in cases(shared_data) if not case.is_optimum(case.predict(case.fit()))]
    assert missed == []


def test_the_default_weights_are_equal_as_nist_assumes(shared_data):
    assert [case.name for case in cases(shared_data) if spans_decades(case.sample)] == []
