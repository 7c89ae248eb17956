"""The kinds of rule that can be searched for, and the values that their grammars take from the data."""

import math
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.errors import InputError


@dataclass(frozen=True)
class Kind:
    name: str
    summary: str
    variables: tuple[str, ...]
    """The names that its grammar may use; the first is the input."""
    two_tests: bool
    """Whether a rule is `test XOR test`; otherwise it is `if test then value else value`."""
    cost: str
    term: str = "proportion"
    confidence: str = "high"

    @property
    def grammar(self) -> str:
        """The built-in grammar."""
        return files("curvesieve.resources").joinpath(f"grammars/{self.name}.txt").read_text(encoding="utf-8")


_DISAGREE = "rows that disagree"
KINDS = {
    kind.name: kind
    for kind in (
        Kind("threshold", "The response crosses a level", ("x", "y"), True, _DISAGREE),
        Kind(
            "distance", "The same, weighing how far rows miss", ("x", "y"), True, "squared misses", "distance"
        ),
        Kind("ordering", "Two curves swap order", ("x", "u1", "u2"), True, _DISAGREE),
        Kind(
            "piecewise", "A formula on each side of a threshold", ("z",), False, "sum of squares", "piecewise"
        ),
        Kind(
            "class",
            "The class changes at a threshold",
            ("z",),
            False,
            "rows misclassified",
            confidence="very high",
        ),
    )
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no kind of rule '{name}'. Choose from: {', '.join(KINDS)}.")
    return KINDS[name]


def automatic_values(variable: str, values: Floats) -> list[float]:
    """Round values to try as thresholds.

    Those of `x` and of a response keep clear of the ends, where a rule would hold by saying nothing.
    Those of `z` cover all rows.
    """
    low, high = float(values.min()), float(values.max())
    if variable == "z":
        step = max(0.05, _round_step((high - low) / 200))
        low, high = low - step, high + step
    elif variable == "x":
        step = _round_step((high - low) / 15)
        low, high = low + 0.075 * (high - low), high - 0.075 * (high - low)
    else:
        lower, upper = np.quantile(values, [0.25, 0.75]).tolist()
        low, high = (lower, upper) if upper > lower else (low, high)
        step = _round_step((high - low) / 50)
    return [significant(k * step, 15) for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_step(most: float) -> float:
    """The largest of ..., 0.05, 0.1, 0.5, 1, 5, ... that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return 5 * power if 5 * power <= most else power
