"""NIST's nonlinear regression problems, for the tests and the benchmark."""

import json
from dataclasses import dataclass

import numpy as np

from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.formulas.formula import Formula, Scope
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble


@dataclass
class Case:
    name: str
    facts: dict
    formula: Formula
    sample: Sample

    @property
    def levels(self):
        """The response on the scale on which NIST fits it."""
        return self.scale(self.sample.response)

    def scale(self, values):
        return values if self.facts["response"] == "y" else np.log(values)

    def fit(self, start=None):
        starts = zip(self.facts["parameters"], self.facts[start], strict=True) if start else ()
        return fit(self.formula, self.sample, [Constant(*pair) for pair in starts])

    def digits(self, result):
        """The fewest correct digits among the constants, and among their standard errors."""
        found = [result.constants[name] for name in self.facts["parameters"]]
        values = digits([estimate.value for estimate in found], self.facts["certified_values"])
        return values, digits([estimate.stderr for estimate in found], self.facts["certified_std"])

    def predict(self, result):
        return self.scale(evaluate(assemble(result.formula.tree, result.formula.inputs), self.sample.inputs))

    def is_optimum(self, predicted):
        return bool(
            np.sum((predicted - self.levels) ** 2) <= self.facts["certified_rss"] * (1 + 1e-6) + 1e-20
        )


def digits(found, certified):
    return float(-np.log10(np.abs(np.divide(found, certified) - 1).max() + 1e-15))


def cases(folder):
    for name, facts in json.loads((folder / "nist" / "nist.json").read_text()).items():
        table = np.genfromtxt(folder / "nist" / facts["csv"], delimiter=",", names=True)
        inputs = {column: table[column].copy() for column in facts["predictors"]}
        formula = read_equation(f"{facts['response']} = {facts['formula']}", Scope([*inputs, "y"], "y"))
        yield Case(name, facts, formula, Sample(inputs, table["y"].copy(), np.arange(len(table))))
