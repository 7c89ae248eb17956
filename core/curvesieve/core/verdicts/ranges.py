"""The operating ranges of the inputs, as the boxes and lines that the kernels walk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.cells import FINEST, NEIGHBOURS


@dataclass(frozen=True, eq=False)
class Ranges:
    """Threads share the arrays, so whoever changes one copies it first."""

    axes: tuple[Axis, ...]
    names: tuple[str, ...]
    box: Floats
    grain: Floats
    typical: Floats
    """The point that lines pass through by default."""

    def line(self, point: Floats, axis: int) -> Floats:
        """The box that spans one input and holds the others at a point."""
        line = point_box(point)
        line[axis] = self.box[axis]
        return line

    def atom(self, axis: int, position: float) -> float:
        """The narrowest cell at a position."""
        return max(float(self.grain[axis, 0]), NEIGHBOURS * abs(position), 1e-320)

    def extent(self, axis: int, position: float) -> float:
        """What a distance there is compared with: the range, or the value itself in a low decade."""
        finest, width = self.grain[axis].tolist()
        return width if finest else min(width, abs(position))

    def scattered(self, count: int) -> Floats:
        """Points spread over the box, none of them on a face, a middle or a diagonal."""
        shares = np.outer(np.arange(1, count + 1), np.sqrt(np.arange(len(self.box)) * 6.1 + 2.0)) % 1
        points: Floats = self.box[:, 0] + (0.05 + 0.9 * shares) * self.grain[:, 1]
        return points

    def within(self, box: Floats) -> "Ranges":
        """Narrower ranges of the same inputs."""
        axes = [
            replace(a, low=low, high=high) for a, (low, high) in zip(self.axes, box.tolist(), strict=True)
        ]
        return build_ranges(axes, self.typical)

    def named(self, point: Floats) -> dict[str, float]:
        """A point by the inputs' names."""
        return {name: value for name, value in zip(self.names, point.tolist(), strict=True) if name}


def build_ranges(axes: Sequence[Axis], typical: Floats | None = None) -> Ranges:
    """Without any input, one nameless constant stands in, so that every box has a row."""
    for axis in axes:
        if not 0 <= axis.high - axis.low < math.inf:
            raise InputError(
                f"The range of '{axis.name}', {axis.low:g} to {axis.high:g}, is empty or endless."
            )
    axes = tuple(axes) or (Axis("", 0.0, 0.0),)
    box = np.array([(axis.low, axis.high) for axis in axes], np.float64)
    low, high = box.T
    grain = np.column_stack([FINEST * (high - low) * ((low <= 0) & (high >= 0)), high - low])
    point = low + (high - low) / 2 if typical is None or not len(typical) else typical.clip(low, high)
    return Ranges(axes, tuple(axis.name for axis in axes), box, grain, point)


def point_box(points: Floats) -> Floats:
    """A point as a box without width, or several as several."""
    return points[..., np.newaxis].repeat(2, axis=-1)


def point_on(line: Floats, axis: int, position: float) -> Floats:
    """The point at a position on a line."""
    point = line[:, 0].copy()
    point[axis] = position
    return point


def without(boxes: list[Floats], axis: int, low: float, high: float) -> list[Floats]:
    """The boxes less a slab across one input."""
    kept = []
    for box in boxes:
        start, stop = box[axis].tolist()
        if high <= start or stop <= low:
            kept.append(box)
            continue
        for part in ((start, low), (high, stop)):
            if part[0] < part[1]:
                kept.append(box.copy())
                kept[-1][axis] = part
    return kept
