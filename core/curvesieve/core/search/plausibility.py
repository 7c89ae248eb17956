"""What makes a formula more or less likely to be the truth."""

import math
from collections.abc import Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.program import OPCODES
from curvesieve.core.search.archive import Archive, Entry, Origin
from curvesieve.core.search.probes import CURVE
from curvesieve.core.search.sketch import (
    ADD,
    ARITIES,
    DIVIDE,
    FIXED,
    FREE,
    MULTIPLY,
    NEGATE,
    POWER,
    SUBTRACT,
    Sketch,
)

# The weights are those under which formulas near the truth were likeliest, in campaigns on known curves.
SHARPNESS = 1.2
"""The weight of the description length itself."""
ORIGIN_COSTS = {Origin.LIBRARY: -2.5, Origin.CATALOGUE: 0.0, Origin.GROWTH: 2.0}
UNIT_COSTS = {False: 1.5, True: 3.0}
"""By whether the inputs have units. A pure number, such as a Thiele modulus, may well need no constant."""
ROUGHNESS_COST = 0.65
PIVOT_COST, LEVERAGE_COST = 0.8, -0.38
_SQRT, _LN = OPCODES["sqrt"], OPCODES["ln"]


def implausibility(entries: Sequence[Entry], archive: Archive) -> Floats:
    """Nats against each entry: its description length, and what that cannot see.

    Named equations are likelier than other small formulas, and those likelier than the best of many random
    changes. A constant that the data pin down finely is more of a coincidence than a loose one (Occam's
    factor). With one input, a curve that bends sharply is less likely than a calm one.
    """
    costs = np.array([SHARPNESS * e.length + ORIGIN_COSTS[e.origin] + _own_cost(e, archive) for e in entries])
    if len(archive.probes.axes) == 1:
        bends = np.diff([entry.curve for entry in entries], 2) / np.ptp(archive.points.rows[1])
        costs += ROUGHNESS_COST * np.log1p(np.square(bends).sum(axis=1) * (CURVE - 1) ** 3)
    return costs


def _own_cost(entry: Entry, archive: Archive) -> float:
    if entry.own_cost is None:
        cost = UNIT_COSTS[all(axis.unit for axis in archive.probes.axes)] * unit_clashes(entry.sketch)
        # The description length has already charged each constant as if it spanned the whole response.
        usual = entry.deviation + math.sqrt(archive.points.count)
        columns = entry.sketch.numbers[:, 0].tolist(), entry.pivots.tolist(), entry.leverages.tolist()
        for value, pivot, leverage in zip(*columns, strict=True):
            if leverage:
                cost += PIVOT_COST * math.log((entry.deviation + abs(value) * pivot) / usual)
                cost += LEVERAGE_COST * math.log((entry.deviation + abs(value) * leverage) / usual)
        entry.own_cost = cost
    return entry.own_cost


def unit_clashes(sketch: Sketch) -> int:
    """The places that would need another constant if the inputs or the response came in other units.

    `tanh(t - 800)` has one: it is a formula whose fitted width happened to be near 1. A unit is held as one
    number, the sum of its powers times an arbitrary number for each input, or NaN where a constant suits any.
    """
    units: list[float] = []
    clashes, numbers = 0, sketch.numbers[:, 0].tolist()
    for index, symbol in enumerate(sketch.symbols):
        if symbol < 0:
            units.append(math.nan if symbol == FREE else 0.0 if symbol == FIXED else math.log(-symbol))
            continue
        b = units.pop()
        a = units.pop() if ARITIES[symbol] == 2 else b
        if symbol in (ADD, SUBTRACT):
            clashes += abs(a - b) > 1e-9
            units.append(b if math.isnan(a) else a)
        elif symbol in (MULTIPLY, DIVIDE):
            units.append(a + b if symbol == MULTIPLY else a - b)
        elif symbol == POWER:
            clashes += abs(b) > 1e-9
            units.append(a * numbers[index - 1] if sketch.symbols[index - 1] in (FREE, FIXED) else a)
        elif symbol in (NEGATE, _SQRT):
            units.append(a if symbol == NEGATE else a / 2)
        else:
            clashes += symbol != _LN and abs(a) > 1e-9
            units.append(0.0)
    return clashes + (not math.isnan(units[0]))
