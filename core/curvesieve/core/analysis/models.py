"""A candidate's text becomes a model that can be evaluated and scored."""

import numpy as np

from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.analysis.results import Model, Study
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.formulas.formula import Formula, Scope, read_formula
from curvesieve.core.formulas.tree import FormulaError, Name, names
from curvesieve.core.metrics.accuracy import Accuracy, accuracy
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress
from curvesieve.core.project.response import Candidate


class NotAnInput(FormulaError):
    """A formula uses columns that were not chosen as inputs."""

    def __init__(self, columns: tuple[str, ...], start: int) -> None:
        cause = f"'{columns[0]}' is not one of the inputs but is used"
        super().__init__(cause, start, start + len(columns[0]), "Add it to the inputs.")
        self.columns = columns


def read_candidate(candidate: Candidate, scope: Scope, rows: Measurements) -> Formula:
    """The candidate's formula, whose columns are all inputs; it may have constants still to fit."""
    if candidate.import_error:
        raise InputError(candidate.import_error)
    if candidate.is_prediction:
        column = rows.data.table.column(candidate.text)
        column.numbers()
        return Formula(Name(column.identifier), (column.identifier,))
    formula = (read_formula if candidate.constants is None else read_equation)(candidate.text, scope)
    if strangers := tuple(name for name in formula.inputs if name not in rows.train.inputs):
        for name in strangers:
            rows.data.table.column(name).numbers()
        raise NotAnInput(strangers, names(formula.tree)[strangers[0]].position)
    return formula


def build_model(candidate: Candidate, study: Study, progress: Progress) -> Model:
    """Read the candidate and fit its constants to the training rows."""
    formula = read_candidate(candidate, study.scope, study.rows)
    if not formula.constants:
        return Model(formula, assemble(formula.tree, formula.inputs))
    found = fit(formula, study.rows.train, settings_for(candidate, formula), study.weighing.weights, progress)
    return Model(found.formula, assemble(found.formula.tree, found.formula.inputs), found, formula)


def settings_for(candidate: Candidate, formula: Formula) -> list[Constant]:
    """The user's starts and bounds for those constants that the formula still has."""
    return [constant for constant in candidate.constants or () if constant.name in formula.constants]


def predictions(model: Model, sample: Sample, rows: Measurements) -> Floats:
    """The model's value on each row of the sample."""
    values = {
        name: sample.inputs[name]
        if name in sample.inputs
        else rows.data.table.column(name).values[sample.rows]
        for name in model.formula.inputs
    }
    return evaluate(model.program, values, len(sample))


def accuracies(model: Model, rows: Measurements, own_rows: bool) -> tuple[Accuracy, Accuracy | None]:
    """Accuracy on the training and test rows; with `own_rows`, on those that have a prediction."""

    def score(sample: Sample) -> Accuracy:
        predicted = predictions(model, sample, rows)
        if own_rows:
            present = np.isfinite(predicted)
            return accuracy(sample.take(present), predicted[present])
        return accuracy(sample, predicted)

    return score(rows.train), score(rows.test) if rows.test else None
