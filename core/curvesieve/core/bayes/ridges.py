"""Coordinates that straighten the ridge between a formula's linear and nonlinear constants.

In a narrow window of data, the `a` and `b` of `a*x/(b + x)` trade off along a long, thin, bent ridge. With
the linear constants measured from their best values for the nonlinear ones, that ridge lies along an axis.
The shift is a shear, so it changes no volume and no density.
"""

from collections.abc import Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.model import Predictor
from curvesieve.core.bayes.priors import Priors

_MOST_SHIFT = 4.0
"""In deviations of the prior."""


class Ridge:
    """`linear` are places among the priors, each normal or lognormal; `predict` gives the fit to `target`."""

    def __init__(self, priors: Priors, linear: Sequence[int], predict: Predictor, target: Floats) -> None:
        self._priors, self._linear, self._predict, self._target = priors, list(linear), predict, target
        free = [k for k, prior in enumerate(priors.priors) if prior.family != "fixed"]
        self._rows = [free.index(k) for k in linear]

    def shift(self, points: Floats) -> Floats:
        """What to add to the sampler's points. It depends only on coordinates that it leaves alone."""
        count, size = points.shape[1], len(self._linear)
        values = np.empty((len(self._priors.priors), count))
        self._priors.unpack(points, values, False)
        priors = [self._priors.priors[k] for k in self._linear]
        units = np.array([prior.first if prior.family == "lognormal" else prior.second for prior in priors])
        trials = np.tile(values, size + 1)
        trials[self._linear] = np.repeat(np.eye(size, size + 1, 1) * units[:, np.newaxis], count, axis=1)
        shift = np.zeros(points.shape)
        with np.errstate(all="ignore"):
            curves = self._predict(trials).reshape(-1, size + 1, count)
            columns = curves[:, 1:] - curves[:, :1]
            lengths = np.sqrt(np.einsum("rkn,rkn->kn", columns, columns))
            columns = np.nan_to_num(columns / lengths, posinf=0.0, neginf=0.0)
            gram = np.einsum("rkn,rjn->nkj", columns, columns) + 1e-12 * np.eye(size)
            right = np.einsum("rkn,rn->nk", columns, self._target[:, np.newaxis] - curves[:, 0])
            best = np.linalg.solve(gram, right[:, :, np.newaxis])[:, :, 0].T / lengths
            for row, prior, found in zip(self._rows, priors, best, strict=True):
                is_factor = prior.family == "lognormal"
                shift[row] = (
                    np.log(np.abs(found)) / prior.second if is_factor else found - prior.first / prior.second
                )
        return np.asarray(np.clip(np.nan_to_num(shift), -_MOST_SHIFT, _MOST_SHIFT))
