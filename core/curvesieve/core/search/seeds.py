"""The formulas that a search begins with: every small one for one input, and the classic laws for several."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.least_squares import Rows
from curvesieve.core.fitting.library import fit_library
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.points import Measured
from curvesieve.core.search.shapes import DRAWS, Shape, allows
from curvesieve.core.search.sketch import FIXED, FREE, Sketch, compose, from_tree, leaf
from curvesieve.core.search.trials import evaluate_sketches

STARTS = 32
MAX_SPECIES = 6
LIBRARY_ROWS = 200
_Term = tuple[Sketch, Shape]
_LINEAR = {name: leaf(FREE, [1.1 + place / 7] * STARTS) for place, name in enumerate("abcd")}


class Recipe(NamedTuple):
    """A pattern in the linear constants `a` to `d` and the shapes `u`, `v` and `w`."""

    cost: float
    pattern: str
    shapes: tuple[Shape, ...]

    def sketch(self) -> Sketch:
        """Each shape takes other starts, so that the same one twice has constants of its own."""
        parts = {
            name: shape.sketch.starts(slice(first, first + STARTS))
            for name, shape, first in zip("uvw", self.shapes, range(0, DRAWS, STARTS), strict=False)
        }
        return compose(self.pattern, **_LINEAR, **parts)


def catalogue(shapes: Sequence[Shape], max_constants: int) -> list[Recipe]:
    """Every sum and product of a few shapes of one input, the simplest first."""
    powers = [shape for shape in shapes if not shape.profile]
    profiles = [shape for shape in shapes if shape.profile and shape.constants <= 2]
    plain = [shape for shape in profiles if shape.scale == "x"]
    pairs = [(power, profile) for power in powers for profile in profiles]
    pairs += combinations_with_replacement([shape for shape in plain if shape.constants == 1], 2)
    logarithms = [(power, ln) for power in powers for ln in powers if ln.scale == "ln(x)"]
    families: list[tuple[str, int, Sequence[tuple[Shape, ...]]]] = [
        ("a*u", 1, [(shape,) for shape in shapes]),
        ("a*u*v", 1, pairs + logarithms),
        ("a*u + b*v", 2, [*pairs, *combinations(powers, 2)]),
        ("a*u + b*v + c*w", 3, list(combinations(powers, 3))),
    ]
    recipes = []
    for pattern, linear, choices in families:
        for chosen in choices:
            constants = linear + sum(shape.constants for shape in chosen)
            cost = sum(shape.sketch.size for shape in chosen) + 2 * linear + 6 * constants
            if constants <= max_constants:
                recipes.append(Recipe(cost, pattern, chosen))
            if constants < min(max_constants, 5):
                recipes.append(Recipe(cost + 8, pattern + " + d", chosen))
    return sorted(recipes, key=lambda recipe: recipe.cost)


def library_forms(
    measured: Measured, axis: Axis, options: SearchOptions, is_late: Callable[[], bool]
) -> list[Sketch]:
    """The forms of the equation library that fit along an input and keep to the operators, as time allows."""
    fits, chosen = [], measured.choose(LIBRARY_ROWS)
    for found in fit_library(measured.sample.take(chosen), axis, measured.weights[chosen]):
        if found and options.allows(found.formula.tree):
            fits.append(found)
        if is_late():
            break
    return [from_tree(f.formula.tree, measured.names, [c.value for c in f.constants.values()]) for f in fits]


def laws(shapes: Sequence[Shape], rows: Rows, options: SearchOptions) -> Iterator[Sketch]:
    """Planes and power laws in the most telling inputs, started from a straight-line fit on suitable paper."""
    inputs, response, scales = rows
    bare = [shape for shape in shapes if not shape.profile]
    plain = [shape for shape in bare if shape.scale == "x"]

    def sums(parts: list[Shape], level: Floats, stretch: Floats) -> Iterator[tuple[Sketch, list[_Term]]]:
        usable = np.isfinite(level) & np.isfinite(stretch)
        if parts and usable.sum() > 2:
            columns = evaluate_sketches([part.sketch for part in parts], inputs)[:, usable]
            weights = (scales * stretch)[usable]
            for chosen, values in _stepwise(columns, level[usable], weights, (options.max_size - 1) // 4):
                offset, *slopes = (leaf(FREE, [value]) for value in values)
                yield offset, list(zip(slopes, [parts[i] for i in chosen], strict=True))

    middle, half = (response.max() + response.min()) / 2, 0.6 * np.ptp(response)
    bent = (response - middle) / half
    for pattern, level, stretch in (
        ("u", response, np.ones(len(response))),
        ("1/u", 1 / response, response**2),
        ("a*tanh(u) + b", np.arctanh(bent), 1 - bent**2),
    ):
        for total, terms in sums(plain if allows(options, pattern) else [], level, stretch):
            for slope, shape in terms:
                total = compose("u + c*v", u=total, c=slope, v=shape.sketch.starts([0]))
            yield compose(pattern, u=total, a=leaf(FREE, [half]), b=leaf(FREE, [middle])).starts([0])

    powers = [shape for shape in bare if shape.scale == "ln(x)" and allows(options, "v^c")]
    rates = [s for s in bare if _is_inverse(s)] + plain
    for parts in (powers, powers + rates if allows(options, "exp(v)") else []):
        for _, terms in sums(parts, np.log(np.abs(response)), np.abs(response)):
            product = leaf(FREE, [1.1])
            for slope, shape in terms:
                v = shape.sketch.starts([0])
                if shape in powers:
                    product = compose("u*v^c", u=product, c=slope, v=v.part(0, 1))
                else:
                    product = compose("u*exp(c*v)", u=product, c=slope, v=v)
            yield product
            yield compose("u + c", u=product, c=leaf(FREE, [1.2]))


def rate_laws(
    shapes: Sequence[Shape], inputs: Floats, options: SearchOptions, random: np.random.Generator
) -> Iterator[Sketch]:
    """Langmuir-Hinshelwood forms in all inputs, also with each in turn as the temperature of an Arrhenius factor.

    Growth seldom gets there, as a power law hides the denominator. It does remove what is not needed.
    """
    plain = [s for s in shapes if s.scale == "x" and not s.profile and inputs[s.input].min() >= 0]
    if not 1 < len(plain) <= MAX_SPECIES or not allows(options, "u^c/v"):
        return
    inverses = [s for s in shapes if not s.profile and _is_inverse(s) and allows(options, "exp(v)")]
    first = slice(STARTS)
    for heat in (None, *{shape.input: shape for shape in inverses}.values()):
        rate, sites = _LINEAR["a"], leaf(FIXED, np.ones(STARTS))
        if heat:
            swing = np.ptp(evaluate_sketches([heat.sketch], inputs))
            energy = leaf(FREE, -random.uniform(0.3, 6, STARTS) / swing)
            rate = compose("u*exp(c*v)", u=rate, c=energy, v=heat.sketch.starts(first))
        for shape in plain:
            if not heat or shape.input != heat.input:
                v, affinity = (
                    shape.sketch.starts(first),
                    random.lognormal(0, 1.5, STARTS) / inputs[shape.input].mean(),
                )
                rate = compose("u*v^c", u=rate, v=v, c=leaf(FREE, random.uniform(0.05, 1.3, STARTS)))
                sites = compose("u + c*v", u=sites, v=v, c=leaf(FREE, affinity))
        for pattern in ("u/v", "u/v^2"):
            yield compose(pattern, u=rate, v=sites)


def _is_inverse(shape: Shape) -> bool:
    return shape.scale == "1/x" or shape.scale.startswith("1/(")


def _stepwise(
    columns: Floats, level: Floats, weights: Floats, most: int
) -> Iterator[tuple[list[int], Floats]]:
    """Take up the most helpful column again and again; give those so far, and the offset and their slopes."""
    design = np.vstack([np.ones(len(level)), columns]) * (weights / weights.max())
    sizes = np.sqrt(np.square(design).sum(axis=1))
    design /= sizes[:, np.newaxis]
    target = level * weights / weights.max()
    if not (np.isfinite(design).all() and np.isfinite(target).all()):
        return
    rest, taken = design.copy(), [0]
    for _ in range(most):
        newest = rest[taken[-1]] / np.sqrt(np.square(rest[taken[-1]]).sum())
        rest -= np.outer((rest * newest).sum(axis=1), newest)
        lengths = np.square(rest).sum(axis=1)
        if lengths.max() < 1e-18:
            return
        taken.append(int(np.where(lengths < 1e-18, -1, (rest * target).sum(axis=1) ** 2 / lengths).argmax()))
        yield [i - 1 for i in taken[1:]], np.linalg.lstsq(design[taken].T, target)[0] / sizes[taken]
