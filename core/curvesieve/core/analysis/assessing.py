"""One candidate's row, recomputing only the parts whose inputs have changed."""

from dataclasses import replace

from curvesieve.core.analysis.models import accuracies, build_model, predictions, settings_for
from curvesieve.core.analysis.results import Assessment, Model, Study
from curvesieve.core.analysis.series import dense_values, predicted_series, worst_entropy
from curvesieve.core.analysis.worksheet import Worksheet
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.cross_validation import cross_validate
from curvesieve.core.metrics.description_length import Parsimony, parsimony
from curvesieve.core.metrics.entropy import entropies
from curvesieve.core.metrics.recurrence import recurrence
from curvesieve.core.progress import Progress
from curvesieve.core.project.response import Candidate
from curvesieve.core.verdicts.judge import judge
from curvesieve.core.verdicts.verdict import Verdict

_NOT_PROVABLE = Verdict("undecided", (), "Predictions made elsewhere say nothing between their own points.")


def typed(candidate: Candidate) -> object:
    """All of a candidate that its results depend on."""
    return candidate.text, candidate.is_prediction, candidate.import_error, candidate.constants


def prepare(row: Assessment, sheet: Worksheet, study: Study, progress: Progress) -> Assessment:
    """The row with its model, which is enough to draw the curve, or with its error."""
    candidate = row.candidate

    def build() -> Model | InputError:
        try:
            return build_model(candidate, study, progress)
        except InputError as error:
            return error.with_traceback(None)

    sheet.formula = typed(candidate)
    model = sheet.part("model", (sheet.formula, study.weighing, study.scope), build)
    return (
        Assessment(candidate, model) if isinstance(model, InputError) else Assessment(candidate, None, model)
    )


def score(row: Assessment, sheet: Worksheet, study: Study, progress: Progress) -> Assessment:
    """The row with its accuracy, entropy and verdict."""
    model, rows, grid = row.model, study.rows, study.grid
    if model is None:
        return row
    is_prediction = row.candidate.is_prediction
    train, test = sheet.part("accuracy", model, lambda: accuracies(model, rows, is_prediction))
    if is_prediction:
        values, series = predicted_series(rows, row.text)
        entropy = entropies(values, grid.m, None, progress, r_factor=grid.r_factor)
        return replace(row, train=train, test=test, entropy=entropy, series=series, verdict=_NOT_PROVABLE)
    entropy, along = sheet.part("entropy", (model, grid), lambda: worst_entropy(model, grid, progress))
    verdict = sheet.part(
        "verdict",
        (model, study.evidence, study.rules),
        lambda: judge(model.formula, study.evidence, study.rules, progress),
    )

    def weigh_size() -> Parsimony:
        weighing, mse = study.weighing, train.mse
        if weighing.weights is not None:
            mse = weighing.misfit(rows.train.response, predictions(model, rows.train, rows))
        return parsimony(model.formula.tree, mse, train.n, weighing.variance, weighing.noise)

    brevity = sheet.part("parsimony", model, weigh_size)
    return Assessment(row.candidate, None, model, train, test, entropy, along, None, verdict, brevity)


def series_of(row: Assessment, study: Study) -> Floats:
    """The series behind a scored row's entropy."""
    assert row.model
    if row.candidate.is_prediction:
        return predicted_series(study.rows, row.text)[0]
    return dense_values(row.model, study.grid, row.entropy_along)


def add_recurrence(row: Assessment, sheet: Worksheet, study: Study, progress: Progress) -> Assessment:
    """The row with its recurrence measures, on the same series and tolerance as its entropy."""
    if row.model is None:
        return row
    grid = study.grid
    found = sheet.part(
        "recurrence",
        (row.model, grid),
        lambda: recurrence(series_of(row, study), grid.m, None, progress, r_factor=grid.r_factor),
    )
    return replace(row, recurrence=found)


def add_cross_validation(row: Assessment, sheet: Worksheet, study: Study, progress: Progress) -> Assessment:
    """The row with its MSE on settings that were left out of a refit."""
    if row.model is None or row.candidate.is_prediction:
        return row
    form, weights = row.model.form or row.model.formula, study.weighing.weights
    constants = settings_for(row.candidate, form)
    found = sheet.part(
        "cross-validation",
        row.model,
        lambda: cross_validate(form, study.rows.train, constants, weights, progress),
    )
    return replace(row, cross_validation=found)
