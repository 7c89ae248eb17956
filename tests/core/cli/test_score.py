import json
import subprocess
import sys

import pytest

from curvesieve.core.cli.main import main
from curvesieve.core.examples import EXAMPLES

H2 = [str(EXAMPLES / "gasification.csv"), "--y", "H2 (%)", "--train", "run = 0"]


@pytest.fixture
def run(capsys):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


def test_json_is_strict_ordered_and_names_each_problem(run):
    printed = run(
        "score",
        *H2,
        "-f",
        "-t/70",
        "--formulas",
        EXAMPLES / "gasification_h2.txt",
        "-f",
        "9^9^9^9",
        "-f",
        "2t",
    )
    rows = printed["candidates"]
    assert [row["name"] for row in rows] == ["f1", "H2 1", "H2 2", "H2 3", "f5", "f6"]
    assert (rows[0]["train"]["n"], rows[0]["test"]["n"]) == (6, 18)
    assert rows[2]["findings"][0]["at"]["t"] == pytest.approx(915.011, abs=1e-3)
    assert (rows[4]["train"]["mse"], rows[4]["apen"], rows[4]["entropy_rank"]) == (None, None, None)
    assert "2*t" in rows[5]["error"]
    assert printed["recommended"] == []


def test_a_fitted_formula_scores_the_same_when_passed_back(run):
    (fitted,) = run("fit", *H2, "-f", "ln(H2) = a + b*t + c*t^2", "--start", "a=1", "--bound", "c=:0")[
        "candidates"
    ]
    (again,) = run("score", *H2, "-f", fitted["formula"])["candidates"]
    assert set(fitted["constants"]) == {"a", "b", "c"}
    assert (again["train"], again["apen"]) == (fitted["train"], fitted["apen"])


def test_refit_and_the_library(run):
    rows = run("fit", *H2, "-f", "1.5 + 0.02*t", "--refit", "--library", "--cross-validate")["candidates"]
    assert rows[0]["train"]["mse"] < 4 < rows[0]["cv_mse"]
    assert len(rows) > 25


def test_a_search_with_a_seed_and_a_budget_repeats(run):
    first, second = (run("search", *H2, "--x", "t", "--seed", 1, "--evaluations", 1500) for _ in range(2))
    assert first == second
    assert first["recommended"]


def test_a_saved_project_runs_to_the_same_json(run, tmp_path):
    options = (
        "--rule",
        "y <= 100",
        "--range",
        "t=700:1100",
        "--step",
        "0.1",
        "--m",
        "2",
        "--compute",
        "T=t+273.15",
    )
    scored = run("score", *H2, "-f", "t/70", "-f", "T/90", *options, "--save", tmp_path / "p.sieve")
    assert run("run", tmp_path / "p.sieve") == scored


def test_the_readable_table_ends_with_the_recommendation(capsys):
    assert main(["score", *H2, "-f", "16 - (t - 930)^2/6000"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("Trust “f1”")


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--y", "h2"], "Did you mean 'H2'"), (["--points", "1e12"], "limits"), (["--points", "nan"], "limits"),
     (["--range", "t=9"], "needs a number"), (["--range", "t=nan:1"], "finite"), (["--step", "0"], "positive"),
     (["--r", "-1"], "tolerance"), (["--threshold", "x=1"], "no threshold"), (["--formulas", "none.txt"], "none.txt")],
)  # fmt: skip
def test_unusable_input_gives_status_2_and_one_message(capsys, options, words):
    assert main(["score", *H2, "-f", "t", *options]) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert not printed.out


def test_the_command_line_never_loads_qt():
    script = (
        "import sys; from curvesieve.core.cli.main import main; main(); assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, "score", *H2, "-f", "t"], check=True, capture_output=True)


def test_a_saved_formula_is_used(run, tmp_path):
    run(
        "score",
        *H2,
        "-f",
        "16 - (t - 900)^2/10000",
        "--threshold",
        "turns_between=3",
        "--save",
        tmp_path / "p.sieve",
    )
    used = run("use", tmp_path / "p.sieve", "--candidate", "f1", "--at", "t=1200")
    assert (used["value"], used["outside"], used["maximum"]["value"]) == (7, ["t"], pytest.approx(16))
    assert run("use", tmp_path / "p.sieve", "--candidate", "f1", "--target", 15)["solutions"][
        "values"
    ] == pytest.approx([800, 1000])
    assert (
        run("use", tmp_path / "p.sieve", "--candidate", "f1", "--predict", H2[0], "--to", tmp_path / "y.csv")[
            "rows_outside"
        ]
        == 0
    )


def test_saving_never_replaces_a_data_file(tmp_path):
    (data := tmp_path / "d.csv").write_text("x,y\n1,2\n2,4\n3,7\n")
    assert main(["score", str(data), "--y", "y", "-f", "2*x", "--save", str(data)]) == 2
    assert data.read_text().startswith("x,y")
