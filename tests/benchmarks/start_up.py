"""Seconds from starting a program to its answer, from source and, if it is built, from dist/curvesieve.

Run it on a screen, or under `xvfb-run -a`. Another built folder may be named as the argument.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from curvesieve.core.examples import EXAMPLES
from tests.benchmarks.timing import best_time, show

SCORE = "score", EXAMPLES / "gasification.csv", "--y", "H2", "--train", "run = 0"
FORMULAS = "--formulas", EXAMPLES / "gasification_h2.txt"


def settings_for(home, **more):
    usual = {name: text for name, text in os.environ.items() if not name.startswith(("XDG_", "PYTHONDONT"))}
    return usual | {"HOME": str(home)} | more


def window_times(folder, settings):
    """Until the window is painted, and until the example's numbers and curves are."""
    start = time.perf_counter()
    command = [folder / "curvesieve", "--time-start-up"]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as program:
        window, numbers = (time.perf_counter() - start for _ in program.stdout)
    return window, numbers


def command_time(folder, settings, *words):
    command = [folder / "curvesieve-cli", *words]
    return best_time(lambda: subprocess.run(command, env=settings, check=True, capture_output=True))


def measure(name, folder, scratch):
    settings = settings_for(scratch / name)
    window_times(folder, settings)
    window, numbers = map(min, zip(*(window_times(folder, settings) for _ in range(3)), strict=True))
    # A new home folder. Kernels compiled from source lie in the checkout, so there they are set aside too.
    empty = {"CURVESIEVE_KERNELS": str(scratch / "kernels")} if name == "source" else {}
    _, first = window_times(folder, settings_for(scratch / f"new {name}", **empty))
    score, usage = command_time(folder, settings, *SCORE, *FORMULAS), command_time(folder, settings, "--help")
    show(name, window, numbers, first, score, usage)


def main():
    built = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "dist" / "curvesieve"
    show("seconds", "window", "example's numbers", "numbers, very first start", "score", "--help")
    show(*["---"] * 6)
    show("target", 1.5, 2.5, 5, 1, 0.2)
    with tempfile.TemporaryDirectory() as scratch:
        if built.is_dir():
            measure("executable", built, Path(scratch))
        measure("source", Path(sys.executable).parent, Path(scratch))


if __name__ == "__main__":
    main()
