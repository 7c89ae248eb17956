"""Both entropies against neurokit2 and antropy, and how time and memory grow with the points."""

import multiprocessing
import time
import tracemalloc
from functools import partial

import antropy
import neurokit2
import numpy as np

from curvesieve.core.metrics.entropy import entropies
from tests.benchmarks.entropy_curves import CURVES, sample
from tests.benchmarks.timing import best_time, show

PEER_SECONDS = 3.0


def with_neurokit2(values, m, r):
    apen = neurokit2.entropy_approximate(values, dimension=m, tolerance=r)[0]
    return apen, neurokit2.entropy_sample(values, dimension=m, tolerance=r)[0]


def with_antropy(values, m, r):
    return antropy.app_entropy(values, m, tolerance=r), antropy.sample_entropy(values, m, tolerance=r)


def time_peer(peer, values, m, r, answer):
    start = time.perf_counter()
    result = peer(values, m, r)
    seconds = time.perf_counter() - start
    if seconds < 0.1:
        seconds = best_time(partial(peer, values, m, r), budget=0.1)
    answer.send((seconds, result))


def bounded(peer, values, m, r, limit):
    """A peer's time and result; `limit` and None if it is stopped. A fork inherits the warmed-up peers."""
    context = multiprocessing.get_context("fork")
    inbox, answer = context.Pipe(duplex=False)
    process = context.Process(target=time_peer, args=(peer, values, m, r, answer))
    process.start()
    outcome = inbox.recv() if inbox.poll(limit) else (limit, None)
    process.kill()
    process.join()
    return outcome


def agree(theirs, ours):
    """neurokit2 drops the sign of ApEn, and both peers may give infinity for an undefined SampEn."""
    theirs = np.where(np.isfinite(theirs), np.abs(theirs), np.nan)
    return np.allclose(theirs, np.abs(ours), 1e-8, 1e-11, equal_nan=True)


def compare(name, points, m, limit=PEER_SECONDS):
    values = sample(name, points)
    ours = entropies(values, m)
    seconds = best_time(partial(entropies, values, m), repeats=20, budget=0.2)
    # antropy refuses m = 1.
    peers = [with_neurokit2] if m == 1 else [with_neurokit2, with_antropy]
    limit = max(limit, 2 * seconds)
    theirs, result = min((bounded(peer, values, m, ours.r, limit) for peer in peers), key=lambda run: run[0])
    equal = "" if result is None else agree(result, [ours.apen, ours.sampen])
    over = "over " if result is None else ""
    show(
        name,
        f"{points:,}",
        m,
        f"{seconds * 1e3:,.2f}",
        f"{over}{theirs * 1e3:,.1f}",
        f"{over}{theirs / seconds:,.0f}x",
        equal,
    )


def growth(name, m):
    series = [sample(name, points) for points in (3_501, 35_001, 350_001, 3_500_001)]
    times = np.array([best_time(partial(entropies, values, m), repeats=10, budget=3) for values in series])
    tracemalloc.start()
    entropies(series[-1], m)
    peak = tracemalloc.get_traced_memory()[1] / len(series[-1])
    tracemalloc.stop()
    steps = ", ".join(f"{ratio:.0f}x" for ratio in times[1:] / times[:-1])
    show(name, m, *(f"{seconds * 1e3:,.2f}" for seconds in times), steps, round(peak))


def header(*titles):
    print()
    show(*titles)
    show(*["---"] * len(titles))


def main():
    for peer in with_neurokit2, with_antropy:
        peer(sample("noise", 200), 2, 0.2)
    header("series", "points", "m", "CurveSieve (ms)", "faster peer (ms)", "speed-up", "same values")
    for name in CURVES:
        compare(name, 350_001, 1)
    for points in 100, 35_001:
        for m in 1, 2, 5:
            for name in "quartic", "H2 model 1", "noise":
                compare(name, points, m, limit=1.5)
    for name in "H2 model 1", "noise":
        compare(name, 350_001, 2)
    compare("aliased wave", 3_500_001, 5)
    header("series", "m", "3,501 (ms)", "35,001", "350,001", "3,500,001", "steps", "bytes a point")
    for m in 1, 2:
        for name in "logarithmic pole", "H2 model 1", "noise":
            growth(name, m)


if __name__ == "__main__":
    main()
