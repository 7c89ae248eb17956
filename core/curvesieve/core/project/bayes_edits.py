"""Edits to the Bayesian fit of the active response."""

from dataclasses import replace
from typing import Any

from curvesieve.core.bayes.setup import BayesSetup
from curvesieve.core.project.project import Project


def with_bayes(project: Project, setup: BayesSetup | None = None, **changes: Any) -> Project:
    """With this setup, or the present one, and some of its fields changed."""
    response = project.response
    return project.with_response(replace(response, bayes=replace(setup or response.bayes, **changes)))


def with_model(project: Project, model: str) -> Project:
    """With another model, and without what would mislead under it.

    The same parameter name means another thing there, and rules about a probability say nothing about
    a response, nor the other way round. Such rules stay listed, but are no longer used.
    """
    setup = project.response.bayes
    if model == setup.model:
        return project
    rules = setup.rules
    if "logistic" in (model, setup.model):
        rules = tuple(replace(rule, used=False) for rule in rules)
    formula = setup.formula
    if model == "formula" and not formula:
        formula = next((c.text for c in project.response.candidates if not c.is_prediction), "")
    return with_bayes(project, model=model, formula=formula, priors=(), rules=rules, discover="")
