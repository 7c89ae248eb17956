"""Random edits of the gasification example, each of which leaves it usable."""

from dataclasses import replace

import numpy as np

from curvesieve.core.analysis.analyser import check_project
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.project import data_edits
from curvesieve.core.project.column_edits import renaming_column
from curvesieve.core.project.response import Candidate, Overruling, Range
from curvesieve.core.verdicts.thresholds import Thresholds


def random_edit(rng, project):
    response, data, x = project.response, project.data, project.response.inputs[0]
    one, row, number = (
        response.candidates[rng.integers(len(response.candidates))],
        rng.integers(24),
        rng.uniform(1, 2),
    )

    def with_response(**changes):
        return project.with_response(replace(response, **changes))

    edits = [
        lambda: project.with_response(response.adding([Candidate(f"{number}*ln({x})")])),
        lambda: project.with_response(
            response.adding([Candidate(f"a + b*{x}", constants=(Constant("b", low=0.0),))])
        ),
        lambda: project.with_response(response.changing(one.retyped(f"{x}/{70 * number}"))),
        lambda: project.with_response(
            response.changing(replace(one, overruling=Overruling(True, "=1+1 <b>")))
        ),
        lambda: project.with_response(response.removing({one.key} if response.candidates[1:] else ())),
        lambda: project.with_response(response.with_range(Range(x, 500 * number, None, bool(row % 2)))),
        lambda: with_response(rules=(f"y <= {10 * number}",)),
        lambda: with_response(weights=str(rng.choice(["auto", "relative"]))),
        lambda: replace(
            project, settings=replace(project.settings, thresholds=Thresholds(number / 20, turns_between=3.0))
        ),
        lambda: replace(project, active=1 - project.active),
        lambda: replace(
            project, settings=replace(project.settings, points=int(1000 * number), m=int(row % 2 + 1))
        ),
        lambda: replace(project, data=data_edits.with_excluded(data, np.array([row]), True)),
        lambda: replace(project, data=data_edits.with_test_rows(data, np.array([row]), False)),
        lambda: replace(
            project, data=data_edits.with_cells(data, response.column, int(row), f"{10 * number}")
        ),
        lambda: replace(project, data=data_edits.with_computed(data, f"T (K) = {x} + {number}")),
        lambda: renaming_column(project, x, f"θ{row}", "°C"),
    ]
    try:
        edited = edits[rng.integers(len(edits))]()
        check_project(edited)
    except InputError:
        return project
    return edited
