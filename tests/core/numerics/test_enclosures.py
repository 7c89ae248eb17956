from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.enclosures import enclose_boxes
from curvesieve.core.numerics.intervals import EMPTY, OUTSIDE, OVERFLOW, POLE, STEP, TYPED_STEP
from curvesieve.core.numerics.program import assemble
from curvesieve.core.verdicts.ranges import build_ranges
from curvesieve.core.verdicts.subject import Subject
from tests.naive.exact import Unwieldy, exact_steps
from tests.naive.formulas import random_tree

SPECIAL = (0, 1, -1, 2, 3, -2, 0.5, np.pi / 2, np.pi, -np.pi, 1e-300, 710, -746, 1e9)


def subject_of(tree, names):
    return Subject(assemble(tree, names), build_ranges([Axis(name, -1, 1) for name in names]), 1)


def enclosure(subject, box, order=0):
    out = np.empty((1, 4))
    enclose_boxes(subject.machine(order, order), np.array([box], float), subject.target, out)
    return float(out[0, 0]), float(out[0, 1]), int(out[0, 2])


def random_range(rng):
    start = rng.choice(SPECIAL) if rng.random() < 0.4 else rng.normal() * 10 ** rng.uniform(-2, 1.5)
    return sorted((start, start + rng.choice([-1, 0, 1, 1]) * 10 ** rng.uniform(-16, 1)))


def check(subject, box, rng, order=0):
    """The number of points at which the enclosure was found to hold the true value."""
    low, high, flags = enclosure(subject, box, order)
    assert low <= high
    plain, held = subject.plain, 0
    fixed = {int(step): plain.bounds[step, 4] for step in np.flatnonzero(plain.depends == 0)}
    if np.isinf(list(fixed.values())).any():
        return 0
    for share in (np.zeros(len(box)), np.ones(len(box)), rng.integers(0, 2, len(box)), rng.random(len(box))):
        point = [min(max(a + s * (b - a), a), b) for s, (a, b) in zip(share, box, strict=True)]
        try:
            value = exact_steps(subject.program, point, fixed)[subject.target]
        except Unwieldy:
            continue
        if value is None:
            assert flags & (POLE | OUTSIDE), (box, point)
        else:
            assert not flags & EMPTY
            slack = 1e-100 * min(abs(value), 1e300)
            assert low - slack <= value <= high + slack, (box, point)
            held += 1
    return held


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_encloses_the_mpmath_value(name):
    rng = np.random.default_rng(list(FUNCTIONS).index(name))
    names = "abc"[: FUNCTIONS[name].arity]
    subject = subject_of(Call(name, tuple(map(Name, names))), names or "a")
    assert sum(check(subject, [random_range(rng) for _ in names or "a"], rng) for _ in range(80)) > 40


@pytest.mark.parametrize(("names", "order"), [("x", 0), ("x", 1), ("x", 3), ("xz", 1), ("xz", 2)])
def test_random_formulas_stay_enclosed_when_derivatives_tighten_them(names, order):
    rng = np.random.default_rng(order + len(names) * 10)
    held = 0
    for _ in range(200):
        subject = subject_of(random_tree(rng, 3, tuple(names)), names)
        starts = rng.uniform(-1, 3, len(names))
        held += check(subject, [(a, a + 10 ** rng.uniform(-4, 0.5)) for a in starts], rng, order)
    assert held > 400


@pytest.mark.parametrize("operator", "+-*/")
def test_arithmetic_rounds_outwards_from_underflow_to_overflow(operator):
    rng = np.random.default_rng(5)
    subject = subject_of(Call(operator, (Name("a"), Name("b"))), "ab")
    for _ in range(1000):
        a, b = (rng.normal(size=2) * 10 ** rng.choice([0, 0, -160, 160, -308, -318, 307.5], 2)).tolist()
        low, high, _ = enclosure(subject, [(a, a), (b, b)])
        p, q = Fraction(a), Fraction(b)
        assert low <= {"+": p + q, "-": p - q, "*": p * q, "/": p / q}[operator] <= high


@pytest.mark.parametrize(
    ("text", "box", "expected"),
    [
        ("1 - x^2", (-1, 1), (0, 1, 0)),
        ("(x - 3)^(1 + 1)", (0, 1), (4, 9, 0)),
        ("x*x", (-1, 2), (0, 4, 0)),
        ("1/x", (0, 2), (0.5, np.inf, POLE | OVERFLOW)),
        ("sqrt(x)", (-1, 1), (0, 1, OUTSIDE)),
        ("if(x > 0, ln(x), 5)", (-2, 0), (5, 5, 0)),
        ("if(x > 0, 1, 2)", (-1, 1), (1, 2, TYPED_STEP)),
        ("sign(x)", (-1, 1), (-1, 1, STEP)),
    ],
)
def test_exact_results_stay_exact(text, box, expected):
    assert enclosure(subject_of(template(text), "x"), [box]) == expected


def test_each_order_of_derivatives_tightens_cancelling_terms():
    subject = subject_of(template("x^4 - 4*x^3 + 6*x^2 - 4*x + 1"), "x")
    highs = [enclosure(subject, [(0.99, 1.01)], order)[1] for order in range(4)]
    assert all(tighter < looser / 20 for looser, tighter in pairwise(highs))
