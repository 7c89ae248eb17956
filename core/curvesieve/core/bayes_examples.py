"""The Bayesian examples of Botsas et al. (2022), generated from their recipes."""

import math

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.setup import BayesRule, BayesSetup, Prior
from curvesieve.core.discovery.kinds import KINDS
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.choices import make_dataset, make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project
from curvesieve.core.tables.building import table_from_columns

AMPLITUDE = 1.6726116e-3
NOISE = 0.002


def linear(seed: int = 0) -> Project:
    """y = 1 + 2x with much noise, measured only from 4 to 5 and wanted from 0 to 10."""
    random = np.random.RandomState(seed)
    x = 10 * random.rand(500)
    table = table_from_columns({"x": x, "y": 1 + 2 * x + random.normal(0, 3, 500)}, "the linear example")
    setup = BayesSetup(standardised=False, priors=(Prior("intercept", "normal", 0.0, 10.0),))
    for kind in ("threshold", "distance"):
        setup = _with_ranges(setup, kind, x="4.1..4.9/0.05", y="7..11/0.05")
    if seed == 0:
        rule = "if x <= 4.85 then y <= 10.65 else y >= 10.65"
        setup = setup.with_rule(
            BayesRule(rule, effect_only=True, grammar="threshold", searched=("x",), cost=12.0)
        )
    return with_bayes(make_project(make_dataset(Dataset.of(table), "4 <= x <= 5"), "y", ["x"]), setup)


def true_advection(x: Floats, t: int) -> Floats:
    """The velocity at time t, without noise."""
    return AMPLITUDE * t * np.sin(x) - AMPLITUDE**2 / 60 * t**3 * np.sin(2 * x)


def advection() -> Project:
    """A velocity profile at three times, under noise as large as the first of them."""
    x = 2 * np.pi * np.arange(64) / 64
    noise = np.random.RandomState(1000005).normal(0, NOISE, (3, 64))
    curves = {f"u{t}": true_advection(x, t) + noise[t - 1] for t in (1, 2, 3)}
    data = Dataset.of(table_from_columns({"x": x, **curves}, "the advection example"))
    rules = {"if x > 2.6 then u1 >= u2 else u1 <= u2": 19.0, "if x > 3.6 then u2 >= u3 else u2 <= u3": 20.0}
    setup = BayesSetup(
        "spline",
        curves=("u2", "u3"),
        knots=10,
        standardised=False,
        priors=tuple(
            prior
            for u in curves
            for prior in (Prior(f"{u} level", "normal", 0.0, 0.1), Prior(f"{u} sigma", "fixed", NOISE))
        ),
        rules=tuple(
            BayesRule(text, grammar="ordering", searched=("x",), cost=c) for text, c in rules.items()
        ),
    )
    project = make_project(data, "u1", ["x"], ranges={"x": (0.0, 2 * math.pi)})
    return with_bayes(project, _with_ranges(setup, "ordering", x="0.1..4/0.1"))


def _with_ranges(setup: BayesSetup, kind: str, **ranges: str) -> BayesSetup:
    text = KINDS[kind].grammar
    for variable, values in ranges.items():
        text = text.replace(f"::= auto({variable})", f"::= {values}")
    return setup.with_grammar(kind, text)
