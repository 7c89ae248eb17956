"""How much of a search is spent, in time or in evaluations."""

import math
from threading import Lock
from time import monotonic

from numba.core.event import Event, Listener

from curvesieve.core.progress import Progress
from curvesieve.core.search.options import SearchOptions

EVALUATIONS_PER_SECOND = 5000
"""For sizing the work of a budget in evaluations, which must not depend on the clock."""


class Stopwatch(Listener):  # type: ignore[misc]
    """Seconds since it was made. Listening to numba's `EVENT`, it stands still while kernels compile or load."""

    EVENT = "numba:compiler_lock"

    def __init__(self) -> None:
        self._lock, self._compiling = Lock(), 0
        self._banked, self._since = 0.0, monotonic()

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._banked + (0.0 if self._compiling else monotonic() - self._since)

    def on_start(self, event: Event) -> None:
        self._count(1)

    def on_end(self, event: Event) -> None:
        self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            now = monotonic()
            self._banked += 0.0 if self._compiling else now - self._since
            # Another thread may have been compiling before the watch began to listen.
            self._since, self._compiling = now, max(self._compiling + change, 0)


class Budget:
    """Stages of a search end at shares of it."""

    def __init__(self, options: SearchOptions, progress: Progress) -> None:
        self._limit, self._progress = options.evaluations, progress
        self.watch, self.evaluations = Stopwatch(), 0
        self.is_timed = self._limit is None
        self.seconds = options.seconds if self._limit is None else self._limit / EVALUATIONS_PER_SECOND

    @property
    def spent(self) -> float:
        """The share that is used."""
        return self.watch.seconds / self.seconds if self._limit is None else self.evaluations / self._limit

    def delay(self, share: float) -> float:
        """The seconds since the clock ended a stage, or endlessly many if the user did."""
        if self._progress.cancelled:
            return math.inf
        return self.watch.seconds - share * self.seconds if self.is_timed else -math.inf

    def is_late(self, share: float) -> bool:
        """Whether the user or the clock has ended a stage. Threads may ask, as evaluations play no part."""
        return self._progress.cancelled or self.delay(share) >= 0

    def is_over(self, share: float) -> bool:
        """Whether a stage has ended for any reason."""
        return self._progress.cancelled or self.spent >= share
