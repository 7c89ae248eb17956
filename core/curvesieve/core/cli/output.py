"""What a command prints."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from curvesieve.core.export.plain_text import printable


@dataclass(frozen=True)
class Output:
    """A command's result in both forms; only the one asked for is built."""

    json: Callable[[], dict[str, object]]
    text: Callable[[], str]


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Cells in aligned columns. Control characters in users' text never reach the terminal."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * min(width, 40) for width in widths])
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def strict_json(value: object) -> object:
    """The same data with None for every number that JSON cannot hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict_json(item) for item in value]
    return value
