"""What the sampler, the rules and the summaries need of a model.

Arrays have one column for each point of the sampler, so that kernels vectorise across points.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.priors import Default, Priors, chosen_priors
from curvesieve.core.bayes.setup import Prior
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import unused_name
from curvesieve.core.formulas.tree import Node
from curvesieve.core.kernels import kernel

Inputs = Mapping[str, Floats]
Predictor = Callable[[Floats], Floats]
"""From parameter values to a row of predictions for each place."""
Misses = Callable[[Floats], tuple[Floats, Floats]]
"""From parameter values to the sums of prediction minus target, and of its square."""

MIN_ROWS = 3
_ROWS_AT_ONCE = 10_000
NOISE_FLOOR = 1e-7
"""As a share of the response's deviation. An exact fit would leave sigma without a lowest value."""


class Model(ABC):
    """Parameter values are in the data's units. A classification predicts log odds."""

    classifies = False
    is_linear = True
    """Whether the mean of the predictions is the prediction at the mean of the parameters."""
    notes: tuple[str, ...] = ()
    names: tuple[str, ...]
    defaults: Sequence[Default]
    priors: Priors
    start: Floats
    """A point of the sampler near the mode."""
    cost: float
    """About how many nanoseconds `prior` and `likelihood` take for one point; it only shares out and limits work."""

    def __init__(self, case: Case) -> None:
        self.case = case
        if len(case.first) < MIN_ROWS:
            raise InputError(
                f"A Bayesian fit needs at least {MIN_ROWS} training rows, not {len(case.first)}."
            )
        if not case.inputs:
            raise InputError("Choose at least one input.")
        columns = {**case.inputs, **{name: sample.response for name, sample in case.train.items()}}
        for name, values in columns.items():
            if not np.ptp(values):
                advice = "Remove it from the inputs." if name in case.inputs else "There is no curve to fit."
                raise InputError(f"'{name}' is constant: it is {values[0]:g} on every training row. {advice}")
            if not 1e-100 < np.ptp(values) <= 2 * np.abs(values).max() < 1e100:
                raise InputError(f"The values of '{name}' are too large or small to square. Change its unit.")
        standardised = case.setup.standardised
        self.means = {name: float(values.mean()) for name, values in columns.items()}
        self.centres = self.means if standardised else dict.fromkeys(columns, 0.0)
        self.scales = {name: float(values.std()) if standardised else 1.0 for name, values in columns.items()}

    def prior(self, points: Floats, natural: bool = False) -> tuple[Floats, Floats]:
        """The parameter values, and their log prior up to a constant; see `Priors.unpack`."""
        values = np.empty((len(self.names), points.shape[1]))
        return values, self.priors.unpack(points, values, natural)

    @abstractmethod
    def likelihood(self, values: Floats) -> Floats:
        """Its log, up to a constant."""

    @abstractmethod
    def predictor(self, curve: str, inputs: Inputs) -> Predictor:
        """The curve at these places."""

    @abstractmethod
    def misses(self, curve: str, inputs: Inputs, target: Floats) -> Misses:
        """How far the curve is from a target at these places."""

    @abstractmethod
    def tree(self, curve: str, values: Floats) -> Node:
        """The curve for one set of values, as a formula of the inputs."""

    def misses_cost(self, places: int) -> float:
        """As `cost`, for `misses` at this many places."""
        return self.cost

    def values(self, points: Floats) -> Floats:
        """The parameter values alone."""
        return self.prior(points)[0]

    def reported(self, values: Floats) -> Floats:
        """The values as the parameter table gives them."""
        return values

    def noise(self, curve: str, values: Floats) -> Floats:
        """The deviation of a measurement, on the scale of `to_noise_scale`."""
        return np.asarray(values[-1])

    def to_noise_scale(self, responses: Floats, inputs: Inputs, back: bool = False) -> Floats:
        """Responses, a row for each place, on the scale where the noise is normal; or back from it."""
        return responses

    def anchor(self) -> Mapping[str, float]:
        """The inputs at which every input's effect is zero."""
        return {name: self.means[name] for name in self.case.inputs}

    def _choose(self, defaults: Sequence[Default]) -> list[Prior]:
        self.defaults = defaults
        self.names = tuple(default.prior.parameter for default in defaults)
        return chosen_priors(defaults, self.case.setup.priors)


def noise_default(scale: float, taken: Sequence[str] = (), prefix: str = "") -> Default:
    prior = Prior(prefix + unused_name("sigma", taken), "exponential", scale)
    return Default(prior, "The deviation of a measurement from the curve", positive=True)


def normal_likelihood(squares: Floats, sigma: Floats, rows: int, floor: float) -> Floats:
    """The log likelihood of independent normal errors, from their sum of squares."""
    return np.asarray(-rows * np.log(sigma) - 0.5 * (squares + rows * floor**2) / sigma**2)


def linear_misses(
    design: Callable[[Inputs], Floats], inputs: Inputs, target: Floats, first: int = 0
) -> Misses:
    """`Misses` for predictions `design(inputs) @ values[first:]`, at a cost that does not depend on the rows."""
    kept: list[Floats] = []
    for start in range(0, len(target), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        part = design({name: x[rows] for name, x in inputs.items()})
        kept.append(np.column_stack([np.ones(len(part)), part, -target[rows]]))
        kept = [np.asarray(np.linalg.qr(np.vstack(kept), mode="r"))]
    (triangle,) = kept
    matrix, offset = np.ascontiguousarray(triangle[:, 1:-1]), triangle[:, -1:]

    def misses(values: Floats) -> tuple[Floats, Floats]:
        rotated = product(matrix, values, first) + offset
        return triangle[0, 0] * rotated[0], np.einsum("ij,ij->j", rotated, rotated)

    return misses


def product(matrix: Floats, values: Floats, first: int = 0) -> Floats:
    """`matrix` times the rows of `values` from `first` on."""
    out = np.zeros((len(matrix), values.shape[1]))
    _add_product(matrix, np.ascontiguousarray(values), first, out)
    return out


@kernel
def _add_product(matrix: Floats, values: Floats, first: int, out: Floats) -> None:
    """Unlike BLAS it starts no threads, skips zeros, and rounds each column alike however many there are."""
    for row in range(matrix.shape[0]):
        for k in range(matrix.shape[1]):
            factor, source = matrix[row, k], np.uint64(first + k)
            if factor:
                for i in range(out.shape[1]):
                    out[row, i] += factor * values[source, i]
