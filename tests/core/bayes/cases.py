"""Small projects for the tests of Bayesian fits."""

import numpy as np

from curvesieve.core.analysis.bayes_case import fit_bayes
from curvesieve.core.api import project_for
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.project.bayes_edits import with_bayes

X = np.linspace(0, 10, 40)
LINE = {"x": X, "y": 1 + 2 * X + np.random.default_rng(0).normal(size=len(X))}


def project(data=LINE, rules=(), ranges=None, train="", **setup):
    inputs = [name for name in data if name != "y" and name not in setup.get("curves", ())]
    rules = tuple(BayesRule(rule) if isinstance(rule, str) else rule for rule in rules)
    return with_bayes(project_for(data, "y", x=inputs, ranges=ranges, train=train), rules=rules, **setup)


def fitted(*arguments, **options):
    return fit_bayes(project(*arguments, **options))


def assert_moments(fit, expected):
    """Means within four Monte Carlo errors, and deviations within about as many."""
    error = 4 / np.sqrt(min(fit.convergence.effective, 4000))
    assert fit.convergence.converged
    for name, (mean, deviation) in expected.items():
        assert abs(fit.parameters[name].mean - mean) < error * deviation, name
        assert abs(fit.parameters[name].sd / deviation - 1) < error, name
