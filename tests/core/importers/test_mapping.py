import json

import numpy as np
import pytest

from curvesieve.core.importers.reading import import_formulas, looks_like_formulas, read_formula_file
from curvesieve.core.importers.results import ImportOptions
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.reading import read_table


def proposals(found):
    return {variable.name: variable.proposal for variable in found.variables if variable.proposal}


def hall_of_fame(measured, curves):
    rows = [
        f'{i},{np.mean((curve - measured) ** 2):.8g},"{text}"'
        for i, (text, curve) in enumerate(curves.items())
    ]
    return "\n".join(["Complexity,Loss,Equation", *rows])


def random_columns(count, rows=200):
    rng = np.random.default_rng(count)
    return {f"c{i}": rng.uniform(1, 3, rows) for i in range(count)}


def search_result(a, b, c):
    """A response, and the file that a search on the inputs x0, x1 and x2 would leave."""
    measured = a * b + np.sin(c)
    curves = {"4.5": 4.5, "x0 * 2.2": a * 2.2, "(x0 * x1) + 0.8": a * b + 0.8}
    return measured, hall_of_fame(measured, curves | {"(x0 * x1) + (1.5 / x2)": a * b + 1.5 / c})


@pytest.mark.validation
def test_each_public_pair_gives_its_reference_loss_and_mapping(shared_data, values_of):
    folder = shared_data / "formulas"
    for pair in json.loads((folder / "pairs.json").read_text())["pairs"]:
        table = read_table(folder / pair["data"])
        response = table.column(pair["target"])
        text = read_formula_file(folder / pair["hall_of_fame"])
        asked = import_formulas(text, pair["id"], table, response.identifier)
        assert {v.name: v.column or v.proposal for v in asked.variables}.items() <= pair["variables"].items()
        assert bool(asked.questions) == any(name != column for name, column in pair["variables"].items())
        options = ImportOptions(mapping=pair["variables"])
        found = import_formulas(text, pair["id"], table, response.identifier, options=options)
        assert found.is_settled
        for formula, row in zip(found.formulas, pair["rows"], strict=True):
            assert np.mean((values_of(formula, table) - response.values) ** 2) == pytest.approx(
                row["mse"], 1e-9
            )
            assert formula.stated_loss == row["file_loss"]
            assert formula.recomputed_loss == pytest.approx(row["recomputed_loss"], 1e-9)
            assert f"matches the {pair['loss'].upper()}" in formula.loss_note


@pytest.mark.validation
def test_heuristiclab_gives_the_reference_sums_of_squares(shared_data, values_of):
    folder = shared_data / "formulas"
    table = read_table(folder / "pairs/feynman_III_17_37_train.csv")
    text = read_formula_file(folder / "heuristiclab/feynman_III_17_37_expressions.txt")
    found = import_formulas(text, "expressions", table, "target_noise")
    errors = [values_of(formula, table) - table.column("target_noise").values for formula in found.formulas]
    sums = np.square(errors)[:, :50].sum(axis=1)
    reference = np.genfromtxt(folder / "pairs/feynman_III_17_37_sse.csv", delimiter=",", skip_header=1)[:, 0]
    assert found.is_settled
    assert np.isfinite(sums).all()
    assert np.isclose(sums, reference, rtol=1e-9).sum() == 648


def test_every_public_formula_loads_or_names_its_unknown_function(shared_data):
    named = "s8 ns h Ob Om zt t T H B alpha beta theta"
    table = table_from_columns(random_columns(231, 5) | dict.fromkeys(named.split(), np.arange(5)))
    paths = [path for path in (shared_data / "formulas").glob("*/*") if path.parent.name != "pairs"]
    errors = []
    for path in paths:
        text = read_formula_file(path)
        found = import_formulas(text, path.name, table, "c0")
        assert looks_like_formulas(text)
        assert found.dialect.startswith(path.parent.name) or path.name == "single.hl"
        assert not found.possible_dialects
        errors += [formula.error for formula in found.formulas if formula.error]
    assert len(errors) == 1
    assert "line 4: Unknown function 'logical'" in errors[0]


def test_scattered_inputs_are_found_among_many_columns():
    columns = random_columns(300)
    measured, text = search_result(columns["c211"], columns["c17"], columns["c140"])
    found = import_formulas(text, "hof.csv", table_from_columns(columns | {"y": measured}), "y")
    assert found.questions[0].options == "--var x0=c211 --var x1=c17 --var x2=c140"
    assert all(formula.loss_matches for formula in found.formulas)


def test_two_inputs_that_arrive_together_are_found_despite_missing_cells():
    columns = random_columns(120, 500)
    a, b = columns["c90"], columns["c7"]
    measured = a / b + 0.1 * np.sin(40 * a)
    text = hall_of_fame(measured[1:], {"x0 / x1": (a / b)[1:]})
    a[0] = np.nan
    found = import_formulas(text, "hof.csv", table_from_columns(columns | {"y": measured}), "y")
    assert proposals(found) == {"x0": "c90", "x1": "c7"}


def test_a_column_called_x1_need_not_be_the_tools_x1():
    a, b, c = random_columns(3).values()
    measured, text = search_result(a, b, c)
    table = table_from_columns({"x1": a, "x2": b, "x3": c, "y": measured})
    assert proposals(import_formulas(text, "hof.csv", table, "y")) == {"x0": "x1", "x1": "x2", "x2": "x3"}
    without_x0 = hall_of_fame(measured, {"x1 * 2.2": b * 2.2, "x1 * x2": b * c})
    assert proposals(import_formulas(without_x0, "hof.csv", table, "y")) == {"x1": "x2", "x2": "x3"}


def test_the_losses_reveal_another_response_rows_scaling_or_mapping():
    columns = random_columns(4)
    a, b, c = columns["c0"], columns["c1"], columns["c2"]
    measured, text = search_result(a, b, c)
    table = table_from_columns(columns | {"y": measured})
    assert import_formulas(text, "hof.csv", table, "c3").proposed_response == "y"
    assert "test rows were used" in import_formulas(text, "hof.csv", table, "y", a > 2).warnings[0]
    swapped = ImportOptions(mapping={"x0": "c1", "x1": "c0", "x2": "c2"})
    assert "with x0 = c0, x1 = c1" in import_formulas(text, "hof.csv", table, "y", None, swapped).warnings[0]
    text = hall_of_fame(measured, {"4.5": 4.5, "x0 + 4.5": (b - b.mean()) / b.std() + 4.5})
    assert "standardised inputs (x0 = c1)" in import_formulas(text, "hof.csv", table, "y").warnings[0]


def test_a_loss_is_recomputed_on_the_training_rows_and_a_wrong_one_is_flagged():
    a, b = random_columns(2).values()
    text = hall_of_fame(b[a > 2], {"a": a[a > 2]}) + '\n3,0.5,"a * 2.0"'
    found = import_formulas(text, "hof.csv", table_from_columns({"a": a, "y": b}), "y", a > 2)
    assert [formula.loss_matches for formula in found.formulas] == [True, False]
    assert "not reproduced: 1 of 2" in found.warnings[0]


def test_ai_feynman_bits_over_part_of_the_rows_are_recognised():
    a, b, c = random_columns(3, 500).values()
    bits = np.mean(np.log2(1 + abs(0.01 * c - 0.02) * 2**30)[:400])
    text = f"{bits} {np.log2(bits)} {400 * np.log2(bits)} 9.0 {bits} x0/x1 + 0.02"
    table = table_from_columns({"b": b, "c": c, "a": a, "y": a / b + 0.01 * c})
    found = import_formulas(text, "solution", table, "y")
    assert (proposals(found), found.formulas[0].loss_matches) == ({"x0": "a", "x1": "b"}, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x0 + 2*x2", {"x0": "a", "x2": "c"}), ("((2.0 * X1) + (0.5 * X3))", {"X1": "a", "X3": "c"}),
     ("np.exp(X[:, 1])", {"X1": "b"}), ("@(x) x(1).*x(2)", {"x1": "a", "x2": "b"}),
     ("=$E$1*LN(B2)", {"B2": "b"}),
     ("y = 3.0001x + 0.0001", {"x": "c"}), ("lambda A: A**2", {"A": "a"}),
     ("x₁ * x₃", {"x₁": "a", "x₃": "c"}), ("y = 2E+02x2 + 1", {"x": "a"})],
)  # fmt: skip
def test_without_a_loss_a_mapping_is_proposed_but_still_asked_for(text, expected):
    a, b, c = random_columns(3).values()
    found = import_formulas(text, "pasted", table_from_columns({"a": a, "b": b, "c": c, "y": 3 * c}), "y")
    assert proposals(found) == expected
    assert "A guess" in found.questions[0].text


def test_beside_a_column_x0_may_be_a_constant():
    table = table_from_columns({"t": [1, 2], "y": [1, 2]})
    for text in ("L/(1 + exp(-k*(t - x0)))", "L/(1 + np.exp(-k*(t - x0)))"):
        found = import_formulas(text, "pasted", table, "y")
        assert found.is_settled
        assert [variable.name for variable in found.variables if variable.may_be_constant] == ["L", "k", "x0"]


@pytest.mark.parametrize(
    ("text", "dialect", "words"),
    [("y = 2E-09x4 + 0.01234x", "trendline", "last digit of 2E-09"),
     ("y = 0.10234x + 36.316", "trendline", ""),
     ("(1.135 + (0.000 * (5.000 * x)))", "operon", "0.000 has lost"), ("mul(x, 0.002)", "gplearn", "0.002")],
)  # fmt: skip
def test_coarse_coefficients_are_warned_of(text, dialect, words):
    x = np.linspace(700, 1000, 7)
    table = table_from_columns({"x": x, "y": 0.1 * x if dialect != "gplearn" else 0.002 * x})
    warnings = import_formulas(text, "pasted", table, "y", None, ImportOptions(dialect)).warnings
    assert [words in warning for warning in warnings] == [True] * bool(words)


def test_an_import_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        import_formulas("c1", "pasted", table_from_columns(random_columns(2)), "c0", progress=progress)
