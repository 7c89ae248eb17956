"""What the formats of a sheet add to its values. Rows and columns count from 1."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from curvesieve.core.tables.rows import NUMBER, Cell, Row

_BUILT_IN_PERCENTAGES = (9, 10)
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')


@dataclass(frozen=True)
class Formats:
    """The cells that do not show just what they store."""

    percentages: dict[int, list[int]] = field(default_factory=dict)
    """By row, the columns of the cells that are formatted as percentages."""
    merges: dict[int, dict[int, int]] = field(default_factory=dict)
    """By row and column of a merged cell, the last row that it covers."""


def percentage_formats(custom: Iterable[tuple[int, str]]) -> set[int]:
    """The numbers of Excel's formats for percentages, given the number and code of each custom one."""
    return {*_BUILT_IN_PERCENTAGES, *(number for number, code in custom if "%" in _LITERALS.sub("", code))}


def with_merged_cells(rows: Iterable[Row], formats: Formats) -> Iterator[Row]:
    """A cell that is merged down rows of numbers, as a setting beside its replicates, belongs to each."""
    spanning: dict[int, tuple[Cell, int]] = {}
    for row in rows:
        if (spanning or row.number in formats.merges) and NUMBER in row.kinds:
            spanning = {column: span for column, span in spanning.items() if span[1] >= row.number}
            cells = [*row.cells, *[""] * (max(spanning, default=0) - len(row.cells))]
            for column, (cell, _) in spanning.items():
                cells[column - 1] = cell
            for column, last in formats.merges.get(row.number, {}).items():
                if row.cell(column - 1) != "":
                    spanning[column] = row.cell(column - 1), last
            row = row.with_cells(cells)
        yield row
