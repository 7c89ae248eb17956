"""A formula as a picture."""

from functools import cache, lru_cache
from threading import Lock
from typing import Any

from curvesieve.core.formulas.latex import equation_terms, name_latex
from curvesieve.core.formulas.tree import Node, size

MAX_SIZE = 150
"""Larger formulas are unreadable when typeset, and slow to set."""

_one_at_a_time = Lock()


def typeset(response: str, tree: Node, colour: str, width: float, digits: int | None = 6) -> list[bytes]:
    """`response = formula` as lines of SVG, broken between terms to suit `width`; none if it is too large."""
    if size(tree) > MAX_SIZE:
        return []
    first, *terms = equation_terms(tree, digits)
    lines = [f"{name_latex(response)} = {first}"]
    for term in terms:
        if _set(f"{lines[-1]} {term}", colour)[1] <= width:
            lines[-1] += f" {term}"
        else:
            lines.append(rf"\quad {term}")
    return [_set(line, colour)[0] for line in lines]


@lru_cache(256)
def _set(latex: str, colour: str) -> tuple[bytes, float]:
    with _one_at_a_time:
        picture = _ziamath().Latex(latex, size=16, color=colour)
        return picture.svg().encode(), picture.getsize()[0]


@cache
def _ziamath() -> Any:
    """The library, which is slow to import, set up for our use."""
    import ziamath
    from ziamath.nodes.mrow import Mrow

    ziamath.config.svg2 = False  # Qt cannot draw SVG 2's shared symbols.
    measure = Mrow._get_height_nostretch

    def measure_once(row: Mrow, line: Any, **options: Any) -> tuple[float, float]:
        """Each row is set twice, first for the height of its brackets, so each level of nesting would double
        the time. Within such a first pass no bracket is stretched, and that height is not needed."""
        return (0.0, 0.0) if options.get("nostretch") else measure(row, line, **options)

    Mrow._get_height_nostretch = measure_once  # type: ignore[method-assign, assignment]
    return ziamath
