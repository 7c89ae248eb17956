"""The library of named equations, fitted to one input."""

import math
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant, unused_name
from curvesieve.core.fitting.fit import Fit, fit
from curvesieve.core.fitting.uncertainty import listing
from curvesieve.core.formulas.formula import Formula, Scope, read_formula
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.tree import Name, Node, substitute
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import Progress, in_parallel

_FEW_ROWS = 100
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


@dataclass(frozen=True, eq=False)
class LibraryFit:
    """A form written for a real column, with its fit or else the reason that it does not apply."""

    name: str
    family: str
    remark: str
    text: str
    constants: tuple[Constant, ...]
    """The form's bounds; pass them along when fitting `text` again."""
    fit: Fit | None
    reason: str = ""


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


def fit_library(
    sample: Sample,
    axis: Axis,
    weights: Floats | None = None,
    progress: Progress | None = None,
    taken: Collection[str] = (),
) -> list[LibraryFit]:
    """Fit every form to the input `axis`. Constants are named unlike the sample's inputs and those `taken`.

    Each result also goes to `progress.partial` when it is ready.
    """
    progress = progress or Progress()
    columns = {*taken, *sample.inputs}
    results = []
    # On a few rows most of the time goes to Python, and threads would only wait for each other.
    each = in_parallel if len(sample) > _FEW_ROWS else map
    for result in each(lambda form: _try(form, sample, axis, weights, progress, columns), forms()):
        results.append(result)
        progress.partial(result)
        progress.report(len(results) / len(forms()), result.name)
    return results


def adapt(form: Form, axis: Axis, columns: Collection[str] = ()) -> tuple[Formula, tuple[Constant, ...]]:
    """The form over a real column, with constants whose names are no slip for a column's."""
    kelvin = template(kelvin_formula(axis.unit) or "x")
    meanings: dict[str, Node] = {"x": Name(axis.name), "T": substitute(kelvin, {"x": Name(axis.name)})}
    constants = []
    for name in form.formula.constants:
        renamed = unused_name(name, [axis.name, *columns])
        meanings[name] = Name(renamed)
        constants.append(Constant(renamed, low=0.0 if name in form.positive else -math.inf))
    tree = substitute(form.formula.tree, meanings)
    return Formula(tree, (axis.name,), tuple(c.name for c in constants)), tuple(constants)


def _try(
    form: Form, sample: Sample, axis: Axis, weights: Floats | None, progress: Progress, columns: set[str]
) -> LibraryFit:
    formula, constants = adapt(form, axis, columns)
    result, reason = None, ""
    try:
        if "T" in form.formula.inputs:
            _check_temperature(axis, sample)
        result = _determined(fit(formula, sample, constants, weights, progress), constants)
    except InputError as error:
        reason = str(error)
    return LibraryFit(form.name, form.family, form.remark, formula.text, constants, result, reason)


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


def _determined(result: Fit, constants: tuple[Constant, ...]) -> Fit:
    """Refuse a fit that has collapsed into a simpler form, whose constants would not mean what they say."""
    if bounded := [c.name for c in constants if result.constants[c.name].value == c.low]:
        raise InputError(f"The data do not have this shape: {listing(bounded)} would have to be negative.")
    if unknown := [name for name, estimate in result.constants.items() if math.isnan(estimate.stderr)]:
        raise InputError(f"The data cannot determine {listing(unknown)}.")
    return result
