"""What the executables' portable kernels cost beside those compiled for this very processor."""

import json
import os
import subprocess
import sys

import numpy as np

from tests.benchmarks.entropy_curves import sample
from tests.benchmarks.timing import best_time, show

LEVELS = ("x86-64-v3", "x86-64-v2")


def milliseconds():
    from curvesieve.core import analyse, entropies, examples, recurrence

    wave, noise, example = sample("H2 model 1", 350_001), sample("noise", 350_001), examples.gasification()
    work = {
        "the example, analysed": lambda: analyse(example),
        "entropy of a wave, 350,001 points, m = 1": lambda: entropies(wave),
        "entropy of noise, 350,001 points, m = 2": lambda: entropies(noise, 2),
        "recurrence of a wave, 35,001 points": lambda: recurrence(np.ascontiguousarray(wave[::10])),
    }
    return {name: 1000 * best_time(job, repeats=15, budget=1.5) for name, job in work.items()}


def measured_for(level):
    settings = {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": ""} if level else {}
    command = [sys.executable, "-m", __spec__.name, "measure"]
    return json.loads(subprocess.check_output(command, env=os.environ | settings))


def main():
    columns = [measured_for(level) for level in (None, *LEVELS)]
    show("milliseconds", "this processor", *LEVELS)
    show(*["---"] * 4)
    for name in columns[0]:
        show(name, *(column[name] for column in columns))


if __name__ == "__main__":
    print(json.dumps(milliseconds())) if sys.argv[1:] else main()
