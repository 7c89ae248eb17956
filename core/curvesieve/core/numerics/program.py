"""A formula as data for the kernels: a list of steps, each using the results of earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from curvesieve.core.arrays import Floats, Ints32
from curvesieve.core.formulas.functions import COMPOUNDS, PRIMITIVES
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Call, Name, Node, Number, walk

OPCODES = {function.name: index for index, function in enumerate(PRIMITIVES)}
_COMPOUNDS = {function.name: function.definition for function in COMPOUNDS}
INPUT = -1
"""A step that takes the input whose row is its first operand."""
NUMBER = -2
"""A step whose value stands at its own index in `numbers`."""
PARAMETER = -3
"""Like `NUMBER`, but a fit may change it."""


@dataclass(frozen=True, eq=False)
class Program:
    """The inputs are the first steps and the parameters the next, in the order given here."""

    code: Ints32
    """One row per step: an opcode and three operands. Unused operands repeat the first."""
    numbers: Floats
    result: int
    inputs: tuple[str, ...]
    parameters: tuple[str, ...]
    origins: tuple[Node, ...]
    """The part of the formula that each step came from; for the steps of a compound, its call."""


def assemble(tree: Node, inputs: Sequence[str], parameters: Sequence[str] = ()) -> Program:
    """Flatten a tree. Repeated parts share a step, and nothing else is simplified."""
    named = {name: i for i, name in enumerate((*inputs, *parameters))}
    made = _Assembly(inputs, parameters)
    result = made.flatten(tree, named, None)
    code = np.fromiter(chain.from_iterable(made.steps), np.int32, 4 * len(made.steps)).reshape(-1, 4)
    return Program(
        code, np.array(made.numbers, float), result, tuple(inputs), tuple(parameters), tuple(made.origins)
    )


class _Assembly:
    def __init__(self, inputs: Sequence[str], parameters: Sequence[str]) -> None:
        self.steps = [(INPUT, i, i, i) for i in range(len(inputs))] + [(PARAMETER, 0, 0, 0)] * len(parameters)
        self.origins: list[Node] = [Name(name) for name in (*inputs, *parameters)]
        self.numbers = [0.0] * len(self.steps)
        self.shared: dict[object, int] = {}

    def flatten(self, tree: Node, named: Mapping[str, int], origin: Node | None) -> int:
        steps, numbers, origins, shared = self.steps, self.numbers, self.origins, self.shared
        done: dict[Node, int] = {}
        for node in walk(tree):
            key: object
            if type(node) is Name:
                done[node] = named[node.name]
                continue
            if type(node) is Number:
                key, step, number = float(node.value).hex(), (NUMBER, 0, 0, 0), node.value
            else:
                assert type(node) is Call
                if node.function in _COMPOUNDS:
                    slots = dict(zip("abc", map(done.__getitem__, node.arguments), strict=False))
                    done[node] = self.flatten(template(_COMPOUNDS[node.function]), slots, origin or node)
                    continue
                a, b, c, *_ = node.arguments * 3
                key = step = OPCODES[node.function], done[a], done[b], done[c]
                number = 0.0
            done[node] = shared.setdefault(key, len(steps))
            if done[node] == len(steps):
                steps.append(step)
                numbers.append(number)
                origins.append(origin or node)
        return done[tree]
