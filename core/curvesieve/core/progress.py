"""Status, partial results and cancellation for long work, and the threads that it runs on."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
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


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work(item)` for a few items, on whichever cores are idle.

    The caller does every item that the pool has not begun. So this never waits behind other work,
    and may be used inside `in_parallel`.
    """
    # A cancelled future stays in the pool's queue for a while, and must not keep the work's arrays alive.
    tasks = [partial(work, item) for item in items]
    offered = [_pool().submit(lambda place: tasks[place](), place) for place in range(1, len(tasks))]
    try:
        results = [task() for task in tasks[:1]]
        for task, future in zip(tasks[1:], offered, strict=True):
            results.append(task() if future.cancel() else future.result())
        return results
    finally:
        # Work that is still running after an error could write to arrays that the caller goes on to reuse.
        wait([future for future in offered if not future.cancel()])
        tasks.clear()


def in_shares(work: Callable[[slice], Result], size: int, least: int) -> list[Result]:
    """`work` side by side on slices of the indices below `size`: one for each core, but none under `least`."""
    count = min(CORES, size // least)
    if count < 2:
        return [work(slice(0, size))]
    return side_by_side(work, even_slices(size, count))


def even_slices(size: int, count: int) -> list[slice]:
    """The indices below `size` in so many stretches of nearly equal length."""
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]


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
