"""Recurrence measures against pyunicorn. With `--large` it also gets 35,001 points, which take it 13.5 GB."""

import multiprocessing
import sys
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from functools import partial

import numpy as np

from curvesieve.core.metrics.recurrence import recurrence, recurrence_image
from tests.benchmarks.entropy_curves import sample
from tests.benchmarks.timing import best_time, show

MEASURES = (
    "recurrence_rate determinism laminarity average_diaglength max_diaglength diag_entropy trapping_time"
)


def with_pyunicorn(values, m, r):
    from pyunicorn.timeseries import RecurrencePlot

    start = time.perf_counter()
    plot = RecurrencePlot(values, dim=m, tau=1, threshold=r, metric="supremum", silence_level=2)
    measures = [getattr(plot, name)() for name in MEASURES.split()]
    return time.perf_counter() - start, measures


def compare(name, points, m, with_peer):
    # pyunicorn rounds its input to single precision, so both get the rounded series.
    values = sample(name, points).astype(np.float32).astype(float)
    r = 0.2 * values.std(ddof=1)
    seconds = best_time(partial(recurrence, values, m, r), budget=0.5)
    tracemalloc.start()
    ours = astuple(recurrence(values, m, r))[:-1]
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    image = best_time(partial(recurrence_image, values, m, r), budget=0.1)
    peer = ["", "", ""]
    if with_peer:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            theirs, measures = process.submit(with_pyunicorn, values, m, r).result()
        peer = [f"{theirs * 1e3:,.0f}", f"{theirs / seconds:,.0f}x", np.allclose(ours, measures, 1e-9, 0)]
    show(name, f"{points:,}", m, f"{seconds * 1e3:,.1f}", *peer, megabytes, image * 1e3)


def main():
    titles = ["series", "points", "m", "CurveSieve (ms)", "pyunicorn (ms)", "speed-up", "same values"]
    show(*titles, "memory (MB)", "512-pixel plot (ms)")
    show(*["---"] * (len(titles) + 2))
    names = ["quartic", "H2 model 1", "aliased wave", "noise"]
    for name in names:
        compare(name, 14_001, 1, True)
    compare("H2 model 1", 14_001, 3, True)
    for name in names:
        compare(name, 35_001, 1, name == "noise" and "--large" in sys.argv)
    compare("quartic", 350_001, 1, False)


if __name__ == "__main__":
    main()
