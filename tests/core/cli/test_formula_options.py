import argparse

import pytest

from curvesieve.core.cli.formula_options import add_formula_options, read_formulas
from curvesieve.core.errors import InputError
from curvesieve.core.tables.building import table_from_columns

TABLE = table_from_columns({"t (°C)": [1, 2, 3], "Shear rate": [5, 1, 2], "H2": [2, 4, 7]})


def read(*words):
    parser = argparse.ArgumentParser()
    add_formula_options(parser)
    return read_formulas(parser.parse_args(map(str, words)), TABLE, "H2", None).formulas


def texts(*words):
    return [formula.text for formula in read(*words)]


def test_formulas_come_in_the_order_given_and_share_definitions(tmp_path):
    (tmp_path / "a.txt").write_text("g(x) = x + 1\nfirst: t\nh(t)")
    words = ["-f", "g(t)", "--formulas", tmp_path / "a.txt", "-f", "a * log(t)", "--define", "h(x) = 2*x"]
    assert texts(*words) == ["t + 1", "t", "2*t", "a * log(t)"]


def test_a_bad_typed_formula_has_its_own_error():
    assert [bool(formula.error) for formula in read("-f", "", "-f", "t +", "-f", "t")] == [True, True, False]


def test_the_dialect_and_the_mapping_apply_to_typed_formulas():
    assert texts("-f", "=LOG(A2)", "--dialect", "excel", "--var", "A2=Shear rate") == ["log10(Shear_rate)"]
    assert texts("-f", "2 * x0", "--var", "x0=t (°C)") == ["2*t"]


def test_an_open_question_names_the_proposal_and_the_option(tmp_path):
    path = tmp_path / "hall_of_fame.csv"
    path.write_text('Complexity,Loss,Equation\n3,0.3333333,"x0 * 2.0"')
    with pytest.raises(InputError, match=r"hall_of_fame.csv .* reproduced with x0 = t\. Pass --var x0=t"):
        read("--formulas", path)
    assert read("--formulas", path, "--var", "x0=t")[0].stated_loss == 0.3333333


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--var", "x0", "NAME=COLUMN"),
        ("--var", "x0=u", "no column 'u'"),
        ("--define", "g(x) = g(x)", "itself"),
    ],
)
def test_bad_options_are_refused(option, value, words):
    with pytest.raises(InputError, match=words):
        read("-f", "t", option, value)
