"""A normal approximation at the mode of a smooth density, from its values alone."""

from collections.abc import Callable

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.posterior import GUIDE, SMOOTH

Density = Callable[[Floats], Floats]
_PROBE = 0.02
"""The step of the differences, in deviations of the last approximation."""
_BATCH = 512
_STEPS = 2.0 ** np.arange(3, -21, -1)


def laplace(
    density: Density, start: Floats, root: Floats | None = None, rounds: int = 60
) -> tuple[Floats, Floats]:
    """The mode, and a square root of the covariance there.

    Newton's method takes its differences along the axes of its last approximation, so each round sees a
    better conditioned problem. The sampler corrects whatever error remains.
    """
    point, size = start.copy(), len(start)
    root = np.diag(_widths(density, point)) if root is None else root
    first, second = np.tril_indices(size, -1)
    unit = np.eye(size)
    both = unit[:, first] + unit[:, second]
    stencil = _PROBE * np.hstack([np.zeros((size, 1)), unit, -unit, both, -both])
    for _ in range(rounds):
        heights = np.empty(stencil.shape[1])
        for k in range(0, len(heights), _BATCH):
            heights[k : k + _BATCH] = density(point[:, np.newaxis] + root @ stencil[:, k : k + _BATCH])
        if not np.isfinite(heights).all():
            root = root / 4
            continue
        up, down, both_up, both_down = np.split(heights[1:] - heights[0], np.cumsum([size, size, len(first)]))
        bend = -(up + down)
        curvature = np.diag(bend)
        curvature[first, second] = (-(both_up + both_down) - bend[first] - bend[second]) / 2
        sizes, axes = np.linalg.eigh(curvature / _PROBE**2)
        whiten = axes / np.sqrt(np.maximum(np.abs(sizes), 1e-2))
        slope = whiten.T @ (up - down) / (2 * _PROBE)
        root = root @ whiten
        trials = point[:, np.newaxis] + np.outer(root @ slope, _STEPS)
        gains = density(trials) - heights[0]
        if gains.max() > 0:
            point = trials[:, gains.argmax()]
        if gains.max() < 0.01 and 0.5 < np.abs(sizes).min() <= np.abs(sizes).max() < 2:
            break
    # Where the density is flat or stops short, no coordinate strays further than its prior lets it.
    axes, widths, _ = np.linalg.svd(root)
    return point, axes * np.minimum(widths, 3.0)


def obedient(terms: Density, mode: Floats, root: Floats) -> tuple[Floats, Floats]:
    """`laplace` at the best point that obeys the rules, or comes closest; `terms` are a posterior's.

    The guide's weight grows until it costs less than one unit of log density. The approximation then
    straddles the edge of the rules, and is about as thin there as the posterior.
    """

    def violation() -> float:
        return -float(terms(mode[:, np.newaxis])[GUIDE, 0])

    def density(points: Floats) -> Floats:
        found = terms(points)
        return np.asarray(found[SMOOTH] + weight * found[GUIDE])

    sizes = [violation()]
    weight = 1 / sizes[0] if sizes[0] else 0.0
    while weight * sizes[-1] > 0.9 and len(sizes) < 20:
        weight *= min(max(weight * sizes[-1], 3), 100)
        mode, root = laplace(density, mode, root, 15)
        sizes.append(violation())
        if weight * sizes[-1] > 1e8 and sizes[-1] > 0.9 * sizes[-2]:
            break
    return mode, root


def _widths(density: Density, point: Floats) -> Floats:
    """Along each coordinate, about the step over which the density bends by one."""
    steps = 8.0 ** -np.arange(16)
    moves = np.kron(np.eye(len(point)), steps)
    heights = density(point[:, np.newaxis] + np.hstack([np.zeros((len(point), 1)), moves, -moves]))
    with np.errstate(invalid="ignore"):
        bends = np.abs((heights[1:] - heights[0]).reshape(2, len(point), -1).sum(axis=0))
    return np.asarray(np.where(bends < 4, steps, steps[-1]).max(axis=1))
