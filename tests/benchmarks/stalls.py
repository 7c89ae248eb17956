"""Pauses of the window's main thread."""

import time

from PySide6.QtCore import QTimer


class Stalls:
    """The longest time for which the main thread did not get to a timer."""

    def __enter__(self):
        self.longest, self._last = 0.0, time.perf_counter()
        self._start, self._timer = self._last, QTimer(interval=2)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        return self

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def __exit__(self, *_):
        self._timer.stop()
        self.seconds = time.perf_counter() - self._start
