import numpy as np
import pytest
from scipy.optimize import lsq_linear

from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.problem import pose, prepare_curve
from tests.core.fitting.samples import SCOPE


def prepared(text):
    formula = read_equation(text, SCOPE)
    return prepare_curve(formula.tree, ["t"], [Constant(name) for name in formula.constants])


@pytest.mark.parametrize(
    ("text", "linear"),
    [
        ("a + b*exp(-k*t)", "ab"),
        ("(a + b*t)/(1 + c*t)", "ab"),
        ("q*k*t/(1 + k*t)", "q"),
        ("a*(b*t + c*t^2 + d)", "bcd"),
        ("b + (a - b)/(1 + t^n)", "ab"),
        ("if(t < k, a, b*t)", "ab"),
        ("a*a*t", ""),
    ],
)
def test_the_linear_constants_are_recognised(text, linear):
    curve = prepared(text)
    assert set(curve.names[: curve.linear]) == set(linear)


@pytest.mark.parametrize("count", [3, 8, 127, 128, 129, 1000])
def test_projection_and_triangle_match_numpy_at_any_number_of_rows(count):
    random = np.random.default_rng(count)
    t, y, scales = random.uniform(0.5, 2, (3, count))
    y = t**2.5 + 0.1 * y
    problem = pose(prepared("a + b*t^k"), {"t": t}, y, scales)
    start = np.array([[np.nan, 1e300, 1.7]])
    squares = problem.descend(start, 0)[0][0]
    basis = np.c_[t**0, t**1.7] * problem.scales[:, np.newaxis]
    expected, residual, *_ = np.linalg.lstsq(basis, y * problem.scales)
    assert [*start[0], squares] == pytest.approx([*expected, 1.7, *residual])
    after, triangle = problem.descend(start, 2)
    curve, slopes = problem.curve.slopes({"t": t}, start[0])
    columns = np.vstack([slopes, y - curve]) * problem.scales
    assert after[0] < squares
    assert triangle.T @ triangle == pytest.approx(columns @ columns.T, abs=1e-9)


def test_a_slope_that_fails_at_one_row_does_not_stop_the_descent():
    t = np.arange(6.0)
    start = np.array([[1.0]])
    pose(prepared("sqrt(a*t)"), {"t": t}, np.sqrt(7 * t), t**0).descend(start, 30)
    assert start[0, 0] == pytest.approx(7)


@pytest.mark.parametrize("seed", range(40))
def test_bounded_linear_constants_reach_the_constrained_optimum(seed):
    random = np.random.default_rng(seed)
    t, (low, high) = random.uniform(0, 2, 30), [(0, np.inf), (-0.5, 0.5), (0.1, 2)][seed % 3]
    basis = np.c_[t**0, t, t**2, t**3, np.exp(-t), np.sqrt(t)]
    y = basis @ random.normal(size=6) + random.normal(0, 0.05, 30)
    tree = read_equation("a + b*t + c*t^2 + d*t^3 + f*exp(-t) + g*sqrt(t)", SCOPE).tree
    curve = prepare_curve(tree, ["t"], [Constant(name, None, low, high) for name in "abcdfg"])
    found = np.ones((1, 6))
    pose(curve, {"t": t}, y, t**0).descend(found, 0)
    assert found[0] == pytest.approx(lsq_linear(basis, y, (low, high), "bvls", tol=1e-14).x, abs=1e-7)
