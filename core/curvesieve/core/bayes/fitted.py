"""One Bayesian fit: its model, its draws, and what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.claims import ReadRule
from curvesieve.core.bayes.formula_model import FormulaModel
from curvesieve.core.bayes.linear import Linear
from curvesieve.core.bayes.logistic import Logistic, probability
from curvesieve.core.bayes.model import Inputs, Model
from curvesieve.core.bayes.posterior import Posterior
from curvesieve.core.bayes.sampler import Convergence, Effort, most_probable, sample
from curvesieve.core.bayes.scores import Classes, Errors, Predictions, predict_rows, score, thinned
from curvesieve.core.bayes.setup import MODELS
from curvesieve.core.bayes.spline import Spline
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import names
from curvesieve.core.progress import Progress

INTERVAL = (0.025, 0.975)
_BAND_DRAWS = 3000
_CHEAP = 300
"""Nanoseconds for a point. Below this, halving the Monte Carlo error takes no time that anyone notices."""


@dataclass(frozen=True, eq=False)
class Parameter:
    """In the data's units. `low` to `high` is the central 95 % interval."""

    mean: float
    sd: float
    low: float
    high: float
    map: float
    draws: Floats


@dataclass(frozen=True, eq=False)
class Bands:
    """At each place: the mean curve, and rows of lower and upper 95 % limits."""

    mean: Floats
    credible: Floats
    """For the curve itself."""
    prediction: Floats | None
    """For a new measurement; None for classes."""


@dataclass(frozen=True, eq=False)
class BayesFit:
    model: Model
    values: Floats
    """A column of parameter values for each draw."""
    parameters: Mapping[str, Parameter]
    convergence: Convergence
    formulas: Mapping[str, Formula]
    """Each curve at the posterior mean, or for a nonlinear model at the most probable values."""
    training: Predictions
    testing: Predictions | None
    train: Errors | Classes
    test: Errors | Classes | None
    broken: Mapping[str, float]
    """By rule, the mean share of its checks that the posterior's curves break."""
    unchecked: tuple[str, ...]

    @property
    def waic(self) -> float:
        return self.training.waic

    def bands(self, curve: str, inputs: Inputs) -> Bands:
        """The curve, or the probability of class 1, at these places."""
        model, draws = self.model, thinned(self.values, _BAND_DRAWS)
        levels, prediction = model.predictor(curve, inputs)(draws), None
        with np.errstate(all="ignore"):
            if model.classifies:
                levels = probability(levels)
            else:
                noise = model.noise(curve, draws) * np.random.default_rng(0).standard_normal(draws.shape[1])
                scaled = model.to_noise_scale(levels, inputs)
                measured = model.to_noise_scale(
                    np.hstack([scaled + noise, scaled - noise]), inputs, back=True
                )
                prediction = np.quantile(measured, INTERVAL, axis=1)
            return Bands(levels.mean(axis=1), np.quantile(levels, INTERVAL, axis=1), prediction)


def build_model(case: Case, progress: Progress) -> Model:
    """The model that the case's setup names."""
    name = case.setup.model
    if name not in MODELS:
        raise InputError(f"There is no model '{name}'. Choose from: {', '.join(MODELS)}.")
    if len(case.curves) > 1 and name != "spline":
        raise InputError("Only the spline model fits several curves together.")
    if name in ("formula", "spline"):
        return (Spline if name == "spline" else FormulaModel)(case, progress)
    return Logistic(case) if name == "logistic" else Linear(case)


def fit_model(model: Model, rules: Sequence[ReadRule], effort: Effort, progress: Progress) -> BayesFit:
    """Sample the posterior with these rules and summarise it."""
    case, posterior = model.case, Posterior(model, rules, progress)
    random = np.random.default_rng([case.setup.seed, len(rules)])
    if posterior.cost < _CHEAP and not posterior.is_stepped:
        effort = replace(effort, effective=4 * effort.effective)
    draws = sample(posterior, random, effort, progress)
    values = posterior.values(draws.points)
    top = posterior.values(most_probable(posterior, draws.points, random)[:, np.newaxis])
    parameters = {
        name: _parameter(row, float(mode))
        for name, row, mode in zip(
            model.names, model.reported(values), model.reported(top)[:, 0], strict=True
        )
    }
    trees = {c: model.tree(c, values.mean(axis=1) if model.is_linear else top[:, 0]) for c in case.curves}
    training = predict_rows(model, values, case.train, progress)
    testing = predict_rows(model, values, case.test, progress) if case.test else None
    shares = posterior.broken_shares(thinned(draws.points, 1000))
    return BayesFit(
        model,
        values,
        parameters,
        draws.convergence,
        {curve: Formula(tree, tuple(names(tree))) for curve, tree in trees.items()},
        training,
        testing,
        score(training, model.classifies),
        score(testing, model.classifies) if testing else None,
        {rule.choice.text: share for rule, share in zip(rules, shares, strict=True)},
        tuple(posterior.unchecked),
    )


def _parameter(draws: Floats, mode: float) -> Parameter:
    low, high = np.quantile(draws, INTERVAL).tolist()
    # Measured from one of the draws, a fixed parameter has no deviation at all.
    offsets = draws - draws[0]
    unit = float(np.abs(offsets).max()) or 1.0  # The squares of a huge factor would overflow.
    return Parameter(
        float(draws[0] + offsets.mean()), unit * float((offsets / unit).std()), low, high, mode, draws
    )
