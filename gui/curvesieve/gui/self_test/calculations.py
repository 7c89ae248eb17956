"""Importing, entropy, fits, the search and Bayesian fits, on data whose answers are known."""

from pathlib import Path

import numpy as np

from curvesieve.core.bayes.setup import MODELS
from curvesieve.core.export.cells import write_table
from curvesieve.core.metrics.entropy import entropies
from curvesieve.core.metrics.recurrence import recurrence
from curvesieve.core.metrics.series import MAX_M
from curvesieve.core.tables.reading import read_table
from curvesieve.core.tables.text_rows import FOLD_FROM
from curvesieve.gui.self_test.checking import command, require, require_close


def measurements(folder: Path) -> Path:
    """A file with y = 3 exp(0.4 x), line = 1 + 2x and plane = x + 2xz, each under a little noise."""
    random, path = np.random.default_rng(1), folder / "measurements.csv"
    x, z = np.linspace(0.5, 5, 60), random.uniform(1, 2, 60)
    y, line, plane = np.array([3 * np.exp(0.4 * x), 1 + 2 * x, x + 2 * x * z]) + random.normal(
        0, 0.05, (3, 60)
    )
    write_table(path, [["x", "z", "y", "line", "plane"], *np.column_stack([x, z, y, line, plane]).tolist()])
    return path


def check_import(folder: Path) -> None:
    # A long file is read by kernels.
    for rows in (5, FOLD_FROM // 5):
        path = folder / f"Meßwerte {rows}.csv"
        path.write_text(
            "t (°C);p (bar);tag;day\n" + "".join(f"{i};{i},25;é;2024-03-31\n" for i in range(rows)), "cp1252"
        )
        table = read_table(path)
        require(table.column("t").unit == "°C", "The unit of a header was lost.")
        require_close(table.column("p").values, np.arange(rows) + 0.25, "A column with decimal commas")
    write_table(book := folder / "book.xlsx", [["t (°C)", "p"], [750.0, 1.5], [800.0, 2.5], [900.0, 4.0]])
    require_close(command("table", book)["columns"][1]["values"], [1.5, 2.5, 4], "A column of a workbook")


def check_entropies(_: Path) -> None:
    """Every template length, since each has kernels of its own."""
    steps = np.arange(2500)
    for values in (np.sin(steps / 300), np.sin(steps / 7), np.random.default_rng(2).random(len(steps))):
        close = np.abs(values[:, np.newaxis] - values) <= 0.3
        matches, phis = close, []
        for length in range(1, MAX_M + 2):
            phis.append(np.log(matches.mean(axis=0)).mean())
            matches = matches[:-1, :-1] & close[length:, length:]
        found = [entropies(values, m, 0.3).apen for m in range(1, MAX_M + 1)]
        require_close(found, -np.diff(phis), "ApEn")
        require_close(recurrence(values, 1, 0.3).recurrence_rate, close.mean(), "The recurrence rate")


def check_verdicts(folder: Path) -> None:
    formulas = "-f", "x + 2*x*z", "-f", "x + 2*x*z + 0.0001/(x - z)"
    found = command("score", measurements(folder), "--y", "plane", *formulas, "--rule", "increasing in x")
    verdicts = [candidate["verdict"] for candidate in found["candidates"]]
    require(verdicts == ["accepted", "rejected"], f"A sound formula and one with a pole are {verdicts}.")


def check_fit(folder: Path) -> None:
    found = command("fit", measurements(folder), "--y", "y", "-f", "a*exp(b*x)", "--library")
    constants = found["candidates"][0]["constants"]
    require_close([constants[name]["value"] for name in "ab"], [3, 0.4], "The fit", 0.01)


def check_search(folder: Path) -> None:
    for response, inputs in (("y", ["--x", "x"]), ("plane", ["--x", "x", "--x", "z"])):
        found = command("search", measurements(folder), "--y", response, *inputs, "--evaluations", "5000")
        errors = [row["train"]["mse"] for row in found["candidates"] if row["verdict"] == "accepted"]
        require(min(errors, default=np.inf) < 0.01, f"The search for {response} ended with MSE {errors}.")


def check_bayes(folder: Path) -> None:
    options = {
        "linear": ["--model", "linear", "--discover", "threshold"],
        "spline": ["--model", "spline", "--rule", "increasing", "--rule", "line >= 0"],
        "logistic": ["--class", "plane > 11", "--discover", "class"],
        "formula": ["-f", "a + b*x", "--discover", "piecewise"],
    }
    for model in MODELS:
        found = command("bayes", measurements(folder), "--y", "line", "--x", "x", *options[model])
        fit = found["fits"]["plain"]
        require(fit["converged"] and "with_rules" in found["fits"], f"The {model} model gave no usable fit.")
        is_good = fit["train"]["accuracy"] > 0.8 if model == "logistic" else fit["train"]["mse"] < 0.01
        require(is_good, f"The {model} model misses its rows: {fit['train']}.")
