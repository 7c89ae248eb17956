"""Random formulas, and an evaluator that shares nothing with the real one."""

import math

import numpy as np

from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.tree import Call, Name, Number


def _truth(test):
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b))


def _choose(a, b, c):
    return np.where(np.isnan(a), np.nan, np.where(a != 0, b, c))


def _protected(guard, value, otherwise):
    return _choose(_truth(np.greater)(abs(guard), 0.001), value, otherwise)


# fmt: off
MEANINGS = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": _truth(np.power),
    "negate": np.negative, "ln": np.log, "min": np.minimum, "max": np.maximum, "if": _choose,
    "erf": np.vectorize(math.erf, otypes="d"), "erfc": np.vectorize(math.erfc, otypes="d"),
    "<": _truth(np.less), "<=": _truth(np.less_equal), "==": _truth(np.equal), "!=": _truth(np.not_equal),
    ">": _truth(np.greater), ">=": _truth(np.greater_equal),
    "and": lambda a, b: _choose(a, _choose(b, 1, 0), 0), "or": lambda a, b: _choose(a, 1, _choose(b, 1, 0)),
    "not": lambda a: _choose(a, 0, 1), "pi": lambda: np.pi, "e": lambda: np.e,
    "logm": lambda a: np.log(abs(a) + 1e-8), "logm2": lambda a: np.log2(abs(a) + 1e-8),
    "logm10": lambda a: np.log10(abs(a) + 1e-8),
    "pdiv": lambda a, b: _protected(b, a / b, 1), "pinv": lambda a: _protected(a, 1 / a, 0),
    "plog": lambda a: _protected(a, np.log(abs(a)), 0), "spow": lambda a, b: np.sign(a) * abs(a) ** b,
    "round": lambda a: np.trunc(a + np.copysign(0.5, a)), "cot": lambda a: 1 / np.tan(a),
    "sec": lambda a: 1 / np.cos(a), "csc": lambda a: 1 / np.sin(a), "coth": lambda a: 1 / np.tanh(a),
    "sech": lambda a: 1 / np.cosh(a), "csch": lambda a: 1 / np.sinh(a),
}
# fmt: on


def value(node, inputs):
    if isinstance(node, Number):
        return np.float64(node.value)
    if isinstance(node, Name):
        return inputs[node.name]
    function = MEANINGS.get(node.function) or getattr(np, node.function)
    with np.errstate(all="ignore"):
        return function(*(value(argument, inputs) for argument in node.arguments))


def random_tree(rng, depth, names=("x", "z"), functions=tuple(FUNCTIONS)):
    if depth == 0 or rng.random() < 0.15:
        if rng.random() < 0.6:
            return Name(str(rng.choice(names)))
        return Number(float(rng.choice([rng.normal(), rng.integers(-3, 5), rng.normal() * 1e-7])))
    name = str(rng.choice(functions if rng.random() < 0.4 else list("+-*/^")))
    return Call(
        name, tuple(random_tree(rng, depth - 1, names, functions) for _ in range(FUNCTIONS[name].arity))
    )
