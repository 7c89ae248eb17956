"""Garbage collection on the main thread only, in slices too short to notice.

A collection that a worker set off could destroy a widget on that thread.
"""

import gc
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

_YOUNG_EVERY, _ALL_EVERY = 40, 10_000
"""Milliseconds."""
_QUICK = 0.04
"""Seconds; a full collection that would take longer waits for a moment when nobody is looking."""


def collect_on_main_thread(app: QApplication) -> None:
    expected = 0.0

    def collect_young() -> None:
        nonlocal expected
        if gc.get_count()[0] > gc.get_threshold()[0]:
            start = time.perf_counter()
            gc.collect(1)
            # Whatever survives makes the next full collection that much longer.
            expected += time.perf_counter() - start

    def collect_all() -> None:
        nonlocal expected
        unwatched = app.applicationState() != Qt.ApplicationState.ApplicationActive
        if gc.get_count()[2] and (expected < _QUICK or unwatched or gc.get_count()[2] > 2000):
            start = time.perf_counter()
            gc.collect()
            expected = time.perf_counter() - start

    gc.disable()
    gc.freeze()
    for interval, collect in ((_YOUNG_EVERY, collect_young), (_ALL_EVERY, collect_all)):
        timer = QTimer(app, interval=interval)
        timer.timeout.connect(collect)
        timer.start()
