"""Loading the kernels before they are needed, or compiling them on a first start.

Run as a module, it compiles those of the later work too.
"""

import subprocess
import sys
import time
from dataclasses import replace

import numpy as np

from curvesieve.core.analysis.analyser import Analyser, analyse
from curvesieve.core.kernels import KERNELS
from curvesieve.core.metrics.entropy import entropies
from curvesieve.core.metrics.recurrence import recurrence, recurrence_image
from curvesieve.core.progress import Progress
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables import reading
from curvesieve.core.tables.building import table_from_columns


def warm_up(progress: Progress) -> None:
    """Score a tiny project. If that took compiling, have another process compile the rest meanwhile.

    A compiler at work in this process would slow the window, and hold up the loading of every other kernel.
    """
    load_scoring(progress.silent())
    was_compiled = any(kernel.stats.cache_misses for kernel in list(KERNELS.values()))
    if not was_compiled or getattr(sys, "frozen", False):
        _fit(progress.silent())
        return
    with subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.DEVNULL) as compiler:
        try:
            while compiler.poll() is None:
                progress.check()
                time.sleep(0.1)
        finally:
            compiler.kill()


def load_scoring(progress: Progress) -> None:
    """Entropy counts a line, a wave of few turns and one of very many in different ways."""
    for formula in ("sqrt(x)", "sin(3*x) + 1/(x - 2.5)", "sin(999*x)"):
        analyse(_project(Candidate(formula)), progress)


def compile_later_work() -> None:
    """Reach the kernels beyond scoring, in the order in which a user meets them."""
    from curvesieve.core.analysis.bayes_case import accepting_best, fit_bayes
    from curvesieve.core.analysis.finding_formulas import search_for
    from curvesieve.core.project.bayes_edits import with_bayes
    from curvesieve.core.search.options import SearchOptions

    project, noise = _project(), np.random.default_rng(0).random(3000)
    _fit(Progress())
    reading.prepare()
    analyse(_project(Candidate("sin(x*z)/(x - z)"), inputs=("x", "z")))
    settings = replace(project.settings, search=SearchOptions(evaluations=2000))
    search_for(replace(project, settings=settings), Analyser(), Progress())
    entropies(noise, 2)
    recurrence(noise)
    recurrence_image(noise)
    fit_bayes(accepting_best(project)[0])
    fit_bayes(with_bayes(project, model="formula", formula="a*x^b"))


def _fit(progress: Progress) -> None:
    analyse(_project(Candidate("a*x^b", constants=())), progress)


def _project(*candidates: Candidate, inputs: tuple[str, ...] = ("x",)) -> Project:
    x = np.arange(1.0, 13.0)
    data = Dataset.of(table_from_columns({"x": x, "z": 5 * x % 13, "y": np.sqrt(x) + np.sin(7 * x) / 20}))
    return make_project(data, "y", inputs, candidates)


if __name__ == "__main__":
    compile_later_work()
