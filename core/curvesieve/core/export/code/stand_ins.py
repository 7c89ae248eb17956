"""Definitions, in our own language, of the functions that some other languages lack.

Each is within about 1e-13 of the function, relative to its value, also near zero.
"""

import math
from collections.abc import Sequence
from functools import reduce


def _polynomial(variable: str, coefficients: Sequence[float]) -> str:
    """In Horner's form, from the constant term up."""
    *rest, last = coefficients
    return reduce(lambda inner, term: f"{term!r} + {variable}*({inner})", reversed(rest), repr(last))


def _logarithm(base: int) -> str:
    # A quotient of logarithms falls just short at exact powers, which `floor` would turn into a whole step.
    quotient = f"ln(a)/{math.log(base)!r}"
    whole = f"floor({quotient} + 0.5)"
    return f"if({base}^{whole} == a, {whole}, {quotient})"


# A Chebyshev fit of ln(erfc(x)/t) + x^2 in 2t - 1, with t = 2/(2 + x), for x from 0 to 28.
# fmt: off
_ERFC = (
    -0.6717940840566923, 0.6726432239776649, 0.047343306841911056, -0.04689561023207506, -0.009872689366498402,
    0.00882493858656355, 0.0017589335529464446, -0.0023458129477048786, -0.00014624670818495192,
    0.0006736825656683058, -9.373687650237151e-05, -0.00017432235825567144, 7.141294070696533e-05,
    3.180918789825976e-05, -3.023493344362691e-05, 4.2977044261466446e-10, 8.68140850641428e-06,
    -2.759626990411801e-06, -1.4664194016214054e-06, 1.0961572904465342e-06, 3.268588998158761e-08,
    -1.9146922835882884e-07, 2.9213659756374366e-08, 7.446501389943675e-09,
)
# fmt: on
_TAIL = f"2/(2 + abs(a))*exp({_polynomial('(4/(2 + abs(a)) - 1)', _ERFC)} - a*a)"
_ERF = [2 / math.sqrt(math.pi) * (-1) ** k / (math.factorial(k) * (2 * k + 1)) for k in range(7)]

STAND_INS = {
    "expm1": f"if(abs(a) < 0.01, a*({_polynomial('a', [1 / math.factorial(k) for k in range(1, 7)])}), exp(a) - 1)",
    "log1p": f"if(abs(a) < 0.01, a*({_polynomial('a', [(-1) ** k / (k + 1) for k in range(7)])}), ln(1 + a))",
    "log10": _logarithm(10),
    "log2": _logarithm(2),
    "cbrt": "sign(a)*abs(a)^(1/3)",
    "sign": "if(a > 0, 1, if(a < 0, -1, a))",
    "min": "if(a <= b, a, b)",
    "max": "if(a >= b, a, b)",
    "erf": f"if(abs(a) < 0.1, a*({_polynomial('(a*a)', _ERF)}), sign(a)*(1 - erfc(abs(a))))",
    "erfc": f"if(abs(a) > 27, 1 - sign(a), 1 - if(a < 0, -1, 1) + if(a < 0, -1, 1)*({_TAIL}))",
    "asin": "2*atan(a/(1 + sqrt((1 - a)*(1 + a))))",
    "acos": "if(a == -1, pi, 2*atan(sqrt((1 - a)/(1 + a))))",
    "sinh": "(expm1(a) - expm1(-a))/2",
    "cosh": "(exp(a) + exp(-a))/2",
    "tanh": "if(abs(a) > 20, sign(a), expm1(2*a)/(expm1(2*a) + 2))",
    "asinh": "sign(a)*if(abs(a) > 1e8, ln(abs(a)) + ln(2), log1p(abs(a) + a*a/(1 + sqrt(1 + a*a))))",
    "acosh": "log1p(a - 1 + sqrt(a - 1)*sqrt(a + 1))",
    "atanh": "(log1p(a) - log1p(-a))/2",
}
