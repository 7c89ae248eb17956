"""The building blocks of formulas: small functions of one input, with start values on that input's scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.library import kelvin_formula
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import names
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.sketch import FIRST_INPUT, FREE, Sketch, compose, leaf

DRAWS = 128
"""The starts of each shape."""

SCALES = ("x", "x^2", "sqrt(x)", "1/x", "ln(x)", "x^n")
"""Ways to measure an input. Each can be the `v` of any profile."""
POWERS = ("x^3", "1/x^2", "1/sqrt(x)")
PROFILES = (
    "exp(k*v)",
    "1 - exp(d*v)",
    "1/(1 + q*v)",
    "1/(1 + q*v)^2",
    "sqrt(1 + q*v)",
    "1/sqrt(1 + q*v)",
    "ln(1 + q*v)",
    "ln(v - p)",
    "sqrt(v - p)",
    "(1 + q*v)^g",
    "(v - p)^g",
    "1/(exp(r*v) - 1)",
    "tanh(r*v)",
    "erf(r*v)",
    "atan(r*v)",
    "(v - m)^2",
    "1/(1 + exp(s*(v - m)))",
    "exp(-exp(s*(v - m)))",
    "1 - exp(-exp(s*(v - m)))",
    "ln(1 + exp(s*(v - m)))",
    "tanh(s*(v - m))",
    "erf(s*(v - m))",
    "atan(s*(v - m))",
    "exp(z*(v - m)^2)",
    "1/(1 + w*(v - m)^2)",
    "1/sqrt(1 + w*(v - m)^2)",
    "sin(f*v)",
    "cos(f*v)",
    "sin(f*v + h)",
    "abs(v - m)",
    "logm(v - m)",
)
"""A constant's letter says how its starts are drawn; see `_draw`."""
_FAR = 30
"""An input this many of its ranges away from zero, such as a date, is also measured from its start."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A profile on a scale of one input. A bare scale or power has no profile."""

    sketch: Sketch
    input: int
    scale: str
    profile: str
    constants: int


def make_shapes(
    axis: Axis, index: int, settings: int, options: SearchOptions, random: np.random.Generator, *, every: bool
) -> list[Shape]:
    """The shapes of the input at `index`. Unless `every` is set, profiles lie on the commonest scales only."""
    shapes = []
    x = leaf(FIRST_INPUT - index, np.zeros(DRAWS))
    with np.errstate(all="ignore"):
        exponents = _exponents(axis, random)
        for scale in _scales(axis):
            if not allows(options, scale):
                continue
            places = {"x": np.repeat(axis.grid(33), DRAWS), "n": np.tile(exponents, 33)}
            values = evaluate(assemble(template(scale), ["x", "n"]), places).reshape(33, DRAWS)
            if not np.isfinite(values).all() or not np.ptp(values, axis=0).all():
                continue
            inner, own = compose(scale, x=x, n=leaf(FREE, exponents)), int(scale == "x^n")
            shapes.append(Shape(inner, index, scale, "", own))
            if scale in POWERS or (scale in ("x^2", "sqrt(x)", "x^n") and not every):
                continue
            drawn = {name: leaf(FREE, starts) for name, starts in _draw(values, settings, random).items()}
            for profile in PROFILES:
                if allows(options, profile) and (scale, profile) != ("ln(x)", "exp(k*v)"):
                    constants = own + len(names(template(profile))) - 1
                    shapes.append(Shape(compose(profile, v=inner, **drawn), index, scale, profile, constants))
    return shapes


def allows(options: SearchOptions, pattern: str) -> bool:
    """Whether a pattern uses the chosen operators only."""
    return _allows(frozenset(options.operators), pattern)


@cache
def _allows(operators: frozenset[str], pattern: str) -> bool:
    return SearchOptions(operators=operators).allows(template(pattern))


def _scales(axis: Axis) -> Iterator[str]:
    yield from (s for s in SCALES + POWERS if axis.low * axis.high > 0 or not s.startswith("1/"))
    kelvin = to_text(template(kelvin_formula(axis.unit) or "x"))
    if kelvin != "x":
        yield f"1/({kelvin})"
    width = axis.high - axis.low
    if axis.low > _FAR * width:
        yield f"x - {round(axis.low, -math.floor(math.log10(width)))!r}"


def _exponents(axis: Axis, random: np.random.Generator) -> Floats:
    """Mostly small exponents, and some steep enough to bend a narrow range."""
    exponents = random.uniform(0.1, 3.5, DRAWS)
    if axis.low <= 0:
        return exponents
    steep = _sizes(0.5, 8, random) / math.log(axis.high / axis.low)
    exponents = np.where(random.random(DRAWS) < 0.3, np.minimum(steep, 12 + exponents), exponents)
    return exponents * np.where(random.random(DRAWS) < 0.4, -1, 1)


def _draw(values: Floats, settings: int, random: np.random.Generator) -> dict[str, Floats]:
    """Starts for each kind of constant. `values` has the scale along the axis, in a column for each start."""
    low, high = values.min(axis=0), values.max(axis=0)
    span, largest = high - low, np.abs(values).max(axis=0)

    def either(one: Floats | float, other: Floats | float, share: float = 0.5) -> Floats:
        return np.where(random.random(DRAWS) < share, one, other)

    rate = _sizes(0.3 / largest, 4 / np.maximum(np.abs(values).min(axis=0), largest / 300), random)
    below, above = low - span * _sizes(0.01, 10, random), high + span * _sizes(0.02, 10, random)
    steepness = _sizes(1.0, min(2 * settings, 100), random) / span
    place = values[random.integers(len(values), size=DRAWS), np.arange(DRAWS)]
    turn = either(_sizes(1.0, 3.0 * settings, random), random.uniform(1, 3 * min(settings, 100), DRAWS))
    return {
        "k": np.minimum(_sizes(0.2, 15, random) / span, 200 / largest) * either(1, -1),  # a growth rate
        "r": rate,  # a rate counted from zero
        "d": rate * either(-1, 0.3, 0.8),  # the same, mostly of decay
        "q": either(rate, -1 / either(below, above), 0.4),  # one that keeps 1 + q*v from zero
        "p": below,  # a threshold below the range
        "g": random.uniform(-3, 3, DRAWS),  # an exponent
        "m": place + span * random.normal(0, 0.03, DRAWS),  # the middle of a peak or a step
        "s": steepness * either(1, -1),
        "w": steepness**2,
        "z": -(steepness**2) / 2,
        "f": turn / span,  # a frequency
        "h": random.uniform(-math.pi, math.pi, DRAWS),  # a phase
    }


def _sizes(low: Floats | float, high: Floats | float, random: np.random.Generator) -> Floats:
    return np.asarray(low * (high / low) ** random.random(DRAWS), np.float64)
