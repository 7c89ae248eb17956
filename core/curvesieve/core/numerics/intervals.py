"""Interval arithmetic for every primitive, driven by the graphs in the table of functions.

Each operation takes bounds and gives `(low, high, flags)`. The bounds hold the true value wherever there is
one, and are never NaN. Without flags the operation is defined and continuous over all of its arguments.
An infinite bound alone is no flag: `1/(1 + exp(1000))` overflows on the way to a sound result.
"""

import math

import numpy as np

from curvesieve.core.formulas.functions import PRIMITIVES, Form
from curvesieve.core.kernels import subkernel
from curvesieve.core.numerics.dispatch import compute
from curvesieve.core.numerics.program import OPCODES
from curvesieve.core.numerics.rounding import library_down, product_down, quotient_down, sum_down

POLE = 1
"""May divide by zero, or meet a pole of a function."""
OUTSIDE = 2
"""May leave a function's domain."""
CLASH = 4
"""May meet 0/0, infinity minus infinity or the like, which has no value but may have a limit."""
STEP = 8
"""May jump."""
TYPED_STEP = 16
"""May jump, at an `if` that the user typed."""
EMPTY = 32
"""Has no value anywhere."""
OVERFLOW = 64
"""Has an infinite bound. Only a final result is given this flag."""
FLAGS = 127

Enclosure = tuple[float, float, int]

FORMS = np.array([function.graph.form for function in PRIMITIVES], np.int64)
_DOMAINS = np.array([function.graph.domain for function in PRIMITIVES], np.float64)
_IMAGES = np.array([function.graph.image for function in PRIMITIVES], np.float64)
_EXACT = np.array([function.graph.exact for function in PRIMITIVES])
_STEPPED = np.array([function.graph.stepped for function in PRIMITIVES])
_CRESTS = np.array([function.graph.crest for function in PRIMITIVES])
_FALLING, _VALLEY, _WAVE = int(Form.FALLING), int(Form.VALLEY), int(Form.WAVE)
_BRANCHES, _POWER = int(Form.BRANCHES), OPCODES["^"]
INF = math.inf


@subkernel
def value_of(opcode: int, a: float, b: float, c: float) -> float:
    """One value of a primitive."""
    return compute(opcode, a, b, c)


@subkernel
def add(a_low: float, a_high: float, b_low: float, b_high: float) -> Enclosure:
    clash = (a_high == INF and b_low == -INF) or (a_low == -INF and b_high == INF)
    return sum_down(a_low, b_low), -sum_down(-a_high, -b_high), CLASH * clash


@subkernel
def multiply(a_low: float, a_high: float, b_low: float, b_high: float) -> Enclosure:
    a_negative, b_negative = a_high <= 0.0, b_high <= 0.0
    if a_negative:
        a_low, a_high = -a_high, -a_low
    if b_negative:
        b_low, b_high = -b_high, -b_low
    high = -product_down(-a_high, b_high)
    if a_low > 0.0 and b_low > 0.0:
        low, clash = product_down(a_low, b_low), False
    else:
        low = min(0.0, min(product_down(a_low, b_high), product_down(a_high, b_low)))
        high = max(high, -product_down(-a_low, b_low))
        clash = (a_low <= 0.0 and max(b_high, -b_low) == INF) or (b_low <= 0.0 and max(a_high, -a_low) == INF)
    if a_negative != b_negative:
        low, high = -high, -low
    return low, high, CLASH * clash


@subkernel
def divide(a_low: float, a_high: float, b_low: float, b_high: float) -> Enclosure:
    if b_high <= 0.0 and b_low < 0.0:
        a_low, a_high, b_low, b_high = -a_high, -a_low, -b_high, -b_low
    flags = CLASH * (max(a_high, -a_low) == INF and b_high == INF)
    if b_low <= 0.0:
        flags |= POLE | CLASH * (a_low <= 0.0 <= a_high)
        if b_low < 0.0 and (a_low < 0.0 or a_high > 0.0):
            return -INF, INF, flags
    low = quotient_down(a_low, abs(b_high if a_low >= 0.0 else b_low))
    return low, -quotient_down(-a_high, abs(b_high if a_high <= 0.0 else b_low)), flags


@subkernel
def power(a_low: float, a_high: float, b_low: float, b_high: float) -> Enclosure:
    """A negative base needs an exponent that is one whole number."""
    if b_low == b_high and b_low == np.floor(b_low):
        return _whole_power(a_low, a_high, b_low)
    flags = OUTSIDE * (a_low < 0.0)
    if a_low < 0.0 and np.floor(b_high) >= b_low:
        return -INF, INF, flags | CLASH
    if a_high < 0.0:
        return -INF, INF, flags | EMPTY
    if a_low <= 0.0:
        a_low, a_high = 0.0, abs(a_high)
        flags |= POLE * (b_low < 0.0) | STEP * (b_low <= 0.0 <= b_high)
    low, high = INF, 0.0
    for corner in range(2 if b_low == b_high else 4):
        below, above = _power_at(a_high if corner & 1 else a_low, b_high if corner & 2 else b_low)
        low, high = min(low, below), max(high, above)
    return low, high, flags


@subkernel
def _whole_power(a_low: float, a_high: float, exponent: float) -> Enclosure:
    size = abs(exponent)
    if np.floor(size / 2.0) == size / 2.0:
        low = _power_at(max(0.0, max(a_low, -a_high)), size)[0]
        high = _power_at(max(a_high, -a_low), size)[1]
    else:
        below, above = _power_at(abs(a_low), size)
        low = below if a_low >= 0.0 else -above
        below, above = _power_at(abs(a_high), size)
        high = above if a_high >= 0.0 else -below
    flags = 0
    if exponent < 0.0:
        low, high, flags = divide(1.0, 1.0, low, high)
    return low, high, flags


@subkernel
def _power_at(base: float, exponent: float) -> tuple[float, float]:
    if exponent == 2.0:
        return product_down(base, base), -product_down(-base, base)
    value = value_of(int(np.int64(_POWER)), base, exponent, 0.0)
    if value < INF and (base == 0.0 or base == 1.0 or exponent == 0.0 or exponent == 1.0):
        return value, value
    return max(0.0, library_down(value)), -library_down(-value)


@subkernel
def from_graph(opcode: int, a_low: float, a_high: float, b_low: float, b_high: float) -> Enclosure:
    """Enclose a function that is monotone, a valley or periodic, from its values at the ends."""
    form, first, last = FORMS[opcode], _DOMAINS[opcode, 0], _DOMAINS[opcode, 1]
    flags = OUTSIDE * (a_low < first or a_high > last)
    if a_high < first or a_low > last:
        return -INF, INF, flags | EMPTY
    a_low, a_high = max(a_low, first), min(a_high, last)
    crest = trough = False
    if form == _VALLEY:
        a_low, a_high = max(0.0, max(a_low, -a_high)), max(a_high, -a_low)
    elif form == _FALLING:
        a_low, a_high = a_high, a_low
    elif _WAVE <= form <= _BRANCHES:
        # Count the half periods from a crest, generously enough to cover the rounding of pi.
        start, stop = (a_low - _CRESTS[opcode]) / math.pi, (a_high - _CRESTS[opcode]) / math.pi
        start, stop = np.ceil(start - (abs(start) + 1.0) * 6e-16), np.floor(stop + (abs(stop) + 1.0) * 6e-16)
        if start < stop or (start == stop and form == _BRANCHES):
            flags = POLE * (form == _BRANCHES) | CLASH * (max(a_high, -a_low) == INF)
            return _IMAGES[opcode, 0], _IMAGES[opcode, 1], flags
        crest = start == stop and np.floor(start / 2.0) == start / 2.0
        trough = start == stop and not crest
    low = value_of(opcode, a_low, b_low, 0.0)
    high = low if a_low == a_high and b_low == b_high else value_of(opcode, a_high, b_high, 0.0)
    if _EXACT[opcode]:
        return low, high, STEP * (_STEPPED[opcode] and low != high)
    if (low == -INF and a_low == first > -INF) or (high == INF and a_high == last < INF):
        flags |= POLE
    below, above = _below(a_low, low), -_below(a_high, -high)
    if form == _WAVE:
        below = -INF if trough else min(below, _below(a_high, high))
        above = INF if crest else max(above, -_below(a_low, -low))
    return max(below, _IMAGES[opcode, 0]), min(above, _IMAGES[opcode, 1]), flags


@subkernel
def _below(argument: float, value: float) -> float:
    """Values such as exp(0), ln(1) and sqrt(1) are not rounded."""
    exact = (argument == 0.0 or argument == 1.0) and (value == 0.0 or abs(value) == 1.0)
    return value if exact else library_down(value)
