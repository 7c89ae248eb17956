"""Formulas in 120-digit arithmetic, which shares no code with the enclosures."""

import operator

import mpmath
from mpmath import mpf

from curvesieve.core.formulas.functions import PRIMITIVES
from curvesieve.core.numerics.program import INPUT

# fmt: off
MEANINGS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": mpmath.power,
    "negate": operator.neg, "log2": lambda a: mpmath.log(a, 2), "abs": abs, "min": min, "max": max,
    "cbrt": lambda a: mpmath.sign(a) * mpmath.cbrt(abs(a)), "<": operator.lt, "<=": operator.le,
    "==": operator.eq,
}
# fmt: on


class Unwieldy(Exception):
    """A value is too large or small to go on with."""


def exact_steps(program, point, fixed):
    """Every step at a point, None where it has no real value. `fixed` gives the steps that are constant."""
    values = []
    with mpmath.workdps(120):
        for step, (opcode, *operands) in enumerate(program.code.tolist()):
            if opcode == INPUT or step in fixed:
                value = mpf(point[step] if opcode == INPUT else fixed[step])
            else:
                value = _apply(PRIMITIVES[opcode], [values[operand] for operand in operands])
            values.append(value if isinstance(value, mpf) and mpmath.isfinite(value) else None)
    return values


def _apply(function, arguments):
    if function.name == "if":
        return None if arguments[0] is None else arguments[1 if arguments[0] else 2]
    arguments = arguments[: function.arity]
    if None in arguments:
        return None
    if function.name not in "+-*/" and any(a and not 1e-330 < abs(a) < 1e30 for a in arguments):
        raise Unwieldy
    try:
        value = (MEANINGS.get(function.name) or getattr(mpmath, function.name))(*arguments)
    except ZeroDivisionError:
        return None
    return mpf(value) if isinstance(value, bool) else value
