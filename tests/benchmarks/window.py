"""The window's latency, frame rate and stalls. Run it on a screen, or under `xvfb-run -a`."""

import resource
import time
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curvesieve.core import examples, read_table
from tests.benchmarks.stalls import Stalls
from tests.benchmarks.timing import show
from tests.benchmarks.workloads import regression_formulas, write_plant_table
from tests.gui.user import scripted_user


def report(name, result, stalls):
    show(name, result, round(1000 * stalls.longest))


def keystrokes(user, name, texts):
    """From each key to the painted curve and row, verdict included."""
    times, field = [], user.bench.bar.field
    with Stalls() as stalls:
        for letter in "\n".join(texts) + "\n":
            start = time.perf_counter()
            QTest.keyClick(field, "\r" if letter == "\n" else letter)
            user.until(lambda: user.document.is_current and user.bench.plots.is_drawn, pause=0.0002)
            QApplication.processEvents()
            times.append(1000 * (time.perf_counter() - start))
            user.until(lambda start=start: time.perf_counter() - start > 0.08)
    report(
        f"keystroke, {name}",
        f"median {np.median(times):.0f} ms, 95 % within {np.quantile(times, 0.95):.0f} ms",
        stalls,
    )


def pan_and_zoom(user, name):
    canvas, frames = user.bench.plots.canvas, 120
    with Stalls() as stalls:
        for frame in range(frames):
            step = np.sign(np.sin(frame / 9.5 + 0.1))
            canvas.is_zoomed = True
            canvas.box.scaleBy((1 - 0.02 * step,) * 2)
            canvas.box.translateBy(x=step * (canvas.frame.right - canvas.frame.left) / 200)
            canvas.viewport().repaint()
            QApplication.processEvents()
            if frame % 30 == 29:  # A pause in the hand's movement would set off resampling.
                user.bench.plots._draw()
    report(f"pan and zoom, {name}", f"{frames / stalls.seconds:.0f} frames/s", stalls)
    user.click(user.bench.plots.whole)


def timed(user, name, start):
    with Stalls() as stalls:
        start()
        user.wait()
    report(
        name,
        f"{stalls.seconds:.2f} s, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB",
        stalls,
    )


def reopen(user, project):
    close(user)
    user.window.show_project(project)
    user.wait()


def close(user):
    user.window.close_project()
    if user.dialog:
        user.press("Don't save")


def main(user, folder):
    typical = [
        "8.9065/cos(cos(exp(sin(t+1))-2))",
        "6.5+logm2(abs(logm2(t)-9.864973)^(-2.157))",
        "16-(t-930)^2/6000",
    ]
    user.open_example()
    user.type(user.bench.bar.field, typical[0] + "+a")
    user.bench.finder.search()
    write_plant_table(folder / "plant.csv", 1_000_000)
    read_table(folder / "plant.csv")
    user.wait()
    show("work", "result", "longest stall (ms)")
    show("---", "---", "---")
    close(user)
    timed(user, "opening the example", lambda: user.window.open_example("gasification"))
    keystrokes(user, "the example", typical)
    timed(user, "the library", user.bench.finder.try_library)
    timed(user, "a search of 2 s", user.bench.finder.search)

    for name in ("linear", "advection", "linear", "advection"):  # The first of each loads its kernels.
        close(user)
        timed(user, f"the Bayesian example {name}", partial(user.window.open_example, name))

    project = examples.gasification()
    reopen(user, replace(project, settings=replace(project.settings, points=350_001)))
    waves = [f"12 + 3*sin({k}*t/7)" for k in range(1, 7)]
    timed(
        user,
        "46 more formulas on 350,001 points",
        lambda: user.bench.formulas.open("\n".join(regression_formulas(40) + waves)),
    )
    pan_and_zoom(user, "50 curves of 350,001 points")

    reopen(user, project)
    many = "\n".join(regression_formulas(10_000))
    timed(user, "10,000 formulas", lambda: user.bench.formulas.open(many))
    keystrokes(user, "10,000 formulas", typical[2:])
    timed(
        user,
        "sorting them",
        lambda: user.bench.table.sortByColumn(2, user.bench.table.horizontalHeader().sortIndicatorOrder()),
    )

    close(user)
    timed(user, "opening 1,000,000 rows", lambda: user.window.open_file(folder / "plant.csv"))
    timed(
        user, "choosing their response", lambda: user.document.edit("", user.document.project.activating("y"))
    )
    keystrokes(user, "1,000,000 rows", ["3.5+2*ln(x1)"])
    pan_and_zoom(user, "1,000,000 rows")


if __name__ == "__main__":
    with scripted_user() as (user, scratch):
        main(user, scratch)
