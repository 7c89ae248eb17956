import json

import numpy as np
import pytest

from curvesieve.core.cli.main import main
from curvesieve.core.project.file import open_project


@pytest.fixture
def run(tmp_path, capsys):
    x = np.linspace(1, 10, 60)
    noise = np.random.default_rng(0).normal(size=(2, 60))
    rows = zip(
        x, 1 + 2 * x + noise[0], 12 + noise[1], np.where(x + 2 * noise[1] > 5, "fail", "pass"), strict=True
    )
    file = tmp_path / "data.csv"
    file.write_text("t (s),u,v,state\n" + "\n".join(",".join(map(str, row)) for row in rows))

    def run(*words, status=0):
        assert main(["bayes", str(file), *words]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words and not status else out + err

    return run


def test_json_gives_both_fits_in_the_datas_units(run):
    found = run("--y", "u", "--x", "t (s)", "--train", "t <= 7", "--discover", "threshold", "--json")
    assert (found["n_train"], found["n_test"], found["recommended"]) == (40, 20, "plain")
    assert found["rules"][0]["text"].startswith("if t ")
    assert found["fits"]["plain"]["parameters"]["t"]["mean"] == pytest.approx(2, abs=0.2)
    assert set(found["fits"]["with_rules"]["test"]) == {"mse", "mae", "coverage95"}
    assert found["fits"]["with_rules"]["converged"] is True


def test_repeating_the_response_fits_splines_together(run):
    found = run("--y", "u", "--y", "v", "--x", "t", "--discover", "ordering", "--json")
    assert found["model"] == "spline"
    assert found["rules"][0]["text"].endswith("then u >= v else u <= v")


def test_a_text_column_can_give_the_classes(run):
    words = "--y", "state", "--x", "t", "--class", 'state = "fail"', "--rule", "if t >= 8 then y = 1"
    found = run(*words, "--json")
    assert found["recommended"] == "with_rules"
    assert found["fits"]["plain"]["train"]["roc_auc"] > 0.8
    assert "Confusion matrix" in run(*words)


def test_a_formula_takes_priors_and_can_be_saved(run, tmp_path):
    text = run("--y", "u", "-f", "a + b*t", "--prior", "b=fixed(2.5)", "--save", str(tmp_path / "p.sieve"))
    assert any(line.split()[:3] == ["b", "2.5", "0"] for line in text.splitlines())
    assert open_project(tmp_path / "p.sieve")[0].response.bayes.priors[0].first == 2.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--prior", "slope=normal(0, 1)"], "no parameter 'slope'"),
        (["--prior", "t=normal(0)"], "normal(mean, deviation)"),
        (["--upsample"], "needs --model logistic"),
        (["--discover", "class"], "logistic model"),
        (["--discover", "ordering"], "two or more curves"),
        (["--discover", "threshold", "--discover-on", "v"], "not an input"),
        (["--discover", "threshold", "--grammar", "missing.txt"], "Cannot read the grammar"),
        (["--rule", "incresing"], "Did you mean 'increasing'"),
        (["--discover", "threshold", "--seed", "-1"], "seed"),
    ],
)
def test_unusable_options_exit_with_one_message(run, words, message):
    assert message in run("--y", "u", "--x", "t", *words, status=2)
