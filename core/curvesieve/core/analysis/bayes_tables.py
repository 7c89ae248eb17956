"""A Bayesian result as tables and as JSON, for the window, the command line and exports alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curvesieve.core.analysis.fields import Cell
from curvesieve.core.bayes.fitted import BayesFit
from curvesieve.core.bayes.learning import TITLES, BayesResult
from curvesieve.core.bayes.scores import Classes, Errors
from curvesieve.core.project.response import Candidate

MEASURES = {
    "mse": ("MSE", "The mean of the squared misses of the mean curve. Lower is better."),
    "mae": ("MAE", "The mean size of the misses of the mean curve. Lower is better."),
    "coverage95": (
        "coverage",
        "The share of rows inside the 95 % prediction band. Well below 0.95 means overconfidence.",
    ),
    "accuracy": ("accuracy", "The share of rows put in the right class."),
    "sensitivity": ("sensitivity", "The share of the rows of class 1 that are found."),
    "specificity": ("specificity", "The share of the rows of class 0 that are left alone."),
    "roc_auc": ("ROC AUC", "The chance that a row of class 1 is ranked above one of class 0."),
}
_STATISTICS = {"mean": "Mean", "sd": "SD", "low": "2.5 %", "high": "97.5 %", "map": "MAP"}


@dataclass(frozen=True)
class ResultTable:
    """The first cell of a row names it, and `hints` explain the rows."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    hints: Sequence[str] = ()


def parameter_table(result: BayesResult, name: str) -> ResultTable:
    rows: list[list[Cell]] = [
        [label, *(getattr(parameter, key) for key in _STATISTICS)]
        for label, parameter in result.fits[name].parameters.items()
    ]
    return ResultTable(TITLES[name], ["Parameter", *_STATISTICS.values()], rows)


def score_table(result: BayesResult) -> ResultTable:
    """A column for each fit. Without test rows, the figures are those of the training rows."""
    fits = list(result.fits.values())
    rows: list[list[Cell]] = []
    hints = []
    kind = "Test" if fits[0].test else "Train"
    for key in _measures(fits[0].train):
        rows.append([f"{kind} {MEASURES[key][0]}", *(getattr(fit.test or fit.train, key) for fit in fits)])
        hints.append(MEASURES[key][1])
    rows += [
        # It is compared by its difference, which significant digits would hide.
        ["WAIC", *(round(fit.waic) if 1000 <= abs(fit.waic) < math.inf else fit.waic for fit in fits)],
        ["Effective draws", *(round(fit.convergence.effective) for fit in fits)],
        ["R-hat", *(fit.convergence.r_hat for fit in fits)],
        ["Converged", *("yes" if fit.convergence.converged else "no" for fit in fits)],
    ]
    hints += [
        "An estimate, from the training rows, of how badly new rows like them would be predicted. Lower is better.",
        "How many independent draws the sampler's are worth.",
        "How well independent runs of the sampler agree. Up to 1.01 is good.",
        "A fit that has not converged is never recommended.",
    ]
    return ResultTable("Figures", ["Figure", *(TITLES[name] for name in result.fits)], rows, hints)


def confusion_table(result: BayesResult) -> ResultTable | None:
    rows: list[list[Cell]] = []
    for name, fit in result.fits.items():
        scores = fit.test or fit.train
        if not isinstance(scores, Classes):
            return None
        rows += [[f"{TITLES[name]}, true {k}", *counts] for k, counts in enumerate(scores.confusion)]
    kind = "Test" if result.case.test else "Training"
    return ResultTable("Confusion matrix", [f"{kind} rows", "Called 0", "Called 1"], rows)


def all_tables(result: BayesResult) -> list[ResultTable]:
    tables = [
        *(parameter_table(result, name) for name in result.fits),
        score_table(result),
        confusion_table(result),
    ]
    return [table for table in tables if table]


def exported_cells(result: BayesResult) -> list[list[Cell]]:
    """All tables one below the other, then the rules and the recommendation."""
    cells: list[list[Cell]] = []
    for table in all_tables(result):
        cells += [[table.title], list(table.header), *map(list, table.rows), []]
    cells += [["Rule", rule.text, rule.confidence, rule.term] for rule in result.case.rules]
    cells += [[text] for text in (recommendation(result), *result.notes)]
    return cells


def row_counts(result: BayesResult) -> tuple[int, int]:
    """Of the training and the test rows."""
    case = result.case
    return len(case.first), len(case.test.get(case.curves[0], ()))


def recommendation(result: BayesResult) -> str:
    """Which fit to use, and why."""
    if result.recommended is None:
        return f"No fit is recommended. {result.reason}"
    return f"Use the fit {TITLES[result.recommended].lower()}. {result.reason}"


def fitted_candidates(result: BayesResult, name: str) -> dict[str, Candidate]:
    """Each curve of a fit, ready for the candidate table of its response."""
    return {
        curve: Candidate(formula.text, f"Bayes {TITLES[name].lower()}")
        for curve, formula in result.fits[name].formulas.items()
    }


def summary(result: BayesResult) -> dict[str, object]:
    """The JSON of `curvesieve-cli bayes`."""
    case, trial = result.case, result.trial
    return {
        "model": case.setup.model,
        **dict(zip(("n_train", "n_test"), row_counts(result), strict=True)),
        "rules": [
            {"text": r.text, "cost": r.cost, "discovered": bool(r.grammar)}
            | {"confidence": r.confidence, "term": r.term, "effect_only": r.effect_only}
            for r in case.rules
        ],
        "recommended": result.recommended,
        "reason": result.reason,
        "held_out_gain": trial and {"log_density": trial.total, "stderr": trial.error, "rows": trial.rows},
        "fits": {name: _fit_summary(fit) for name, fit in result.fits.items()},
        "notes": list(result.notes),
    }


def _measures(scores: Errors | Classes) -> list[str]:
    return [key for key in MEASURES if hasattr(scores, key)]


def _fit_summary(fit: BayesFit) -> dict[str, object]:
    def figures(scores: Errors | Classes) -> dict[str, object]:
        found: dict[str, object] = {key: getattr(scores, key) for key in _measures(scores)}
        return found | ({"confusion": scores.confusion} if isinstance(scores, Classes) else {})

    return {
        "parameters": {n: {key: getattr(p, key) for key in _STATISTICS} for n, p in fit.parameters.items()},
        "formulas": {curve: formula.text for curve, formula in fit.formulas.items()},
        "waic": fit.waic,
        "converged": fit.convergence.converged,
        "effective_draws": fit.convergence.effective,
        "r_hat": fit.convergence.r_hat,
        "train": figures(fit.train),
        "test": fit.test and figures(fit.test),
    }
