"""What makes a formula more or less likely than its description length says."""

import math
from collections.abc import Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.program import OPCODES
from curvesieve.core.search.archive import Entry, Origin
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

ORIGIN_COSTS = {Origin.LIBRARY: -1.2, Origin.CATALOGUE: 0.0, Origin.GROWTH: 1.0}
UNIT_COST = 1.5
ROUGHNESS_COST = 0.4
_SQRT, _LN = OPCODES["sqrt"], OPCODES["ln"]


def implausibility(entries: Sequence[Entry], curves: Floats) -> Floats:
    """Nats to add to each entry's description length."""
    return np.array([ORIGIN_COSTS[e.origin] + UNIT_COST * unit_clashes(e.sketch) for e in entries])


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
