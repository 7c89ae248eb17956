"""Every feature on small, awkward data: it gives a result or an `InputError`, and nothing else.

`python -m tests.core.test_odd_projects FIRST LAST` tries many more seeds.
"""

import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from curvesieve.core import InputError, analyse
from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.bayes_case import accepting_best, fit_bayes
from curvesieve.core.analysis.finding_formulas import library_candidates, refitted, rounded, search_for
from curvesieve.core.analysis.using import used_axes
from curvesieve.core.export.code.catalogue import write_code
from curvesieve.core.export.code.handover import hand_over
from curvesieve.core.export.report import make_report
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.progress import Progress
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.choices import make_dataset, make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Settings
from curvesieve.core.project.response import Candidate, Range
from curvesieve.core.project.view import View
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.verdicts.extremes import extremes, solve

FORMULAS = ["2*x + 1", "1/x", "ln(x)", "7", "x^x", "a*x + b", "a*exp(b*x)", "x*z", "sqrt(x - z)", "a + b*z/x"]
RULES = ["increasing in x", "y >= 0", "convex in x", "if x > 1 then y <= 3", "turning points in x <= 1"]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def odd_column(rng, rows, like=None):
    steps = np.arange(float(rows))
    shapes = [steps, steps + 1, -steps, steps - rows // 2, steps // 3, steps % 2, 0 * steps + 3, 0 * steps]
    shapes += [
        np.geomspace(1e-3, 1e4, rows),
        rng.normal(size=rows),
        1e9 + steps,
        np.where(steps == 1, 1e6, steps),
    ]
    if like is not None:
        shapes += [2 * like + 1, np.abs(like) ** 0.5, like * rng.normal(1, 0.05, rows)] * 3
    values = pick(rng, shapes) * pick(rng, [1, 1, 1, 1, 1, 1e-12, 1e12])
    return np.where(rng.random(rows) < pick(rng, [0, 0, 0, 0.2]), np.nan, values)


def odd_project(rng):
    rows = pick(rng, [1, 2, 3, 5, 8, 12, 40, 150])
    x = odd_column(rng, rows)
    table = table_from_columns({"x": x, "z": odd_column(rng, rows, x), "y": odd_column(rng, rows, x)})
    data = make_dataset(Dataset.of(table), train=pick(rng, ["", "", "", "z <= 2", "x > 0"]))
    texts = rng.choice(FORMULAS, 3)
    project = make_project(
        data,
        "y",
        pick(rng, [["x"], ["x", "z"]]),
        [Candidate(str(text), constants=()) for text in texts],
        rules=list(map(str, rng.choice(RULES, pick(rng, [0, 0, 1, 2])))),
        settings=Settings(501, recurrence=True, cross_validation=True, search=SearchOptions(evaluations=300)),
        weights=pick(rng, ["auto"] * 5 + ["relative", "replicates", "weight:z", "sd:z"]),
    )
    ends = pick(
        rng,
        [(None, None)] * 4 + [(0.5, None), (0.5, 2.0), (-5.0, 0.0), (1e-9, 1e9), (1e3, 2e3), (1.0, 1e300)],
    )
    chosen = Range("x", *ends, pick(rng, [None, None, True]) if ends[0] else None)
    return project.with_response(project.response.with_range(chosen))


def features(rng, folder):
    project, progress = odd_project(rng), Progress()
    analysis = analyse(project)
    view = View(selected=(1,), y_logarithmic=rng.random() < 0.3, colour_by=pick(rng, ["", "z"]))
    yield from (partial(plot, analysis, view, progress) for plot in PLOTS.values())
    yield partial(make_report, analysis, view, progress)
    yield partial(write_workbook, folder / "book.xlsx", analysis, view, analysis.candidates, progress)
    for row in (row for row in analysis.candidates if row.model):
        axes, formula = used_axes(analysis, row), row.model.formula
        yield partial(extremes, formula, axes, progress)
        yield from (partial(solve, formula, axis, {"x": 1.0, "z": 0.0}, 2.0) for axis in axes[:1])
        yield from (partial(derive, row, analysis.study) for derive in (refitted, rounded))
        yield lambda row=row: write_code(folder / "formula.c", hand_over(analysis, row))
    yield partial(search_for, project, Analyser(), progress)
    if rng.random() < 0.3:
        yield partial(library_candidates, project, Analyser(), progress)
    models = [{"model": "linear"}, {"model": "spline"}, {"model": "logistic", "class_condition": "y > 2"}]
    bayesian = with_bayes(project, **pick(rng, [*models, {"model": "formula", "formula": "a*x^b"}]))
    yield lambda: fit_bayes(accepting_best(bayesian)[0] if rng.random() < 0.3 else bayesian)


@pytest.mark.parametrize("seed", range(12))
def test_awkward_data_gives_results_or_plain_refusals(seed, tmp_path):
    rng, done = np.random.default_rng(seed), 0
    while not done:
        with suppress(InputError):
            for feature in features(rng, tmp_path):
                with suppress(InputError):
                    feature()
                    done += 1
    assert done >= len(PLOTS)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(int(sys.argv[1]), int(sys.argv[2])):
            try:
                test_awkward_data_gives_results_or_plain_refusals(number, Path(scratch))
            except Exception:
                print(f"Seed {number}: {traceback.format_exc(-4)}", flush=True)
