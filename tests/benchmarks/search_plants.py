"""Problems with several inputs: public measurements with rows held out, and exact laws."""

from dataclasses import dataclass

import numpy as np

from curvesieve.core.formulas.parser import parse
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

LAWS = {
    "Dittus-Boelter": ("0.023*Re^0.8*Pr^0.4", {"Re": (1e4, 1e5), "Pr": (0.7, 50)}),
    "Ideal gas": ("8.314*n*T/V", {"n": (1, 5), "T": (280, 600), "V": (0.01, 0.1)}),
    "Darcy-Weisbach": (
        "0.0101*L*rho*v^2/D",
        {"L": (5, 100), "rho": (700, 1200), "v": (0.5, 4), "D": (0.02, 0.3), "idle": (0, 1)},
    ),
    "Arrhenius times a power": ("4.1e6*exp(-6200/T)*c^1.37", {"T": (320, 420), "c": (0.1, 3)}),
    "Langmuir-Hinshelwood": ("3.2*a*b/(1 + 1.7*a + 0.45*b)^2", {"a": (0.1, 4), "b": (0.1, 6)}),
    "Competitive inhibition": ("7.3*s/(s + 2.2 + 4.4*i)", {"s": (0.2, 20), "i": (0, 3)}),
    "Hot Langmuir rate": ("5200*exp(-3100/T)*p/(1 + 0.83*p)", {"T": (400, 600), "p": (0.2, 10)}),
    "Ergun": ("150.3*mu*v/d^2 + 1.75*v^2/d", {"mu": (0.01, 0.05), "v": (0.2, 4), "d": (0.5, 3)}),
    "Ranz-Marshall": ("2.1 + 0.6*sqrt(Re)*Sc^0.33", {"Re": (2, 400), "Sc": (0.6, 3)}),
    "Radiation": ("5.67e-8*A*(T^4 - S^4)", {"A": (0.5, 3), "T": (500, 900), "S": (280, 450)}),
}


@dataclass(frozen=True)
class Problem:
    name: str
    inputs: dict
    response: np.ndarray
    train: np.ndarray


def problems(folder):
    """Three tenths of each plant's rows are held out at random; the reionization data has its own split."""

    def read(path):
        table = np.genfromtxt(folder / path, delimiter=",", names=True)
        return {name: np.ascontiguousarray(table[name]) for name in table.dtype.names}

    def pose(name, table, responses, train=None):
        inputs = {column: values for column, values in table.items() if column not in responses}
        for response in responses:
            rows = np.random.default_rng(0).random(len(table[response])) < 0.7 if train is None else train
            yield Problem(f"{name} {response}", inputs, table[response], rows)

    yield from pose("Power plant", read("plant/power_plant.csv"), ["PE"])
    yield from pose("Gas turbine", read("plant/gas_turbine_2013.csv"), ["NOX", "CO"])
    full, half = (read(f"formulas/pairs/reionization_{part}.csv") for part in ("full", "half"))
    yield from pose("Reionization", full, ["pivot", "tilt"], np.isin(full["pivot"], half["pivot"]))


def law(name, noise=0.0, rows=120, seed=0):
    """A law at random places, with relative noise on the first half, which is for training."""
    text, ranges = LAWS[name]
    random = np.random.default_rng(seed)
    inputs = {column: random.uniform(low, high, 2 * rows) for column, (low, high) in ranges.items()}
    train = np.arange(2 * rows) < rows
    response = evaluate(assemble(parse(text), list(inputs)), inputs)
    return Problem(name, inputs, response * (1 + noise * train * random.normal(size=2 * rows)), train)
