"""The part of a box of several inputs that is near the measurements."""

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.verdicts.ranges import Ranges

NO_ZONES = np.empty((0, 1, 2))
_LEAST_REACH = 0.1
"""As a share of each input's spread."""
_SPACINGS = 1.5
_THICKNESS, _BULGE = 0.03, 1.5
"""The ellipsoid is padded by the first share of each spread, and its volume enlarged by the factor."""
_ALONG = np.linspace(0, 1, 17)[:, np.newaxis]


class Neighbourhood:
    """A point is near if it lies in the zone of a row and in the ellipsoid that holds all rows.

    The zones follow holes and bends in the data. The ellipsoid follows correlation, which they blur.
    """

    def __init__(self, rows: Floats, ranges: Ranges) -> None:
        self._logarithmic: Bools = np.array([a.logarithmic for a in ranges.axes]) & (rows.min(axis=1) > 0)
        self._rows = np.random.default_rng(0).permutation(np.unique(rows.T, axis=0))
        points = self._unwarped(self._rows)
        self._origin, spread = points.min(axis=0), np.ptp(points, axis=0)
        self._spread = np.where(spread > 0, spread, np.abs(self._origin) + 1)
        self._shares = shares = (points - self._origin) / self._spread
        drawn = shares[:128] if len(shares) > 1 else ()
        spacings = [np.partition(np.abs(shares - point).max(axis=1), 1)[1] for point in drawn]
        self.reach = min(0.51, max(_LEAST_REACH, _SPACINGS * float(np.quantile(spacings or [0], 0.9))))
        """How far a zone reaches, as a share of each input's spread."""
        self.zones = self._boxes(self.reach)
        self.cores = self._boxes(self.reach / 3)
        """Smaller zones, in which a fault is among the measurements beyond doubt."""
        self._ellipsoids: dict[tuple[int, ...], tuple[Floats, Floats, float]] = {}

    def meets(self, box: Floats, inputs: list[int]) -> bool:
        """Whether a point or a stretch of a line comes near, judged by these inputs alone."""
        points = (
            box[:, 0] + _ALONG * (box[:, 1] - box[:, 0]) if (box[:, 0] < box[:, 1]).any() else box[:, :1].T
        )
        zones = self.zones[:, inputs]
        return any(
            ((zones[..., 0] <= point) & (point <= zones[..., 1])).all(axis=1).any()
            for point in points[self.surrounds(points, inputs)][:, inputs]
        )

    def surrounds(self, points: Floats, inputs: list[int]) -> Bools:
        """Which points lie in the ellipsoid."""
        centre, inverse, radius = self._ellipsoid(inputs)
        with np.errstate(over="ignore", invalid="ignore"):  # A point that far away is outside.
            offsets = ((self._unwarped(points) - self._origin) / self._spread)[:, inputs] - centre
            inside: Bools = (offsets @ inverse * offsets).sum(axis=1) <= radius
        return inside

    def nearest(self, point: Floats, inputs: list[int]) -> Floats:
        """The measured row that is nearest in these inputs."""
        shares = (self._unwarped(point[np.newaxis]) - self._origin) / self._spread
        row: Floats = self._rows[((self._shares - shares)[:, inputs] ** 2).sum(axis=1).argmin()]
        return row

    def _boxes(self, reach: float) -> Floats:
        """A box around each row, which also reaches across the middle of each input's widest gap."""
        half = np.maximum(reach, 0.51 * np.diff(np.sort(self._shares, axis=0), axis=0).max(axis=0, initial=0))
        shares = np.array([self._shares - half, self._shares + half]).clip(-_LEAST_REACH, 1 + _LEAST_REACH)
        ends = self._origin + self._spread * shares
        ends[..., self._logarithmic] = np.exp(ends[..., self._logarithmic])
        return np.ascontiguousarray(np.moveaxis(ends, 0, -1))

    def _ellipsoid(self, inputs: list[int]) -> tuple[Floats, Floats, float]:
        key = tuple(inputs)
        if key not in self._ellipsoids:
            centre = self._shares[:, inputs].mean(axis=0)
            offsets = self._shares[:, inputs] - centre
            inverse = np.linalg.inv(offsets.T @ offsets / len(offsets) + _THICKNESS**2 * np.eye(len(inputs)))
            furthest = float((offsets @ inverse * offsets).sum(axis=1).max())
            self._ellipsoids[key] = centre, inverse, _BULGE ** (2 / len(inputs)) * max(furthest, 4)
        return self._ellipsoids[key]

    def _unwarped(self, points: Floats) -> Floats:
        points = points.copy()
        points[:, self._logarithmic] = np.log(points[:, self._logarithmic].clip(1e-300))
        return points
