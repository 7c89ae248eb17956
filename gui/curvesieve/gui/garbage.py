"""Garbage collection on the main thread only, in slices too short to notice, and handing freed memory back.

A collection that a worker set off could destroy a widget on that thread.
"""

import ctypes
import gc
import platform
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from curvesieve.gui.jobs import Job

_YOUNG_EVERY, _ALL_EVERY = 40, 10_000
"""Milliseconds."""
_QUICK = 0.04
"""Seconds; a full collection that would take longer waits for a moment when nobody is looking."""
_OVERDUE = 15_000
"""Young collections, which is ten minutes of steady work, after which a full one waits no longer."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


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
        if gc.get_count()[2] and (expected < _QUICK or unwatched or gc.get_count()[2] > _OVERDUE):
            start = time.perf_counter()
            release_memory()
            expected = time.perf_counter() - start

    if _GLIBC:
        # Each thread would get a heap of its own, whose free end is never given back.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    gc.disable()
    gc.freeze()
    for interval, collect in ((_YOUNG_EVERY, collect_young), (_ALL_EVERY, collect_all)):
        timer = QTimer(app, interval=interval)
        timer.timeout.connect(collect)
        timer.start()


def release_memory() -> None:
    """Collect all garbage, and return what is free to the operating system."""
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def discard(widget: QWidget) -> None:
    """Delete a widget, and free the data in it at once. Its parts refer to each other, so that data would
    otherwise wait for a full collection. Jobs are left whole for the work that is still ending."""
    parts = [part for part in (widget, *widget.findChildren(QObject)) if not isinstance(part, Job)]

    def let_go() -> None:
        for attributes in map(vars, parts):
            attributes.update(dict.fromkeys(attributes))

    widget.destroyed.connect(lambda: QTimer.singleShot(0, let_go))
    widget.deleteLater()
