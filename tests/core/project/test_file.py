import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from curvesieve.core import InputError, analyse, examples, open_project, save_project
from curvesieve.core.api import project_for
from curvesieve.core.export.summary import summary
from curvesieve.core.project import file
from curvesieve.core.project.view import View
from tests.naive.edits import random_edit

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture
def saved(tmp_path):
    save_project(examples.gasification(), tmp_path / "work.sieve")
    return tmp_path / "work.sieve"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(entries["project.json"])
    change(document)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (entries | {"project.json": json.dumps(document)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("seed", range(4))
def test_an_edited_project_reopens_whole_with_the_same_results(tmp_path, seed):
    rng, project, view = (
        np.random.default_rng(seed),
        examples.gasification(),
        View(selected=(2,), plot="Data"),
    )
    for _ in range(25):
        project = random_edit(rng, project)
    save_project(project, tmp_path / "p.sieve", view)
    again, seen = open_project(tmp_path / "p.sieve")
    assert (again.responses, again.settings, seen) == (project.responses, project.settings, view)
    assert repr(summary(analyse(again))) == repr(summary(analyse(project)))


def test_text_and_missing_cells_survive(tmp_path):
    cells = ["=1+1", "", "línea\nnueva"]
    save_project(project_for({"y": [1, np.nan, 3], "note": cells}, "y"), tmp_path / "p.sieve")
    y, note = open_project(tmp_path / "p.sieve")[0].data.table.columns
    np.testing.assert_array_equal(y.values, [1, np.nan, 3])
    assert note.values.tolist() == cells


def test_the_sample_of_format_1_opens_whole():
    project, view = open_project(Path(__file__).with_name("format_1.sieve"))
    analysis = analyse(project)
    assert (view.plot, project.settings.m, project.settings.search.seed) == ("Residuals", 2, 7)
    assert project.response.rules == ("y >= 0",)
    assert project.response.bayes.seed == 5
    assert project.data.excluded.sum() == 1
    assert project.data.table.column("T").values[0] == 293.15
    assert analysis["line"].model.fit.constants["b"].value == pytest.approx(2)
    assert analysis["pole"].status == "accepted" != analysis["pole"].verdict.status


@pytest.mark.parametrize(
    ("change", "words"),
    [(lambda d: d.update(version=2), "newer CurveSieve"), (lambda d: d.update(format="x"), "not a CurveSieve"),
     (lambda d: d.update(active=9), "damaged"), (lambda d: d.pop("responses"), "damaged"),
     (lambda d: d["settings"].update(points=10**12), "limits"),
     (lambda d: d["responses"][0].update(column="gone"), "no column"),
     (lambda d: d["view"].update(tradeoff=3), "damaged")],
)  # fmt: skip
def test_a_newer_or_altered_project_is_explained(saved, change, words):
    rewrite(saved, change)
    with pytest.raises(InputError, match=words):
        open_project(saved)


def test_a_truncated_foreign_or_oversized_file_is_explained(saved, monkeypatch):
    whole = saved.read_bytes()
    monkeypatch.setattr(file, "MAX_BYTES", 1000)
    for content, words in (
        (whole, "limit"),
        (whole[:-30], "incomplete"),
        (b"t,y\n1,2\n", "not a"),
        (b"", "not a"),
    ):
        saved.write_bytes(content)
        with pytest.raises(InputError, match=words):
            open_project(saved)


def test_a_damaged_byte_is_refused_or_harmless(saved):
    rng, whole, expected = np.random.default_rng(0), saved.read_bytes(), examples.gasification()
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] ^= int(rng.integers(1, 256))
        saved.write_bytes(damaged)
        try:
            project, _ = open_project(saved)
        except InputError:
            continue
        assert project.responses == expected.responses
        assert (project.data.table.column("H2").values == expected.data.table.column("H2").values).all()


@posix_only
@pytest.mark.parametrize(
    ("mishap", "status", "words"),
    [("os.fsync = lambda _: os.kill(os.getpid(), 9)", -signal.SIGKILL if os.name == "posix" else 0, ""),
     ("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", 1, "Cannot write")],
)  # fmt: skip
def test_a_kill_or_a_full_disk_during_a_save_leaves_the_previous_file(saved, mishap, status, words):
    before = saved.read_bytes()
    script = (
        "import os, resource, sys; from curvesieve.core import examples, save_project\n"
        f"project = examples.logistic_map(); {mishap}; save_project(project, sys.argv[1])"
    )
    run = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True, check=False)
    assert run.returncode == status
    assert words in run.stderr
    assert saved.read_bytes() == before
