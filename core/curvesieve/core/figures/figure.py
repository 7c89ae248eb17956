"""What a plot shows, in the data's own units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.verdicts.verdict import Finding

Ink = int | Literal["text", "muted", "fault", "warning"]
"""A role in the theme, or the number of a series colour."""
Symbol = Literal["disc", "ring", "cross", "square", "halo", "star"]


@dataclass(frozen=True)
class Scale:
    """An axis with the range that shows the plot whole."""

    label: str
    low: float
    high: float
    logarithmic: bool = False
    is_date: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    """Through points of rising x, broken at NaN."""

    x: Floats
    y: Floats
    ink: Ink
    label: str = ""
    width: float = 1.8
    faint: bool = False
    candidate: int | None = None
    exact: Callable[[float], float] | None = None
    """The curve's value at any x, for the read-out."""


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    ink: Ink
    symbol: Symbol = "disc"
    label: str = ""
    faint: bool = False
    rows: Ints | None = None
    """The row of the table behind each point."""
    candidates: Ints | None = None
    """The key of the candidate behind each point."""


@dataclass(frozen=True, eq=False)
class Band:
    """The area between two lines, either of which may be infinite, broken at NaN."""

    x: Floats
    low: Floats
    high: Floats
    ink: Ink
    label: str = ""


@dataclass(frozen=True)
class Flag:
    """A finding on a curve. Where the curve leaves the view, the flag stays at its edge."""

    x: float
    y: float
    candidate: int
    finding: Finding
    labelled: bool


@dataclass(frozen=True)
class Span:
    """A stretch of x with a few words, drawn along the foot of the plot."""

    low: float
    high: float
    text: str


@dataclass(frozen=True, eq=False)
class Map:
    """Values indexed [x, y] that fill the figure's scales evenly, coloured in steps between `levels`."""

    values: Floats
    levels: Floats
    label: str
    monochrome: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    x: Scale
    y: Scale
    lines: tuple[Line, ...] = ()
    points: tuple[Points, ...] = ()
    bands: tuple[Band, ...] = ()
    flags: tuple[Flag, ...] = ()
    spans: tuple[Span, ...] = ()
    map: Map | None = None
    note: str = ""


def scale_for(
    label: str, values: Floats, margin: float, logarithmic: bool = False, is_date: bool = False
) -> Scale:
    """A scale around the values that it can show, with a margin as a share of their range."""
    shown = values[(np.abs(values) < 1e300) & (values > 0 if logarithmic else True)]
    low, high = (float(shown.min()), float(shown.max())) if len(shown) else (1.0, 1.0)
    if logarithmic:
        factor = math.exp(min(margin * (math.log(high) - math.log(low)), 10)) if high > low else 2.0
        return Scale(label, low / factor, high * factor, True)
    pad = margin * (high - low) if high > low else abs(low) / 10 or 1.0
    return Scale(label, low - pad, high + pad, False, is_date)


def message_figure(note: str) -> Figure:
    """A plot with nothing to show but the reason."""
    return Figure(Scale("", 0, 1), Scale("", 0, 1), note=note)


def upright_band(low: float, high: float, ink: Ink, label: str = "") -> Band:
    """Everything between two values of x."""
    return Band(np.array([low, high]), np.full(2, -np.inf), np.full(2, np.inf), ink, label)
