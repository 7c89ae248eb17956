"""A formula at fixed places, for many sets of constants at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.bayes.model import Inputs, Misses, linear_misses
from curvesieve.core.bayes.places import values_of
from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold, names, substitute, walk
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.evaluator import BLOCK, run
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress

_MOST_STORED = 20_000_000
"""Values of the parts that are worked out beforehand."""


class Sweep:
    """Parts of the formula that hold no constant are worked out once, and then read like inputs."""

    def __init__(self, tree: Node, constants: Sequence[str], inputs: Inputs) -> None:
        self._places = len(next(iter(inputs.values())))
        parts = _fixed_parts(tree, set(constants))[: _MOST_STORED // max(self._places, 1)]
        labels = {part: f"part {number}" for number, part in enumerate(parts)}

        def shortened(node: Node, arguments: list[Node]) -> Node:
            if node in labels:
                return Name(labels[node])
            return Call(node.function, tuple(arguments)) if isinstance(node, Call) else node

        short = fold(tree, shortened)
        given = {name: inputs[name] for name in names(short) if name in inputs}
        given |= {label: values_of(part, inputs) for part, label in labels.items()}
        self._program = assemble(short, list(given), constants)
        self._columns = np.array(list(given.values()), np.float64).reshape(len(given), self._places)
        self.steps = len(self._program.code)

    def predict(self, values: Floats) -> Floats:
        """A row for each place."""
        out = np.empty((values.shape[1], self._places))
        self._run(values, np.empty(0), out)
        return np.ascontiguousarray(out.T)

    def misses(self, target: Floats) -> Misses:
        target = np.array(target, np.float64)
        return lambda values: self._run(values, target, np.empty((1, self._places)))

    def _run(self, values: Floats, target: Floats, out: Floats) -> tuple[Floats, Floats]:
        program, sums = self._program, np.zeros((2, values.shape[1]))
        constants = np.ascontiguousarray(values[: len(program.parameters)])
        scratch = (
            np.array([program.result], np.int64),
            np.empty((self.steps, BLOCK)),
            np.empty(self.steps, bool),
        )
        _curves(program.code, program.numbers.copy(), self._columns, constants, target, out, sums, scratch)
        return sums[0], sums[1]


def is_linear_in(tree: Node, constants: Sequence[str]) -> bool:
    """Whether the formula is plainly a sum of constants times parts that hold none, plus such a part."""

    def degree(node: Node, inner: list[int]) -> int:
        if not isinstance(node, Call):
            return int(isinstance(node, Name) and node.name in constants)
        if node.function in ("+", "-", "negate") or (node.function == "/" and not inner[1]):
            return max(inner)
        return sum(inner) if node.function == "*" else 2 * any(inner)

    return fold(tree, degree) <= 1


def linear_sweep(
    tree: Node, sizes: Mapping[str, float], inputs: Inputs, target: Floats, progress: Progress
) -> Misses:
    """`Sweep.misses` where `is_linear_in` the constants, whose typical sizes keep their effects above rounding."""
    constants, units = list(sizes), np.array([size or 1.0 for size in sizes.values()])

    def design(part: Inputs) -> Floats:
        progress.check()
        curves = Sweep(tree, constants, part).predict(
            np.eye(len(units), len(units) + 1, 1) * units[:, np.newaxis]
        )
        return np.asarray((curves[:, 1:] - curves[:, :1]) / units)

    rest = values_of(substitute(tree, dict.fromkeys(constants, Number(0.0))), inputs)
    return linear_misses(design, inputs, target - rest)


def _fixed_parts(tree: Node, constants: set[str]) -> list[Node]:
    """The largest operations that depend on no constant."""
    varying: set[Node] = set()
    parts: dict[Node, None] = {}
    for node in walk(tree):
        if isinstance(node, Name) and node.name in constants:
            varying.add(node)
        elif isinstance(node, Call) and not varying.isdisjoint(node.arguments):
            varying.add(node)
            parts.update((a, None) for a in node.arguments if isinstance(a, Call) and a not in varying)
    return list(parts)


@kernel
def _curves(
    code: Ints32,
    numbers: Floats,
    columns: Floats,
    constants: Floats,
    target: Floats,
    out: Floats,
    sums: Floats,
    scratch: tuple[Ints, Floats, Bools],
) -> None:
    """Run the formula for each column of `constants`: O(points x rows x steps).

    Without a target each curve stays in its row of `out`; with one, only the sums of the misses are kept.
    """
    result, registers, varies = scratch
    for i in range(constants.shape[1]):
        for k in range(len(constants)):
            numbers[len(columns) + k] = constants[k, i]
        run(code, numbers, columns, result, out[0 if len(target) else i :], registers, varies)
        total = squares = 0.0
        for row in range(len(target)):
            miss = out[0, row] - target[row]
            total, squares = total + miss, squares + miss * miss
        sums[0, i], sums[1, i] = total, squares
