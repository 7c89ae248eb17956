from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core import InputError, examples
from curvesieve.core.api import project_for
from curvesieve.core.numerics.conditions import rows_where
from curvesieve.core.project.column_edits import renaming_column
from curvesieve.core.project.data_edits import with_missing
from curvesieve.core.project.history import History
from curvesieve.core.project.response import Candidate, Response
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.reading import read_pasted
from tests.naive.edits import random_edit


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_undo_back_to_the_start_and_redo_to_the_end(seed):
    rng, start = np.random.default_rng(seed), examples.gasification()
    values = [column.values.copy() for column in start.data.table.columns]
    history = History(start)
    for step in range(200):
        move = rng.choice([history.undo, history.redo, None], p=[0.15, 0.1, 0.75])
        move() if move else history.record("edit", random_edit(rng, history.project), step // 3)
    while history.redo_label:
        history.redo()
    end = history.project
    while history.undo_label:
        history.undo()
    assert history.project == start
    np.testing.assert_array_equal([column.values for column in start.data.table.columns], values)
    while history.redo_label:
        history.redo()
    assert history.project == end != start


def test_keystrokes_are_one_step():
    start = examples.logistic_map()
    history = History(start)
    for m in (2, 3):
        history.record("Change m", replace(start, settings=replace(start.settings, m=m)), "m")
    history.undo()
    assert (history.project, history.undo_label, history.redo_label) == (start, "", "Change m")


def test_names_are_made_unique():
    response = Response("y").adding(
        [Candidate("1", "a"), Candidate("2", "a"), Candidate("3", "f4"), Candidate("4")]
    )
    assert [candidate.name for candidate in response.candidates] == ["a", "a (2)", "f4", "f4 (2)"]


def test_renaming_a_column_touches_only_that_name():
    candidates = [Candidate("1e5*e5 + e5x + exp(e5)")]
    project = project_for(
        {"e5": [1, 2], "e5x": [3, 5], "y": [1, 2]}, "y", candidates, rules="increasing in e5", where="e5 > 0"
    )
    renamed = renaming_column(project, "e5", "u", "K")
    assert renamed.response.candidates[0].text == "1e5*u + e5x + exp(u)"
    assert (renamed.response.rules, renamed.data.row_filter) == (("increasing in u",), "u > 0")
    for bad in ("y", "two words", "1st"):
        with pytest.raises(InputError):
            renaming_column(project, "e5", bad, "")


@pytest.mark.parametrize(
    ("condition", "rows"),
    [("1 < x <= 3", [1]), ("not x > 1", [0]), ('kind = "a b" or x > 3', [0, 3]), ("kind != 'c'", [0, 3]),
     ('kind = ""', []), ('day >= "2024-03-02"', [1, 2, 3])],
)  # fmt: skip
def test_conditions_pick_rows(condition, rows):
    table = read_pasted(
        "x\tkind\tday\n1\ta b\t2024-03-01\n2\tc\t2024-03-02\n\tc\t2024-03-03\n4\td\t2024-03-04\n"
    )
    assert np.flatnonzero(rows_where(table, condition)).tolist() == rows


def test_an_empty_text_cell_meets_no_condition_on_its_text():
    table = table_from_columns({"c": ["A", "", "B"], "or": [1, 2, 3]})
    assert [rows_where(table, text).tolist() for text in ('c != "A"', 'c = ""', "_or > 2")] == [
        [0, 0, 1],
        [0, 1, 0],
        [0, 0, 1],
    ]


def test_a_renamed_column_still_finds_its_test_rows_and_missing_values_add_up():
    columns = {"Shear rate (1/s)": [1, -200, 3], "y": [1, 2, 9999]}
    data = renaming_column(project_for(columns, "y"), "Shear_rate", "g", "Hz").data
    data = with_missing(with_missing(data, "g", [-200]), "y", [9999], everywhere=True)
    values = data.with_test_table(table_from_columns(columns)).table.column("g").values
    np.testing.assert_array_equal(values, [1, np.nan, 3] * 2)
