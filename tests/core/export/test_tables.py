import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.api import score
from curvesieve.core.errors import InputError
from curvesieve.core.examples import gasification
from curvesieve.core.export import columns, sheets
from curvesieve.core.export.cells import pasteable, write_table
from curvesieve.core.export.columns import Columns, Date
from curvesieve.core.export.thinning import points_to_keep
from curvesieve.core.export.value_tables import curve_cells, data_cells
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.figures.figure import Scale
from curvesieve.core.figures.ticks import ticks
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.project.view import View
from curvesieve.core.tables.reading import read_table
from tests.naive.other_programs import recalculated

TEXTS = ["=1+1", "<b>x</b>", "a\nb", 'say "x"', "<r><t>x</t></r>", "@SUM(A1)", "{=1}", " a\x07\r_x0041_ "]


def test_csv_keeps_every_digit_and_runs_no_text(tmp_path):
    write_table(
        tmp_path / "t.csv", [TEXTS, [0.1 + 0.2, np.float64(1e-300), math.nan, None, 3, Date(45_000), -1.5]]
    )
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, line = csv.reader(file)
    assert header == ["'=1+1", *TEXTS[1:5], "'@SUM(A1)", *TEXTS[6:]]
    assert line == ["0.30000000000000004", "1e-300", "undefined", "", "3", "2023-03-15", "-1.5"]


def test_xlsx_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    write_table(tmp_path / "t.xlsx", [TEXTS, [0.25, math.inf, None, 3, Date(45_000.5), "1.5", -1.5]])
    with CalamineWorkbook.from_path(tmp_path / "t.xlsx") as book:
        header, line = book.get_sheet_by_name("Table", load_merged_cells=False).to_python()
    assert header == TEXTS
    assert [*line[:4], str(line[4]), *line[5:]] == [
        0.25,
        "undefined",
        "",
        3,
        "2023-03-15 12:00:00",
        "1.5",
        -1.5,
        "",
    ]


def test_a_table_too_long_for_a_sheet_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 5)
    (path := tmp_path / "t.xlsx").write_text("old")
    with pytest.raises(InputError, match="Export it as CSV"):
        write_table(path, [[1.0]] * 6)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_table_known_to_be_too_large_is_refused_before_any_of_it_is_made(tmp_path):
    with pytest.raises(InputError, match="Export it as CSV"):
        write_table(tmp_path / "t.xlsx", Columns(["a"] * 100, map(pytest.fail, ["made"]), 1_000_000))


def test_a_long_table_keeps_every_digit_in_a_sheet_and_reads_back(tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 4000)) * 10.0 ** np.arange(-150, 150, 10)[:, None]
    write_table(tmp_path / "t.xlsx", Columns([f"c{k}" for k in range(30)], [values, values[:, :7]], 4007))
    read = np.array([column.values for column in read_table(tmp_path / "t.xlsx").columns])
    np.testing.assert_array_equal(read, np.hstack([values, values[:, :7]]))


def test_stopping_a_long_table_leaves_no_file(tmp_path):
    progress = Progress(lambda fraction, _: fraction > 0.2 and progress.cancel())
    for name in ("t.xlsx", "t.csv"):
        with pytest.raises(Cancelled):
            write_table(tmp_path / name, Columns(["a"], [[np.zeros(500_000)]], 500_000), progress)
    assert not list(tmp_path.iterdir())


def test_a_workbook_is_live_on_the_used_rows_across_its_stretches(tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "CELLS_AT_ONCE", 20)
    x = np.arange(1.0, 101)
    data = {"x": x, "y": np.where(x % 7 == 0, np.nan, x * x)}
    analysis = score(data, "y", "x^2 + 1/(x - 4)", train="x > 5")
    write_workbook(tmp_path / "w.xlsx", analysis, View())
    with CalamineWorkbook.from_path(tmp_path / "w.xlsx") as book:
        stored = book.get_sheet_by_name("Data", load_merged_cells=False).to_python()
    for _, *lines in (stored, recalculated(tmp_path / "w.xlsx", tmp_path)["Data"]):
        assert [line[1] for line in lines] == ["training"] * 81 + ["test"] * 5 + ["incomplete"] * 14
        for row, use, at, _, value in lines:
            assert row == at
            assert value == ("" if at == 4 or use == "incomplete" else pytest.approx(at**2 + 1 / (at - 4)))


def test_a_copy_uses_the_decimal_sign_only_in_numbers():
    assert (
        pasteable([["1.5", "=x", "a\tb"], [1.5, -2.5e-7, 1000]], ",")
        == '1.5\t\'=x\t"a\tb"\n1,5\t-2,5e-07\t1000\n'
    )


def test_long_tables_are_spelled_as_short_ones_are():
    table = Columns(["a", "b"], [[np.array([0.1 + 0.2, -1e-300, np.nan]), ['="x"', None, Date(45_000)]]] * 2)
    assert pasteable(table, ",") == pasteable(list(table), ",")


def test_dense_values_lie_on_the_entropy_grid_and_rows_carry_their_use():
    project = gasification()
    analysis = analyse(replace(project, settings=replace(project.settings, points=5001)))
    header, *lines = curve_cells(analysis, View(), [analysis["H2 quartic"]])
    t, y = np.array(lines).T
    assert header == ["t (°C)", "H2 quartic (%)"]
    np.testing.assert_allclose(t, np.linspace(750, 1100, 5001))
    train = analysis.study.rows.train
    np.testing.assert_allclose(y, np.polynomial.Polynomial.fit(train.inputs["t"], train.response, 4)(t), 1e-6)
    assert [line[0] for line in data_cells(project)] == ["Use", *["training"] * 6, *["test"] * 18]


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_spikes_and_gaps(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 600, 20_000)
    y, (spike, gap) = 100 * np.sin(x / 50), rng.integers(10, 19_000, 2)
    y[spike] += 5
    y[gap : gap + 3] = np.nan
    kept = points_to_keep(x, y, 0.1)
    assert len(kept) < 400
    np.testing.assert_allclose(np.interp(x, x[kept], y[kept]), y, atol=0.25)


@pytest.mark.parametrize("seed", range(30))
def test_ticks_are_distinct_and_inside_the_scale(seed):
    rng = np.random.default_rng(seed)
    low = 10 ** rng.uniform(-30, 30)
    high, date = low * (1 + 10 ** rng.uniform(-10, 8)), 45_000 + 10 ** rng.uniform(-3, 4)
    for scale in (Scale("", low, high), Scale("", low, high, True), Scale("", 45_000, date, False, True)):
        values, texts = zip(*ticks(scale, 8), strict=True)
        assert 2 <= len(set(texts)) == len(texts) <= 10
        assert scale.low * (1 - 1e-9) <= min(values) < max(values) <= scale.high * (1 + 1e-9)
