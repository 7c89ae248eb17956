"""New candidates from the equation library or a search, and other forms of a candidate that is already there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.results import Assessment, Study
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.library import adapt, forms, objection
from curvesieve.core.fitting.refit import free_constants, round_constants
from curvesieve.core.progress import Progress
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.core.search.search import Found, search

SHOWN = 4
"""So many of a batch of new candidates are drawn at first."""


def library_candidates(
    project: Project, analyser: Analyser, progress: Progress, along: str = ""
) -> tuple[list[Candidate], list[str]]:
    """The library's forms that fit along one input, best first, and why the others do not.

    The input is by default the first. `analyser` keeps the results for when the candidates are added.
    """
    tried, reasons = [], {}
    with analyser.aside() as other:
        study = other.study(project)
        if not (axes := study.grid.axes):
            raise InputError("The equation library needs an input. Choose one first (--x).")
        axis = next((axis for axis in axes if axis.name == along), axes[0])
        for form in forms():
            try:
                formula, bounds = adapt(form, axis, study.rows.train, study.scope.columns)
                tried.append(Candidate(formula.text, form.name, constants=bounds, note=form.remark))
            except InputError as error:
                reasons[form.name] = str(error)
        response = replace(project.response, candidates=()).adding(tried)
        quick = replace(project.settings, recurrence=False, cross_validation=False)
        analysis = other.analyse(replace(project.with_response(response), settings=quick), progress)
    for row in analysis.candidates:
        fit = row.model and row.model.fit
        reasons[row.name] = objection(fit, row.candidate.constants or ()) if fit else str(row.error)
    if all(reasons.values()):
        raise InputError(f"No form of the library could be fitted. {reasons[forms()[0].name]}")
    known = {candidate.text for candidate in project.response.candidates}
    rows = [row for row in analysis.candidates if not reasons[row.name] and row.candidate.text not in known]
    rows.sort(key=lambda r: (r.name not in analysis.recommended, r.status != "accepted", r.length_to_sort_by))
    return [replace(row.candidate, visible=place < SHOWN) for place, row in enumerate(rows)], [
        f"{form.name} does not apply. {reasons[form.name]}" for form in forms() if reasons[form.name]
    ]


def search_for(project: Project, analyser: Analyser, progress: Progress) -> Found:
    """Search with the project's options. Formulas are fitted and chosen on the training rows alone."""
    with analyser.aside() as other:
        study = other.study(project)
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
