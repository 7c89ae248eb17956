"""A formula made ready for the interval kernels, and the work that may be spent on it."""

from copy import copy

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import Call, Node, Number
from curvesieve.core.numerics.derivatives import extend_with_slopes, slope_templates
from curvesieve.core.numerics.enclosures import INPUT_BITS, Machine, build_machine, enclose_boxes
from curvesieve.core.numerics.evaluator import evaluate_steps
from curvesieve.core.numerics.program import OPCODES, Program, assemble
from curvesieve.core.progress import Progress
from curvesieve.core.verdicts.ranges import Ranges
from curvesieve.core.verdicts.rewriting import with_guards

PLAN = ((0, 1), (1, 2), (2, 4), (0, 8), (1, 8), (3, 16), (2, 16), (0, 16), (1, 16), (3, 32))
"""Orders of derivatives to try, and the units of work for each. Low orders suit long curves and high orders
suit cancelling terms, so they take turns, and each goes on from where the last one stopped."""
SPELL = 2_000_000
"""The steps between two looks at whether the user has cancelled."""
_UNIT, _UNIT_PER_STEP = 40_000, 60
_LARGEST_MACHINE = 200_000
_GROWTH = 4
"""About how many steps a derivative adds for each step and input."""
_NO_LEAVES, _NO_SLOPES = np.empty(0, np.int64), np.empty((0, 0), np.int64)
_CHOICE, _SIGN = OPCODES["if"], OPCODES["sign"]


class Subject:
    """A step of a program over the ranges. Its values are small or large against `scale`."""

    def __init__(
        self,
        program: Program,
        ranges: Ranges,
        scale: float,
        effort: float = 1,
        progress: Progress | None = None,
    ) -> None:
        self.program, self.ranges, self.scale = program, ranges, scale
        self.effort, self.progress = effort, progress
        self.target = program.result
        self.plain = build_machine(program.code, program.numbers, _typed(program), _NO_LEAVES, _NO_SLOPES, 0)
        self.free = self._inputs = self.inputs_in(int(self.plain.depends[self.target]))
        self._machines: dict[tuple[int, int, int | None], Machine] = {}

    @property
    def tree(self) -> Node:
        return self.program.origins[self.target]

    def of(self, tree: Node, scale: float) -> "Subject":
        """Another formula over the same ranges, with the same effort."""
        return Subject(assemble(tree, self.ranges.names), self.ranges, scale, self.effort, self.progress)

    def about(self, target: int, scale: float) -> "Subject":
        """Another step of the same program, which must depend on no further inputs."""
        other = copy(self)
        other.target, other.scale = target, scale
        other.free = self.inputs_in(int(self.plain.depends[target]))
        return other

    def inputs_in(self, inputs: int) -> list[int]:
        """The members of a set of inputs whose range is more than a point."""
        axes = self.ranges.axes
        return [k for k, axis in enumerate(axes) if inputs >> (k % INPUT_BITS) & 1 and axis.low < axis.high]

    def machine(self, order: int, passes: int, along: int | None = None) -> Machine:
        """With derivatives along one input or all, up to an order or as near to it as is affordable."""
        inputs = self._inputs if along is None else [along]
        order = min(order, {0: 0, 1: order, 2: 2}.get(len(inputs), 1))
        passes = min(passes, order)
        if order == 0:
            return self.plain
        key = order, passes, along
        if key not in self._machines:
            leaves, code, numbers = np.array(inputs, np.int64), self.program.code, self.program.numbers
            code, numbers, slopes = extend_with_slopes(code, numbers, leaves, slope_templates())
            for _ in range(order - 1):
                if len(code) * _GROWTH * len(inputs) <= _LARGEST_MACHINE:
                    code, numbers, slopes = extend_with_slopes(code, numbers, leaves, slope_templates())
            self._machines[key] = build_machine(code, numbers, self.plain.typed, leaves, slopes, passes)
        return self._machines[key]

    def probe(self, boxes: Floats) -> Floats:
        """For each box: low, high, flags, and the evaluator's value at its low corner."""
        out = np.empty((len(boxes), 4))
        enclose_boxes(self.plain, boxes, self.target, out)
        return out

    def along(self, line: Floats, axis: int, positions: Floats | list[float]) -> Floats:
        """`probe` at positions on a line."""
        boxes = line[np.newaxis].repeat(len(positions), axis=0)
        boxes[:, axis, 0] = boxes[:, axis, 1] = positions
        return self.probe(boxes)

    def values(self, points: Floats, axis: int | None = None, moved: Floats | None = None) -> Floats:
        """Plain values at many points, which have the inputs first, perhaps with one input moved."""
        if moved is not None:
            points = points.copy()
            points[axis] = moved
        inputs = dict(zip(self.program.inputs, points.reshape(len(points), -1), strict=True))
        return evaluate_steps(self.program, inputs, np.array([self.target])).reshape(points.shape[1:])

    def unit(self) -> float:
        """The steps in a unit of work."""
        return self.effort * (_UNIT + _UNIT_PER_STEP * len(self.program.code)) * min(3, len(self.free) or 1)

    def check(self) -> None:
        """Stop if the user asked to."""
        if self.progress:
            self.progress.check()


def prepare(
    formula: Formula, ranges: Ranges, scale: float, effort: float = 1, progress: Progress | None = None
) -> Subject:
    """A formula as a subject with one input for each range."""
    if missing := [name for name in (*formula.inputs, *formula.constants) if name not in ranges.names]:
        raise InputError(f"The formula's '{missing[0]}' has neither a range nor a value.")
    subject = Subject(assemble(formula.tree, ranges.names), ranges, scale, effort, progress)
    if len(subject.free) > 1 and subject.plain.typed.any():
        subject = subject.of(with_guards(formula.tree), scale)
    return subject


class Effort:
    """A budget counted in steps and not in seconds, so that every machine reaches the same verdict."""

    def __init__(self, subject: Subject, share: float = 1) -> None:
        self._subject, self._unit = subject, subject.unit() * share
        self.stage, self.order, self._reserve = -1, 0, 0
        self.fuel: Ints = np.zeros(1, np.int64)

    def remains(self, spell: float = SPELL) -> bool:
        """Whether there is fuel for another spell, moving on to the next stage of the plan if need be."""
        self._subject.check()
        self._reserve += int(self.fuel[0])
        while self._reserve <= 0 and self.stage + 1 < len(PLAN):
            self.stage += 1
            self.order, units = PLAN[self.stage]
            self._reserve += int(units * self._unit)
        self.fuel[0] = handed = int(min(self._reserve, spell))
        self._reserve -= handed
        return handed > 0

    def machine(self) -> Machine:
        """The machine of the present stage."""
        return self._subject.machine(self.order, self.order)


def _typed(program: Program) -> Bools:
    """Which steps are an `if` that the user typed, or the sign in a power that keeps it and cannot jump."""
    typed = np.zeros(len(program.origins), bool)
    for step, opcode in enumerate(program.code[: len(typed), 0].tolist()):
        if opcode in (_CHOICE, _SIGN):
            typed[step] = _is_typed(program.origins[step])
    return typed


def _is_typed(origin: Node) -> bool:
    match origin:
        case Call("spow", (_, Number(exponent))):
            return exponent > 0
        case Call(function):
            return function == "if"
    return False
