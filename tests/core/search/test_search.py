import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from curvesieve.core import progress as threads
from curvesieve.core.api import find_formulas
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.formulas.tree import Call, size, walk
from curvesieve.core.metrics.description_length import count_constants
from curvesieve.core.metrics.replicates import replicate_noise
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.progress import Progress
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.search.options import DEFAULT_OPERATORS, SearchOptions
from curvesieve.core.search.search import search
from curvesieve.core.verdicts.evidence import gather_evidence
from curvesieve.core.verdicts.judge import judge
from tests.benchmarks.search_plants import law


def run(inputs, response, rules=(), axes=None, weights=None, progress=None, **options):
    """Search, and check what must hold of every result."""
    sample = Sample(inputs, response, np.arange(len(response)))
    axes = axes or [Axis(name, float(x.min()), float(x.max())) for name, x in inputs.items()]
    evidence = gather_evidence(sample, axes, "y", "")
    rules = [read_rule(text, list(inputs), ["y"]) for text in rules]
    noise = replicate_noise(sample) if weights is None else None
    options = SearchOptions(**{"evaluations": 2500} | options)
    found = search(sample, evidence, axes, rules, noise, weights, options, progress)
    for formula in found.formulas:
        printed = read_formula(formula.text, Scope(list(inputs), "y"))
        assert judge(printed, evidence, rules).status == "accepted", formula.text
        assert size(printed.tree) <= options.max_size + formula.text.count("-"), formula.text
    return found


def values(formula, **inputs):
    return evaluate(assemble(formula.tree, list(inputs)), inputs)


def campaign(curve, low=0.5, high=10.0, noise=0.01, settings=8):
    x = np.repeat(np.linspace(low, high, settings), 3)
    return {"x": x}, curve(x) + np.random.default_rng(1).normal(0, noise * np.ptp(curve(x)), len(x))


def langmuir(x):
    return 3.4 * x / (1 + 0.8 * x)


def functions(found):
    return {node.function for f in found.formulas for node in walk(f.tree) if isinstance(node, Call)}


def test_a_sparse_campaign_gets_a_small_formula_near_the_truth_and_a_choice_of_others():
    found = run(*campaign(langmuir))
    grid, best = np.linspace(0.5, 10, 200), found.formulas[0]
    assert np.abs(values(best, x=grid) - langmuir(grid)).max() < 0.015 * np.ptp(langmuir(grid))
    assert count_constants(best.tree) <= 3
    assert 12 <= len({f.text for f in found.formulas}) == len(found.formulas) <= 25
    assert len({size(f.tree) for f in found.formulas}) >= 4
    assert not functions(found) & {"sin", "cos", "abs", "logm"}


@pytest.mark.parametrize("name", ["Ideal gas", "Arrhenius times a power", "Langmuir-Hinshelwood"])
def test_exact_laws_are_recovered(name):
    problem = law(name)
    found = run({k: x[problem.train] for k, x in problem.inputs.items()}, problem.response[problem.train])
    assert values(found.formulas[0], **problem.inputs) == pytest.approx(problem.response, rel=1e-8)
    assert size(found.formulas[0].tree) <= 17


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e12), (1e7, -1e-20)])
def test_units_do_not_matter(x_unit, y_unit):
    inputs, response = campaign(langmuir)
    best = run({"x": inputs["x"] * x_unit}, response * y_unit).formulas[0]
    grid = np.linspace(0.5, 10, 50)
    assert values(best, x=grid * x_unit) / y_unit == pytest.approx(langmuir(grid), abs=0.04)


def test_an_input_far_from_zero_is_measured_from_its_start():
    inputs, response = campaign(lambda x: 5 * np.exp(-0.4 * x) + 1)
    best = run({"x": inputs["x"] + 1.7e9}, response).formulas[0]
    assert np.std(values(best, x=inputs["x"] + 1.7e9) - response) < 0.06


@pytest.mark.parametrize("several", [False, True])
def test_a_seed_with_a_budget_in_evaluations_repeats_on_any_number_of_cores(monkeypatch, several):
    random = np.random.default_rng(0)
    a, b = random.uniform(1, 3, (2, 900))
    data = ({"a": a, "b": b}, np.sin(a) * b + random.normal(0, 0.05, 900)) if several else campaign(langmuir)
    texts = []
    for cores in (1, 5):
        with ThreadPoolExecutor(cores) as pool:
            monkeypatch.setattr(threads, "_pool", lambda pool=pool: pool)
            for module in ("progress", "search.explorer"):
                monkeypatch.setattr(f"curvesieve.core.{module}.CORES", cores)
            texts.append([f.text for f in run(*data, seed=3, evaluations=800 if several else 2500).formulas])
    assert texts[0] == texts[1]
    assert texts[0]


@pytest.mark.parametrize(
    "rules", [["increasing"], ["y <= 0.95"], ["convex"], ["if x >= 5 then increasing", "turning points <= 0"]]
)
def test_rules_hold_even_against_the_data(rules):
    found = run(*campaign(lambda x: x * np.exp(-x / 7) / 2.5), rules=rules)
    assert found.formulas


def test_formulas_hold_over_an_operating_range_wider_than_the_data():
    found = run(*campaign(np.log), axes=[Axis("x", -2.0, 15.0)])
    assert np.isfinite(values(found.formulas[0], x=np.linspace(-2, 15, 99))).all()


def test_rules_that_nothing_can_keep_are_explained():
    found = run(*campaign(langmuir), rules=["y <= 1", "y >= 2"], evaluations=500)
    assert not found.formulas
    assert "no sound formula" in found.notes[0]


def test_only_the_chosen_operators_are_used():
    found = run(*campaign(lambda x: np.exp(-x / 3)), operators=frozenset({"/"}), max_size=11)
    assert functions(found) <= {"+", "-", "*", "/", "negate"}


def test_a_wave_is_found_once_trigonometry_is_chosen():
    x = np.linspace(0, 20, 150)
    y = 2.3 * np.sin(1.37 * x + 0.4) + 0.21 * x
    best = run({"x": x}, y, operators=DEFAULT_OPERATORS | {"sin"}, evaluations=4000).formulas[0]
    assert values(best, x=x) == pytest.approx(y, abs=1e-6)


def test_rows_without_weight_do_not_steer_the_search():
    x = np.linspace(1, 9, 30)
    y, weights = 1.7 * x**1.3, np.ones(30)
    y[[4, 17]], weights[[4, 17]] = 20.0, 0.0
    assert values(run({"x": x}, y, weights=weights).formulas[0], x=x) == pytest.approx(1.7 * x**1.3)


def test_a_long_table_is_thinned_and_says_so():
    random = np.random.default_rng(0)
    a, b = random.uniform(1, 3, (2, 60_000))
    found = run({"a": a, "b": b}, 1.3 * a / b + random.normal(0, 0.1, len(a)), evaluations=1000)
    assert values(found.formulas[0], a=a, b=b) == pytest.approx(1.3 * a / b, rel=2e-3)
    assert "of the 60,000 training rows" in found.notes[-1]


def test_stopping_returns_what_was_streamed():
    streamed = []

    def stop(found):
        streamed.append(found)
        progress.cancel()

    progress, start = Progress(on_partial=stop), time.monotonic()
    found = run(*campaign(langmuir), progress=progress, evaluations=None, seconds=3000)
    assert time.monotonic() - start < 1000
    assert found.formulas == streamed[-1].formulas != ()
    assert "stopped" in found.notes[0]


def test_noise_alone_is_not_explained():
    x = np.linspace(0, 1, 300)
    found = run({"x": x}, np.random.default_rng(0).normal(5, 1, 300), evaluations=1500)
    assert count_constants(found.formulas[0].tree) <= 1
    assert "explains the response" in found.notes[0]


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [([1, 1, 2, 2], [1, 2, 3, 4], "3 or more different settings"), ([1, 2, 3, 4], [7] * 4, "7 on every")],
)
def test_hopeless_data_is_explained(x, y, words):
    with pytest.raises(InputError, match=words):
        run({"x": np.array(x, float)}, np.array(y, float))


@pytest.mark.parametrize(
    "bad", [{"seconds": 0}, {"evaluations": 0}, {"seed": -1}, {"operators": {"gamma"}}, {"max_size": 1}]
)
def test_impossible_options_are_refused(bad):
    with pytest.raises(InputError):
        SearchOptions(**bad)


@pytest.mark.parametrize("training", ["train.csv", "test.csv"])
def test_hydrogen_gets_a_single_peak_that_beats_the_quartic(shared_data, training):
    folder = shared_data / "gasification"
    analysis = find_formulas(folder / training, "H2", "t", test=folder / "test.csv", evaluations=10_000)
    best = next(row for row in analysis.candidates if row.name in analysis.recommended)
    assert best.test.mse < 0.304
    assert best.parsimony.constants <= 4
    assert not best.verdict.findings
    rising = np.diff(values(best.model.formula, t=np.linspace(750, 1100, 351))) > 0
    assert np.count_nonzero(rising[:-1] & ~rising[1:]) == 1
