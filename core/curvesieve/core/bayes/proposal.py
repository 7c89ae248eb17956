"""A mixture of Student t distributions that resembles the posterior, and joint moves that respect it."""

import math
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.model import product
from curvesieve.core.kernels import kernel

_MOST_POINTS = 4_000
_GUARD = 0.1


@dataclass(frozen=True, eq=False)
class Mixture:
    """Arrays are by component; each root is a lower triangle."""

    shares: Floats
    means: Floats
    roots: Floats
    freedom: float

    @classmethod
    def around(cls, mean: Floats, root: Floats) -> "Mixture":
        """One component, from any square root of a covariance."""
        return cls(np.ones(1), np.array([mean]), np.array([_triangle(root)]), 6.0 + len(mean))

    def guarded(self, root: Floats) -> "Mixture":
        """With a further component at the mean of all, which has this root and a small share."""
        shares = np.append((1 - _GUARD) * self.shares, _GUARD)
        means = np.vstack([self.means, self.shares @ self.means])
        return Mixture(shares, means, np.concatenate([self.roots, [root]]), self.freedom)

    def weigh(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Each point's log density up to a constant, and by component its share of that and squared distance."""
        parts, distances = np.empty((2, len(self.shares), points.shape[1]))
        density = np.empty(points.shape[1])
        _weigh(
            self.shares,
            self.means,
            self.roots,
            self.freedom,
            points,
            np.empty(points.shape),
            density,
            parts,
            distances,
        )
        return density, parts, distances

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        return self.propose(np.zeros((self.means.shape[1], count)), np.ones(count), random)[0]

    def propose(self, points: Floats, steps: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Moved points, and the log of the ratio by which Metropolis must correct each move.

        A step of 1 draws afresh. A smaller one is a preconditioned Crank-Nicolson move within the point's
        component, which unlike a random walk keeps its length as the parameters grow in number.
        """
        before, parts, distances = self.weigh(points)
        gammas = random.standard_gamma((self.freedom + len(points) * (steps < 1)) / 2)
        dice = random.standard_normal(points.shape), gammas, random.random(len(steps))
        moved = np.empty(points.shape)
        _move(self.shares, self.means, self.roots, self.freedom, points, steps, parts, distances, dice, moved)
        return moved, before - self.weigh(moved)[0]


def fitted(
    points: Floats, effective: float, last: Mixture, components: int, random: np.random.Generator
) -> Mixture:
    """A mixture for points that are worth `effective` independent ones."""
    size = len(points)
    if points.shape[1] > max(_MOST_POINTS, 200 * size):
        points = points[:, random.choice(points.shape[1], max(_MOST_POINTS, 200 * size), replace=False)]
    points = np.ascontiguousarray(points)
    frame = last.roots[last.shares.argmax()]
    mixture = _component_fits(points, np.ones((1, points.shape[1])), frame, 1.0 * size)
    mixture.roots[0] = _denoised(mixture.roots[0], frame, min(effective, points.shape[1]))
    components = min(components, points.shape[1] // (size * (20 + 2 * size)))
    if components > 1:
        pooled = mixture.roots[0]
        seeds = points[:, random.choice(points.shape[1], components, replace=False)].T.copy()
        mixture = Mixture(
            np.full(components, 1 / components), seeds, np.array([pooled / 3] * components), 30.0
        )
        for _ in range(10):
            parts = mixture.weigh(points)[1]
            mixture = _component_fits(points, parts[parts.sum(axis=1) > 2 * size], pooled, 0.02)
    _, parts, distances = mixture.weigh(points)
    # The fourth moment gives the tails; they are kept somewhat heavier than the points' own.
    kurtosis = float((parts * distances**2).sum(axis=0).mean()) / (size * (size + 2))
    freedom = min(4 + 2 / max(kurtosis - 1, 1e-3), 8.0 + 3 * size)
    return Mixture(mixture.shares, mixture.means, mixture.roots * math.sqrt(1 - 1 / freedom), freedom)


def _denoised(root: Floats, last: Floats, effective: float) -> Floats:
    """Move from the last covariance only as far as the change stands out from sampling noise.

    With many parameters, a covariance taken at face value would make a worse proposal than Laplace's.
    """
    axes, widths, _ = np.linalg.svd(np.linalg.solve(last, root))
    change, noise = float(np.sum((2 * np.log(widths)) ** 2)), len(root) * (len(root) + 1) / effective
    return _triangle(last @ axes * widths ** (1 - noise / max(change, noise)))


def _component_fits(points: Floats, parts: Floats, steadying: Floats, weight: float) -> Mixture:
    """Weighted means and covariances, taken in the frame of `steadying`, which counts as `weight` points."""
    totals = parts.sum(axis=1)
    means = np.einsum("kn,dn->kd", parts, points) / totals[:, np.newaxis]
    inverse, roots = np.asarray(np.linalg.inv(steadying), np.float64), []
    for part, mean, total in zip(parts, means, totals, strict=True):
        scores = product(inverse, (points - mean[:, np.newaxis]) * np.sqrt(part))
        scatter = np.einsum("an,bn->ab", scores, scores)
        scatter += np.eye(len(mean)) * (weight + 1e-12 * scatter.trace())
        roots.append(steadying @ np.linalg.cholesky(scatter / (total + weight)))
    return Mixture(totals / totals.sum(), np.ascontiguousarray(means), np.array(roots), 30.0)


def _triangle(root: Floats) -> Floats:
    lower = np.asarray(np.linalg.qr(root.T, mode="r")).T
    return np.ascontiguousarray(lower * np.where(np.diag(lower) < 0, -1.0, 1.0))


@kernel
def _weigh(
    shares: Floats,
    means: Floats,
    roots: Floats,
    freedom: float,
    points: Floats,
    scores: Floats,
    density: Floats,
    parts: Floats,
    distances: Floats,
) -> None:
    """Forward substitution for all points at once: O(components x size² x points)."""
    size, count = points.shape
    for i in range(count):
        density[i] = -math.inf
    for k in range(len(shares)):
        height = math.log(shares[k])
        for i in range(count):
            distances[k, i] = 0.0
        for a in range(size):
            mean, unit = means[k, a], 1 / roots[k, a, a]
            height += math.log(unit)
            for i in range(count):
                scores[a, i] = points[a, i] - mean
            for b in range(a):
                factor = roots[k, a, b]
                for i in range(count):
                    scores[a, i] -= factor * scores[b, i]
            for i in range(count):
                scores[a, i] *= unit
                distances[k, i] += scores[a, i] * scores[a, i]
        for i in range(count):
            parts[k, i] = height - (freedom + size) / 2 * math.log(1 + distances[k, i] / freedom)
            density[i] = parts[k, i] if parts[k, i] > density[i] else density[i]
    for i in range(count):
        total = 0.0
        for k in range(len(shares)):
            parts[k, i] = math.exp(parts[k, i] - density[i])
            total += parts[k, i]
        for k in range(len(shares)):
            parts[k, i] /= total
        density[i] += math.log(total)


@kernel
def _move(
    shares: Floats,
    means: Floats,
    roots: Floats,
    freedom: float,
    points: Floats,
    steps: Floats,
    parts: Floats,
    distances: Floats,
    dice: tuple[Floats, Floats, Floats],
    moved: Floats,
) -> None:
    """Draw a point's component and t scale given the point, then take an autoregressive normal step.

    Each stage is reversible with respect to the mixture. O(size² x points).
    """
    normals, gammas, uniforms = dice
    for i in range(len(steps)):
        step, k, left = steps[i], 0, uniforms[i]
        while k < len(shares) - 1:
            left -= parts[k, i] if step < 1 else shares[k]
            if left < 0:
                break
            k += 1
        reach = step * math.sqrt((freedom + (distances[k, i] if step < 1 else 0.0)) / (2 * gammas[i]))
        kept = math.sqrt(1 - step * step)
        for a in range(len(points)):
            noise = 0.0
            for b in range(a + 1):
                noise += roots[k, a, b] * normals[b, i]
            moved[a, i] = means[k, a] + kept * (points[a, i] - means[k, a]) + reach * noise
