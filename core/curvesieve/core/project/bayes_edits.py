"""The curves of the active response's Bayesian fit, and edits to that fit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from curvesieve.core.bayes.setup import BayesRule, BayesSetup
from curvesieve.core.project.candidates import columns_used
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate


def curves_of(project: Project) -> tuple[str, ...]:
    """The response, then the further curves that its model fits."""
    response = project.response
    further = response.bayes.curves if response.bayes.model == "spline" else ()
    return tuple(dict.fromkeys((response.column, *(c for c in further if c not in response.inputs))))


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


def with_edited_rule(project: Project, old: BayesRule, new: BayesRule) -> Project:
    """A discovered rule that is reworded becomes the user's own. The response keeps its own rules."""
    setup = project.response.bayes
    if new.text != old.text:
        new = replace(new, grammar="", searched=(), cost=None, used=True)
        if old.text in project.response.rules:
            return with_bayes(project, setup.with_rule(replace(old, used=False)).with_rule(new))
    return with_bayes(project, setup.with_rule(new, old.text))


def with_fitted_curves(project: Project, curves: Mapping[str, Candidate]) -> Project:
    """Each fitted curve as a candidate of its own response."""
    active = project.active
    for curve, candidate in curves.items():
        project = project.activating(curve)
        inputs = tuple(dict.fromkeys(project.response.inputs + columns_used(project, [candidate])))
        project = project.with_response(replace(project.response.adding([candidate]), inputs=inputs))
    return replace(project, active=active)
