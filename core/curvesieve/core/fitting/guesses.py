"""Start values drawn from how each constant enters the formula and from the sizes of the data.

A wish passes from the top of the formula down to its constants. The whole should equal the response; the
argument of an exponential should change by a few units across the data; a term added to another should be of
its size or cancel it somewhere; what is squared should pass through zero. Each operator turns the wish for
its value into wishes for its arguments. All starts are drawn at once: an array has a column per start and a
row per probe, which is a random place among the measurements.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.fitting.problem import WAVES, Problem
from curvesieve.core.formulas.functions import PRIMITIVES
from curvesieve.core.numerics.evaluator import evaluate_steps
from curvesieve.core.numerics.program import INPUT, NUMBER

PROBES = 5
"""The last two probes are the ends of the first input's range, so that a change across the data is exact."""
MAX_DEPTH = 150
"""Constants that lie deeper in the formula start near 1."""

_ROOTS = {"sqrt": 0.5, "cbrt": 1 / 3, "abs": 1.0}
_LOGARITHMS = {"ln": 1.0, "log10": math.log(10), "log2": math.log(2), "log1p": 1.0}
_SWITCHES = ("<", "<=", "==", "min", "max")
_SPECTRUM_ROWS = 2**15
_CENTRED, _POLAR = 0.75, 0.05
"""The shares of starts in which a squared bracket, and a denominator, pass through zero."""

Wish = Floats | None


def draw_starts(
    problem: Problem, count: int, known: Mapping[str, float], seed: int, cycles: Sequence[float] = ()
) -> Floats:
    """A row of values for each start. The `known` constants are the same in all, and guide the others.

    Some of the waves get one of the numbers of `cycles` across the data.
    """
    with np.errstate(all="ignore"):
        return _Draw(problem, count, known, seed, cycles).run()


def strongest_cycles(problem: Problem) -> list[float]:
    """How often the response's strongest waves repeat across the first input, from a periodogram."""
    rows = problem.thinned(_SPECTRUM_ROWS)
    if not len(rows.inputs) or not np.ptp(rows.inputs[0]):
        return []
    places = (rows.inputs[0] - rows.inputs[0].min()) / np.ptp(rows.inputs[0])
    signal = (rows.response - rows.response.mean()) * rows.scales.min()
    bins, padding = 4 * len(rows), 8
    binned = np.bincount(np.rint(places * bins).astype(np.int64), signal)
    power = np.abs(np.fft.rfft(binned, bins * padding))[: len(rows) * padding // 2]
    peaks = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
    return [float(peak) / padding for peak in peaks[np.argsort(-power[peaks])[:6]]]


class _Draw:
    def __init__(
        self, problem: Problem, count: int, known: Mapping[str, float], seed: int, cycles: Sequence[float]
    ) -> None:
        self.cycles = cycles
        self.curve, self.count, self.points = problem.curve, count, len(problem)
        self.random = np.random.default_rng(seed)
        self.program = program = problem.curve.plain
        self.code: list[list[int]] = program.code.tolist()
        self.first = len(program.inputs)
        self.values: dict[str, Floats | float] = {name: known.get(name, 1.0) for name in program.parameters}
        self.open = sum(1 << k for k, name in enumerate(program.parameters) if name not in known)
        self.probe = self.depth = 0
        order = np.argsort(problem.inputs[0], kind="stable") if self.first else np.arange(self.points)
        place = self.random.random(PROBES * count) * (self.points - 1)
        place[-2 * count : -count], place[-count:] = 0, self.points - 1
        row = place.astype(np.int64)
        table = np.vstack([problem.inputs, problem.response])[:, order]
        probes = table[:, row] + (place - row) * (
            table[:, np.minimum(row + 1, self.points - 1)] - table[:, row]
        )
        self.values.update(zip(program.inputs, probes[:-1], strict=True))
        self.response: Floats = probes[-1].reshape(PROBES, count)
        self.uses: list[int] = []
        self.varies: list[bool] = []
        self.scalers: list[int] = []
        self.survey()

    def survey(self) -> None:
        """Note each step's constants, whether an input reaches it, and the constants that can rescale it."""
        uses, varies, scalers = self.uses, self.varies, self.scalers
        for step, (opcode, a, b, c) in enumerate(self.code):
            if opcode < 0:
                uses.append(0 if opcode in (INPUT, NUMBER) else 1 << step - self.first)
                varies.append(opcode == INPUT)
                scalers.append(uses[step])
                continue
            name = PRIMITIVES[opcode].name
            uses.append(uses[a] | uses[b] | uses[c])
            varies.append(varies[a] or varies[b] or varies[c])
            if name in ("*", "/") or (name in ("+", "-") and scalers[a] and scalers[b]):
                scalers.append(scalers[a] | scalers[b])
            else:
                scalers.append(scalers[a] if name in ("negate", "^", *_ROOTS) else 0)

    def run(self) -> Floats:
        self.wish(self.program.result, self.response, None)
        starts = np.empty((self.count, len(self.curve.names)))
        for k, name in enumerate(self.curve.names):
            if self.open >> k & 1:
                self.assign(k, None)
            starts[:, k] = np.ravel(self.values[name])[: self.count]
        return starts

    def wish(self, step: int, level: Wish, swing: Wish, centred: float = 0.2) -> None:
        """Draw a step's open constants so that it is near `level`, or changes by `swing` across the data.

        A sum passes through zero among the measurements in the share `centred` of the starts.
        """
        if not self.uses[step] & self.open or self.depth > MAX_DEPTH:
            return
        opcode, a, b, c = self.code[step]
        if opcode < 0:
            self.assign(step - self.first, level)
            return
        name = PRIMITIVES[opcode].name
        self.depth += 1
        if name in ("+", "-"):
            self.sum(a, b, 1.0 if name == "+" else -1.0, level, swing, centred)
        elif name in _SWITCHES:
            self.sum(a, b, -1.0, level, swing, _CENTRED)
        elif name in ("*", "/"):
            self.product(a, b, name == "/", level, swing, centred)
        elif name == "^":
            self.power(a, b, level, swing)
        elif name == "negate":
            self.wish(a, None if level is None else -level, swing, centred)
        elif name in _ROOTS:
            self.base(a, np.full(self.count, _ROOTS[name]), level, swing, even=name == "abs")
        elif name in _LOGARITHMS:
            free = self.sizes(0.1, 100)
            self.wish(
                a, free if level is None else self.mix(np.exp(level * _LOGARITHMS[name]), free), None, 0
            )
        elif name == "if":
            for argument, wanted in ((a, None), (b, level), (c, level)):
                self.wish(argument, wanted, swing)
        elif name in WAVES:
            # Each frequency has a narrow basin, so half of them are spread evenly up to the sampling limit.
            fastest = 0.6 * math.pi * self.points
            turn = self.mix(self.sizes(0.5, fastest), self.random.random(self.count) * fastest)
            if self.cycles:
                turn = self.mix(math.tau * self.random.choice(self.cycles, self.count), turn, 0.3)
            self.wish(a, self.random.uniform(-math.pi, math.pi, self.count), turn, 0.5)
        elif name in ("exp", "expm1"):
            self.wish(a, self.logarithm(level), self.sizes(0.1, 30), 0.5)
        else:
            self.wish(a, self.random.normal(0, 0.7, self.count), self.sizes(0.3, 20), 0.7)
        self.depth -= 1

    def sum(self, a: int, b: int, sign: float, level: Wish, swing: Wish, centred: float) -> None:
        """Settle one term, then let the other make up the level, rival the first or cancel it."""
        a_leads = self.rank(a, (self.varies[a],)) >= self.rank(b, (self.varies[b],))
        lead, other = (a, b) if a_leads else (b, a)
        self.wish(lead, None if level is None else level * self.signs(0.3), swing, centred)
        if not self.uses[other] & self.open:
            return
        settled = self.value(lead)
        wanted = settled * self.sizes(0.02, 50) * self.signs(0.25)
        is_offset = self.varies[lead] and not self.varies[other]
        if is_offset:
            low, high = settled.min(axis=0), settled.max(axis=0)
            margin = (high - low) * self.sizes(0.005, 10)
            wanted = self.mix(-sign * self.mix(low - margin, high + margin, 0.7), wanted, 0.6)
        if level is not None:
            rest = sign * (level - settled) if a_leads else level - sign * settled
            wanted = self.mix(rest, wanted, 0.3 if self.varies[other] else 0.65)
        self.wish(other, self.mix(-sign * settled, wanted, centred) if is_offset else wanted, swing, centred)

    def product(self, a: int, b: int, divides: bool, level: Wish, swing: Wish, centred: float) -> None:
        """Settle the factors that have a size of their own, then let a scalable one make up the wish."""
        if (self.scalers[a] | self.scalers[b]) & self.open:
            self.rigid_factors([(b, divides), (a, False)], centred)
        ranks = [self.rank(s, (not self.scalers[s] & self.open, self.varies[s])) for s in (a, b)]
        lead, other = (a, b) if ranks[0] > ranks[1] else (b, a)
        self.wish(lead, None, None, _POLAR if divides and lead == b else centred)
        if not self.uses[other] & self.open:
            return
        factor = 1 / self.value(lead) if divides and lead == b else self.value(lead)
        wanted = (self.sizes(0.1, 10) * self.signs(0.2) if level is None else level) / factor
        if swing is not None and self.varies[lead]:
            reach = self.mix(np.ptp(factor, axis=0), np.abs(factor), 0.7)
            wanted, swing = swing * self.signs(0.5) / reach, None
        elif swing is not None:
            swing = swing / np.abs(factor)
        if divides and other == b:
            self.wish(other, 1 / (wanted if swing is None else swing * self.signs(0.5)), None, _POLAR)
        else:
            self.wish(other, wanted, swing, centred)

    def rigid_factors(self, pending: list[tuple[int, bool]], centred: float) -> None:
        """Draw the factors that no constant can rescale, wherever in a product they stand, above or below."""
        seen = set()
        while pending:
            step, below = pending.pop()
            opcode, a, b, _ = self.code[step]
            if opcode < 0 or step in seen or not self.uses[step] & self.open:
                continue
            seen.add(step)
            name = PRIMITIVES[opcode].name
            if not self.scalers[step]:
                self.wish(step, None, None, _POLAR if below else centred)
            elif name in ("*", "/", "negate"):
                pending += [(b, below != (name == "/")), (a, below)]

    def power(self, a: int, b: int, level: Wish, swing: Wish) -> None:
        if self.varies[b] and not self.varies[a]:
            if self.uses[a] & self.open:
                self.wish(b, None, None)
                rate = self.sizes(0.1, 30) * self.signs(0.5) / np.ptp(self.value(b), axis=0)
                self.wish(a, np.exp(rate), None)
            else:
                rate = np.log(self.value(a))
                self.wish(b, self.logarithm(level) / rate, self.sizes(0.1, 30) / np.abs(rate))
            return
        if self.uses[b] & self.open:
            exponent = self.sizes(0.2, 6) * self.signs(0.35)
            if self.varies[a]:
                steep = self.sizes(0.3, 10) * self.signs(0.5) / np.ptp(np.log(self.value(a)), axis=0)
                exponent = self.mix(steep, exponent, 0.3)
            self.wish(b, exponent, None)
        if self.uses[a] & self.open:
            exponent = self.value(b)
            self.base(a, exponent, level, swing, even=bool(exponent[0, 0] in (2, 4, 6)))

    def base(self, step: int, exponent: Floats, level: Wish, swing: Wish, *, even: bool) -> None:
        wanted = None if level is None else np.abs(level) ** (1 / exponent)
        if swing is not None and even:
            swing = swing ** (1 / exponent)
        elif swing is not None:
            wanted, swing = swing ** (1 / exponent), None
        self.wish(step, wanted, swing, _CENTRED if even else 0.0)

    def assign(self, index: int, level: Wish) -> None:
        """Give a constant the wished value at the next probe, brought within its bounds."""
        if level is None:
            values = self.sizes(0.1, 10)
        else:
            self.probe += 1
            wanted = level[self.probe % (PROBES - 2)] if level.ndim == 2 else level
            values = np.where(np.isfinite(wanted) & (wanted != 0), wanted, 1.0)
        low, high = self.curve.bounds[:, index].tolist()
        if low > -math.inf or high < math.inf:
            values = np.where((values < low) | (values > high), -values, values)
            if high - low < math.inf:
                inside = self.random.uniform(low, high, self.count)
            else:
                inside = low + np.abs(values) if low > -math.inf else high - np.abs(values)
            values = np.where((values < low) | (values > high), inside, values)
        self.values[self.curve.names[index]] = np.concatenate([values] * PROBES)
        self.open &= ~(1 << index)

    def rank(self, step: int, merits: tuple[bool, ...]) -> tuple[bool, ...]:
        """How early to settle an operand: first of all if nothing in it is open."""
        return not self.uses[step] & self.open, *merits

    def value(self, step: int) -> Floats:
        opcode = self.code[step][0]
        if opcode == NUMBER:
            return np.full((PROBES, self.count), self.program.numbers[step])
        if opcode == INPUT:
            return np.reshape(self.values[self.program.inputs[step]], (PROBES, self.count))
        values = evaluate_steps(self.program, self.values, np.array([step]), PROBES * self.count)
        return values.reshape(PROBES, self.count)

    def logarithm(self, level: Wish) -> Floats:
        return self.random.normal(0, 1, self.count) if level is None else np.log(np.abs(level))

    def sizes(self, low: float, high: float) -> Floats:
        return np.exp(self.random.uniform(math.log(low), math.log(high), self.count))

    def signs(self, negative: float) -> Floats:
        return np.copysign(1.0, self.random.random(self.count) - negative)

    def mix(self, one: Floats, other: Floats, share: float = 0.5) -> Floats:
        """`one` for this share of the starts and `other` for the rest."""
        chosen: Bools = self.random.random(self.count) < share
        return np.where(chosen, one, other)
