"""The one table of the language's operators and functions.

Templates are formulas in the language itself. In them `a`, `b` and `c` are the arguments, `y` is the
function's value and `d` is the derivative of the argument in question.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

Range = tuple[float, float]
_ALL, _POSITIVE, _UNIT = (-math.inf, math.inf), (0.0, math.inf), (-1.0, 1.0)


class Form(IntEnum):
    """How a function's values over a range follow from its values at the ends."""

    RISING = 0
    """In every argument."""
    FALLING = 1
    """In the first argument, and rising in a second."""
    VALLEY = 2
    """Even, and rising from zero."""
    WAVE = 3
    """Between -1 and 1, with period 2 pi."""
    BRANCHES = 4
    """Rising from one pole to the next, with period pi."""
    SUM = 5
    DIFFERENCE = 6
    PRODUCT = 7
    QUOTIENT = 8
    POWER = 9
    CHOICE = 10
    EQUALITY = 11


@dataclass(frozen=True)
class Graph:
    """What interval arithmetic needs to know to enclose a function."""

    form: Form
    domain: Range = _ALL
    """A finite end at which the value is infinite is a pole."""
    image: Range = _ALL
    exact: bool = False
    """Whether the value is free of rounding."""
    stepped: bool = False
    """Whether it changes only by jumps."""
    crest: float = 0.0
    """Where a periodic function has a peak or a pole."""


@dataclass(frozen=True)
class Primitive:
    """A function that the evaluator computes directly."""

    name: str
    summary: str
    value: Callable[..., float]
    """Compiled by numba. A NaN argument gives NaN, except in the branch of `if` that is not taken."""
    graph: Graph
    slopes: tuple[str, ...]
    """Each argument's share of the derivative."""
    inverses: tuple[str, ...] = ()
    """Each argument in terms of `y`, where the function may stand on the left of an equation."""
    latex: str = ""
    """With `#a` for an argument; by default the name and brackets."""

    @property
    def arity(self) -> int:
        return len(self.slopes)


@dataclass(frozen=True)
class Compound:
    """A function that is short for a formula of primitives."""

    name: str
    summary: str
    arity: int
    definition: str
    latex: str = ""


def _power(a: float, b: float) -> float:
    # Small whole powers are most of what formulas use, and multiplying is ten times faster than pow.
    if b == 2.0:
        return a * a
    if b == 3.0:
        return a * a * a
    if b == 4.0:
        return (a * a) * (a * a)
    if b == 1.0:
        return a
    if b == -1.0:
        return 1.0 / a
    # C's pow makes 1 of NaN^0 and 1^NaN, which would hide a failure.
    return math.pow(a, b) if a == a and b == b else math.nan


def _choose(a: float, b: float, c: float) -> float:
    return math.nan if a != a else (b if a != 0.0 else c)


P, G = Primitive, Graph
_STEP = ("0", "0")
_RISING, _FALLING = Form.RISING, Form.FALLING
_LOGARITHM = G(_RISING, _POSITIVE)
_STAIRS = G(_RISING, exact=True, stepped=True)
_BELOW = G(_FALLING, exact=True, stepped=True)

# fmt: off
PRIMITIVES = (
    P("+", "Sum", lambda a, b: a + b, G(Form.SUM), ("d", "d"), ("y - b", "y - a")),
    P("-", "Difference", lambda a, b: a - b, G(Form.DIFFERENCE), ("d", "-d"), ("y + b", "a - y")),
    P("*", "Product", lambda a, b: a * b, G(Form.PRODUCT), ("d*b", "a*d"), ("y/b", "y/a")),
    P("/", "Quotient", lambda a, b: a / b, G(Form.QUOTIENT), ("d/b", "-(y/b)*d"), ("y*b", "a/y")),
    P("^", "Power", _power, G(Form.POWER), ("b*a^(b - 1)*d", "if(y == 0, 0, y*ln(a))*d"),
      ("y^(1/b)", "ln(y)/ln(a)")),
    P("negate", "Minus sign", lambda a: -a, G(_FALLING, exact=True), ("-d",), ("-y",)),
    P("exp", "e to the power of a", lambda a: math.exp(a), G(_RISING, image=_POSITIVE), ("y*d",), ("ln(y)",)),
    P("expm1", "exp(a) - 1, exact for small a", lambda a: math.expm1(a), G(_RISING, image=(-1, math.inf)),
      ("exp(a)*d",), ("log1p(y)",)),
    P("ln", "Natural logarithm", lambda a: math.log(a), _LOGARITHM, ("d/a",), ("exp(y)",)),
    P("log10", "Base-10 logarithm", lambda a: math.log10(a), _LOGARITHM, ("d/(a*ln(10))",), ("10^y",),
      r"\log_{10}\left(#a\right)"),
    P("log2", "Base-2 logarithm", lambda a: math.log2(a), _LOGARITHM, ("d/(a*ln(2))",), ("2^y",),
      r"\log_{2}\left(#a\right)"),
    P("log1p", "ln(1 + a), exact for small a", lambda a: math.log1p(a), G(_RISING, (-1, math.inf)),
      ("d/(1 + a)",), ("expm1(y)",)),
    P("sqrt", "Square root", lambda a: math.sqrt(a), G(_RISING, _POSITIVE, _POSITIVE), ("d/(2*y)",), ("y^2",),
      r"\sqrt{#a}"),
    P("cbrt", "Cube root, which keeps the sign", lambda a: np.cbrt(a), G(_RISING), ("d/(3*y^2)",), ("y^3",),
      r"\sqrt[3]{#a}"),
    P("abs", "Absolute value", lambda a: abs(a), G(Form.VALLEY, exact=True), ("sign(a)*d",),
      latex=r"\left|#a\right|"),
    P("sign", "-1, 0 or 1", lambda a: 1.0 if a > 0.0 else (-1.0 if a < 0.0 else a), _STAIRS, ("0",)),
    P("floor", "Round down", lambda a: np.floor(a), _STAIRS, ("0",), latex=r"\left\lfloor #a\right\rfloor"),
    P("min", "Smallest of two or more values", lambda a, b: a if a <= b or a != a else b,
      G(_RISING, exact=True), ("if(a <= b, d, 0)", "if(a <= b, 0, d)")),
    P("max", "Largest of two or more values", lambda a, b: a if a >= b or a != a else b,
      G(_RISING, exact=True), ("if(b <= a, d, 0)", "if(b <= a, 0, d)")),
    P("erf", "Error function", lambda a: math.erf(a), G(_RISING, image=_UNIT), ("2/sqrt(pi)*exp(-a^2)*d",)),
    P("erfc", "1 - erf(a)", lambda a: math.erfc(a), G(_FALLING, image=(0, 2)), ("-2/sqrt(pi)*exp(-a^2)*d",)),
    P("sin", "Sine, in radians", lambda a: math.sin(a), G(Form.WAVE, image=_UNIT, crest=math.pi / 2),
      ("cos(a)*d",)),
    P("cos", "Cosine, in radians", lambda a: math.cos(a), G(Form.WAVE, image=_UNIT), ("-sin(a)*d",)),
    P("tan", "Tangent, in radians", lambda a: math.tan(a), G(Form.BRANCHES, crest=math.pi / 2),
      ("(1 + y^2)*d",)),
    P("asin", "Inverse sine", lambda a: math.asin(a), G(_RISING, _UNIT), ("d/sqrt(1 - a^2)",), ("sin(y)",)),
    P("acos", "Inverse cosine", lambda a: math.acos(a), G(_FALLING, _UNIT, _POSITIVE), ("-d/sqrt(1 - a^2)",),
      ("cos(y)",)),
    P("atan", "Inverse tangent", lambda a: math.atan(a), G(_RISING), ("d/(1 + a^2)",), ("tan(y)",)),
    P("sinh", "Hyperbolic sine", lambda a: math.sinh(a), G(_RISING), ("cosh(a)*d",), ("asinh(y)",)),
    P("cosh", "Hyperbolic cosine", lambda a: math.cosh(a), G(Form.VALLEY, image=(1, math.inf)),
      ("sinh(a)*d",)),
    P("tanh", "Hyperbolic tangent", lambda a: math.tanh(a), G(_RISING, image=_UNIT), ("(1 - y^2)*d",),
      ("atanh(y)",)),
    P("asinh", "Inverse hyperbolic sine", lambda a: math.asinh(a), G(_RISING), ("d/sqrt(a^2 + 1)",),
      ("sinh(y)",)),
    P("acosh", "Inverse hyperbolic cosine", lambda a: math.acosh(a), G(_RISING, (1, math.inf), _POSITIVE),
      ("d/sqrt(a^2 - 1)",), ("cosh(y)",)),
    P("atanh", "Inverse hyperbolic tangent", lambda a: math.atanh(a), G(_RISING, _UNIT), ("d/(1 - a^2)",),
      ("tanh(y)",)),
    P("if", "b where the condition a holds, otherwise c", _choose, G(Form.CHOICE),
      ("0", "if(a, d, 0)", "if(a, 0, d)"),
      latex=r"\begin{cases}#b & \text{if }\ #a \\ #c & \text{otherwise}\end{cases}"),
    P("<", "Less than", lambda a, b: 1.0 if a < b else (0.0 if a >= b else math.nan), _BELOW, _STEP),
    P("<=", "At most", lambda a, b: 1.0 if a <= b else (0.0 if a > b else math.nan), _BELOW, _STEP),
    P("==", "Equal", lambda a, b: 1.0 if a == b else (0.0 if a < b or a > b else math.nan), G(Form.EQUALITY),
      _STEP),
)

COMPOUNDS = (
    Compound("pi", "3.14159...", 0, repr(math.pi), r"\pi"),
    Compound("e", "2.71828...", 0, repr(math.e), r"\mathrm{e}"),
    Compound(">", "Greater than", 2, "b < a"),
    Compound(">=", "At least", 2, "b <= a"),
    Compound("!=", "Not equal", 2, "1 - (a == b)"),
    Compound("and", "Both conditions hold", 2, "if(a, if(b, 1, 0), 0)"),
    Compound("or", "At least one condition holds", 2, "if(a, 1, if(b, 1, 0))"),
    Compound("not", "The condition does not hold", 1, "if(a, 0, 1)"),
    Compound("logm", "Guarded logarithm", 1, "ln(abs(a) + 1e-8)"),
    Compound("logm2", "Guarded base-2 logarithm", 1, "log2(abs(a) + 1e-8)"),
    Compound("logm10", "Guarded base-10 logarithm", 1, "log10(abs(a) + 1e-8)"),
    Compound("pdiv", "Protected division, as in gplearn", 2, "if(abs(b) > 0.001, a/b, 1)"),
    Compound("pinv", "Protected inverse, as in gplearn", 1, "if(abs(a) > 0.001, 1/a, 0)"),
    Compound("plog", "Protected logarithm, as in gplearn", 1, "if(abs(a) > 0.001, ln(abs(a)), 0)"),
    Compound("spow", "Power that keeps the sign of a", 2, "sign(a)*abs(a)^b"),
    Compound("ceil", "Round up", 1, "-floor(-a)", r"\left\lceil #a\right\rceil"),
    Compound("round", "Nearest whole number, halves away from zero", 1,
             "if(a < 0, -floor(0.5 - a), floor(a + 0.5))"),
    Compound("mod", "Remainder of a/b, with the sign of b", 2, "a - b*floor(a/b)"),
    Compound("cot", "Cotangent", 1, "cos(a)/sin(a)"),
    Compound("sec", "Secant", 1, "1/cos(a)"),
    Compound("csc", "Cosecant", 1, "1/sin(a)"),
    Compound("coth", "Hyperbolic cotangent", 1, "1/tanh(a)"),
    Compound("sech", "Hyperbolic secant", 1, "1/cosh(a)"),
    Compound("csch", "Hyperbolic cosecant", 1, "1/sinh(a)"),
)
# fmt: on

FUNCTIONS: dict[str, Primitive | Compound] = {f.name: f for f in PRIMITIVES} | {f.name: f for f in COMPOUNDS}
CONSTANTS = tuple(name for name, function in FUNCTIONS.items() if function.arity == 0)
ALIASES = {"log": "ln", "pow": "^", "sgn": "sign"} | {
    "arc" + name: "a" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
}

# How tightly each operator holds its operands.
BINDING = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "negate": 7, "^": 8}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
LOGIC = (*COMPARISONS, "and", "or", "not")
BINDING |= dict.fromkeys(COMPARISONS, 4)

NAMED = tuple(name for name in FUNCTIONS if name not in BINDING and name not in CONSTANTS)
"""The functions that are written as `name(arguments)`."""
