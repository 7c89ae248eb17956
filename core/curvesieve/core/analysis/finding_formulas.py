"""New candidates from the equation library or a search, and other forms of a candidate that is already there."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.analysis.results import Assessment, Study
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.library import fit_library
from curvesieve.core.fitting.refit import free_constants, round_constants
from curvesieve.core.progress import Progress
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.core.search.search import Found, search

SHOWN = 4
"""So many of a batch of new candidates are drawn at first."""


def study_of(project: Project) -> Study:
    """The rows, ranges, weights and rules of the active response."""
    return analyse(project.with_response(replace(project.response, candidates=()))).study


def library_candidates(
    project: Project, progress: Progress, along: str = ""
) -> tuple[list[Candidate], list[str]]:
    """The library's forms that fit along one input, by default the first, and why the others do not."""
    study, known = study_of(project), {candidate.text for candidate in project.response.candidates}
    axes = study.grid.axes
    if not axes:
        raise InputError("The equation library needs an input. Choose one first (--x).")
    axis = next((axis for axis in axes if axis.name == along), axes[0])
    results = fit_library(study.rows.train, axis, study.weighing.weights, progress, study.scope.columns)
    if not any(result.fit for result in results):
        raise InputError(f"No form of the library could be fitted. {results[0].reason}")
    candidates = [
        Candidate(
            result.text,
            result.name,
            constants=tuple(replace(c, start=result.fit.constants[c.name].value) for c in result.constants),
            note=result.remark,
        )
        for result in results
        if result.fit and result.text not in known
    ]
    return candidates, [
        f"{result.name} does not apply. {result.reason}" for result in results if not result.fit
    ]


def search_for(project: Project, progress: Progress) -> Found:
    """Search with the project's options. Formulas are fitted and chosen on the training rows alone."""
    study = study_of(project)
    rows, axes, weighing = study.rows, study.grid.axes, study.weighing
    if not axes:
        raise InputError("A search needs an input. Choose one first (--x).")
    options = project.settings.search
    return search(
        rows.train, study.evidence, axes, study.rules, weighing.noise, weighing.weights, options, progress
    )


def with_found(
    project: Project, found: Found, earlier: Sequence[Candidate] = ()
) -> tuple[Project, tuple[Candidate, ...]]:
    """The project with a search's formulas in place of its `earlier` ones, and the candidates that they became.

    An earlier one that the user has changed meanwhile stays.
    """
    untouched = set(earlier)
    response = project.response.removing({c.key for c in project.response.candidates if c in untouched})
    known, taken = {c.text for c in response.candidates}, {c.name for c in response.candidates}
    names = (name for number in count(1) if (name := f"found {number}") not in taken)
    texts = [formula.text for formula in found.formulas if formula.text not in known]
    longer = response.adding(
        Candidate(text, next(names), visible=place < SHOWN) for place, text in enumerate(texts)
    )
    return project.with_response(longer), longer.candidates[len(response.candidates) :]


def screened(project: Project, candidates: Sequence[Candidate], progress: Progress) -> list[Candidate]:
    """Those candidates that work on this data, best first, with only the best few visible."""
    response = replace(project.response, candidates=()).adding(candidates)
    quick = replace(project.settings, recurrence=False, cross_validation=False)
    analysis = analyse(replace(project.with_response(response), settings=quick), progress)

    def merit(row: Assessment) -> tuple[bool, bool, float]:
        length = row.parsimony.description_length if row.parsimony else math.nan
        return (
            row.name not in analysis.recommended,
            row.status != "accepted",
            length if length == length else math.inf,
        )

    rows = sorted((row for row in analysis.candidates if not row.error), key=merit)
    return [replace(row.candidate, visible=place < SHOWN) for place, row in enumerate(rows)]


def refitted(row: Assessment, study: Study) -> Candidate:
    """A copy whose numbers are constants to fit, starting from their present values."""
    assert row.model
    formula, constants = free_constants(row.model.formula, study.scope.columns)
    if not constants:
        raise InputError(f"{row.name} has no numbers to refit.")
    return Candidate(formula.text, f"{row.name} refitted", constants=constants)


def rounded(row: Assessment, study: Study) -> Candidate:
    """A copy with as few digits as leave the curve in place."""
    assert row.model
    formula = round_constants(row.model.formula, study.rows.everything, study.grid.axes)
    if formula.text == row.text:
        raise InputError(f"{row.name} needs all the digits that it has.")
    return Candidate(formula.text, f"{row.name} rounded")
