"""What other tools' functions mean, each as a formula of ours in `a`, `b` and `c`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce

from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.tree import Call, Name, Node, Number, call, substitute

Builder = Callable[[Sequence[Node]], Node]
Meanings = Mapping[tuple[str, int], str | Builder]
"""By lower-case name and number of arguments."""

# `⌿` stands for a dialect's whole-number division, since a sign of ours has one character.

SEVERAL = -1
"""Stands for two or more arguments."""


@cache
def builder(meaning: str | Builder) -> Builder:
    """The function that makes a meaning's tree from its arguments."""
    if not isinstance(meaning, str):
        return meaning
    tree = parse(meaning)
    if isinstance(tree, Call):
        slots = [argument.name if isinstance(argument, Name) else "?" for argument in tree.arguments]
        if slots == list("abc")[: len(slots)]:
            return lambda arguments: Call(tree.function, tuple(arguments))
    return lambda arguments: substitute(tree, dict(zip("abc", arguments, strict=False)))


def _table(
    one: Mapping[str, str | Builder], *more: Mapping[str, str | Builder]
) -> dict[tuple[str, int], str | Builder]:
    """Meanings from those with one argument, two and three. A key may list several spellings."""
    return {
        (name, arity): meaning
        for arity, meanings in enumerate((one, *more), 1)
        for names, meaning in meanings.items()
        for name in names.split()
    }


def _joined(operator: str) -> Builder:
    return lambda arguments: reduce(lambda a, b: Call(operator, (a, b)), arguments)


def _mean(arguments: Sequence[Node]) -> Node:
    return call("/", _joined("+")(arguments), len(arguments))


def _to_even(arguments: Sequence[Node]) -> Node:
    """Rounding with halves to the even neighbour."""
    if isinstance(arguments[0], Number):
        return Number(float(round(arguments[0].value)))
    return builder("if(mod(a, 2) == 0.5, floor(a), floor(a + 0.5))")(arguments)


def _whole_power(arguments: Sequence[Node]) -> Node:
    return call("^", arguments[0], _to_even(arguments[1:]))


def _whole_root(arguments: Sequence[Node]) -> Node:
    return call("^", arguments[0], call("/", 1, _to_even(arguments[1:])))


def _angle(y: str, x: str) -> str:
    return f"if({x} == 0, sign({y})*π/2, atan({y}/{x}) + if({x} > 0, 0, if({y} < 0, -π, π)))"


_TRUNCATED = "sign(a)*floor(abs(a))"
_REMAINDER = "sign(a)*mod(abs(a), abs(b))"
_LOGISTIC = "1/(1 + exp(-a))"
_CLIPPED_ATANH = "atanh(mod(a + 1, 2) - 1)"
_HYPOT = "sqrt(a^2 + b^2)"
_CLAMPED = "min(max(a, b), c)"
_TO_RADIANS, _TO_DEGREES = "a*π/180", "a*180/π"
_IN_DEGREES = {f"{name}d": f"{name}({_TO_RADIANS})" for name in ("sin", "cos", "tan")}
_IN_DEGREES |= {f"a{name}d": f"a{name}(a)*180/π" for name in ("sin", "cos", "tan")}
_IN_DEGREES |= {"deg2rad": _TO_RADIANS, "rad2deg": _TO_DEGREES}

PYSR = _table(
    {
        "square": "a^2", "cube": "a^3", "neg": "-a", "inv": "1/a", "relu": "max(a, 0)", "round": _to_even,
        "log safe_log": "ln(a)", "safe_log2": "log2(a)", "safe_log10": "log10(a)", "safe_log1p": "log1p(a)",
        "safe_sqrt": "sqrt(a)", "safe_acosh": "acosh(a)", "safe_asin": "asin(a)", "safe_acos": "acos(a)",
        "safe_atanh": "atanh(a)", "atanh_clip": _CLIPPED_ATANH, "sqrtm sqrt_abs": "sqrt(abs(a))",
        "log_abs": "logm(a)", "log2_abs": "logm2(a)", "log10_abs": "logm10(a)",
        "log1p_abs": "log1p(abs(a))", "acosh_abs": "acosh(abs(a) + 1)",
    },
    {
        "plus": "a + b", "sub": "a - b", "mult": "a*b", "div": "a/b", "safe_pow": "a^b",
        "pow_abs": "abs(a)^b",
        "cond": "if(a > 0, b, 0)", "greater": "a > b", "less": "a < b", "greater_equal": "a >= b",
        "less_equal": "a <= b", "logical_or": "a > 0 or b > 0", "logical_and": "a > 0 and b > 0",
    },
    {"fma muladd": "a*b + c", "clamp": _CLAMPED},
)  # fmt: skip
PYSR_2022 = PYSR | _table({"atanh": _CLIPPED_ATANH})
PYSR_2021 = PYSR_2022 | _table({}, {"pow ^": "abs(a)^b"})
PYSR_2020 = PYSR_2022 | _table({}, {"pow ^": "spow(a, b)"})

GPLEARN = _table(
    {"log": "plog(a)", "inv": "pinv(a)", "sqrt": "sqrt(abs(a))", "neg": "-a", "sig": _LOGISTIC},
    {"add": "a + b", "sub": "a - b", "mul": "a*b", "div": "pdiv(a, b)"},
)
BINGO = _table({"log": "ln(abs(a))", "sqrt": "sqrt(abs(a))"})
HEURISTICLAB = _table(
    {"log": "ln(a)", "sqr": "a^2", "cube": "a^3", "cuberoot": "cbrt(a)", "not": "if(a > 0, -1, 1)"},
    {
        "pow ^": _whole_power, "root": _whole_root, "aq": "a/sqrt(1 + b^2)",
        "gt": "if(a > b, 1, -1)", "lt": "if(a < b, 1, -1)", "and": "if(a > 0 and b > 0, 1, -1)",
        "or": "if(a > 0 or b > 0, 1, -1)", "xor": "if((a > 0) != (b > 0), 1, -1)",
    },
    {"if": "if(a > 0, b, c)"},
) | {("mean", SEVERAL): _mean}  # fmt: skip
EUREQA = _table(
    {"gauss": "exp(-a^2)", "logistic": _LOGISTIC, "step": "a > 0"},
    {"add": "a + b", "sub": "a - b", "mul": "a*b", "div": "a/b"},
)

PYTHON = _table(
    {
        "fabs absolute": "abs(a)", "square": "a^2", "reciprocal": "1/a", "negative": "-a", "exp2": "2^a",
        "round rint around": _to_even, "trunc int fix": _TRUNCATED, "ceiling": "ceil(a)",
        "float float64": "a",
        "radians deg2rad": _TO_RADIANS, "degrees rad2deg": _TO_DEGREES, "expit": _LOGISTIC,
    },
    {
        "log": "ln(a)/ln(b)", "power float_power": "a^b", "maximum": "max(a, b)", "minimum": "min(a, b)",
        "add": "a + b", "subtract": "a - b", "multiply": "a*b", "divide true_divide rational": "a/b",
        "% remainder": "mod(a, b)", "fmod": _REMAINDER, "⌿ floor_divide": "floor(a/b)", "hypot": _HYPOT,
        "atan2 arctan2": _angle("a", "b"), "heaviside": "if(a == 0, b, a > 0)",
    },
    {"where": "if(a, b, c)", "clip": _CLAMPED},
)  # fmt: skip
MATLAB = _table(
    {**_IN_DEGREES, "fix": _TRUNCATED, "realsqrt sqrtm": "sqrt(a)", "reallog logm": "ln(a)", "pow2": "2^a"},
    {
        "power realpow": "a^b", "plus": "a + b", "minus": "a - b", "times": "a*b", "rdivide": "a/b",
        "nthroot": "if(mod(b, 2) == 1, spow(a, 1/b), a^(1/b))", "rem": _REMAINDER, "hypot": _HYPOT,
        "mod": "if(b == 0, a, mod(a, b))", "atan2": _angle("a", "b"),
    },
)  # fmt: skip
JULIA = _table(
    {
        **_IN_DEGREES, "abs2": "a^2", "inv": "1/a", "exp2": "2^a", "exp10": "10^a", "round": _to_even,
        "trunc": _TRUNCATED,
    },
    {
        "log": "ln(b)/ln(a)", "% rem": _REMAINDER, "⌿ div": "sign(a/b)*floor(abs(a/b))", "hypot": _HYPOT,
        "atan": _angle("a", "b"),
    },
    {"ifelse": "if(a, b, c)", "fma muladd": "a*b + c", "clamp": _CLAMPED},
)  # fmt: skip

# The German, French and Spanish names of the commonest functions follow the English ones.
EXCEL = _table(
    {
        "log": "log10(a)", "wurzel racine raiz": "sqrt(a)", "seno": "sin(a)", "int": "floor(a)",
        "trunc": _TRUNCATED, "radians": _TO_RADIANS, "degrees": _TO_DEGREES, "not": "not a",
    },
    {
        "log": "ln(a)/ln(b)", "power potenz puissance potencia": "a^b", "round": "round(a*10^b)/10^b",
        "atan2": _angle("b", "a"), "if wenn si": "if(a, b, 0)",
    },
    {"wenn si": "if(a, b, c)"},
) | {
    ("sum", SEVERAL): _joined("+"), ("product", SEVERAL): _joined("*"), ("average", SEVERAL): _mean,
    ("and", SEVERAL): _joined("and"), ("or", SEVERAL): _joined("or"),
}  # fmt: skip
VBA = _table(
    {
        "log": "ln(a)",
        "sqr": "sqrt(a)",
        "atn": "atan(a)",
        "int": "floor(a)",
        "fix": _TRUNCATED,
        "round": _to_even,
    },
    {},
    {"iif": "if(a, b, c)"},
)
ON_PAPER = _table({"lg": "log10(a)"})
LOG_TO_BASE_10 = ON_PAPER | _table({"log": "log10(a)"})
