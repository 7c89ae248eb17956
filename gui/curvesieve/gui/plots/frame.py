"""Where a figure's values fall among the pixels of a view."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.figures.figure import Scale
from curvesieve.core.figures.raster import Placement


def to_axis(scale: Scale, values: Any) -> Any:
    """Values in the axis's own coordinate, which on a logarithmic one is the decimal logarithm."""
    if scale.logarithmic:
        with np.errstate(all="ignore"):
            return np.log10(values)
    return values


def from_axis(scale: Scale, value: float) -> float:
    if scale.logarithmic:
        return float(10.0 ** min(max(value, -300), 300))
    return value


@dataclass(frozen=True)
class Frame:
    """The ranges in view, in axis coordinates, and the size that they are shown at."""

    x: Scale
    y: Scale
    left: float
    right: float
    bottom: float
    top: float
    width: float
    height: float

    def across(self, values: Any) -> Any:
        """Pixels from the left edge; far values stop well outside the view."""
        return _pixels(to_axis(self.x, values), self.left, self.width / (self.right - self.left))

    def down(self, values: Any) -> Any:
        return _pixels(to_axis(self.y, values), self.top, self.height / (self.bottom - self.top))

    def value_at(self, across: float, down: float) -> tuple[float, float]:
        x = self.left + across / self.width * (self.right - self.left)
        return from_axis(self.x, x), from_axis(
            self.y, self.top + down / self.height * (self.bottom - self.top)
        )

    def placement(self, ratio: float) -> Placement:
        """For the raster kernels, at `ratio` device pixels to a pixel."""
        per_x, per_y = self.width / (self.right - self.left), self.height / (self.bottom - self.top)
        return float(self.left), per_x * ratio, float(self.top), per_y * ratio

    def inside(self, x: Floats, y: Floats, margin: float = 0) -> Any:
        """Which points are in view, or within `margin` pixels of it."""
        left, top = self.value_at(-margin, -margin)
        right, bottom = self.value_at(self.width + margin, self.height + margin)
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)


def _pixels(values: Any, start: float, per_unit: float) -> Any:
    with np.errstate(all="ignore"):
        return np.clip((values - start) * per_unit, -20_000, 20_000)
