import math
from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core import InputError, analyse, examples, fit, score
from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.api import project_for
from curvesieve.core.export.summary import summary
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables.reading import read_pasted
from tests.naive.edits import random_edit

X = np.arange(1.0, 13.0)
LINE = {"x": X, "y": 2 * X + 0.1 * (-1) ** X, "z": X % 3}


def test_editing_one_formula_recomputes_one_row_and_a_new_m_keeps_the_verdicts():
    analyser, project = Analyser(), examples.gasification()
    before = analyser.analyse(project)
    edited = project.with_response(project.response.changing(project.response.candidates[1].retyped("t/70")))
    after = analyser.analyse(edited)
    assert [a is b for a, b in zip(before.candidates, after.candidates, strict=True)] == [
        True,
        False,
        True,
        True,
    ]
    wider = analyser.analyse(replace(edited, settings=replace(edited.settings, m=2)))
    assert wider["H2 1"].verdict is after["H2 1"].verdict
    assert wider["H2 1"].entropy != after["H2 1"].entropy


def test_removed_formulas_come_back_without_being_worked_out_again():
    analyser, project = Analyser(), examples.gasification()
    before = analyser.analyse(project)
    assert len(analyser.analyse(project.with_response(project.response.removing({1, 3}))).candidates) == 2
    assert analyser.analyse(project).candidates == before.candidates


def test_remembered_results_equal_fresh_ones_through_random_edits():
    rng, analyser, project = np.random.default_rng(3), Analyser(), examples.gasification()
    for _ in range(60):
        project = random_edit(rng, project)
        assert repr(summary(analyser.analyse(project))) == repr(summary(analyse(project)))


def test_a_cancelled_analysis_leaves_nothing_wrong_behind():
    analyser, project, progress = Analyser(), examples.gasification(), Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        analyser.analyse(project, progress)
    assert summary(analyser.analyse(project))["recommended"] == summary(analyse(project))["recommended"]


def test_a_fit_remembers_its_file_for_reloading(tmp_path):
    (path := tmp_path / "line.csv").write_text("x,y\n1,2\n2,4.1\n3,5.9\n")
    assert fit(path, "y", "a*x").project.data.sources[0].path == str(path.resolve())


def test_one_bad_formula_does_not_stop_the_rest():
    rows = score(LINE, "y", ["2*x", "2*(", "9^9^9^9", "ln(x - 3)", "3"]).candidates
    assert [bool(row.error) for row in rows] == [False, True, False, False, False]
    assert math.isnan(rows[2].train.mse)
    assert "3 of 12 rows" in rows[3].train.reasons["mse"]
    assert "x = 1" in rows[3].entropy.reason
    assert (rows[4].entropy.apen, rows[4].entropy.sampen) == (0, 0)


def test_all_formulas_are_scored_on_the_same_rows():
    analysis = score({**LINE, "z": np.where(X > 10, np.nan, X)}, "y", ["2*x", "2*z"])
    assert [row.train.n for row in analysis.candidates] == [10, 10]
    assert analysis.study.rows.incomplete == 2


def test_with_several_inputs_the_worst_entropy_is_shown():
    row = score(LINE, "y", "x + sin(40*z)").candidates[0]
    assert row.entropy_along == "z"


@pytest.mark.parametrize(
    ("formulas", "names", "words"),
    [(["2*x", "x + x"], ("f1", "f2"), "neither the data nor the entropy"), (["2*x", "2.2*x"], ("f1",), "fits best"),
     (["13"], (), "explains"), (["2*x + 1e-6/(x - 3.5)"], (), "no formula is proven sound")],
)  # fmt: skip
def test_recommendation(formulas, names, words):
    recommendation = score(LINE, "y", formulas).recommendation
    assert recommendation.names == names
    assert words in recommendation.sentence


def test_the_sentence_admits_misfit_beyond_the_replicate_noise():
    x = np.repeat(X, 3)
    data = {"x": x, "y": x**1.3 + np.tile([-0.01, 0, 0.01], 12)}
    assert "replicate noise" in score(data, "y", "2*x").recommendation.sentence
    assert "though" not in score(data, "y", "x^1.3").recommendation.sentence


def test_data_that_spans_decades_is_judged_by_relative_error():
    y = np.exp(X) * (1 + 0.01 * (-1) ** X)
    analysis = fit({"x": X, "y": y}, "y", {"right": "a*exp(x)", "offset": "1.0077*exp(x) + 60"})
    assert analysis.study.weighing.kind == "relative"
    assert analysis.recommendation.names == ("right",)


def test_predictions_are_ranked_only_against_series_on_the_same_points():
    data = {**LINE, "p": 2 * X, "q": 2 * X + 3 * (-1) ** X, "short": np.where(X > 3, 2 * X, np.nan)}
    candidates = [
        Candidate("2*x"),
        *(Candidate(name, name, is_prediction=True) for name in ("p", "q", "short")),
    ]
    analysis = analyse(project_for(data, "y", candidates, r=1.0, recurrence=True))
    assert sorted(analysis.ranks.values()) == [1, 1, 1, 2]
    assert analysis["short"].train.n == 9
    assert analysis["p"].status == "undecided"
    assert analysis["p"].recurrence.recurrence_rate > 0


@pytest.mark.parametrize(
    ("options", "words"),
    [({"test": {"x": [1], "w": [2]}}, "No test row has a number for 'y'"), ({"test": {"w": [2]}}, "none of the"),
     ({"train": "x > 99"}, "No training row"), ({"train": "x + 1"}, "no condition"), ({"x": "y"}, "both"),
     ({"ranges": {"x": (5, 5)}}, "empty"), ({"points": 10**12}, "limits"), ({"step": 1e-12}, "limits"),
     ({"m": 0}, "template"), ({"rules": "rising"}, "In the rule"), ({"weights": "sd:z"}, "positive")],
)  # fmt: skip
def test_unusable_choices_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        score(LINE, "y", "2*x", **options)


def test_a_test_file_in_other_units_is_refused():
    with pytest.raises(InputError, match="°C, but in K"):
        score({"t (°C)": X, "y": X}, "y", "t", test={"t (K)": X, "y": X})


def test_a_test_files_ambiguous_column_matters_only_when_it_is_used():
    test = read_pasted("X\ty\tz\n1\t2\t1,234\n2\t4\t2,345\n")
    assert score(LINE, "y", "2*x", test=test).candidates[0].test.mse == 0
    with pytest.raises(InputError, match="1,234"):
        score(LINE, "y", "2*z", test=test)


def test_a_column_typed_as_in_its_header_becomes_an_input():
    (row,) = score({"CO₂": X, "z": X % 3, "y": 2 * X}, "y", "2*CO₂").candidates
    assert row.train.mse == 0
