"""The dense series of a candidate, from which entropy and recurrence are taken."""

import hashlib
import math

import numpy as np

from curvesieve.core.analysis.grid import Grid
from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.analysis.results import Model
from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.metrics.entropy import Entropies, entropies
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress


def dense_values(model: Model, grid: Grid, along: str) -> Floats:
    """The formula on the grid along one input; along none it is a constant."""
    return evaluate(model.program, grid.along(along) if along else {}, grid.points)


def worst_entropy(model: Model, grid: Grid, progress: Progress) -> tuple[Entropies, str]:
    """The highest entropy along the inputs that the formula uses, and that input. Undefined is worst."""
    found = []
    for name in model.formula.inputs or ("",):
        values = dense_values(model, grid, name)
        entropy = entropies(values, grid.m, None, progress, r_factor=grid.r_factor)
        if math.isnan(entropy.apen + entropy.sampen):
            failed = np.flatnonzero(~np.isfinite(values))
            if len(failed):
                place = f" at {name} = {np.asarray(grid.along(name)[name])[failed[0]]:.6g}" if name else ""
                entropy = Entropies(math.nan, math.nan, f"The formula has no finite value{place}.")
            return entropy, name
        found.append((entropy, name))
    return max(found, key=lambda pair: (pair[0].apen, pair[0].sampen))


def predicted_rows(rows: Measurements, column: str) -> Ints:
    """The rows that have a prediction, measured or not: along the input if there is one, else as listed."""
    present = rows.data.is_used & np.isfinite(rows.data.table.column(column).numbers())
    if len(rows.inputs) != 1:
        return np.flatnonzero(present)
    x = rows.inputs[0].values
    chosen = np.flatnonzero(present & np.isfinite(x))
    return chosen[np.argsort(x[chosen], kind="stable")]


def predicted_series(rows: Measurements, column: str) -> tuple[Floats, bytes]:
    """A column of predictions as a series, and a fingerprint of the points that it lies on."""
    chosen = predicted_rows(rows, column)
    return rows.data.table.column(column).values[chosen], hashlib.sha1(chosen.tobytes()).digest()
