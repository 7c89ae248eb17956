"""The lowest value of a subject, sought with ever more work and higher derivatives."""

import math
from dataclasses import dataclass

from curvesieve.core.arrays import Floats
from curvesieve.core.numerics.minimum import EVERYWHERE, build_frontier, minimise
from curvesieve.core.verdicts.subject import SPELL, Subject

_PLANS = {
    1: ((1, 2), (2, 8), (1, 16), (3, 100)),
    2: ((1, 2), (1, 30), (2, 90)),
    3: ((1, 2), (1, 120)),
}
"""By the number of inputs: orders of derivatives and their units of work. Each search starts afresh."""
_MOST_NUMBERS = 16_000_000


@dataclass(frozen=True, eq=False)
class Lowest:
    """The subject reaches `value` at `point`, and nowhere goes below `bound`."""

    bound: float
    value: float
    point: Floats


def find_lowest(
    subject: Subject,
    boxes: list[Floats],
    sign: float,
    tolerance: float,
    relative: float,
    enough: float = math.inf,
    slack: float = 0.0,
    condition: int = EVERYWHERE,
    share: float = 1,
) -> Lowest:
    """The minimum of `sign` times the subject, to within `tolerance` plus a `relative` share of itself.

    With `enough`, only values below it matter: any such value will do, or a bound within `slack` of it.
    """
    ranges = subject.ranges
    bound, value, point = -math.inf if boxes else enough, enough, ranges.box.copy()
    for order, units in _PLANS[min(3, len(subject.free) or 1)] if boxes else ():
        machine = subject.machine(order, order)
        room = min(int(units * share * subject.unit() / (3 * machine.cost)), _MOST_NUMBERS // ranges.box.size)
        frontier, where, has_ended = build_frontier(boxes, room, enough), ranges.box.copy(), False
        while not has_ended:
            subject.check()
            has_ended = minimise(
                machine, subject.target, float(sign), condition, frontier, SPELL // (3 * machine.cost) + 1,
                ranges.grain, enough, float(tolerance), float(relative), where,
            )  # fmt: skip
        below, lowest, _ = frontier.levels.tolist()
        bound = max(bound, below)
        if lowest < value:
            value, point = lowest, where
        if value < enough < math.inf or bound >= enough - slack:
            break
        if value < math.inf == enough and bound >= value - tolerance - relative * abs(value):
            break
    return Lowest(bound, value, point[:, 0])
