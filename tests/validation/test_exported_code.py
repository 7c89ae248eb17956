"""Exports give the screen's numbers when the programs they are meant for really run them."""

import os
from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.analysis.assessing import prepare
from curvesieve.core.analysis.models import accuracies
from curvesieve.core.analysis.results import Assessment
from curvesieve.core.analysis.worksheet import Worksheet
from curvesieve.core.export import workbook
from curvesieve.core.export.code.catalogue import formula_code
from curvesieve.core.export.code.handover import hand_over
from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, Name, names
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.response import Candidate
from curvesieve.core.project.view import View
from curvesieve.core.tables.building import table_from_columns
from tests.naive import other_programs
from tests.naive.formulas import random_tree

pytestmark = pytest.mark.validation

X = [-30, -8, -2.5, -1, -0.5, -0.07, -3e-4, 0, 1.37e-7, 0.004, 0.3, 0.5, 1, 1.5, 2, 2.5, 5.3, 8, 30]
POINTS = np.array([(x, X[(7 * i + shift) % len(X)]) for shift in (0, 3, 15) for i, x in enumerate(X)], float)
NAMES = (
    "=1+1",
    "<b>x</b>",
    "*/ x /*",
    '"""',
    r"\input{x}",
    "a\nb",
    "*) x (*",
    "a _",
    "a??/",
    "a\\",
    "coding: x",
    "%{",
)
TRAPS = (
    *(
        "-x^2",
        "2^-x",
        "-2^x",
        "(-2)^3*x",
        "x^-2",
        "x - -z",
        "x*-z",
        "-(x + z)",
        "x/z/3",
        "x - (z - 1)",
        "2^z^2/1e270",
    ),
    *(
        "1/2*x",
        "200*200*200*x",
        "0.1*x + 1e-8",
        "x^(1/3)",
        "x^0",
        "(-2)^(1 + 1)*x",
        "floor(x*1e12)",
        "1/floor(x)",
    ),
    *(
        "1/(1 + exp(-100*x))",
        "1/(1 + exp(40*x))^2",
        "1/(1 + 10^(20*x))",
        "sech(50*x)",
        "tanh(100*x)",
        "exp(-1/x^2)",
    ),
    *(
        "1/(1 + (2/abs(x))^1.3)",
        "1/(1 + abs(x)^-2)",
        "exp(1.5*ln(abs(x)))",
        "x + exp(-1000)",
        "floor(log10(1000 + 0*x))",
    ),
    *(
        "if(x > 0, ln(x), 0)",
        "if(x == 0, 1, sin(x)/x)",
        "if(x > 0 and ln(x) < 1, 1, 2)",
        "if(x < 99, x, 1/0 + ln(-1))",
    ),
    *(
        "if(x < -1, 1, if(x < 0, 2, if(x < 1, sqrt(x), 4)))",
        "if(x > 0, ln(x)*ln(x), 0) + if(x > 1, ln(x), 0)",
    ),
    *(
        "(x < 1) + (z < 1)",
        "if(not (x < 1 or z > 2) and x != z, 1, 2)",
        "min(ln(x), 1)",
        "max(1, sqrt(x))",
        "ln(x) < 1",
    ),
    *(
        "(-0.3)^(1/x)",
        "1/atanh(x)",
        "0.5^(400*x + 11000)",
        "ln(x)^0",
        "1^ln(x)",
        "sign(ln(x))",
        "if(ln(x), 1, 2)",
        "if(not (1 < 2), x, z)",
    ),
    "round(" * 25 + "x" + "*1.3)" * 25,
    "spow(plog(" * 12 + "x" + "), 1.1)" * 12,
    "sin(" * 120 + "x" + ")" * 120,
    " + ".join(f"{1 / k!r}*cos({k}*x)" for k in range(1, 400)),
    "".join(f"if(x < {k / 4 - 10}, {k}, " for k in range(95)) + "z" + ")" * 95,
    " or ".join(f"x == {k}" for k in range(40)),
)
RUNNERS = {
    "Python": other_programs.run_python,
    "C": other_programs.run_c,
    "Fortran": other_programs.run_fortran,
    "MATLAB": other_programs.run_octave,
    "VBA": other_programs.run_vba,
    "Structured Text": other_programs.simulate_structured_text,
}


@pytest.fixture(scope="module")
def analysis():
    """One candidate for every function, then the traps, then random formulas. None needs a proof here."""
    x, z = Name("x"), Name("z")
    texts = [to_text(Call(name, (x, z, Call("+", (x, z)))[: f.arity])) for name, f in FUNCTIONS.items()]
    rng = np.random.default_rng(int(os.environ.get("EXPORT_SEED", 1)))
    texts += [*TRAPS, *(to_text(random_tree(rng, 3)) for _ in range(int(os.environ.get("EXPORT_TREES", 15))))]
    table = table_from_columns({"x": POINTS[:, 0], "z": POINTS[:, 1], "y": POINTS.sum(1)}, "points")
    empty = analyse(make_project(Dataset.of(table), "y", ["x", "z"]))
    rows = []
    for key, text in enumerate(texts):
        both = text if list(names(parse(text)).keys() & {"x", "z"})[1:] else f"({text})*(1 + 0*x*z)"
        candidate = Candidate(both, f"{NAMES[key % len(NAMES)]} {key} {NAMES[key % 11]}", key)
        row = prepare(Assessment(candidate), Worksheet(), empty.study, Progress())
        assert row.model, row.error
        rows.append(replace(row, train=accuracies(row.model, empty.study.rows, False)[0]))
    return replace(empty, candidates=tuple(rows))


@pytest.fixture(scope="module")
def handovers(analysis):
    return [hand_over(analysis, row) for row in analysis.candidates]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("programs")


def differences(row, found, tolerance=1e-11):
    """Where the screen has a number the export must have it, and where it has none the export must have none."""
    wanted = evaluate(row.model.program, {"x": POINTS[:, 0].copy(), "z": POINTS[:, 1].copy()})
    with np.errstate(invalid="ignore"):
        close = np.abs(found - wanted) <= tolerance * np.abs(wanted) + 1e-13 * (len(row.text) > 30) + 1e-60
    wrong = np.flatnonzero(~np.where(np.isfinite(wanted), close, ~np.isfinite(found)))
    return [f"{row.text[:90]} at {POINTS[i]}: {found[i]!r}, not {wanted[i]!r}" for i in wrong[:1]]


@pytest.mark.parametrize("language", RUNNERS)
def test_code_gives_the_screens_numbers_passes_its_check_and_guards_its_range(language, handovers, folder):
    sources = [formula_code(handover, language).text for handover in handovers]
    found = RUNNERS[language](sources, POINTS, folder)
    problems = []
    for handover, (*values, is_checked, is_guarded) in zip(handovers, found, strict=True):
        problems += differences(handover.row, np.array(values))
        if not (is_checked and is_guarded):
            problems.append(f"{handover.row.text[:90]}: check {is_checked}, guard {is_guarded}")
    assert not problems, "\n".join(problems)


def test_libreoffice_recalculates_the_workbook_to_the_screens_numbers(
    analysis, handovers, folder, monkeypatch
):
    monkeypatch.setattr(workbook, "MAX_FORMULAS", len(handovers))
    monkeypatch.setattr(workbook, "CURVE_POINTS", 11)
    monkeypatch.setattr(workbook, "hand_over", lambda _, row: handovers[row.candidate.key])
    workbook.write_workbook(folder / "book.xlsx", analysis, View())
    sheets = other_programs.recalculated(folder / "book.xlsx", folder)

    def numbers(sheet, name):
        column = sheets[sheet][0].index(name)
        return np.array([line[column] if line[column] != "" else np.nan for line in sheets[sheet][1:]], float)

    problems = [line for row in analysis.candidates for line in differences(row, numbers("Data", row.name))]
    assert not problems, "\n".join(problems)
    scores = {line[0]: line[2:4] for line in sheets["Summary"]}
    for row in analysis.candidates:
        if (
            1e-6 < row.train.mse < 1e100
            and row.train.pcc == row.train.pcc
            and row.candidate.key < len(FUNCTIONS)
        ):
            assert scores[row.name] == pytest.approx([row.train.mse, row.train.pcc], rel=1e-9, abs=1e-12)
    for sheet in ("Calculator", "Curves"):
        total = analysis.candidates[0].name
        np.testing.assert_allclose(numbers(sheet, total), numbers(sheet, "x") + numbers(sheet, "z"))
    assert [line[0] for line in sheets["Candidates"][1:]] == [row.name for row in analysis.candidates]
