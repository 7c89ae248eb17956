"""The projects that ship with the program."""

import numpy as np

from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.importers.reading import import_formulas, read_formula_file
from curvesieve.core.project.candidates import from_import
from curvesieve.core.project.choices import make_dataset, make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate, Response
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.reading import read_table
from curvesieve.resources import FOLDER

EXAMPLES = FOLDER / "examples"


def gasification() -> Project:
    """H2 and CO2 in syngas from waste, with the five models and the quartics of Praks et al. (2022)."""
    table = read_table(EXAMPLES / "gasification.csv")
    # As in the paper, run 0 is the mean of the three test runs, and it alone is for training.
    data = make_dataset(Dataset.of(table), train="run = 0")
    responses = []
    for gas in ("H2", "CO2"):
        file = EXAMPLES / f"gasification_{gas.lower()}.txt"
        models = from_import(import_formulas(read_formula_file(file), file.name, table, gas, None).formulas)
        t, measured = (table.column(name).values[data.is_train] for name in ("t", gas))
        quartic = np.polynomial.Polynomial.fit(t, measured, 4).convert()
        terms = zip(quartic.coef, ("", "*t", "*t^2", "*t^3", "*t^4"), strict=True)
        text = to_text(parse(" + ".join(f"{coefficient:.12g}{power}" for coefficient, power in terms)))
        responses.append(Response(gas, ("t",)).adding([*models, Candidate(text, f"{gas} quartic")]))
    return Project(data, tuple(responses))


def logistic_map() -> Project:
    """Five iterates of 4x(1 - x). All pass exactly through the four points, and each has twice the waves."""
    x = np.array([0, 0.25, 0.75, 1])
    data = Dataset.of(table_from_columns({"x": x, "y": 4 * x * (1 - x)}, "the logistic map"))
    iterates = [Candidate("advance(" * k + "x" + ")" * k, f"iterate {k}") for k in range(1, 6)]
    return make_project(data, "y", ["x"], iterates, definitions=["advance(u) = 4*u*(1 - u)"])
