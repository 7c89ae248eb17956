"""From a fitted formula to its most promising neighbours: larger, smaller, and of another shape."""

import math
from collections.abc import Container, Iterator, Sequence
from itertools import islice

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.fitting.least_squares import Rows
from curvesieve.core.numerics.program import OPCODES
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.screening import dissect, forecast
from curvesieve.core.search.shapes import DRAWS, Shape, allows
from curvesieve.core.search.sketch import (
    ADD,
    ARITIES,
    DIVIDE,
    FIRST_INPUT,
    FIXED,
    FREE,
    MULTIPLY,
    POWER,
    SUBTRACT,
    Sketch,
    compose,
    leaf,
    outline,
)
from curvesieve.core.search.trials import evaluate_sketches

FEATURES = 48
SITES = 16
"""So many shapes are forecast at so many places of a formula at once."""
ROUND_EXPONENTS = (-4.0, -3.0, -2.0, -1.5, -1.0, -0.5, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
_FACTORS = (("u*exp(c*v)", 1.0), ("u/(1 + c*v)", -1.0), ("u*(1 + c*v)", 1.0))
"""To first order these all add `c*v` times the part `u`, with this sign."""
_TIMID = 0.02
"""The second start of a new constant, as a share of its forecast: near enough to 0 to do no harm."""
_TWO = [0, 0]
_LN = OPCODES["ln"]
_BINARY = (ADD, SUBTRACT, MULTIPLY, DIVIDE, None)
_ONE = leaf(FIXED, [1.0, 1.0])


def identity(sketch: Sketch) -> int:
    """A number that stands for the structure, whatever the values of the constants."""
    numbers = sketch.numbers[:, 0].tolist()
    return hash((sketch.symbols, *(n for s, n in zip(sketch.symbols, numbers, strict=True) if s == FIXED)))


class Grower:
    """Proposes changes with the shapes and the operators of one search."""

    def __init__(self, shapes: Sequence[Shape], options: SearchOptions, max_constants: int) -> None:
        self.shapes, self.options, self.max_constants = shapes, options, max_constants
        self.inputs = [
            shape.sketch.starts(_TWO) for shape in shapes if shape.scale == "x" and not shape.profile
        ]
        self.factors = [factor for factor in _FACTORS if allows(options, factor[0])]
        self.has_powers, self.divides = allows(options, "u^c"), allows(options, "u/v")
        odds = np.array([(3.0 if s.scale == "x" else 1.0) * (1.0 if s.profile else 4.0) for s in shapes])
        self.odds = odds / odds.sum()

    def children(
        self, parent: Sketch, rows: Rows, count: int, tried: Container[int], random: np.random.Generator
    ) -> list[Sketch]:
        """About `count` sketches with two starts each. Few of them have a structure that was `tried`."""
        family = _Family(self, parent.starts(_TWO), rows, random)
        taken: set[int] = set()

        def is_new(child: Sketch) -> bool:
            key = identity(child)
            if child.size > self.options.max_size or key in taken or (key in tried and random.random() > 0.1):
                return False
            taken.add(key)
            return True

        children: list[Sketch] = []
        for source, share in ((family.larger(), 0.55), (family.smaller(), 0.8), (family.reshaped(), 1.0)):
            children += islice(
                filter(is_new, islice(source, 3 * count)), round(share * count) - len(children)
            )
        return children


class _Family:
    def __init__(self, grower: Grower, parent: Sketch, rows: Rows, random: np.random.Generator) -> None:
        self.grower, self.parent, self.rows, self.random = grower, parent, rows, random
        self.symbols: tuple[int, ...] = parent.symbols
        self.starts, self.parents = outline(self.symbols)
        self.above = [self.symbols[index] if index >= 0 else None for index in self.parents]
        self.anatomy = dissect(parent, rows)
        self.varies = [min(self.symbols[start : i + 1]) <= FIRST_INPUT for i, start in enumerate(self.starts)]

    def part(self, index: int) -> Sketch:
        return self.parent.part(self.starts[index], index + 1)

    def changed(self, index: int, pattern: str, **parts: Sketch) -> Sketch:
        """The parent with its part `u`, which ends at `index`, replaced by a pattern."""
        return self.parent.spliced(
            self.starts[index], index + 1, compose(pattern, u=self.part(index), **parts)
        )

    def draw_shapes(self, count: int) -> list[Sketch]:
        shapes = self.grower.shapes
        chosen = self.random.choice(len(shapes), count, p=self.grower.odds).tolist()
        draws = self.random.integers(DRAWS, size=count).tolist()
        return [shapes[i].sketch.starts([draw, draw]) for i, draw in zip(chosen, draws, strict=True)]

    def larger(self) -> Iterator[Sketch]:
        """Insertions that leave the curve as it is while their constant is 0, by forecast gain for their size."""
        grower, anatomy, random = self.grower, self.anatomy, self.random
        room = grower.options.max_size - self.parent.size
        if room < 2 or np.isfinite(anatomy.errors).sum() >= grower.max_constants:
            return
        sites = self.sites()
        carriers = np.array([anatomy.influences[i] * self.multiplier(i, kind) for i, kind in sites])
        own = [i for i, start in enumerate(self.starts) if self.varies[i] and 0 < i - start < 12]
        # A copy shares its constants with the original, which would leave a product with two coefficients.
        own = [
            i for i in own if self.symbols[i] not in (MULTIPLY, DIVIDE) or FREE not in self.part(i).symbols
        ]
        own = random.permutation(own)[:6].tolist()
        inputs = [grower.inputs[i] for i in random.permutation(len(grower.inputs))[:16]]
        features = [_ONE, *inputs, *map(self.part, own)]
        features += self.draw_shapes(FEATURES - len(features))
        gains, values = forecast(anatomy, carriers, evaluate_sketches(features, self.rows[0]))
        for row, (index, kind) in enumerate(sites):
            if kind == "power":
                gains[row, 1:] = 0.0
            elif kind == "factor" or self.symbols[index] == FREE:
                gains[row, 0] = 0.0
        extra = np.array([[f.size + (3 if kind == "term" else 4) for f in features] for _, kind in sites])
        extra[:, 0] = 2
        costs = extra + 2 * np.array([feature.symbols.count(FREE) + 1 for feature in features])
        merits = (
            gains * (extra <= room) / costs ** random.uniform(0.3, 1.3) * random.uniform(0.7, 1, gains.shape)
        )
        while merits.max() > 0:
            row, column = np.unravel_index(merits.argmax(), merits.shape)
            # The runners-up at the same place tend to be the same idea in other words.
            merits[row] *= 0.8
            merits[row, column] = 0.0
            yield self.insertion(*sites[row], features[column], float(values[row, column]))

    def sites(self) -> list[tuple[int, str]]:
        """Places for a new term, factor or exponent. A sum or a product counts once, as a whole."""
        sites = []
        for i, (symbol, above) in enumerate(zip(self.symbols[:-1], self.above, strict=False)):
            if symbol != FIXED and above not in (ADD, SUBTRACT):
                sites.append((i, "term"))
            if self.varies[i] and above not in (MULTIPLY, DIVIDE):
                sites.append((i, "factor"))
            if self.varies[i] and self.grower.has_powers and POWER not in (symbol, above):
                sites += [(i, "power")] * bool(symbol != MULTIPLY and self.anatomy.values[i].min() > 0)
        top = len(self.symbols) - 1
        return [
            (top, "term"),
            (top, "factor"),
            *(sites[i] for i in self.random.permutation(len(sites))[: SITES - 2]),
        ]

    def multiplier(self, index: int, kind: str) -> Floats | float:
        values: Floats = self.anatomy.values[index]
        return 1.0 if kind == "term" else values if kind == "factor" else values * np.log(values)

    def insertion(self, index: int, kind: str, feature: Sketch, value: float) -> Sketch:
        starts = np.array([value, _TIMID * value])
        if kind == "power":
            return self.changed(index, "u^c", c=leaf(FREE, 1 + starts))
        if kind == "term":
            return self.changed(
                index, "u + c" if feature is _ONE else "u + c*v", c=leaf(FREE, starts), v=feature
            )
        if feature.symbols[-1] == _LN and self.grower.has_powers:
            return self.changed(index, "u*v^c", c=leaf(FREE, starts), v=feature.part(0, feature.size - 1))
        pattern, sign = self.grower.factors[self.random.integers(len(self.grower.factors))]
        return self.changed(index, pattern, c=leaf(FREE, sign * starts), v=feature)

    def smaller(self) -> Iterator[Sketch]:
        """Removals and round exponents, those first that the data would miss the least."""
        numbers, errors = self.parent.numbers[:, 0].tolist(), self.anatomy.errors.tolist()
        noise = math.sqrt(np.square(self.anatomy.basis[0]).mean()) + 1e-12
        errors = [noise * error + 1e-300 for error in errors]
        needs = [
            abs(n) / error if error == error else math.inf for n, error in zip(numbers, errors, strict=True)
        ]
        changes: list[tuple[float, int, int]] = []
        rounded: dict[int, float] = {}
        for i, symbol in enumerate(self.symbols):
            if symbol < 0:
                continue
            right = i - 1
            if ARITIES[symbol] == 1:
                changes.append((30.0, i, right))
                continue
            left = self.starts[right] - 1
            for kept, dropped in ((left, right), (right, left)):
                if self.varies[kept] or (self.symbols[kept] == FREE and self.above[i] in _BINARY):
                    need = min(needs[self.starts[dropped] : dropped + 1])
                    if self.symbols[dropped] == FREE and symbol not in (ADD, SUBTRACT):
                        need = abs(numbers[dropped] - 1) / errors[dropped]
                    changes.append((need if need < math.inf else 30.0, i, kept))
            if symbol == POWER and self.symbols[right] == FREE:
                nearest = min(ROUND_EXPONENTS, key=lambda exponent: abs(exponent - numbers[right]))
                if nearest != 1 and abs(nearest - numbers[right]) < 0.3:
                    rounded[right] = nearest
                    changes.append((abs(nearest - numbers[right]) / errors[right], right, -1))
        luck = self.random.lognormal(0, 0.7, len(changes)).tolist()
        for place in sorted(range(len(changes)), key=lambda place: (changes[place][0] + 0.5) * luck[place]):
            _, index, kept = changes[place]
            yield self.changed(
                index, "v", v=self.part(kept) if kept >= 0 else leaf(FIXED, [rounded[index]] * 2)
            )

    def reshaped(self) -> Iterator[Sketch]:
        """Changes that no forecast can judge, at random: another shape or input, or one more factor."""
        random, inputs = self.random, self.grower.inputs
        places = [i for i, start in enumerate(self.starts) if self.varies[i] and i - start < 14]
        terms = [
            i
            for i, above in enumerate(self.above)
            if above not in (MULTIPLY, DIVIDE) and self.symbols[i] != FIXED
        ]
        for shape in self.draw_shapes(12):
            choice, other = random.random(), inputs[random.integers(len(inputs))]
            if choice < 0.4 or not places:
                pattern = "u/v" if choice < 0.1 and self.grower.divides else "u*v"
                yield self.changed(
                    terms[random.integers(len(terms))], pattern, v=other if choice < 0.25 else shape
                )
                continue
            index = places[random.integers(len(places))]
            new = other if choice < 0.55 and len(inputs) > 1 else shape
            if self.above[index] in (MULTIPLY, DIVIDE):
                yield self.changed(index, "v", v=new)
            else:
                yield self.changed(index, "c*v", c=leaf(FREE, self.rescaling(index, new)), v=new)

    def rescaling(self, index: int, new: Sketch) -> list[float]:
        """Two starts for the factor that lets a new part stand in for the old one."""
        values = evaluate_sketches([new], self.rows[0])[0]
        factor = float(np.sum(values * self.anatomy.values[index]) / np.sum(values * values))
        return [factor, _TIMID * factor]
