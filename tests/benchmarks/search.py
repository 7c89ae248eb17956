"""The search beside pyoperon, judged by the formula that the product recommends. Takes about 5 minutes.

Name parts to run only those: campaigns, plants, laws, hydrogen, rows. `--tuning` takes the curves that the search
was tuned on, and `--alone` leaves out the peer.
"""

import sys
import time
from pathlib import Path

import numpy as np

from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.api import find_formulas, project_for
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import CORES
from curvesieve.core.search.search import search
from tests.benchmarks.search_curves import HELD_OUT, TUNING
from tests.benchmarks.search_peer import operon
from tests.benchmarks.search_plants import LAWS, law, problems
from tests.benchmarks.timing import show

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
WITH_PEER = "--alone" not in sys.argv


def recommended(inputs, response, **options):
    """The first recommended row of a search, which has checked that every formula is accepted."""
    analysis = find_formulas({**inputs, "y": response}, "y", list(inputs), **options)
    assert all(row.status == "accepted" for row in analysis.candidates)
    return next(row for row in analysis.candidates if row.name in analysis.recommended)


def predict(row, inputs):
    return evaluate(assemble(row.model.formula.tree, list(inputs)), inputs)


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def rms(errors):
    return float(np.sqrt(np.mean(errors**2)))


def campaign_errors(curve):
    x, y, deviation = curve.campaign()
    ours = recommended({"x": x}, y)
    errors = [curve.error(lambda grid: predict(ours, {"x": grid}))]
    if WITH_PEER:
        peer = operon(x[:, None], y, deviation, n_threads=CORES)
        errors.append(curve.error(lambda grid: peer.predict(grid[:, None])))
    return errors


def campaigns():
    """RMS error to the true curve in percent of its span. The peer has 1,000,000 evaluations."""
    curves = TUNING if "--tuning" in sys.argv else HELD_OUT
    errors = np.array([campaign_errors(curve) for curve in curves])
    known = np.array([curve.in_library for curve in curves])
    heading("sparse campaigns", "CurveSieve, 2 s", *["pyoperon"] * WITH_PEER)
    for label, chosen in (("all", known | ~known), ("in the library", known), ("not in it", ~known)):
        # A formula that happens to need no constant is exact, and must not carry the mean.
        mean = np.exp(np.log(np.maximum(errors[chosen], 0.05)).mean(axis=0))
        show(f"geometric mean, {label} ({chosen.sum()})", *mean.tolist())
    show("worst", *errors.max(axis=0).tolist())
    show("above 5 %", *(errors > 5).sum(axis=0).tolist())


def plants():
    """Test RMSE after 2 s on all cores. The peer's lengths count `c*x` once, so 25 prints about as 50."""
    heading(
        "several inputs", "CurveSieve (size)", *["pyoperon, length 25 (size)", "length 50 (size)"] * WITH_PEER
    )
    for problem in problems(DATA):
        train, test = problem.train, ~problem.train
        ranges = {name: (x.min(), x.max()) for name, x in problem.inputs.items()}
        ours = recommended(
            {k: x[train] for k, x in problem.inputs.items()},
            problem.response[train],
            ranges=ranges,
            weights="equal",
        )
        cells = [
            f"{rms((predict(ours, problem.inputs) - problem.response)[test]):.4g} ({ours.parsimony.size})"
        ]
        table = np.column_stack(list(problem.inputs.values()))
        for length in (25, 50) * WITH_PEER:
            settings = {"max_time": 2, "max_evaluations": 10**9, "generations": 10**6, "population_size": 300}
            settings |= {"max_length": length, "optimizer_iterations": 5, "n_threads": CORES}
            peer = operon(table[train], problem.response[train], ours.train.rmse, **settings)
            error = rms(peer.predict(table[test]) - problem.response[test])
            cells.append(f"{error:.4g} ({peer.stats_['model_complexity']})")
        show(problem.name, *cells)


def laws():
    heading("exact law, 120 rows", "relative test error", "recommended")
    for name in LAWS:
        problem = law(name)
        ours = recommended(
            {k: x[problem.train] for k, x in problem.inputs.items()}, problem.response[problem.train]
        )
        show(
            name,
            rms((predict(ours, problem.inputs) / problem.response - 1)[~problem.train]),
            f"`{ours.text}`",
        )


def hydrogen():
    heading("H2, trained on", "test MSE (the quartic has 0.304)", "recommended")
    folder = DATA / "gasification"
    for name in ("train.csv", "test.csv"):
        analysis = find_formulas(folder / name, "H2", "t", test=folder / "test.csv")
        best = next(row for row in analysis.candidates if row.name in analysis.recommended)
        show(name, best.test.mse, f"`{best.text}`")


def rows():
    heading("1,000,000 rows", "seconds for a budget of 2", "first formula")
    random = np.random.default_rng(0)
    a, b, c = random.uniform(1, 5, (3, 1_000_000))
    for inputs, truth in (
        ({"a": a}, 3.1 * a / (1.7 + a)),
        ({"a": a, "b": b, "c": c}, 1.3 * a * np.exp(-2.2 / b)),
    ):
        project = project_for({**inputs, "y": truth + random.normal(0, 0.05, len(a))}, "y", x=list(inputs))
        study = Analyser().study(project)
        start = time.perf_counter()
        found = search(study.rows.train, study.evidence, study.grid.axes)
        show(", ".join(inputs), time.perf_counter() - start, f"`{found.formulas[0].text}`")


if __name__ == "__main__":
    parts = (campaigns, plants, laws, hydrogen, rows)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
