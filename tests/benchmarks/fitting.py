"""Fitting beside scipy's curve_fit: NIST's problems, engineering curves, the library and long tables."""

import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import curve_fit, least_squares
from scipy.special import erf, erfc

from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.fit import fit
from curvesieve.core.fitting.library import fit_library
from curvesieve.core.fitting.optimum import SHORT_RUN, settle
from curvesieve.core.fitting.problem import Problem, pose, prepare_curve
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import Progress
from tests.benchmarks.timing import best_time, show
from tests.validation.curves import CURVES, is_found, measure
from tests.validation.nist import cases

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
NUMPY = {**vars(np), "ln": np.log, "erf": erf, "erfc": erfc}


def numpy_model(text, inputs, constants):
    """The function that a scipy user would write for one of our own formulas."""
    source = f"lambda {', '.join([*inputs, *constants])}: {text.replace('^', '**')}"
    function = eval(source, NUMPY)  # noqa: S307
    return lambda columns, *values: function(*columns, *values)


def scipy_curve(model, columns, response, start, bounds=(-np.inf, np.inf)):
    """The curve that curve_fit finds with its default settings, or NaN where it gives up."""
    try:
        return model(columns, *curve_fit(model, columns, response, start, bounds=bounds)[0])
    except (RuntimeError, ValueError):
        return np.full(len(response), np.nan)


def scipy_least_squares(model, columns, response, start):
    return least_squares(lambda values: model(columns, *values) - response, start)


def nist():
    show("NIST's 27 problems", "CurveSieve", "fewest digits: constants", "standard errors", "scipy")
    show(*["---"] * 5)
    for label, starts in (("both official starts", ("start1", "start2")), ("no starts", (None,))):
        ours, peer, digits = 0, 0, []
        for case in cases(SHARED):
            names, columns = case.facts["parameters"], np.array(list(case.sample.inputs.values()))
            model = numpy_model(case.facts["formula"], case.facts["predictors"], names)
            for start in starts:
                result = case.fit(start)
                ours += case.is_optimum(case.predict(result))
                digits.append(case.digits(result))
                first = case.facts[start] if start else np.ones(len(names))
                peer += case.is_optimum(scipy_curve(model, columns, case.levels, first))
        # Without starts, equal terms may come in another order than NIST's.
        fewest = np.min(digits, axis=0).tolist() if starts[0] else ("", "")
        show(label, f"{ours} of {len(digits)}", *fewest, f"{peer} of {len(digits)}")


def engineering_curves():
    show("curves without starts", "optimum found", "median ms", "slowest ms")
    show(*["---"] * 4)
    found = [is_found(name, seed, 0.01) for name in CURVES for seed in range(100, 120)]
    times = [1e3 * best_time(partial(fit, *measure(name, 0)[:2]), 3) for name in CURVES]
    show(
        f"{len(CURVES)} forms, 40 rows", f"{sum(found)} of {len(found)}", float(np.median(times)), max(times)
    )


def library_starts(sample, axis):
    """For each form, a model, its bounds and the starts from which our own fit takes steps."""
    jobs, descend = {}, Problem.descend

    def spy(problem, starts, iterations, *rest, **options):
        curve = problem.curve
        is_form = np.array_equal(problem.response, sample.response) and curve.plain.inputs == (axis.name,)
        if is_form and curve.linear == len(curve.names):
            jobs[curve] = [np.ones(curve.linear)]
        elif is_form and iterations == SHORT_RUN:
            jobs.setdefault(curve, []).extend(starts.copy())
        return descend(problem, starts, iterations, *rest, **options)

    with patch.object(Problem, "descend", spy):
        list(fit_library(sample, axis))
    return [
        (numpy_model(to_text(c.tree), [axis.name], c.names), c.bounds, starts) for c, starts in jobs.items()
    ]


def scipy_loop(jobs, columns, response, bounded):
    for model, bounds, starts in jobs:
        for start in starts:
            scipy_curve(model, columns, response, start, tuple(bounds) if bounded else (-np.inf, np.inf))


def processor_time(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def library():
    show(
        "library on 24 points",
        "forms that apply",
        "CurveSieve s",
        "starts",
        "scipy with the same starts and bounds s",
        "ratio",
        "scipy without the bounds s",
        "ratio",
    )
    show(*["---"] * 8)
    for name in ("Antoine in kelvin", "Planck"):
        formula, sample, *_ = measure(name, 0, rows=24)
        axis = Axis(formula.inputs[0], 0, 1)
        ours = min(processor_time(partial(list, fit_library(sample, axis))) for _ in range(5))
        jobs, columns = library_starts(sample, axis), np.array(list(sample.inputs.values()))
        peers = []
        for bounded in (True, False):
            peer = processor_time(partial(scipy_loop, jobs, columns, sample.response, bounded))
            peers += [peer, peer / ours]
        applying = sum(found is not None for found in fit_library(sample, axis))
        show(name, applying, ours, sum(len(starts) for *_, starts in jobs), *peers)


def long_tables():
    """The descent is what scipy does. A whole fit also looks for a better optimum than the start leads to."""
    peers = "scipy curve_fit ms", "ratio", "scipy least_squares ms", "ratio"
    show("curve", "rows", "descent from a near start ms", *peers, "whole fit from it ms", "without starts ms")
    show(*["---"] * 9)
    for name, rows in product(
        ("Hill in molar", "Antoine in kelvin", "rate law"), (24, 10_000, 100_000, 1_000_000)
    ):
        formula, sample, _, true = measure(name, 0, rows=rows)
        constants = [Constant(key, 1.05 * value) for key, value in true.items()]
        curve = prepare_curve(formula.tree, formula.inputs, constants)
        problem = pose(curve, sample.inputs, sample.response, np.ones(rows))
        start = 1.05 * np.array([true[key] for key in curve.names])
        ours = 1e3 * best_time(partial(settle, problem, start, Progress()))
        model = numpy_model(formula.text, formula.inputs, curve.names)
        cells = []
        for peer in (scipy_curve, scipy_least_squares):
            theirs = 1e3 * best_time(partial(peer, model, problem.inputs, problem.response, start), budget=1)
            cells += [theirs, theirs / ours]
        wholes = [
            1e3 * best_time(partial(fit, formula, sample, given), budget=1) for given in (constants, ())
        ]
        show(name, f"{rows:,}", ours, *cells, *wholes)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for table in (nist, engineering_curves, library, long_tables):
        table()
        print()
