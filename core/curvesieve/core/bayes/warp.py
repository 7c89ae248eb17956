"""Coordinates in which the tails of deviations and step sizes are short."""

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.posterior import SMOOTH, Posterior

_REACH = 2.0
"""Within this many deviations of the mode, the warp changes little."""


class Warp:
    """The log of a scale has exponential tails, in which a chain would stick under any near-normal proposal.

    The sampler therefore moves in the inverse hyperbolic sine of its distance from the mode.
    """

    def __init__(self, posterior: Posterior, mode: Floats, root: Floats) -> None:
        model = posterior.model
        positive = {default.prior.parameter for default in model.defaults if default.positive}
        free = [prior.parameter for prior in model.priors.priors if prior.family != "fixed"]
        self._posterior = posterior
        self._rows = np.array([row for row, name in enumerate(free) if name in positive], np.int64)
        self._centres = mode[self._rows, np.newaxis]
        self._widths = _REACH * np.linalg.norm(root[self._rows], axis=1, keepdims=True)

    def terms(self, points: Floats) -> Floats:
        """`Posterior.terms` in the warped coordinates."""
        restored, stretch = self.restore(points)
        terms = self._posterior.terms(restored)
        terms[SMOOTH] += stretch
        return terms

    def restore(self, points: Floats) -> tuple[Floats, Floats]:
        """The posterior's own coordinates, and the log of the Jacobian."""
        scores = np.minimum(np.maximum((points[self._rows] - self._centres) / self._widths, -300), 300)
        restored = points.copy()
        restored[self._rows] = self._centres + self._widths * np.sinh(scores)
        return restored, np.log(np.cosh(scores)).sum(axis=0)
