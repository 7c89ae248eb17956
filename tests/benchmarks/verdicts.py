"""Verdicts: planted faults found, false alarms, the share left undecided, and the time per formula."""

import json
import time
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from curvesieve.core.importers.reading import import_formulas, read_formula_file
from curvesieve.core.importers.results import ImportOptions
from curvesieve.core.tables.reading import read_table
from curvesieve.core.verdicts.judge import judge
from tests.benchmarks.timing import best_time, show
from tests.naive.verdicts import certified_models, evidence_of, formula_of, hidden_spike, planted

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
OPERATORS = (
    "add,sub,mul,div,constant,variable",
    "add,sub,mul,aq,constant,variable,exp,log,sin,tanh,sqrt,square",
    "add,sub,mul,div,constant,variable,exp,log,sin,cos,tan,tanh,sqrt,cbrt,square,pow,abs,fmin,fmax,logabs",
)


def operon_cases(seeds=2):
    """The Pareto fronts of short runs of pyoperon on one-input data, with three sets of operators."""
    from pyoperon.sklearn import SymbolicRegressor

    gas = np.loadtxt(DATA / "gasification" / "test.csv", delimiter=",", skiprows=1, encoding="utf-8")
    sets = [(gas[:, 0].copy(), gas[:, column].copy()) for column in (1, 2)]
    for name in ("Misra1a", "Thurber", "Rat43", "Eckerle4", "MGH09", "MGH17", "Kirby2", "ENSO", "Lanczos3"):
        table = np.genfromtxt(DATA / "nist" / "csv" / f"{name}.csv", delimiter=",", names=True)
        sets.append((np.array(table["x"]), np.array(table["y"])))
    for x, y in sets:
        evidence = evidence_of({"x": x}, y)
        for seed in range(seeds * len(OPERATORS)):
            search = SymbolicRegressor(
                allowed_symbols=OPERATORS[seed % len(OPERATORS)],
                generations=20,
                population_size=200,
                objectives=["r2", "length"],
                max_length=40,
                optimizer_iterations=2,
                random_state=seed,
                n_threads=1,
            ).fit(x[:, np.newaxis], y)
            texts = {search.get_model_string(model["tree"], 12, ["x"]) for model in search.pareto_front_}
            for text in sorted(texts):
                if "nan" not in text and "inf" not in text:
                    yield formula_of(text), evidence


def published_cases():
    """The formulas of other tools that come with their data, each judged over the inputs that its file uses."""
    folder = DATA / "formulas"
    index = json.loads((folder / "pairs.json").read_text(encoding="utf-8"))
    for pair in index["pairs"] + index["other_tools"]:
        table = read_table(folder / pair["data"])
        response = table.column(pair["target"])
        text = read_formula_file(folder / pair.get("hall_of_fame", pair.get("formulas")))
        options = ImportOptions(mapping=pair["variables"])
        found = import_formulas(text, pair["id"], table, response.identifier, options=options)
        inputs = {name: table.column(name).numbers() for name in pair["variables"].values()}
        evidence = evidence_of(inputs, response.numbers())
        for imported in found.formulas:
            yield formula_of(imported.text, inputs), evidence


def timed(cases):
    """The verdicts, and the best of two times for each in ms."""
    verdicts, times = [], []
    for formula, evidence in cases:
        runs = []
        for _ in range(2):
            start = time.perf_counter()
            verdict = judge(formula, evidence)
            runs.append(1e3 * (time.perf_counter() - start))
        verdicts.append(verdict)
        times.append(min(runs))
    return verdicts, times


def tally(title, cases):
    verdicts, times = timed(cases)
    counts = Counter(verdict.status for verdict in verdicts)
    undecided = f"{counts['undecided']} ({counts['undecided'] / len(times):.1%})"
    spread = float(np.median(times)), float(np.mean(times)), max(times)
    show(title, len(times), counts["accepted"], counts["rejected"], undecided, *spread)
    return verdicts


def main():
    show("formulas", "count", "accepted", "rejected", "undecided", "median ms", "mean ms", "longest ms")
    show(*["---"] * 8)
    tally("NIST certified models", [case[1:] for case in certified_models(DATA)])
    if find_spec("pyoperon"):
        tally("pyoperon, one input", operon_cases())
    tally("public files, several inputs", [case for case in published_cases() if len(case[0].inputs) > 1])
    placed = Counter()
    for inputs, count in ((1, 2100), (2, 700), (3, 350), (4, 140)):
        plants = [planted(seed, inputs) for seed in range(count)]
        cases = [(formula_of(plant.text), plant.evidence) for plant in plants]
        verdicts = tally(f"planted faults, {inputs} input{'s' * (inputs > 1)}", cases)
        placed.update(plant.is_found_by(verdict) for plant, verdict in zip(plants, verdicts, strict=True))
    tally("broad spikes beside a sharper feature, 2 or 3 inputs", map(hidden_spike, range(600)))
    print(f"\nPlanted faults reported with the right kind and place: {placed[True]} of {placed.total()}")
    rng = np.random.default_rng(0)
    for inputs in (1, 10):
        columns = {f"x{k}": rng.uniform(size=1_000_000) for k in range(inputs)}
        seconds = best_time(
            partial(evidence_of, columns, rng.normal(size=1_000_000), **dict.fromkeys(columns, (0, 1))), 2
        )
        print(f"Evidence from 1,000,000 rows of {inputs} inputs: {seconds:.3f} s")


if __name__ == "__main__":
    main()
