"""Status, partial results and cancellation for long work, and the threads that it runs on."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cancelled(Exception):
    """The user stopped the work."""


class Progress:
    """The link between a long job and whoever waits for it. The callbacks run on the job's thread."""

    def __init__(
        self,
        on_report: Callable[[float, str], None] | None = None,
        on_partial: Callable[[object], None] | None = None,
    ) -> None:
        self._on_report = on_report
        self._on_partial = on_partial
        self._stop = Event()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        """Ask the job to stop; safe from any thread."""
        self._stop.set()

    def silent(self) -> "Progress":
        """For a part of the job: it stops with the whole, but its reports go nowhere."""
        part = Progress()
        part._stop = self._stop
        return part

    def check(self) -> None:
        """Raise `Cancelled` if the job should stop."""
        if self.cancelled:
            raise Cancelled

    def report(self, fraction: float, text: str = "") -> None:
        """Say how far the job is, from 0 to 1, and stop if asked to."""
        self.check()
        if self._on_report:
            self._on_report(fraction, text)

    def partial(self, result: object) -> None:
        """Hand over what has been found so far."""
        if self._on_partial:
            self._on_partial(result)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, thread_name_prefix="curvesieve")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `work(item)` in order, using all cores. `work` must not call this itself.

    Only a few items are queued at a time, so abandoning the iterator stops the work
    and a second job never waits behind the whole of the first.
    """
    queued: deque[Future[Result]] = deque()
    try:
        for item in items:
            queued.append(_pool().submit(work, item))
            if len(queued) > 2 * CORES:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()


class Stage(Progress):
    """Reports from 0 to 1 fill `start` to `stop` of the whole, under one text. Cancelling is shared."""

    def __init__(self, whole: Progress, start: float, stop: float, text: str) -> None:
        super().__init__()
        self._whole, self._from, self._to, self._text = whole, start, stop, text
        self._stop, self._reached = whole._stop, 0.0
        self.report(0.0)

    def report(self, fraction: float, text: str = "") -> None:
        self._reached = max(self._reached, fraction)
        self._whole.report(self._from + self._reached * (self._to - self._from), self._text)
