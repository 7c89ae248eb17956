import math

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.verdicts.extremes import MOST_SOLUTIONS, extremes, solve
from tests.naive.verdicts import formula_of


def extremes_of(text, low, high):
    formula = formula_of(text)
    return extremes(formula, [Axis(name, low, high) for name in formula.inputs])


def solutions(text, low, high, target):
    return solve(formula_of(text), Axis("x", low, high), {"z": 2}, target)


@pytest.mark.parametrize(
    ("text", "low", "high", "least", "most", "peak"),
    [
        ("x^3 - x", -2, 1.1, -6, 2 / 27**0.5, {"x": -(3**-0.5)}),
        ("exp(-((x - 0.3)/1e-9)^2)", 0, 1, 0, 1, {"x": 0.3}),
        ("-x*ln(x)", 0, 1, 0, 1 / math.e, {"x": 1 / math.e}),
        ("sqrt(x)", -1, 4, 0, 2, {"x": 4}),
        ("floor(x)", 0, 3, 0, 3, {"x": 3}),
        ("5", 0, 1, 5, 5, {}),
        ("(x - 0.3)^2 + (z - 0.6)^2 + x*z", 0, 1, 0.09, 1.65, {"x": 1, "z": 1}),
        ("sin(4*x)*cos(2*z) + w*v", 0, 1, math.sin(4), 2, {"x": math.pi / 8, "z": 0, "w": 1, "v": 1}),
    ],
)
def test_extremes_are_proven_and_placed(text, low, high, least, most, peak):
    found = extremes_of(text, low, high)
    assert found.minimum.proven
    assert found.maximum.proven
    assert found.minimum.bound <= found.minimum.value == pytest.approx(least, abs=1e-8)
    assert found.maximum.bound >= found.maximum.value == pytest.approx(most, abs=1e-8)
    assert found.maximum.at == pytest.approx(peak, abs=1e-5)


def test_a_pole_takes_away_only_the_extreme_on_its_side():
    found = extremes_of("1/x^2", -1, 2)
    assert (found.minimum.value, found.minimum.at, found.maximum) == (0.25, {"x": 2}, None)
    assert found.note == "There is no maximum: the formula rises without bound at x = 0."


@pytest.mark.parametrize(("text", "says"), [("1/(x - z)", "no minimum"), ("sqrt(-1 - x^2)", "has no value")])
def test_it_is_said_plainly_when_there_are_no_extremes(text, says):
    found = extremes_of(text, 0, 1)
    assert (found.minimum, found.maximum) == (None, None)
    assert says in found.note


@pytest.mark.parametrize(
    ("text", "low", "high", "target", "expected"),
    [
        ("x^3 - x", -2, 2, 0, [-1, 0, 1]), ("1/x", -1, 1, 0, []), ("tan(x)", 0, 5, 1, np.pi * np.array([0.25, 1.25])),
        ("x^2 - 2*x + 1", 0, 3, 0, [1]), ("(x - 1)^2", 0, 3, 1e-18, [1 - 1e-9, 1 + 1e-9]),
        ("x^3 - 3*x^2 + 3*x - 1", 0, 3, 0, [1]), ("sqrt(x)", -1, 1, 0, [0]), ("cbrt(x - 0.3)", 0, 1, 0, [0.3]),
        ("floor(x)", 0, 3, 1.5, []), ("x*z", 0, 1, 1, [0.5]), ("x", 0, 1, 1, [1]), ("5", 0, 1, 4, []),
        ("exp(x)", 0, 1000, 5, [math.log(5)]),
    ],
)  # fmt: skip
def test_all_solutions_are_found_and_poles_and_jumps_are_none(text, low, high, target, expected):
    found = solutions(text, low, high, target)
    assert found.complete
    assert found.values == pytest.approx(tuple(expected), abs=1e-12)


def test_a_plateau_at_the_target_is_given_by_its_ends():
    found = solutions("min(x, 1)", 0, 3, 1)
    assert (found.values, found.note) == ((1, 3), "The formula stays at the target from x = 1 to 3.")


def test_the_number_of_solutions_is_bounded():
    found = solutions("sin(x)", 0, 1e6, 0.5)
    assert (len(found.values), found.complete) == (MOST_SOLUTIONS, False)


def test_unusable_requests_are_refused():
    with pytest.raises(InputError, match="finite"):
        solutions("x", 0, 1, math.nan)
    with pytest.raises(InputError, match="empty"):
        solutions("x", 1, 0, 0)
    with pytest.raises(InputError, match="'w'"):
        solutions("x*w", 0, 1, 0)


def test_a_value_at_a_hole_that_is_neared_very_slowly_is_not_passed_over():
    lowest = extremes(formula_of("-1/ln(x)"), [Axis("x", 0, 0.5)]).minimum
    assert (lowest.value, lowest.at, lowest.proven) == (0, {"x": 0}, False)
