"""Match counts without sorting, for a series that turns only a few times or is very short."""

import numpy as np

from curvesieve.core.arrays import Floats, Ints32
from curvesieve.core.kernels import kernel
from curvesieve.core.machine_words import unsigned
from curvesieve.core.progress import Progress

# Templates are taken this many at a time, so that the passes over them stay in the cache.
_BATCH = 2048


def split_into_runs(values: Floats, limit: int) -> list[int]:
    """The end of each stretch that only rises or only falls; empty if there are more than `limit`."""
    stops = np.empty(limit, np.int32)
    return stops[: _find_stops(values, stops)].tolist()  # type: ignore[no-any-return]


def count_by_runs(
    values: Floats, m: int, r: float, stops: list[int], counts: Ints32, progress: Progress
) -> None:
    """Fill two rows with the counts for m and m + 1 values: O(points x runs), or O(points²) given no runs."""
    counts.fill(0)
    low, high = np.empty((2, _BATCH + m), np.int32)
    start = 0
    for stop in stops:
        progress.check()
        if stop - start > m:
            _add_run(values, m, r, start, stop, low, high, counts)
        _add_directly(values, m, r, max(start, stop - m), stop, low, counts)
        start = stop
    _add_directly(values, m, r, start, len(values), low, counts)


@kernel
def _find_stops(values: Floats, stops: Ints32) -> int:
    start = 0
    for run in range(len(stops)):
        rising = falling = start + 1
        while rising < len(values) and values[unsigned(rising)] >= values[unsigned(rising - 1)]:
            rising += 1
        while falling < len(values) and values[unsigned(falling)] <= values[unsigned(falling - 1)]:
            falling += 1
        stops[run] = start = max(rising, falling)
        if start == len(values):
            return run + 1
    return 0


@kernel
def _add_run(
    values: Floats, m: int, r: float, start: int, stop: int, low: Ints32, high: Ints32, counts: Ints32
) -> None:
    """Add the matches with templates whose m + 1 values lie in one run.

    A value's matches there are consecutive, from `low` to just before `high`. A template's are the overlap of
    its values' windows, shifted. Both ends follow the series, so they cross this run at most once per run.
    """
    sign = 1.0 if values[start] <= values[stop - 1] else -1.0
    first = last = start
    for batch in range(0, len(values), _BATCH):
        size = min(_BATCH + m, len(values) - batch)
        for point in range(size):
            value = values[unsigned(batch + point)]
            while first < stop and sign * (value - values[unsigned(first)]) > r:
                first += 1
            while first > start and sign * (value - values[unsigned(first - 1)]) <= r:
                first -= 1
            while last < stop and sign * (values[unsigned(last)] - value) <= r:
                last += 1
            while last > start and sign * (values[unsigned(last - 1)] - value) > r:
                last -= 1
            low[point], high[point] = first, last
        for length in range(1, m + 2):
            if length >= m:
                for point in range(min(_BATCH, size - length + 1)):
                    overlap = min(high[point], stop - m) - low[point]
                    counts[length - m, unsigned(batch + point)] += max(0, overlap)
            if length <= m:
                for point in range(size - length):
                    low[point] = max(low[point], low[point + 1] - 1)
                    high[point] = min(high[point], high[point + 1] - 1)


@kernel
def _add_directly(
    values: Floats, m: int, r: float, start: int, stop: int, close: Ints32, counts: Ints32
) -> None:
    """Add the matches with the templates from `start` to `stop` by plain comparison."""
    for batch in range(0, len(values), _BATCH):
        for other in range(start, stop):
            for offset in range(min(m + 1, len(values) - other)):
                value, size = values[other + offset], min(_BATCH, len(values) - offset - batch)
                for point in range(size):
                    gap = abs(values[unsigned(batch + point + offset)] - value)
                    close[point] = (close[point] | (offset == 0)) & (gap <= r)
                if offset >= m - 1:
                    for point in range(size):
                        counts[offset + 1 - m, unsigned(batch + point)] += close[point]
