"""A formula and its weighted rows, laid out for the least-squares kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.least_squares import descend
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.derivatives import ZERO, differentiate
from curvesieve.core.numerics.evaluator import evaluate_steps
from curvesieve.core.numerics.program import OPCODES, Program, assemble
from curvesieve.core.progress import even_slices

SEARCH_ROWS = 300
FINAL_ROWS = 5000
"""Starts are compared on `SEARCH_ROWS` rows and the best few on `FINAL_ROWS`. Only the winner sees all."""
EXACT = 1e-26
"""A sum of squares below this, against the response's 1, is rounding."""
SINGULAR = 1e-11
"""A mix of constants that moves the curve less than this share of what they do singly is undetermined."""
SPELL = 100_000_000
"""The work between two looks at whether the user has cancelled."""
WAVES = ("sin", "cos", "tan")
_POLE_PLACES = 32
_WAVES = {OPCODES[name] for name in WAVES}
_ADDITIVE = {OPCODES[name] for name in ("+", "-", "negate")}


@dataclass(frozen=True, eq=False)
class Curve:
    """A formula with its slopes by the free constants, of which the first `linear` enter linearly."""

    tree: Node
    plain: Program
    sloped: Program
    outputs: Ints
    linear: int
    bounds: Floats
    divisors: Ints
    """The steps that the formula divides by and that a constant can move."""
    angles: Ints
    """The steps that are the angle of a wave and that a constant can move."""
    turns: Ints
    """A row for each wave and each constant in its angle: the constant's place, and the step of the slope."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.plain.parameters

    def allows(self, values: Floats) -> Bools:
        """Which values lie within their bounds; the last axis runs over the constants."""
        return np.asarray((values >= self.bounds[0]) & (values <= self.bounds[1]))

    def slopes(self, inputs: Mapping[str, Floats | float], values: Floats) -> tuple[Floats, Floats]:
        """The curve at the inputs, and a row of slopes for each constant, zero where a slope fails."""
        known = {**inputs, **dict(zip(self.names, values.tolist(), strict=True))}
        rows = evaluate_steps(self.sloped, known, self.outputs)
        slopes = rows[:-1]
        slopes[(self.outputs[:-1] == ZERO)[:, None] | ~np.isfinite(slopes)] = 0.0
        return rows[-1], slopes


@dataclass(frozen=True, eq=False)
class Optimum:
    """Where a descent ended, with the triangle of the weighted slopes and residuals there."""

    values: Floats
    squares: float
    triangle: Floats
    converged: bool


@dataclass(frozen=True, eq=False)
class Problem:
    """`scales` are the square roots of the weights, sized so that the response's squares add up to 1."""

    curve: Curve
    inputs: Floats
    response: Floats
    scales: Floats

    def __len__(self) -> int:
        return len(self.response)

    @property
    def work(self) -> int:
        """Roughly the arithmetic steps of one pass over the rows."""
        return len(self) * (len(self.curve.sloped.code) + len(self.curve.names) ** 2)

    def take(self, chosen: Bools | Ints | slice) -> "Problem":
        """Some of the rows."""
        inputs = np.ascontiguousarray(self.inputs[:, chosen])
        return replace(self, inputs=inputs, response=self.response[chosen], scales=self.scales[chosen])

    def parts(self, count: int) -> list["Problem"]:
        """The rows in so many stretches."""
        return list(map(self.take, even_slices(len(self), count)))

    def thinned(self, size: int) -> "Problem":
        """About `size` of the rows, from all over the data."""
        if len(self) <= size:
            return self
        return self.take(spread_rows([*self.inputs, self.response], size))

    def columns(self) -> dict[str, Floats]:
        """The inputs by name."""
        return dict(zip(self.curve.plain.inputs, self.inputs, strict=True))

    def is_wild(self, starts: Floats) -> Bools:
        """For each row of values, whether there is a pole among the measurements or a wave too fast for them.

        A pole shows as a divisor that changes sign; a wave is too fast with under two settings to a period.
        """
        curve = self.curve
        steps = np.append(curve.divisors, curve.angles)
        if not len(steps) or not len(self.inputs):
            return np.zeros(len(starts), bool)
        places = self._places
        tiled = places[:, np.newaxis].repeat(len(starts), axis=1).reshape(len(places), -1)
        values = dict(zip(curve.plain.inputs, tiled, strict=True))
        values.update(zip(curve.names, starts.T.repeat(places.shape[1], axis=1), strict=True))
        found = evaluate_steps(curve.plain, values, steps).reshape(len(steps), len(starts), -1)
        divisors, angles = found[: len(curve.divisors)], found[len(curve.divisors) :]
        wild = ((divisors > 0).any(axis=2) & (divisors < 0).any(axis=2)).any(axis=0)
        if len(angles):
            settings = max(len(np.unique(row)) for row in self.inputs)
            wild |= (np.ptp(angles, axis=2) > np.pi * (settings - 1)).any(axis=0)
        return np.asarray(wild)

    @cached_property
    def _places(self) -> Floats:
        if len(self.inputs) > 1:
            return self.thinned(_POLE_PLACES).inputs
        ordered = np.sort(self.inputs[0])
        ranks = np.linspace(0, len(self) - 1, _POLE_PLACES)
        return np.array([np.interp(ranks, np.arange(len(self)), ordered)])

    def descend(
        self, starts: Floats, iterations: int, tolerance: float = 0.0, *, project: bool = True
    ) -> tuple[Floats, Floats]:
        """Improve each row of `starts` in place, and give the sums of squares and the last one's triangle."""
        curve = self.curve
        slots = np.arange(len(self.inputs), len(self.inputs) + len(curve.names))
        model = curve.sloped.code, curve.sloped.numbers.copy(), slots, curve.outputs
        rows = self.inputs, self.response, self.scales
        return descend(model, curve.linear * project, curve.bounds, rows, starts, iterations, tolerance)

    def linearised(self, values: Floats) -> tuple[float, Floats]:
        """The sum of squares and the triangle at these very values, from a descent that ends at once."""
        sums, triangle = self.descend(values[np.newaxis].copy(), 1, 1.0, project=False)
        return float(sums[0]), triangle


def prepare_curve(tree: Node, inputs: Sequence[str], constants: Sequence[Constant]) -> Curve:
    """Find the linear constants and differentiate."""
    plain = assemble(tree, inputs, [constant.name for constant in constants])
    linear = _linear(plain)
    ordered = sorted(constants, key=lambda constant: constant.name not in linear)
    if ordered != list(constants):
        plain = assemble(tree, inputs, [constant.name for constant in ordered])
    sloped, slopes = differentiate(plain, plain.parameters)
    bounds = np.array([[c.low for c in ordered], [c.high for c in ordered]], np.float64)
    outputs = np.append(slopes[:, plain.result], plain.result)
    divisors = {b for opcode, _, b, _ in plain.code.tolist() if opcode == OPCODES["/"]}
    divisors |= {
        a for opcode, a, b, _ in plain.code.tolist() if opcode == OPCODES["^"] and plain.numbers[b] < 0
    }
    angles = {a for opcode, a, _, _ in plain.code.tolist() if opcode in _WAVES}
    turns = [(k, step) for a in angles for k, step in enumerate(slopes[:, a].tolist()) if step != ZERO]

    def movable(steps: set[int]) -> Ints:
        return np.array([step for step in steps if (slopes[:, step] != ZERO).any()], np.int64)

    return Curve(
        tree,
        plain,
        sloped,
        outputs,
        len(linear),
        bounds,
        movable(divisors),
        movable(angles),
        np.array(turns, np.int64),
    )


def pose(curve: Curve, inputs: Mapping[str, Floats], response: Floats, scales: Floats) -> Problem:
    """The problem of fitting a curve to rows with these square roots of weights."""
    weighted = response * scales
    largest = np.abs(weighted).max() or 1.0
    size = largest * (np.sqrt(np.sum((weighted / largest) ** 2)) or 1.0)
    columns = np.array([inputs[name] for name in curve.plain.inputs], np.float64).reshape(-1, len(response))
    return Problem(curve, columns, np.require(response, np.float64, ["C", "W"]), scales / size)


def spread_rows(columns: Sequence[Floats], size: int) -> Ints:
    """About `size` rows from all over a table, with those where a column is least and greatest."""
    rows = len(columns[0])
    if rows <= size:
        return np.arange(rows)
    # One row at random from each stretch: a fixed stride could fall in step with a wave or a design.
    spread = (np.arange(size) + np.random.default_rng(0).random(size)) * (rows / size)
    ends = [end for column in columns for end in (column.argmin(), column.argmax())]
    return np.unique(np.concatenate([spread.astype(np.int64), ends]))


def _linear(program: Program) -> set[str]:
    """A large set of parameters in which the formula is linear, all at once."""
    first, count = len(program.inputs), len(program.parameters)
    uses: list[int] = []
    bent, products = 0, set()
    for step, (opcode, a, b, c) in enumerate(program.code.tolist()):
        if opcode < 0:
            uses.append(1 << step - first if first <= step < first + count else 0)
            continue
        uses.append(uses[a] | uses[b] | uses[c])
        if opcode == OPCODES["*"]:
            products |= {(uses[a], uses[b]), (uses[b], uses[a])}
        elif opcode == OPCODES["/"]:
            bent |= uses[b]
        elif opcode == OPCODES["if"]:
            bent |= uses[a]
        elif opcode not in _ADDITIVE:
            bent |= uses[step]
    rivals = [0] * count
    for one, other in products:
        for k in range(count):
            rivals[k] |= other & ~bent if one >> k & 1 else 0
    chosen = 0
    for k in sorted(range(count), key=lambda k: rivals[k].bit_count()):
        if not bent >> k & 1 and not rivals[k] & (chosen | 1 << k):
            chosen |= 1 << k
    return {name for k, name in enumerate(program.parameters) if chosen >> k & 1}
