"""A project's rows, ranges, formula and rules as the case of a Bayesian fit."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from curvesieve.core.analysis.grid import operating_axes
from curvesieve.core.analysis.measurements import complete_rows
from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.fitted import build_model
from curvesieve.core.bayes.learning import BayesResult, learn
from curvesieve.core.bayes.priors import Default
from curvesieve.core.bayes.setup import BayesSetup
from curvesieve.core.bayes.trial import Proposal, propose_rules, suitable_kinds
from curvesieve.core.errors import InputError, about
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.refit import free_constants
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis, looks_geometric
from curvesieve.core.numerics.conditions import rows_where
from curvesieve.core.progress import Progress
from curvesieve.core.project.bayes_edits import curves_of, with_bayes
from curvesieve.core.project.candidates import scope_of
from curvesieve.core.project.project import Project
from curvesieve.core.tables.table import Table


def fit_bayes(project: Project, progress: Progress | None = None) -> BayesResult:
    """The active response's Bayesian fit, without and with its rules."""
    return learn(case_of(project), progress)


def discover_rules(project: Project, progress: Progress | None = None) -> list[Proposal]:
    """The cheapest rule of the chosen kind for each input that is to be searched."""
    case = case_of(project)
    inputs = [case.setup.discover_on] if case.setup.discover_on in case.inputs else list(case.inputs)
    return propose_rules(case, kind_to_discover(case.setup), inputs, progress or Progress())


def kind_to_discover(setup: BayesSetup) -> str:
    return setup.discover or suitable_kinds(setup)[0]


def accepting_best(project: Project, progress: Progress | None = None) -> tuple[Project, list[Proposal]]:
    """The project with the cheapest discovered rule for each curve or pair, and all that was found."""
    proposals, setup = discover_rules(project, progress), project.response.bayes
    for proposal in proposals:
        setup = setup.with_rule(proposal.rule) if proposal.best else setup
    return with_bayes(project, setup), proposals


def default_priors(project: Project, progress: Progress) -> list[Default]:
    """The model's parameters with the priors that they have unless edited."""
    return list(build_model(case_of(with_bayes(project, priors=())), progress).defaults)


def rows_key(project: Project) -> Hashable:
    """Equal for projects whose cases have the same rows."""
    setup = project.response.bayes
    classes = setup.class_condition if setup.model == "logistic" else None
    inputs = setup.formula if setup.model == "formula" else project.response.inputs
    return project.data, curves_of(project), inputs, classes


def inputs_of(project: Project) -> tuple[str, ...]:
    """The model's inputs: those of its formula, if it has one that reads."""
    if project.response.bayes.model == "formula":
        with suppress(InputError):
            return _formula(project)[0].inputs
    return project.response.inputs


def fit_key(project: Project) -> Hashable:
    """Equal for projects with the same Bayesian fit."""
    response = project.response
    setup = response.bayes
    rules = tuple(rule for rule in setup.all_rules(response.rules) if rule.used)
    grammars = tuple(g for g in setup.grammars if any(r.on_trial and r.grammar == g.kind for r in rules))
    setup = replace(setup, rules=rules, grammars=grammars, discover="", discover_on="")
    return (
        rows_key(project),
        setup,
        response.ranges,
        response.weights,
        project.definitions,
        _settings(project),
    )


def case_of(project: Project) -> Case:
    """Rows that lack an input or any of the curves take no part."""
    data, response = project.data, project.response
    setup, table = response.bayes, data.table
    formula, constants = _formula(project) if setup.model == "formula" else (None, ())
    inputs = formula.inputs if formula else response.inputs
    if not inputs:
        raise InputError("Choose at least one input.")
    if setup.model == "logistic":
        curves = {response.column: _classes(table, response.column, setup.class_condition)}
        complete = complete_rows(data, inputs[0], inputs[1:]) & np.isfinite(curves[response.column])
    else:
        curves = {name: table.column(name).numbers() for name in curves_of(project)}
        complete = np.all([complete_rows(data, name, inputs) for name in curves], axis=0)
    if response.column in inputs:
        raise InputError(f"'{response.column}' cannot be both the response and an input.")
    if not (complete & ~data.is_test).any():
        raise InputError("No training row has a value for every input and every curve.")
    columns = {name: table.column(name).values for name in inputs}
    wholes = {name: Sample(columns, values, np.arange(table.rows)) for name, values in curves.items()}
    train, test = (
        {name: whole.take(rows) for name, whole in wholes.items() if rows.any()}
        for rows in (complete & ~data.is_test, complete & data.is_test)
    )
    present = {name: x[complete] for name, x in columns.items()}
    extents = [
        Axis(name, float(x.min()), float(x.max()), looks_geometric(x), table.column(name).unit)
        for name, x in present.items()
    ]
    rules = tuple(rule for rule in setup.all_rules(response.rules) if rule.used)
    notes = []
    if incomplete := int((data.is_used & ~complete).sum()):
        notes.append(f"Rows left out for a missing value: {incomplete:,}.")
    if response.weights not in ("auto", "equal"):
        notes.append("The chosen weights apply to least-squares fits only; here all rows count equally.")
    axes = operating_axes(extents, response.ranges, None)
    return Case(setup, train, axes, test, rules, formula, constants, tuple(notes))


def _settings(project: Project) -> tuple[Constant, ...]:
    """The starts and bounds of the candidate that has the fit's formula."""
    response = project.response
    return next(
        (c.constants for c in response.candidates if c.constants and c.text == response.bayes.formula), ()
    )


def _formula(project: Project) -> tuple[Formula, tuple[Constant, ...]]:
    """A formula without names to fit has its numbers set free."""
    text, scope = project.response.bayes.formula, scope_of(project)
    if not text.strip():
        raise InputError("Give a formula with constants to fit, such as a*exp(-b/T).")
    with about(f"In the formula '{text[:200]}'"):
        formula = read_equation(text, scope)
        for name in formula.inputs:
            project.data.table.column(name).numbers()
    return (formula, _settings(project)) if formula.constants else free_constants(formula, scope.columns)


def _classes(table: Table, response: str, condition: str) -> Floats:
    """1 or 0 for each row, and NaN where the class is not known."""
    column = table.column(response)
    known = column.values != "" if column.kind == "text" else np.isfinite(column.values)
    if condition.strip():
        with about(f"In the class condition '{condition}'"):
            ones = rows_where(table, condition)
            known &= ones | rows_where(table, f"not ({condition})")
    else:
        values = np.unique(column.values[known])
        if len(values) > 2:
            example = f'= "{values[0]}"' if column.kind == "text" else f"> {np.median(values):.4g}"
            raise InputError(
                f"'{column.name}' has more than two values. Say which rows are class 1, as in '{response} {example}'."
            )
        ones = np.isin(column.values, values[-1:])
    return np.where(known, ones, np.nan)
