"""The operating ranges, and the grid on which entropies are taken."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.entropy import Entropies, entropies
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.project.project import Settings
from curvesieve.core.project.response import Range


def operating_axes(extents: Sequence[Axis], ranges: Sequence[Range], step: float | None) -> tuple[Axis, ...]:
    """The data's ranges and scales with the user's choices applied. A step implies even spacing."""
    chosen = {choice.column: choice for choice in ranges}
    axes = []
    for extent in extents:
        choice = chosen.get(extent.name, Range(extent.name))
        low = extent.low if choice.low is None else choice.low
        high = extent.high if choice.high is None else choice.high
        if not math.isfinite(high - low):
            raise InputError(f"The range of {extent.name} must be finite.")
        if low >= high and (low, high) != (extent.low, extent.high):
            raise InputError(f"The range of {extent.name} is empty: {low:g} is not below {high:g}.")
        if choice.logarithmic and low <= 0:
            raise InputError(f"A logarithmic grid needs a range of {extent.name} above zero.")
        natural = extent.logarithmic and low > 0 and step is None
        logarithmic = natural if choice.logarithmic is None else choice.logarithmic
        axes.append(Axis(extent.name, low, high, logarithmic, extent.unit))
    return tuple(axes)


def grid_points(axes: Sequence[Axis], settings: Settings) -> int:
    """The number of points along each input."""
    return settings.points if settings.step is None or not axes else axes[0].points_for(settings.step)


@dataclass(frozen=True, eq=False)
class Grid:
    """The points on which entropies are taken: along each input, with the others held at a typical row."""

    axes: tuple[Axis, ...]
    through: Mapping[str, float]
    points: int
    m: int
    r_factor: float

    def along(self, name: str) -> dict[str, Floats | float]:
        """The value of every input on the line along one of them."""
        line = self._first if name == self.axes[0].name else self.axis(name).grid(self.points)
        return {**self.through, name: line}

    def axis(self, name: str) -> Axis:
        return next(axis for axis in self.axes if axis.name == name)

    @cached_property
    def _first(self) -> Floats:
        return self.axes[0].grid(self.points)

    @property
    def step(self) -> float:
        """The spacing along the first input; NaN on a logarithmic grid."""
        if not self.axes or self.axes[0].logarithmic:
            return math.nan
        return (self.axes[0].high - self.axes[0].low) / (self.points - 1)

    @property
    def description(self) -> str:
        spacing = ""
        if len(self.axes) == 1:
            axis = self.axes[0]
            spacing = ", logarithmic" if axis.logarithmic else f", step {self.step:.4g} {axis.unit}".rstrip()
        elif self.axes:
            spacing = " along each input"
        return f"{self.points:,} points{spacing}, m = {self.m}, r = {self.r_factor:g} SD"

    def yardsticks(self) -> dict[str, Entropies]:
        """The entropies of two familiar curves on this grid."""
        phase = np.linspace(0, 2 * np.pi, self.points)
        curves = {"straight line": phase, "one sine wave": np.sin(phase)}
        return {name: entropies(y, self.m, r_factor=self.r_factor) for name, y in curves.items()}


def make_grid(rows: Measurements, axes: tuple[Axis, ...], points: int, m: int, r_factor: float) -> Grid:
    """The grid through the typical row, moved into the operating range where it lies outside."""
    through = {axis.name: min(max(rows.typical[axis.name], axis.low), axis.high) for axis in axes}
    return Grid(axes, through, points, m, r_factor)
