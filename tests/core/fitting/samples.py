import numpy as np

from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.formulas.formula import Scope
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

SCOPE = Scope(["t", "y"], "y")


def rows(t, y):
    return Sample({"t": np.array(t, float)}, np.array(y, float), np.arange(len(t)))


def noisy(t, y, deviation, seed=0):
    return rows(t, y + deviation * np.random.default_rng(seed).standard_normal(len(t)))


def fit_text(text, sample, *constants, weights=None):
    return fit(read_equation(text, SCOPE), sample, constants, weights)


def values(result):
    return {name: estimate.value for name, estimate in result.constants.items()}


def curve(formula, t):
    return evaluate(assemble(formula.tree, ["t"]), {"t": np.array(t, float)})
