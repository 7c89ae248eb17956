import pytest

from curvesieve.core.importers.reading import import_formulas
from curvesieve.core.tables.building import table_from_columns

TABLE = table_from_columns({"t": [1, 2], "H": [3, 4]})


def imported(number):
    (formula,) = import_formulas(rf"H = \frac{{{number}}}{{t}}", "paper", TABLE, "H").formulas
    return formula


@pytest.mark.parametrize(
    ("number", "text"), [(r"12\,500", "12500/t"), (r"0.123\,45", "0.12345/t"), ("0{,}5", "0.5/t")]
)
def test_latex_digit_groups_are_one_number(number, text):
    assert imported(number).text == text


@pytest.mark.parametrize("number", ["12 500", "12{,}500", r"12\,5"])
def test_numbers_that_could_be_read_two_ways_are_refused(number):
    assert imported(number).error
