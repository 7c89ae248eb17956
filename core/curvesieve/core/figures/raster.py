"""Lines and points drawn straight into pixels.

Qt strokes a wide, smooth line at a cost that grows with its length, and a wildly oscillating curve is
very long. Here the cost depends only on the pixels covered.
"""

import math

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Floats
from curvesieve.core.kernels import inlined, kernel, subkernel

Pixels = NDArray[np.uint32]
"""Premultiplied ARGB, indexed [x, y], so that the upright runs that make up a curve are contiguous."""
Placement = tuple[float, float, float, float]
"""x at the left edge, pixels per unit of x, y at the top edge, pixels per unit of y."""

_FINE = 3
"""Strips per pixel across, for smooth edges."""
_FAR = 1e7


@kernel
def draw_line(pixels: Pixels, x: Floats, y: Floats, place: Placement, colour: int, width: float) -> None:
    """Draw a line through points of rising x, broken at NaN: O(points + pixels covered).

    The graph of a function covers one upright interval in each thin strip. Those intervals are collected
    for each unbroken run, widened by a disc, and filled.
    """
    strips = pixels.shape[0] * _FINE
    spans = np.empty((2, strips))
    first, last = strips, -1
    before_u = before_v = math.nan
    for i in range(len(x) + 1):
        u = v = math.nan
        if i < len(x) and x[i] == x[i] and y[i] == y[i]:
            u = min(max((x[i] - place[0]) * place[1] * _FINE, -_FAR), _FAR)
            v = min(max((y[i] - place[2]) * place[3], -_FAR), _FAR)
        if v != v:
            if last >= first:
                _fill(pixels, spans, first, last, colour, width / 2)
            first, last = strips, -1
        elif u >= 0 and not before_u >= strips:
            if before_v != before_v:
                before_u, before_v = u, v
            slope = (v - before_v) / (u - before_u) if u > before_u else 0.0
            for strip in range(int(max(before_u, 0.0)), min(int(u), strips - 1) + 1):
                entry = before_v + slope * (strip - before_u) if strip > before_u else before_v
                leave = before_v + slope * (strip + 1 - before_u) if strip + 1 < u else v
                if strip > last:
                    spans[0, strip], spans[1, strip] = _FAR, -_FAR
                    first, last = min(first, strip), strip
                spans[0, strip] = min(spans[0, strip], entry, leave)
                spans[1, strip] = max(spans[1, strip], entry, leave)
        before_u, before_v = u, v


@subkernel
def _fill(pixels: Pixels, spans: Floats, first: int, last: int, colour: int, radius: float) -> None:
    reach = int(radius * _FINE - 0.5)
    height = pixels.shape[1]
    rim = np.empty(reach + 1)
    for k in range(reach + 1):
        rim[k] = math.sqrt(radius * radius - (k / _FINE) ** 2)
    edges = np.empty((2, _FINE))
    for column in range(max((first - reach) // _FINE, 0), min((last + reach) // _FINE + 1, pixels.shape[0])):
        top, bottom = _FAR, -_FAR
        for part in range(_FINE):
            strip, low, high = column * _FINE + part, _FAR, -_FAR
            for near in range(max(strip - reach, first), min(strip + reach, last) + 1):
                low = min(low, spans[0, near] - rim[abs(near - strip)])
                high = max(high, spans[1, near] + rim[abs(near - strip)])
            edges[0, part], edges[1, part] = low, high
            top, bottom = min(top, low), max(bottom, high)
        row, stop = int(max(top, 0.0)), int(min(bottom + 1, height))
        line = pixels[column]
        while row < stop:
            # Within one band between two edges every pixel is covered alike.
            cover, until = 0.0, stop
            for part in range(_FINE):
                cover += max(min(edges[1, part], row + 1.0) - max(edges[0, part], row), 0.0)
                for edge in (edges[0, part], edges[1, part]):
                    if edge > row:
                        until = min(until, max(int(edge), row + 1))
            _blend(line, row, until, colour, int(cover * (256 / _FINE) + 0.5))
            row = until


@inlined
def _blend(line: Pixels, start: int, stop: int, colour: int, cover: int) -> None:
    """Lay `cover` 256ths of an opaque colour over a run of pixels, two channels at a time."""
    mask, rest = np.uint32(0x00FF00FF), np.uint32(256 - cover)
    even, odd = np.uint32((colour & 0x00FF00FF) * cover), np.uint32((colour >> 8 & 0x00FF00FF) * cover)
    if cover == 256:
        for row in range(start, stop):
            line[np.uint64(row)] = colour
    elif cover:
        for row in range(start, stop):
            old = line[np.uint64(row)]
            low, high = np.uint32((old & mask) * rest + even), np.uint32((old >> 8 & mask) * rest + odd)
            line[np.uint64(row)] = (low >> 8 & mask) | (high & ~mask)


@kernel
def draw_dots(pixels: Pixels, x: Floats, y: Floats, place: Placement, colour: int, size: int) -> None:
    """Draw a square of `size` pixels at each point in view: O(points)."""
    for i in range(len(x)):
        u, v = (x[i] - place[0]) * place[1] - size / 2 + 0.5, (y[i] - place[2]) * place[3] - size / 2 + 0.5
        if 0 <= u < pixels.shape[0] - size + 1 and 0 <= v < pixels.shape[1] - size + 1:
            for column in range(int(u), int(u) + size):
                for row in range(int(v), int(v) + size):
                    pixels[np.uint64(column), np.uint64(row)] = colour


def prepare() -> None:
    """Load or compile the kernels, so that the first painting does not wait for that."""
    pixels, nothing = np.zeros((2, 2), np.uint32), np.zeros(0)
    draw_line(pixels, nothing, nothing, (0.0, 1.0, 0.0, 1.0), 0, 1.0)
    draw_dots(pixels, nothing, nothing, (0.0, 1.0, 0.0, 1.0), 0, 1)
