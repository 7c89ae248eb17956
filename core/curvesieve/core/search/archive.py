"""The best formulas of each size so far."""

import math
from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.search.points import Points
from curvesieve.core.search.probes import CURVE, Probes
from curvesieve.core.search.sketch import Sketch
from curvesieve.core.search.trials import fit_sketches

SHELF = 60
"""The formulas kept of each size."""
MAX_CANCELLATION = 1e6
"""Terms this much larger than the response cancel each other, and make a formula unreadable and hard to prove."""
TAME, WILDNESS = 2.0, 0.01
"""A curve may stray `TAME` spans from the middle of the response anywhere in the ranges. Each further factor
of e costs `WILDNESS` nats a row, or 2 % of the MSE: nothing to a true law, but much to a term for a few rows."""


class Origin(IntEnum):
    """Where a formula came from. Of two ways to write one curve, the lower origin counts."""

    LIBRARY = 0
    CATALOGUE = 1
    GROWTH = 2


@dataclass(eq=False)
class Entry:
    """A fitted sketch."""

    sketch: Sketch
    constants: int
    squares: float
    length: float
    """The description length, with the fines of the search."""
    deviation: float
    """The noise of a row, as the residuals show it."""
    curve: Floats
    leverages: Floats
    pivots: Floats
    """As in `Trials`."""
    origin: Origin
    visits: int = 0
    own_cost: float | None = None
    """Kept by `implausibility`, which is asked again at every report."""


class Archive:
    """Entries fitted to one set of points. Of those that give the same curve, only the smallest is kept."""

    def __init__(self, points: Points, probes: Probes, max_size: int, max_constants: int) -> None:
        self.points, self.probes = points, probes
        self._max_size, self._max_constants = max_size, max_constants
        self._shelves: dict[int, list[Entry]] = {}
        self._by_fit: dict[tuple[int, int, int], Entry] = {}
        _, response, scales = points.rows
        self._middle = float(response.max() + response.min()) / 2
        self._reach = TAME * float(np.ptp(response)) or 1 / float(scales.min())
        self._largest = MAX_CANCELLATION * math.sqrt(np.sum((response * scales) ** 2))

    def __iter__(self) -> Iterator[Entry]:
        return (entry for _, shelf in sorted(self._shelves.items()) for entry in shelf)

    def fit(
        self, sketches: Sequence[Sketch], origins: Sequence[Origin], steps: int, patience: float = math.inf
    ) -> list[Entry]:
        """The entries for those sketches that hold up. It changes nothing, so threads may call it together.

        A fit is cut short if it starts out more than `patience` times worse than the best of its size or less.
        Only then is the archive read, so only then must it not change meanwhile.
        """
        if not sketches:
            return []
        shelves = self._shelves.items() if patience < math.inf else ()
        best = [(size, shelf[0].squares) for size, shelf in shelves if shelf]
        bars = [patience * min((b for size, b in best if size <= s.size), default=math.inf) for s in sketches]
        trials = fit_sketches(sketches, self.points.rows, self.probes.places, np.array(bars), steps)
        edges = trials.edges.tolist()
        with np.errstate(all="ignore"):
            strays = np.abs(trials.curves - self._middle).max(axis=1) / self._reach
            fines = (WILDNESS * self.points.count * np.log(np.maximum(strays, 1))).tolist()
            terms = np.maximum.reduceat(np.abs(trials.values) * trials.leverages, trials.edges[:-1])
            usable = (
                (trials.squares < math.inf) & (terms < self._largest) & self.probes.keep_rules(trials.curves)
            )
        usable &= (trials.constants <= self._max_constants) & (np.diff(trials.edges) <= self._max_size)
        entries = []
        for i in np.flatnonzero(usable).tolist():
            squares, constants = float(trials.squares[i]), int(trials.constants[i])
            part = slice(edges[i], edges[i + 1])
            length = self.points.length(squares, sketches[i].size, constants) + fines[i]
            sketch = Sketch(sketches[i].symbols, trials.values[part, np.newaxis].copy())
            # Copies, because a view would keep the whole batch in memory.
            arrays = (
                trials.curves[i, :CURVE].copy(),
                trials.leverages[part].copy(),
                trials.pivots[part].copy(),
            )
            deviation = self.points.deviation(squares, constants)
            entries.append(Entry(sketch, constants, squares, length, deviation, *arrays, origins[i]))
        return entries

    def add(self, entry: Entry) -> None:
        """Keep an entry if it is among the best of its size. Forms of the library are always kept."""
        shelf = self._shelves.setdefault(entry.sketch.size, [])
        if len(shelf) >= SHELF and entry.length >= shelf[-1].length and entry.origin != Origin.LIBRARY:
            return
        if twin := self._by_fit.get(self._fingerprint(entry)):
            twin.origin = entry.origin = min(twin.origin, entry.origin)
            if twin.sketch.size <= entry.sketch.size:
                return
            self.remove(twin)
        self._by_fit[self._fingerprint(entry)] = entry
        insort(shelf, entry, key=_length)
        if len(shelf) > SHELF:
            self.remove(next((e for e in reversed(shelf) if e.origin != Origin.LIBRARY), shelf[-1]))

    def remove(self, entry: Entry) -> None:
        """Forget an entry, if it is still here."""
        if self._by_fit.get(self._fingerprint(entry)) is entry:
            del self._by_fit[self._fingerprint(entry)]
            self._shelves[entry.sketch.size].remove(entry)

    def ranked(self) -> list[Entry]:
        """All entries, the shortest description first."""
        return sorted(self, key=_length)

    def elite(self, count: int) -> list[Entry]:
        """The best few overall, and the best of each size up to theirs."""
        ranked = self.ranked()[: count // 2]
        largest = max((entry.sketch.size for entry in ranked), default=0)
        shelves = [shelf for size, shelf in sorted(self._shelves.items(), reverse=True) if size <= largest]
        layers = [shelf[rank] for rank in range(SHELF) for shelf in shelves if rank < len(shelf)]
        return list(dict.fromkeys(ranked + layers))[:count]

    def parents(self, count: int, random: np.random.Generator) -> list[Entry]:
        """Entries to grow from: the best overall or below a random size, the more rarely the more often used."""
        ranked = self.ranked()
        parents = []
        for draw in random.random(count if ranked else 0).tolist():
            limit = math.inf if draw > 0.75 else (ranked[0].sketch.size + 2) * (draw / 0.75) ** 0.6
            rivals = list(islice((entry for entry in ranked if entry.sketch.size <= limit), 100)) or ranked
            parents.append(
                min(enumerate(rivals), key=lambda pair: (pair[0] + 2) * 3 ** min(pair[1].visits, 30))[1]
            )
            parents[-1].visits += 1
        return parents

    def _fingerprint(self, entry: Entry) -> tuple[int, int, int]:
        """The same for two ways of writing one curve, and seldom for two curves."""
        level = float(entry.curve[3] - self._middle) / self._reach
        return entry.constants, round(3e4 * math.log(entry.squares + 1e-19)), round(1000 * math.tanh(level))


def _length(entry: Entry) -> float:
    return entry.length
