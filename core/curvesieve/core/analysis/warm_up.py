"""Loading the kernels before they are needed, or compiling them on a first start."""

import numpy as np

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.progress import Progress
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables.building import table_from_columns


def warm_up(progress: Progress) -> None:
    """Analyse a tiny project, in the order in which a user meets the kernels."""
    x = np.arange(1.0, 9.0)
    data = Dataset.of(table_from_columns({"x": x, "y": np.sqrt(x)}))
    for candidate in (
        Candidate("sqrt(x)"),
        Candidate("sin(999*x) + 1/(x - 2.5)"),
        Candidate("a*x^b", constants=()),
    ):
        analyse(make_project(data, "y", ["x"], [candidate]), progress.silent())
