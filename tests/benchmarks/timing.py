"""Side-by-side timing for the benchmarks. Run one as `python -m tests.benchmarks.NAME`."""

import time


def best_time(work, repeats=5, budget=3.0):
    """The shortest of several runs in seconds, after one to warm up; slow work repeats less."""
    times = []
    while len(times) <= repeats and (len(times) < 2 or sum(times) < budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def show(*cells):
    """Print one row of a Markdown table."""
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)
