"""Formulas as they are copied from papers, reports and programs."""

import numpy as np
import pytest

from curvesieve.core.importers.reading import import_formulas, looks_like_formulas
from curvesieve.core.tables.building import table_from_columns

t = np.array([1.0, 2.0, 3.0])
TABLE = table_from_columns({"t": t, "H2": 2 * t})


def read(text):
    return import_formulas(text, "paper.txt", TABLE, "H2")


@pytest.mark.parametrize(
    ("text", "curves"),
    [
        ("H2 = 5t − 30   (1)\nH2 = 0.1t², (2a)\nH2 = 3*t (3)", [5 * t - 30, 0.1 * t**2, 3 * t]),
        ("t*sqrt (4)\nt +  (2)", [2 * t, t + 2]),
        ("1. -3*t\n2. t + 1", [-3 * t, t + 1]),
        ("- a: 2*t\n- b: 3*t", [2 * t, 3 * t]),
        ("- 2*t\n- 3*t\n2. - t", [-2 * t, -3 * t, 2 - t]),
        ("H2 = 5*t - 30 (R² = 0.98)\nH2 = 2*t, R2 = 0.9", [5 * t - 30, 2 * t]),
        ("H2 = 5*t\n+ t^2\n   -30\n-t", [5 * t + t**2 - 30, -t]),
        ("5*t +\n  t^2", [5 * t + t**2]),
        ("H2 =\n+12.3\n-0.5 * t", [12.3 - 0.5 * t]),
        ("1.2×10-3*t + 4\n2 x 10^2*t", [1.2e-3 * t + 4, 200 * t]),
        ("H2 = a*t + b\na = 0.5\nb = -30", [0.5 * t - 30]),
        ("H2 = a*t + b, where a = 2 and b = -1\nH2 = a^2*t, a = -3", [2 * t - 1, 9 * t]),
        ("a = 2\nH2 = a*t\na = 3\nH2 = a*t", [2 * t, 3 * t]),
        ("t = t + 273.15\nH2 = 0.01*t", [0.01 * (t + 273.15)]),
        ("def f(t, a=2):\n    y = a*t\n    y *= 1 + t\n    return y", [2 * t * (1 + t)]),
        ("k = 5\ndef f(t):\n    k = 2\n    return k*t\ndef g(t):\n    return k*t", [2 * t, 5 * t]),
    ],
)
def test_what_stands_around_a_formula_is_not_part_of_it(text, curves, values_of):
    found = read(text)
    assert found.is_settled
    assert looks_like_formulas(text)
    np.testing.assert_allclose([values_of(formula, TABLE, "H2") for formula in found.formulas], curves)


def test_an_unfinished_line_does_not_swallow_the_next():
    assert [bool(formula.error) for formula in read("2*t +\n3*t").formulas] == [True, False]


def test_a_power_of_ten_that_may_have_been_flattened_is_pointed_out():
    assert "write 10^3" in read("1.2×103*t").warnings[0]


@pytest.mark.parametrize(
    "program",
    [
        "def f(t):\n    if t > 2:\n        return 2*t\n    return 3*t\ndef g(t):\n    return 4*t",
        "def f(t):\n    y = 1\n    for i in range(3):\n        y = y*t\n    return y\ng = lambda t: 4*t",
        "function y = f(t)\ny = 2*t;\nif (t > 2)\ny = 3*t;\nend\nend\nfunction y = g(t)\ny = 4*t;\nend",
    ],
)
def test_a_function_with_a_branch_or_loop_is_refused_and_the_others_load(program):
    refused, loaded = read(program).formulas
    assert "Branches and loops" in refused.error
    assert (refused.name, loaded.name, loaded.text) == ("f", "g", "4*t")
    assert looks_like_formulas(program)
