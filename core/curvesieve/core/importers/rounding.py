"""Whether a formula's numbers were printed too coarsely to be the model that was fitted."""

import math
from collections.abc import Mapping

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.formulas.formula import equals_sign
from curvesieve.core.formulas.tree import names
from curvesieve.core.importers.dialects import Dialect
from curvesieve.core.importers.losses import half_unit
from curvesieve.core.importers.translation import Translator
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

_TOLERATED = 0.02
"""The share of the response's standard deviation by which rounding may move a curve."""
_MOST_NUMBERS = 30


def coarse_number(
    text: str, dialect: Dialect, translator: Translator, values: Mapping[str, Floats], spread: float
) -> str:
    """A sentence on the number whose last digit matters most, or nothing if all are fine enough.

    `values` holds some rows of each input, and `spread` is the response's standard deviation.
    """
    tokens = dialect.lex(text, translator)
    tokens = tokens[equals_sign(tokens) + 1 :]
    printed: dict[str, str] = {}
    for index, token in enumerate(tokens):
        # Whole numbers are exact, except with an exponent as in 2E-09.
        if token.kind == "number" and not token.text.isdigit() and len(printed) < _MOST_NUMBERS:
            printed[f"#{index}"] = token.text
            tokens[index] = token._replace(kind="name", text=f"#{index}")
    if vanished := next(
        (number for number in printed.values() if float(number) == 0 and len(number) > 3), ""
    ):
        return f"{vanished} has lost all its digits."
    tree = translator.tree(tokens, dialect, [])
    inputs = [name for name in names(tree) if name not in printed]
    if not inputs or not spread > 0 or not values.keys() >= set(inputs):
        return ""
    program = assemble(tree, inputs, list(printed))
    exact: dict[str, Floats | float] = {**values, **{name: float(number) for name, number in printed.items()}}
    curve = evaluate(program, exact)
    worst, culprit = _TOLERATED * spread, ""
    for name, number in printed.items():
        change = evaluate(program, exact | {name: float(number) + half_unit(number)}) - curve
        change = change[np.isfinite(change)]
        if change.size and (size := math.sqrt(np.square(change).mean())) > worst:
            worst, culprit = size, number
    return f"the last digit of {culprit} leaves the result uncertain by about {worst:.2g}." if culprit else ""
