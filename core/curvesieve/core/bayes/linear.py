"""A response that is linear in its inputs, with normal noise."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.model import (
    NOISE_FLOOR,
    Inputs,
    Misses,
    Model,
    Predictor,
    linear_misses,
    noise_default,
    normal_likelihood,
    product,
)
from curvesieve.core.bayes.priors import Default, Priors
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.fitting.constants import unused_name
from curvesieve.core.formulas.tree import Name, Node, Number, call


class Slopes(Model):
    """A level at the centre of the inputs, then a slope for each. The level is reported as an intercept."""

    def slope_defaults(self) -> list[Default]:
        curve, inputs = self.case.curves[0], self.case.inputs
        scale, what = self.scales[curve], "log odds" if self.classifies else "response"
        where = "at the mean of the inputs" if self.case.setup.standardised else "where all inputs are zero"
        level = Prior(unused_name("intercept", inputs), "normal", self.centres[curve], 20 * scale)
        return [Default(level, f"The {what} {where}")] + [
            Default(
                Prior(name, "normal", 0.0, 10 * scale / self.scales[name]),
                f"The change of the {what} per unit of {name}",
            )
            for name in inputs
        ]

    def design(self, inputs: Inputs) -> Floats:
        centred = [inputs[name] - self.centres[name] for name in self.case.inputs]
        return np.column_stack([np.ones(len(centred[0])), *centred])

    def predictor(self, curve: str, inputs: Inputs) -> Predictor:
        design = self.design(inputs)
        return lambda values: product(design, values)

    def misses(self, curve: str, inputs: Inputs, target: Floats) -> Misses:
        return linear_misses(self.design, inputs, target)

    def anchor(self) -> Mapping[str, float]:
        return {name: self.centres[name] for name in self.case.inputs}

    def reported(self, values: Floats) -> Floats:
        intercept = self.predictor("", dict.fromkeys(self.case.inputs, np.zeros(1)))(values)
        return np.concatenate([intercept, values[1:]])

    def tree(self, curve: str, values: Floats) -> Node:
        intercept, *slopes = self.reported(values[:, np.newaxis])[:, 0].tolist()
        terms: list[Node] = [call("*", b, Name(x)) for b, x in zip(slopes, self.case.inputs, strict=False)]
        return reduce(lambda total, term: call("+", total, term), [Number(intercept), *terms])


class Linear(Slopes):
    """The rows enter through a triangle of sufficient statistics, so a point costs O(inputs²)."""

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        curve, response = case.curves[0], case.first.response
        noise = noise_default(self.scales[curve], list(case.inputs))
        self.priors = Priors(self._choose([*self.slope_defaults(), noise]))
        self._misses = self.misses(curve, case.inputs, response)
        self._floor = NOISE_FLOOR * float(response.std())
        self.cost = 50.0 + len(self.names) ** 2
        design = self.design(case.inputs)
        lengths = np.linalg.norm(design, axis=0)
        solution, _, rank, _ = np.linalg.lstsq(design / lengths, response, rcond=1e-10)
        if rank < design.shape[1]:
            self.notes = ("The training rows cannot tell the inputs' effects apart, so the priors decide.",)
        sigma = float(np.std(design / lengths @ solution - response)) + self._floor
        if len(response) <= rank:
            sigma = float(response.std())
        self.start = self.priors.coordinates([*(solution / lengths), sigma])

    def likelihood(self, values: Floats) -> Floats:
        return normal_likelihood(self._misses(values)[1], values[-1], len(self.case.first), self._floor)
