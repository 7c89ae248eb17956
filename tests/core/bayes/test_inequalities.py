import numpy as np
import pytest
from scipy.optimize import linprog

from curvesieve.core.bayes.inequalities import solvable


def any_rows(random):
    """Small whole numbers give many ties and repeated rows."""
    unknowns = random.integers(1, 15)
    shape = random.integers(1, 3 * unknowns + 2), unknowns + 1
    return random.normal(size=shape) if random.random() < 0.5 else random.integers(-1, 2, shape).astype(float)


def rule_rows(random):
    """Bounds, trends and bends over stretches of uneven places, some of which nearly coincide."""
    x = np.unique(random.random(random.integers(3, 80)))
    x = np.unique(np.append(x, x[:3] + np.array([1e-16, 1e-14, 1e-4])))
    values = np.eye(len(x))
    rises = np.diff(values, axis=0)
    bends = np.diff(rises / np.diff(x)[:, np.newaxis], axis=0)
    rows = []
    for order in random.choice(3, random.integers(2, 8), p=[0.5, 0.2, 0.3]):
        part = (values, rises, bends)[order]
        limit = np.polyval(random.normal(size=random.integers(1, 4)), x[: len(part)]) * (order == 0)
        part = np.column_stack([part / np.abs(part).max(axis=1, keepdims=True), limit])
        start, stop = np.sort(random.choice(len(part) + 1, 2, replace=False))
        rows.append(random.choice([-1, 1]) * part[start * (random.random() < 0.6) : stop])
    return np.concatenate(rows)


def by_scipy(rows):
    return linprog(np.zeros(rows.shape[1] - 1), rows[:, :-1], -rows[:, -1], bounds=(None, None)).status != 2


@pytest.mark.parametrize("make", [any_rows, rule_rows])
def test_the_answer_is_that_of_a_linear_program(make):
    random, answers = np.random.default_rng(0), []
    for _ in range(200):
        rows = make(random)
        answers.append(solvable(rows))
        assert answers[-1] == by_scipy(rows)
    assert 30 < sum(answers) < len(answers) - 30


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(5, 5, True), (5.00001, 5, False), (1e15, 2e15, True), (2e15, 1e15, False), (0.1 + 0.2, 0.3, True)],
)
def test_limits_of_any_size_may_meet_but_not_cross(low, high, expected):
    assert solvable(np.array([[-1, 0, low], [1, -1, 0], [0, 1, -high], [1, 0, -1e30]], float)) == expected
