"""The cheapest combination of a rule's parts, found exactly.

An evolution strategy changes one part at a time, and so stalls where a better threshold only pays together
with other branches. But a cost is a sum over rows, in which the first test picks one of two costs. Summing
each later part's cost over the rows that each test picks prices every combination, in time that grows with
the sum of the parts' counts and not with their product.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.discovery.costs import columns_of, part_program, pattern_of
from curvesieve.core.discovery.grammar import SEPARATOR, Phrase
from curvesieve.core.discovery.kinds import Kind
from curvesieve.core.kernels import kernel
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress

MAX_PHRASES = 3_000
"""For each part; any beyond these are left to the evolution."""
_CELLS = 250_000


class Options:
    """The phrases that one part of a rule may be, grouped by pattern."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = phrases
        groups: dict[str, list[tuple[int, list[float]]]] = defaultdict(list)
        for index, phrase in enumerate(phrases):
            pattern, values = pattern_of(phrase)
            groups[pattern].append((index, values))
        self._groups = [
            (pattern, np.array([index for index, _ in group]), np.array([values for _, values in group]).T)
            for pattern, group in groups.items()
        ]

    def on(self, columns: Floats, kind: Kind, holds: bool | None) -> Floats:
        """`part_program` for each phrase (across) on each row (down)."""
        rows = columns.shape[1]
        out = np.empty((rows, len(self.phrases)))
        for pattern, places, values in self._groups:
            program = part_program(pattern, kind, holds)
            given = dict(zip(columns_of(kind), np.repeat(columns, len(places), axis=1), strict=True))
            given.update(zip(program.parameters, np.tile(values, rows), strict=True))
            out[:, places] = evaluate(program, given).reshape(rows, len(places))
        return out


def cheapest(
    options: Sequence[Options], kind: Kind, columns: Floats, progress: Progress
) -> tuple[Phrase, float]:
    """The best rule made of one phrase for each part, and its cost. Sorted `columns` make it faster.

    Among equals the last test wins, and the first of the other parts.
    """
    tests, sides = options[0], (options[1], options[-1])
    sums = [np.zeros((len(tests.phrases), len(side.phrases))) for side in sides]
    step = max(_CELLS // max(len(part.phrases) for part in options), 1)
    for start in range(0, columns.shape[1], step):
        progress.check()
        block = columns[:, start : start + step]
        truth = tests.on(block, kind, None)
        for total, side, holds in zip(sums, sides, (True, False), strict=True):
            _add_picked(truth, float(holds), side.on(block, kind, holds), total)
    then, otherwise = (np.where(np.isnan(total), math.inf, total) for total in sums)
    if kind.two_tests:
        then += otherwise
    costs = then.min(axis=1) + (0.0 if kind.two_tests else otherwise.min(axis=1))
    test = int(np.flatnonzero(costs <= costs.min() * (1 + 1e-12))[-1])
    rule = (*tests.phrases[test], SEPARATOR, *sides[0].phrases[then[test].argmin()])
    if not kind.two_tests:
        rule += (SEPARATOR, *sides[1].phrases[otherwise[test].argmin()])
    return rule, float(costs[test])


@kernel
def _add_picked(truth: Floats, wanted: float, costs: Floats, sums: Floats) -> None:
    """Add to `sums[test, phrase]` the costs of the rows on which the test has the wanted value.

    A run of rows on which all tests agree is summed first, so sorted rows cost O(rows x (tests + phrases)
    + runs x tests x phrases). A test that is NaN on a row gets NaN.
    """
    rows, tests = truth.shape
    start = 0
    for row in range(rows):
        if row > start:
            for phrase in range(costs.shape[1]):
                costs[start, phrase] += costs[row, phrase]
        differences = 0
        for test in range(tests):
            differences += truth[row, test] != truth[min(row + 1, rows - 1), test]
        if differences or row == rows - 1:
            for test in range(tests):
                if truth[row, test] == wanted:
                    for phrase in range(costs.shape[1]):
                        sums[test, phrase] += costs[start, phrase]
                elif truth[row, test] != 1 - wanted:
                    for phrase in range(costs.shape[1]):
                        sums[test, phrase] = math.nan
            start = row + 1
