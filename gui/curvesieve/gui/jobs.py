"""Long work off the main thread, with stale answers dropped."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Cancelled, Progress

Result = TypeVar("Result")

_running: dict[threading.Thread, Progress] = {}


class _Mailbox(QObject):
    """The only Qt object that workers touch. Any other could be deleted while they were signalling through it."""

    arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.arrived.connect(self._open, Qt.ConnectionType.QueuedConnection)

    def _open(self, action: Callable[[], object]) -> None:
        action()


_mailbox = cache(_Mailbox)


class Job(QObject):
    """Runs one piece of work at a time. Starting another cancels the last, whose answers never arrive.

    Work is a plain function of a `Progress` that touches no widget. Callbacks and signals arrive on the
    main thread. An `InputError` becomes `failed`; any other exception is raised again on the main thread.
    """

    progressed = Signal(float, str)
    partial = Signal(object)
    failed = Signal(str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.busy = False
        self._request = 0
        self._progress = Progress()
        self._working = False
        self._waiting: Callable[[], None] | None = None
        self._lock = threading.Lock()

    def start(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Run `work` as soon as the previous work has stopped, then call `done` with its result."""
        self._progress.cancel()
        self._request += 1
        request, mailbox = self._request, _mailbox()

        def post(action: Callable[..., object], *arguments: object) -> None:
            mailbox.arrived.emit(lambda: self._deliver(request, lambda: action(*arguments)))

        progress = self._progress = Progress(
            lambda fraction, text: post(lambda: self.progressed.emit(fraction, text)),
            lambda result: post(lambda: self.partial.emit(result)),
        )

        def run() -> None:
            _running[threading.current_thread()] = progress
            try:
                progress.check()
                post(self._finish, done, work(progress))
            except Cancelled:
                post(self._set_busy, False)
            except InputError as error:
                post(self._finish, lambda message: self.failed.emit(message), str(error))
            except Exception as error:
                post(self._finish, _raise, error)

        self._set_busy(True)
        with self._lock:
            self._waiting = run
            if not self._working:
                self._working = True
                thread = threading.Thread(target=self._work, name="curvesieve-job", daemon=True)
                _running[thread] = progress
                thread.start()

    def stop(self) -> None:
        """Ask the work to end early, and still take the result if it returns one."""
        self._progress.cancel()

    def cancel(self) -> None:
        """Stop the work and drop its answers."""
        self.stop()
        self._request += 1
        self._set_busy(False)

    def _work(self) -> None:
        while True:
            with self._lock:
                run, self._waiting = self._waiting, None
                if run is None:
                    self._working = False
                    break
            run()
        del _running[threading.current_thread()]

    def _deliver(self, request: int, action: Callable[[], object]) -> None:
        if not isValid(self):  # The widget that wanted the answer is gone.
            self._progress.cancel()
        elif request == self._request:
            action()

    def _finish(self, done: Callable[[Any], object], result: object) -> None:
        request = self._request
        try:
            done(result)
        finally:
            if request == self._request:
                self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.busy_changed.emit(busy)


def stop_all_jobs(timeout: float | None = None) -> bool:
    """Cancel all work, wait for each thread, and say whether all have ended."""
    running = dict(_running)
    for progress in running.values():
        progress.cancel()
    for thread in running:
        thread.join(timeout)
    return not _running


def _raise(error: Exception) -> None:
    raise error
