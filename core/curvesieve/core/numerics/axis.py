"""The operating range of an input, and dense grids over it."""

import math
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError

DEFAULT_POINTS = 35_001
MIN_POINTS = 20
MAX_POINTS = 20_000_001


@dataclass(frozen=True)
class Axis:
    """An input by its identifier, with the range in which formulas must hold."""

    name: str
    low: float
    high: float
    logarithmic: bool = False
    unit: str = ""

    def grid(self, points: int) -> Floats:
        """Evenly spaced values, in the logarithm if the axis is logarithmic, with both ends exact."""
        spaced = np.geomspace if self.logarithmic else np.linspace
        return np.asarray(spaced(self.low, self.high, points), np.float64)

    def fraction(self, values: Floats) -> Floats:
        """Where values lie, from 0 at `low` to 1 at `high`."""
        if self.high == self.low:
            return values - self.low
        if self.logarithmic:
            with np.errstate(all="ignore"):
                return np.log(values / self.low) / math.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)

    def points_for(self, step: float) -> int:
        """The number of points whose spacing is nearest to `step`."""
        if not 0 < step < math.inf:
            raise InputError(f"The step must be a positive number, not {step:g}.")
        return check_points((self.high - self.low) / step + 1)


def check_points(points: float) -> int:
    """Refuse a grid that is too coarse to mean anything or too fine to hold."""
    if not MIN_POINTS <= points + 0.5 < MAX_POINTS + 1:
        count = f"{points:,.0f}" if abs(points) < 1e15 else f"{points:.3g}"
        raise InputError(f"A grid of {count} points is outside the limits of {MIN_POINTS} to {MAX_POINTS:,}.")
    return round(points)


def looks_geometric(values: Floats) -> bool:
    """Whether positive settings cover two decades or more, and more evenly in the logarithm."""
    if len(values) < 3 or not 0 < 100 * values.min() <= values.max() * (1 + 1e-9):
        return False
    settings = np.unique(values)
    even = np.linspace(0, 1, len(settings))
    linear, logarithmic = (
        np.abs(Axis("", settings[0], settings[-1], scale).fraction(settings) - even).mean()
        for scale in (False, True)
    )
    return bool(logarithmic < linear)
