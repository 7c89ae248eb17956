"""The library of named equations, fitted to one input."""

import math
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant, unused_name
from curvesieve.core.fitting.fit import FEW_ROWS, Fit, fit
from curvesieve.core.fitting.uncertainty import listing
from curvesieve.core.formulas.formula import Formula, Scope, read_formula
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Name, Node, substitute
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import in_parallel

_KELVIN = {
    **dict.fromkeys(("", "k", "kelvin"), "x"),
    **dict.fromkeys(("c", "℃", "celsius"), "x + 273.15"),
    **dict.fromkeys(("f", "℉", "fahrenheit"), "(x + 459.67)/1.8"),
    **dict.fromkeys(("r", "rankine"), "x/1.8"),
}
_DEGREE = re.compile(r"^(degrees?|deg\.?|grad|[°º˚o])\s*(?=\w)")


@dataclass(frozen=True)
class Form:
    """An equation in the input `x`, or in `T` if the input must be an absolute temperature."""

    name: str
    family: str
    remark: str
    formula: Formula
    positive: tuple[str, ...]
    """The constants that make no sense below zero."""


@cache
def forms() -> tuple[Form, ...]:
    """The library, family by family."""
    source = files("curvesieve.resources").joinpath("equations.toml").read_text(encoding="utf-8")
    scope = Scope(("x", "T"))
    return tuple(
        Form(
            name,
            family,
            entry["remark"],
            read_formula(entry["formula"], scope, with_constants=True),
            tuple(entry.get("positive", "").split()),
        )
        for family, entries in tomllib.loads(source).items()
        for name, entry in entries.items()
    )


def fit_library(sample: Sample, axis: Axis, weights: Floats | None = None) -> Iterator[Fit | None]:
    """For one form after another, its fit along `axis` if it applies."""

    def attempt(form: Form) -> Fit | None:
        try:
            formula, constants = adapt(form, axis, sample)
            found = fit(formula, sample, constants, weights)
        except InputError:
            return None
        return None if objection(found, constants) else found

    return (in_parallel if len(sample) > FEW_ROWS else map)(attempt, forms())


def adapt(
    form: Form, axis: Axis, sample: Sample, taken: Collection[str] = ()
) -> tuple[Formula, tuple[Constant, ...]]:
    """The form over a real column, with its bounds. Constants are named unlike the inputs and those `taken`."""
    if "T" in form.formula.inputs:
        _check_temperature(axis, sample)
    kelvin = template(kelvin_formula(axis.unit) or "x")
    meanings: dict[str, Node] = {"x": Name(axis.name), "T": substitute(kelvin, {"x": Name(axis.name)})}
    constants = []
    for name in form.formula.constants:
        renamed = unused_name(name, [*sample.inputs, *taken])
        meanings[name] = Name(renamed)
        constants.append(Constant(renamed, low=0.0 if name in form.positive else -math.inf))
    tree = substitute(form.formula.tree, meanings)
    return Formula(tree, (axis.name,), tuple(c.name for c in constants)), tuple(constants)


def kelvin_formula(unit: str) -> str | None:
    """The formula in `x` that gives kelvin from this unit, if it is one of temperature."""
    return _KELVIN.get(_DEGREE.sub("", unit.strip().casefold()))


def _check_temperature(axis: Axis, sample: Sample) -> None:
    kelvin = kelvin_formula(axis.unit)
    if kelvin is None:
        raise InputError(f"The form is for a temperature, but {axis.name} is in {axis.unit}.")
    if "+" not in kelvin and sample.inputs[axis.name].min(initial=1.0) <= 0:
        raise InputError(
            f"The form needs an absolute temperature, but {axis.name} is not above 0 throughout."
        )


def objection(result: Fit, constants: tuple[Constant, ...]) -> str:
    """Against a fit that has collapsed into a simpler form, whose constants would not mean what they say."""
    if bounded := [c.name for c in constants if result.constants[c.name].value == c.low]:
        return f"The data do not have this shape: {listing(bounded)} would have to be negative."
    if unknown := [name for name, estimate in result.constants.items() if math.isnan(estimate.stderr)]:
        return f"The data cannot determine {listing(unknown)}."
    return ""
