"""How long exports take and how large they are, beside pandas where it does the same job."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtGui import QGuiApplication

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.bayes_examples import linear
from curvesieve.core.examples import gasification
from curvesieve.core.export.cells import write_table
from curvesieve.core.export.code.catalogue import write_code
from curvesieve.core.export.code.handover import hand_over
from curvesieve.core.export.value_tables import curve_cells, data_cells
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.progress import Progress
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.file import save_project
from curvesieve.core.project.project import Settings
from curvesieve.core.project.response import Candidate
from curvesieve.core.project.view import View
from curvesieve.core.tables.building import table_from_columns
from curvesieve.gui.exporting.pictures import Picture
from curvesieve.gui.exporting.reports import write_report
from tests.benchmarks.timing import best_time, show


def made_up(rows, candidates):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 2, rows)
    table = table_from_columns({"x": x, "y": 3 * x + rng.normal(0, 0.1, rows)}, "made up")
    formulas = [Candidate(f"3*x + 0.01/(x - {k * 4 / candidates})") for k in range(candidates)]
    return analyse(make_project(Dataset.of(table), "y", ["x"], formulas, settings=Settings(points=1001)))


def main(folder):
    def measure(title, name, write, peer=None, once=False):
        path, start = folder / name, time.perf_counter()
        write(path)
        seconds = time.perf_counter() - start if once else best_time(lambda: write(path), 2, 1)
        kilobytes = round(path.stat().st_size / 1000)
        show(title, seconds, kilobytes, best_time(lambda: peer(path), 1, 1) if peer else "")

    def command(path):
        start = "import curvesieve.gui.start as s; s.main()"
        subprocess.run([sys.executable, "-c", start, folder / "p.sieve", "--export", path], check=True)

    example, view = analyse(gasification()), View()
    save_project(example.project, folder / "p.sieve")
    show("export", "seconds", "kB", "pandas, seconds")
    show(*["---"] * 4)
    measure("example: first PDF report", "r.pdf", lambda p: write_report(p, example, view), once=True)
    measure("example: HTML report", "r.html", lambda p: write_report(p, example, view))
    measure("example: `curvesieve --export r.pdf`, whole process", "r.pdf", command)
    bayesian = analyse(linear())
    measure("linear Bayesian example: fit and PDF report", "r.pdf", lambda p: write_report(p, bayesian, view))
    for suffix in ("png", "svg", "pdf"):
        measure(
            f"example: plot as {suffix}",
            f"p.{suffix}",
            Picture(PLOTS["Curves"](example, view, Progress())).save,
        )
    measure("example: workbook", "w.xlsx", lambda p: write_workbook(p, example, view))
    measure("example: C code", "f.c", lambda p: write_code(p, hand_over(example, example["H2 quartic"])))
    header, *lines = curve_cells(example, view, example.candidates)
    frame = pd.DataFrame(lines, columns=header)
    for suffix, peer in (("csv", frame.to_csv), ("xlsx", frame.to_excel)):
        measure(
            f"4 curves of 35,001 points as {suffix}",
            f"c.{suffix}",
            lambda p: write_table(p, curve_cells(example, view, example.candidates)),
            lambda p, peer=peer: peer(p, index=False),
        )
    many, long, middling = made_up(20, 10_000), made_up(1_000_000, 3), made_up(100_000, 2)
    measure("10,000 candidates: PDF report", "r.pdf", lambda p: write_report(p, many, view), once=True)
    measure("1,000,000 rows: PDF report", "r.pdf", lambda p: write_report(p, long, view), once=True)
    measure(
        "1,000,000 rows: data as CSV", "d.csv", lambda p: write_table(p, data_cells(long.project)), once=True
    )
    measure(
        "1,000,000 rows: data as xlsx",
        "d.xlsx",
        lambda p: write_table(p, data_cells(long.project)),
        once=True,
    )
    measure("1,000,000 rows: workbook", "w.xlsx", lambda p: write_workbook(p, long, view), once=True)
    measure("100,000 rows: workbook", "w.xlsx", lambda p: write_workbook(p, middling, view), once=True)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QGuiApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
