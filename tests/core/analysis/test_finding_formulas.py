from dataclasses import replace

import numpy as np
import pytest

from curvesieve.core import analyse
from curvesieve.core.analysis import models
from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.finding_formulas import library_candidates, search_for
from curvesieve.core.api import project_for
from curvesieve.core.export.summary import summary
from curvesieve.core.progress import Progress
from curvesieve.core.project.response import Range
from curvesieve.core.search.options import SearchOptions

T = np.linspace(20, 120, 24)
PEAK = 10 + 6 * np.exp(-(((T - 60) / 20) ** 2)) + np.random.default_rng(0).normal(0, 0.1, 24)


@pytest.mark.parametrize(
    ("header", "t", "y", "form", "reason"),
    [("t (bar)", T - 50, -T, "Arrhenius", "is in bar"), ("t", T - 50, -T, "Logarithm", "no finite value"),
     ("t", T, PEAK, "Ergun", "negative"), ("t", T - 50, T, "Eyring", "absolute")],
)  # fmt: skip
def test_forms_that_do_not_apply_say_why(header, t, y, form, reason):
    found, skipped = library_candidates(project_for({header: t, "y": y}, "y"), Analyser(), Progress())
    assert form not in [candidate.name for candidate in found]
    assert reason in next(note for note in skipped if note.startswith(f"{form} does not"))


def test_the_library_comes_best_first_and_is_fitted_only_once(monkeypatch):
    project, analyser = project_for({"t": T, "y": PEAK}, "y"), Analyser()
    found = library_candidates(project, analyser, Progress())[0]
    assert found[0].name == "Gaussian with baseline"
    project = project.with_response(project.response.adding(found))
    fresh = summary(analyse(project))
    monkeypatch.delattr(models, "fit")
    assert repr(summary(analyser.analyse(project))) == repr(fresh)


def test_a_search_takes_a_logarithmic_range_inside_data_that_reaches_zero():
    project = project_for({"t": T - 20, "y": 2 * T}, "y")
    project = project.with_response(project.response.with_range(Range("t", 1.0, None, True)))
    project = replace(project, settings=replace(project.settings, search=SearchOptions(evaluations=300)))
    assert search_for(project, Analyser(), Progress()).formulas
