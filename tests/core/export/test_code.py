import json
import re
import sys
import zipfile

import numpy as np
import pytest

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.cli.main import main
from curvesieve.core.examples import gasification
from curvesieve.core.export.code.catalogue import CODE_SUFFIXES, EXCEL, LANGUAGES, formula_code
from curvesieve.core.export.code.excel import MAX_LENGTH, Excel
from curvesieve.core.export.code.handover import hand_over
from curvesieve.core.export.code.stand_ins import STAND_INS
from curvesieve.core.export.code.steps import applied
from curvesieve.core.formulas.compounds import written_out
from curvesieve.core.formulas.functions import FUNCTIONS, PRIMITIVES
from curvesieve.core.formulas.parser import template
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.file import save_project
from curvesieve.core.project.project import Settings
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables.building import table_from_columns
from tests.naive.other_programs import run


def handed_over(text, inputs=("x",), response="y", name="f"):
    x = np.linspace(1, 2, 5)
    table = table_from_columns({**dict.fromkeys(inputs, x), response: 3 * x}, "made up")
    project = make_project(
        Dataset.of(table), response, inputs, [Candidate(text, name)], settings=Settings(points=50)
    )
    analysis = analyse(project)
    return hand_over(analysis, analysis.candidates[0])


@pytest.fixture(scope="module")
def example():
    return analyse(gasification())


@pytest.mark.parametrize("make", [Excel, *(make for name, (_, make) in LANGUAGES.items() if name != "LaTeX")])
def test_every_primitive_has_a_spelling_or_a_stand_in(make):
    language = make()
    known = {"negate", *language.signs, *language.functions, *STAND_INS}
    known |= {*getattr(language, "own_helpers", ()), *getattr(language, "statements", ())}
    assert {primitive.name for primitive in PRIMITIVES} <= known


@pytest.mark.parametrize("name", STAND_INS)
def test_stand_ins_are_exact_over_many_decades(name):
    sizes = np.concatenate(
        [np.geomspace(1e-200, 1e100, 3000), np.linspace(0, 26, 3000), 1 + np.geomspace(1e-9, 1, 99)]
    )
    a = np.concatenate([sizes, -sizes])
    tree = written_out(template(STAND_INS[name]), (), STAND_INS)
    found = evaluate(assemble(tree, ["a", "b"]), {"a": a, "b": 0.5})
    wanted = applied(name, *(a, 0.5)[: FUNCTIONS[name].arity])
    np.testing.assert_allclose(found[np.isfinite(wanted)], wanted[np.isfinite(wanted)], 5e-13, 1e-300)


def test_the_quartic_needs_many_digits_and_a_line_few(example):
    quartic, line = (
        hand_over(example, example["H2 quartic"]).precision,
        handed_over("3*x + 0.123456").precision,
    )
    assert quartic.digits >= 7
    assert quartic.change_at_four > 1
    assert not quartic.is_single_enough
    assert (line.digits, line.is_single_enough) == (3, True)


@pytest.mark.parametrize("language", [EXCEL, *LANGUAGES])
def test_code_states_the_verdict_the_units_and_the_precision(example, language):
    code = formula_code(hand_over(example, example["H2 2"]), language)
    text = " ".join(code.notes) if language == EXCEL else code.text
    for words in (
        "REJECTED",
        "915",
        "H2 (%)",
        "C), from 750 to 1100",
        "significant digit",
        "32-bit",
        "Check:",
    ):
        assert words in text


def test_awkward_names_become_distinct_identifiers_that_compile(tmp_path):
    inputs = (
        "T",
        "t",
        "end",
        "double",
        "lambda",
        "Δp",
        "温度",
        "v1",
        "exp_",
        "np",
        "result",
        "pow",
        "n" * 70,
    )
    handover = handed_over(" + ".join(f"round({name})^1.5" for name in inputs), inputs, "Größe", '*/ """')
    for suffix, language in CODE_SUFFIXES.items():
        (tmp_path / f"f{suffix}").write_text(formula_code(handover, language).text, "utf-8")
    assert all((tmp_path / name).read_bytes().isascii() for name in ("f.bas", "f.st"))
    assert "reproduced" in run(sys.executable, "f.py", folder=tmp_path)
    run("gcc", "-Wall", "-Werror", "-fsyntax-only", "f.c", folder=tmp_path)
    run("gfortran", "-Wall", "-Werror", "-std=f2008", "-fsyntax-only", "f.f90", folder=tmp_path)


def test_nested_compounds_grow_no_faster_than_the_formula():
    handover = handed_over("pdiv(1, spow(cbrt(round(" * 60 + "x" + ")), 2))" * 60)
    assert all(len(formula_code(handover, language).text) < 80_000 for language in (EXCEL, *LANGUAGES))
    assert max(map(len, formula_code(handover, EXCEL).text.split("\t"))) <= MAX_LENGTH


def test_excel_gets_the_users_separators_and_keeps_its_minus_outside_the_power():
    text = formula_code(handed_over("-x^2 + min(x, 1.5)"), EXCEL, ",").text
    assert text == "=IF(OR(COUNT(A2)<1;A2<1;A2>2);NA();-(A2^2)+MIN(A2;1,5))"


def test_latex_holds_users_text_only_as_text():
    text = formula_code(
        handed_over("0.30000000000000004*x", response=r"y [\input{x}%]", name="a\n\\input{x}"), "LaTeX"
    ).text
    assert r"\input" not in re.sub("(?m)^%.*", "", text)
    assert "0.30000000000000004" in text.partition(r"\begin")[2]


def test_the_command_writes_every_kind_of_file(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_project(gasification(), "p.sieve")
    for suffix in (".csv", ".xlsx", ".json", *CODE_SUFFIXES):
        assert main(["export", "p.sieve", "--to", f"model{suffix}"]) == 0
    assert json.loads((tmp_path / "model.json").read_text())["recommended"] == ["H2 quartic"]
    assert "function result = model(t)" in (tmp_path / "model.m").read_text("utf-8")
    with zipfile.ZipFile("model.xlsx") as book:
        assert "t (°C)" in book.read("xl/charts/chart1.xml").decode()
    assert main(["export", "p.sieve", "--to", "model.py", "--candidate", "H2 2"]) == 0
    assert "REJECTED" in capsys.readouterr().out
    for wrong in (["--to", "a.doc"], ["--to", "a.c", "--candidate", "none"], ["--to", "missing/a.c"]):
        assert main(["export", "p.sieve", *wrong]) == 2
