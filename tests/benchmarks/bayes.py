"""Bayesian fits: whole examples, growth with the rows, the safe default, and the sampler against its peers.

Without arguments it runs the sections `examples rows safety`. `python -m tests.benchmarks.bayes smc nutpie`
needs `pymc` and `nutpie`, whose compilation is not counted. The section `million` times 1,000,000 rows.
"""

import logging
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from curvesieve.core import bayes_examples
from curvesieve.core.analysis.bayes_case import accepting_best, case_of, fit_bayes
from curvesieve.core.api import project_for
from curvesieve.core.bayes.claims import read_choice
from curvesieve.core.bayes.fitted import build_model
from curvesieve.core.bayes.posterior import Posterior
from curvesieve.core.bayes.sampler import Effort, sample
from curvesieve.core.bayes.spline import Basis
from curvesieve.core.progress import CORES, Progress
from curvesieve.core.project.bayes_edits import with_bayes
from tests.benchmarks.timing import best_time, show

PLANT = Path(__file__).resolve().parents[3] / "shared" / "data" / "plant"
SMC_DRAWS = 2000


def examples():
    """Each with its published rule."""
    turbine = project_for(
        PLANT / "gas_turbine_2013.csv", "CO", x=["AT", "AH", "AFDP", "GTEP"], train="AH >= 97"
    )
    plant = project_for(PLANT / "power_plant.csv", "PE", x=["AT", "V", "AP", "RH"], train="AT >= 25")
    plant = accepting_best(with_bayes(plant, model="logistic", class_condition="PE < 440", discover_on="AT"))[
        0
    ]
    return {
        "linear": bayes_examples.linear(),
        "advection": bayes_examples.advection(),
        "turbine": accepting_best(with_bayes(turbine, discover="piecewise"))[0],
        "power plant": with_bayes(plant, rules=(replace(plant.response.bayes.rules[0], effect_only=True),)),
    }


def whole(project):
    return fit_bayes(accepting_best(with_bayes(project, rules=()))[0])


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def time_examples():
    heading("example", "discovery, both fits and the trial (s)")
    projects = examples()
    projects["power plant, all inputs searched"] = with_bayes(projects["power plant"], discover_on="")
    for name, project in projects.items():
        show(name, best_time(lambda project=project: whole(project), 2))


def time_rows(sizes=(1_000, 10_000, 100_000)):
    heading("model, with a discovered rule", *(f"{rows:,} rows (s)" for rows in sizes))
    setups = {
        "linear": {"discover": "piecewise"},
        "spline": {"model": "spline"},
        "logistic": {"model": "logistic", "class_condition": "y > 2"},
        "formula": {"model": "formula", "formula": "a + b*x/(c + x)"},
        "quartic": {"model": "formula", "formula": "a + b*x + c*x^2 + d*x^3 + f*x^4"},
    }
    for name, setup in setups.items():
        times = []
        for rows in (100, *sizes):
            random = np.random.default_rng(rows)
            x = random.uniform(0, 10, rows)
            data = {"x": x, "y": 4 * x / (3 + x) + random.normal(0, 0.5, rows)}
            start = time.perf_counter()
            result = whole(with_bayes(project_for(data, "y", x="x"), **setup))
            times.append(time.perf_counter() - start)
            assert result.recommended
        show(name, *times[1:])


def count_safety():
    heading(
        "100 fresh linear data sets: true slope within 2 SD",
        "recommended",
        "without",
        "with the rule",
        "rule earned",
    )
    for kind, standardised in (("threshold", False), ("threshold", True)):
        counts = np.zeros(4, int)
        for seed in range(1, 101):
            own = {"standardised": True, "priors": (), "grammars": ()} if standardised else {}
            result = whole(with_bayes(bayes_examples.linear(seed), discover=kind, **own))
            slopes = [
                result.fits[name].parameters["x"] for name in (result.recommended, "plain", "with_rules")
            ]
            counts += [*(abs(p.mean - 2) <= 2 * p.sd for p in slopes), result.recommended == "with_rules"]
        show(f"{kind}, {'default' if standardised else 'published'} priors and ranges", *counts.tolist())


def our_rate(project, with_rules):
    """Effective draws a second of the worst coordinate, from building the model on; the median of 5 seeds."""
    case, rates = case_of(project), []
    for seed in range(6):
        start = time.perf_counter()
        rules = [read_choice(rule, case) for rule in case.rules if with_rules]
        posterior = Posterior(build_model(case, Progress()), rules, Progress())
        draws = sample(posterior, np.random.default_rng(seed), Effort(), Progress())
        rates.append(draws.convergence.effective / (time.perf_counter() - start))
    return float(np.median(rates[1:]))


def peer_model(name, project, with_rules):
    """The same posterior in PyMC."""
    import pymc as pm

    def proportion(excesses, k):
        pm.Potential("rule", (k - 1) * pm.math.log(1 - (pm.math.concatenate(excesses) > 0).mean()))

    def sides(x, at):
        return np.linspace(x.min(), at, 25), np.linspace(at, x.max(), 25)

    case = case_of(project)
    y, columns = case.first.response, np.array(list(case.inputs.values()))
    x, z = columns[0], (columns.T - columns.mean(axis=1)) / columns.std(axis=1)
    with pm.Model() as model:
        if name == "linear":
            a, b = pm.Normal("a", 0, 10), pm.Normal("b", 0, 10)
            pm.Normal("y", a + b * x, pm.Exponential("sigma", 1), observed=y)
            if with_rules:
                (left, right), offset = sides(x, 4.85), pm.Normal("offset", 0, 10)
                proportion([offset + b * left - 10.65, 10.65 - offset - b * right], 100)
        elif name == "advection":
            walk = pm.HalfCauchy("s", 0.1, shape=(3, 1)) * pm.Normal("steps", 0, 5, shape=(3, 6)).cumsum(
                axis=1
            )
            c = pm.Deterministic("c", pm.Normal("c0", 0, 0.1, shape=(3, 1)) + walk)
            curves = np.array([rows.response for rows in case.train.values()])
            pm.Normal("y", c @ Basis(case.axes[0], 10, x).design().T, 0.002, observed=curves)
            if with_rules:
                checks = [
                    (k, s, side)
                    for k, at in enumerate((2.6, 3.6))
                    for s, side in zip((1, -1), sides(x, at), strict=True)
                ]
                proportion(
                    [
                        s * (c[k] - c[k + 1]) @ Basis(case.axes[0], 10, side).design().T
                        for k, s, side in checks
                    ],
                    100,
                )
        else:
            slopes = pm.Normal("slopes", 0, 10, shape=4)
            level = pm.Normal("a", 0, 20) + z @ slopes
            if name == "turbine":
                pm.Normal("y", level, pm.Exponential("sigma", 1), observed=(y - y.mean()) / y.std())
                if with_rules:
                    pm.Normal("rule", level, 0.1, observed=np.where(z[:, 3] > -0.2, -0.7, z[:, 3] ** 2))
            else:
                pm.Bernoulli("y", logit_p=level, observed=y)
                if with_rules:
                    (left, right), offset = sides(z[:, 0], -1.3), pm.Normal("offset", 0, 10)
                    proportion([offset + slopes[0] * left, -offset - slopes[0] * right], 1000)
    return model


def against_smc():
    """PyMC gets every benefit of the doubt: each draw counts as independent, and its chains scale perfectly."""
    import pymc as pm

    class Timed(pm.smc.IMH):
        def setup_kernel(self):
            self.started = time.perf_counter()
            super().setup_kernel()

        def sample_settings(self):
            return super().sample_settings() | {"seconds": time.perf_counter() - self.started}

    heading(
        "with its rule",
        "sample_smc, one chain (s)",
        "its draws/s on all cores",
        "our effective draws/s",
        "ratio",
    )
    for name, project in examples().items():
        with peer_model(name, project, True):
            trace = pm.sample_smc(
                SMC_DRAWS,
                Timed,
                chains=1,
                cores=1,
                random_seed=0,
                progressbar=False,
                compute_convergence_checks=False,
                mp_ctx="fork",
            )
        seconds = float(np.ravel(trace.sample_stats.attrs["seconds"])[0])
        theirs, ours = CORES * SMC_DRAWS / seconds, our_rate(project, True)
        show(name, seconds, f"{theirs:,.0f}", f"{ours:,.0f}", ours / theirs)


def against_nutpie():
    import arviz
    import nutpie

    heading("without rules", "nutpie's effective draws/s", "ours", "ratio")
    for name, project in examples().items():
        compiled = nutpie.compile_pymc_model(peer_model(name, project, False))
        start = time.perf_counter()
        trace = nutpie.sample(compiled, draws=1000, chains=4, cores=CORES, seed=0, progress_bar=False)
        seconds = time.perf_counter() - start
        reported = [v for v in ("a", "b", "slopes", "sigma", "s", "c") if v in trace.posterior]
        theirs = min(float(size.min()) for size in arviz.ess(trace, var_names=reported).values()) / seconds
        ours = our_rate(project, False)
        show(name, f"{theirs:,.0f}", f"{ours:,.0f}", ours / theirs)


SECTIONS = {
    "examples": time_examples,
    "rows": time_rows,
    "million": lambda: time_rows([1_000_000]),
    "safety": count_safety,
    "smc": against_smc,
    "nutpie": against_nutpie,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for section in sys.argv[1:] or ("examples", "rows", "safety"):
        SECTIONS[section]()
