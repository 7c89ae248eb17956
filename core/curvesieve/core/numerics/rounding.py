"""Arithmetic rounded downwards. Negating the operands and the result rounds upwards.

The error of each operation is found exactly, so an exact result stays exact: 1 - 1*1 is not below zero.
A result never crosses zero by rounding, and one that overflows upwards stays at the largest number.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from curvesieve.core.kernels import subkernel

LARGEST = sys.float_info.max
_ULP = 2.3e-16
_SMALLEST = 5e-324
_UNDERFLOWING = 1e-290
"""Below this the error of a product may itself be lost."""
_LIBRARY_ERROR = 8 * _ULP
"""Allowed for the C library's functions."""


def _fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(*[types.float64] * 3), generate


_multiply_add: Callable[[float, float, float], float] = intrinsic(_fused)


@subkernel
def sum_down(a: float, b: float) -> float:
    total = a + b
    part = total - a
    error = (a - (total - part)) + (b - part)
    return total - abs(total) * _ULP if error < 0.0 else min(total, LARGEST)


@subkernel
def product_down(a: float, b: float) -> float:
    """Zero times infinity is zero, since an infinite bound stands for a large number."""
    product = a * b
    if not abs(product) > _UNDERFLOWING:
        return 0.0 if a == 0.0 or b == 0.0 else _tiny_down(product)
    if product > LARGEST:
        return LARGEST
    return product - abs(product) * _ULP if _multiply_add(a, b, -product) < 0.0 else product


@subkernel
def quotient_down(a: float, b: float) -> float:
    """For a divisor that is not negative."""
    quotient = a / b
    if a == 0.0 or b > LARGEST:
        return 0.0
    if quotient > LARGEST:
        return LARGEST
    if min(abs(quotient), abs(a)) < _UNDERFLOWING:
        return _tiny_down(quotient)
    return quotient - abs(quotient) * _ULP if _multiply_add(-quotient, b, a) < 0.0 else quotient


@subkernel
def library_down(value: float) -> float:
    """A number below the true value of a function for which the C library gave `value`."""
    if value > LARGEST:
        return LARGEST * (1.0 - _LIBRARY_ERROR)
    if abs(value) < _UNDERFLOWING:
        return value - abs(value) * _LIBRARY_ERROR - 8 * _SMALLEST
    return value - abs(value) * _LIBRARY_ERROR


@subkernel
def _tiny_down(value: float) -> float:
    below = value - abs(value) * _ULP - _SMALLEST
    return max(below, 0.0) if math.copysign(1.0, value) > 0.0 else below
