"""Where a clause of a rule is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.formulas.tree import Node, names
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.rules.rule import Bound, Clause

POINTS = 25
_SCAN = 1001
_MOST_STRETCHES = 8


@dataclass(frozen=True, eq=False)
class Stretch:
    """Evenly spaced values of one input, with the others held."""

    along: str
    inputs: Mapping[str, Floats]

    @property
    def x(self) -> Floats:
        return self.inputs[self.along]


def values_of(tree: Node, given: Mapping[str, Floats]) -> Floats:
    """An expression at each place."""
    count = len(next(iter(given.values())))
    return evaluate(assemble(tree, list(names(tree))), given, count)


def applies(clause: Clause, inputs: Mapping[str, Floats]) -> Bools:
    """Whether the clause's condition holds at each place."""
    if clause.condition is None:
        return np.ones(len(next(iter(inputs.values()))), bool)
    return values_of(clause.condition, inputs) > 0


def named_inputs(clause: Clause, inputs: Sequence[str]) -> list[str]:
    """The inputs that a clause speaks of."""
    claim = clause.claim
    used = {*(names(claim.limit) if isinstance(claim, Bound) else [claim.along])}
    used.update(names(clause.condition) if clause.condition else ())
    return [name for name in inputs if name in used]


def line(along: str, x: Floats, held: Mapping[str, float]) -> Stretch:
    return Stretch(along, {name: x if name == along else np.full(len(x), held[name]) for name in held})


def stretches(clause: Clause, axes: Sequence[Axis], means: Mapping[str, float]) -> list[Stretch]:
    """Lines through the part of the axes where the clause applies, ends included; none if it applies nowhere.

    A shape is followed along its own input, and a bound along each input that it names, or else along all.
    The other inputs stay as near to their means as the condition lets them.
    """
    by_name = {axis.name: axis for axis in axes}
    claim, box = clause.claim, clause.region()
    alongs = (
        named_inputs(clause, list(by_name)) or list(by_name) if isinstance(claim, Bound) else [claim.along]
    )
    for name, (low, high) in (box or {}).items():
        by_name[name] = replace(
            by_name[name], low=max(low, by_name[name].low), high=min(high, by_name[name].high)
        )
    if any(axis.low > axis.high for axis in by_name.values()):
        return []
    held = {name: min(max(means[name], axis.low), axis.high) for name, axis in by_name.items()}
    if box is not None:
        return [line(name, np.unique(by_name[name].grid(POINTS)), held) for name in alongs]
    held = _nearest_inside(clause, axes, held)
    found = []
    for name in alongs:
        scan = line(name, np.union1d(by_name[name].grid(_SCAN), [held[name]]), held)
        edges = np.flatnonzero(np.diff(applies(clause, scan.inputs), prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2)[:_MOST_STRETCHES]:
            part = replace(by_name[name], low=scan.x[start], high=scan.x[stop - 1])
            found.append(line(name, np.unique(part.grid(POINTS)), held))
    return found


def _nearest_inside(clause: Clause, axes: Sequence[Axis], held: Mapping[str, float]) -> dict[str, float]:
    """Of `held` and a fixed scatter of places, the nearest to `held` that meets the condition."""
    random, named = np.random.default_rng(0), named_inputs(clause, list(held))
    places, distance = {}, np.zeros(_SCAN + 1)
    for axis in axes:
        scatter = (
            random.permutation(axis.grid(_SCAN)) if axis.name in named else np.full(_SCAN, held[axis.name])
        )
        places[axis.name] = np.append(held[axis.name], scatter)
        shares = axis.fraction(places[axis.name])
        distance += (shares - shares[0]) ** 2
    best = np.where(applies(clause, places), distance, np.inf).argmin()
    return {name: float(values[best]) for name, values in places.items()}
