"""How well a posterior predicts rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.bayes.logistic import probability
from curvesieve.core.bayes.model import Model
from curvesieve.core.kernels import kernel
from curvesieve.core.metrics.accuracy import accuracy
from curvesieve.core.metrics.sample import Sample, join
from curvesieve.core.progress import Progress, in_parallel

_CELLS, _BLOCK = 4_000_000, 100_000
_EDGE = 1.959963984540054
"""Of a normal distribution's central 95 %, in deviations."""


@dataclass(frozen=True)
class Errors:
    """Of the posterior mean curve, over all curves together."""

    mse: float
    mae: float
    coverage95: float
    """The share of the rows inside the 95 % prediction band."""


@dataclass(frozen=True, eq=False)
class Classes:
    """A row is called class 1 where its mean probability passes 0.5."""

    accuracy: float
    sensitivity: float
    specificity: float
    roc_auc: float
    confusion: tuple[tuple[int, int], tuple[int, int]]
    """Indexed [true class][predicted class]."""
    roc: Floats
    """Rows of false and true positive rates."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """By row, one curve after another."""

    sample: Sample
    mean: Floats
    log_density: Floats
    """Of the measurement, averaged over the posterior."""
    variance: Floats
    """Of that log density over the posterior."""
    covered: Floats
    """1 if the measurement lies within the 95 % prediction band, else 0."""

    @property
    def expected_density(self) -> Floats:
        """For training rows, WAIC's estimate of the log density that each would have had if left out."""
        return self.log_density - self.variance

    @property
    def waic(self) -> float:
        """On the deviance scale: lower is better."""
        return -2 * float(self.expected_density.sum())


def thinned(values: Floats, most: int) -> Floats:
    """At most this many columns, from all chains and moves."""
    if values.shape[1] <= most:
        return values
    return values.take(np.random.default_rng(0).choice(values.shape[1], most, replace=False), axis=1)


def predict_rows(
    model: Model, values: Floats, samples: Mapping[str, Sample], progress: Progress
) -> Predictions:
    """Long tables use fewer draws, but never under 250, so the cost stays linear in the rows."""
    rows = join(list(samples.values()))
    draws = thinned(values, max(_CELLS * (3 if model.classifies else 1) // len(rows), 250))
    centre = values.mean(axis=1, keepdims=True)

    def work(task: tuple[str, Sample]) -> Floats:
        progress.check()
        curve, part = task
        predict, out = model.predictor(curve, part.inputs), np.zeros((4, len(part)))
        levels, measured = predict(draws), part.response[:, np.newaxis]
        with np.errstate(all="ignore"):
            if model.classifies:
                own = probability(levels * (2 * measured - 1))
                mean = own.mean(axis=1)
                out[:3] = np.where(part.response > 0, mean, 1 - mean), np.log(mean), np.log(own).var(axis=1)
                return out
            out[0] = predict(centre)[:, 0] if model.is_linear else levels.mean(axis=1)
            step = 1e-7 * np.where(measured == 0, 1.0, np.abs(measured))
            scaled = model.to_noise_scale(np.hstack([measured, measured + step]), part.inputs)
            sigmas = model.noise(curve, draws)
            _normal_rows(
                model.to_noise_scale(levels, part.inputs),
                1 / sigmas,
                np.log(sigmas * math.sqrt(math.tau)),
                scaled[:, 0].copy(),
                out,
            )
            # A density on the scale of a left side such as ln(y) becomes one of y itself.
            out[1] += np.log(np.abs(np.diff(scaled) / step))[:, 0]
        return out

    size = max(_BLOCK // draws.shape[1], 1)
    tasks = (
        (c, s.take(np.arange(k, min(k + size, len(s)))))
        for c, s in samples.items()
        for k in range(0, len(s), size)
    )
    return Predictions(rows, *np.hstack(list(in_parallel(work, tasks))))


def score(predictions: Predictions, classifies: bool) -> Errors | Classes:
    if classifies:
        return _classes(predictions.sample.response > 0, predictions.mean)
    found = accuracy(predictions.sample, predictions.mean)
    return Errors(found.mse, found.mae, float(predictions.covered.mean()))


def _classes(truth: Bools, chances: Floats) -> Classes:
    (tn, fp), (fn, tp) = np.bincount(2 * truth + (chances > 0.5), minlength=4).reshape(2, 2).tolist()
    order = np.argsort(-chances, kind="stable")
    last_of_ties = np.append(np.diff(chances[order]) != 0, True)
    counts = np.cumsum([~truth[order], truth[order]], axis=1)[:, last_of_ties]
    with np.errstate(invalid="ignore"):
        roc = np.hstack([np.zeros((2, 1)), counts]) / counts[:, -1:]
    return Classes(
        (tn + tp) / len(truth),
        tp / (tp + fn) if tp + fn else math.nan,
        tn / (tn + fp) if tn + fp else math.nan,
        float(np.trapezoid(roc[1], roc[0])),
        ((tn, fp), (fn, tp)),
        roc,
    )


@kernel
def _normal_rows(levels: Floats, units: Floats, heights: Floats, measured: Floats, out: Floats) -> None:
    """Fill rows 1 to 3 of `out` with the log density, its variance and the coverage: O(rows x draws).

    `units` are the draws' 1/sigma, and `heights` minus the logs of their densities' peaks. A row that all draws
    put on one side of the band's edge needs no error function. `levels` is overwritten with the misses.
    """
    rows, draws = levels.shape
    for row in range(rows):
        highest, mean, above, below = -math.inf, 0.0, 0, 0
        for i in range(draws):
            miss = levels[row, i] = (measured[row] - levels[row, i]) * units[i]
            own = -0.5 * miss * miss - heights[i]
            highest, mean = own if own > highest else highest, mean + own
            above, below = above + (miss > _EDGE), below + (miss < -_EDGE)
        mean /= draws
        total = squares = rank = 0.0
        for i in range(draws):
            own = -0.5 * levels[row, i] * levels[row, i] - heights[i]
            total += math.exp(own - highest)
            squares += (own - mean) * (own - mean)
        covered = above + below == 0 and mean == mean
        if above + below > 0 and above < draws and below < draws:
            for i in range(draws):
                rank += 0.5 * math.erfc(-levels[row, i] * 0.7071067811865476)
            covered = abs(rank / draws - 0.5) <= 0.475
        out[1, row], out[2, row], out[3, row] = (
            highest + math.log(total / draws),
            squares / (draws - 1),
            covered,
        )
