"""Many formulas through the command line, start-up included, beside a script of sympy and neurokit2."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from curvesieve.core import open_project, read_table, save_project, score
from curvesieve.core.api import project_for
from tests.benchmarks.timing import best_time, show
from tests.benchmarks.workloads import GASIFICATION, regression_formulas, write_plant_table

CLI = Path(sys.executable).with_name("curvesieve-cli")
PEER = """
import sys, warnings, neurokit2, numpy, pandas, sympy
warnings.simplefilter("ignore")
data, t, grid = pandas.read_csv(sys.argv[1]), sympy.Symbol("t"), numpy.linspace(750, 1100, 35001)
for line in open(sys.argv[2]):
    f = sympy.lambdify(t, sympy.sympify(line))
    predicted, dense = f(data.iloc[:, 0].to_numpy()), f(grid) + 0 * grid
    mse = ((predicted - data.iloc[:, 1]) ** 2).mean()
    if numpy.isfinite(dense).all():
        options = dict(dimension=1, tolerance=0.2 * dense.std(ddof=1))
        print(mse, neurokit2.entropy_approximate(dense, **options)[0], neurokit2.entropy_sample(dense, **options)[0])
"""


def run(*words):
    return subprocess.run(words, check=True, capture_output=True).stdout


def scoring(folder):
    show("formulas", "command line (s)", "Python (s)", "sympy and neurokit2 (s)", "ratio", "verdicts")
    show(*["---"] * 6)
    for count in (4, 1000, 10_000):
        formulas, file = regression_formulas(count), folder / "formulas.txt"
        file.write_text("\n".join(formulas))
        command = CLI, "score", GASIFICATION, "--y", "H2", "--formulas", file, "--json"
        verdicts = Counter(row["verdict"] for row in json.loads(run(*command))["candidates"])
        ours = best_time(lambda command=command: run(*command), budget=6)
        inside = best_time(lambda formulas=formulas: score(GASIFICATION, "H2", formulas))
        peer = float("nan")
        if count <= 1000:
            start = time.perf_counter()
            run(sys.executable, "-c", PEER, GASIFICATION, file)
            peer = time.perf_counter() - start
        show(count, ours, inside, peer, peer / ours, dict(verdicts))


def long_tables(folder):
    table, saved = folder / "plant.csv", folder / "plant.sieve"
    show("rows", "read CSV (s)", "save project (s)", "open project (s)")
    show(*["---"] * 4)
    for rows in (100_000, 1_000_000):
        write_plant_table(table, rows)
        project = project_for(table, "y", x=["x1", "x2"])
        jobs = (
            lambda: read_table(table),
            lambda project=project: save_project(project, saved),
            lambda: open_project(saved),
        )
        show(rows, *map(best_time, jobs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (scoring, long_tables):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(scratch))
                print()
