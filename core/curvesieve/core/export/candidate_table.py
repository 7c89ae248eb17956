"""The candidate table as cells and as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from curvesieve.core.analysis.fields import FIELDS, UNDEFINED, Cell, applicable, remarks, undefined_reasons
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.files import replacing


def candidate_cells(analysis: Analysis, rows: Sequence[Assessment] | None = None) -> list[list[Cell]]:
    """A header and a line per candidate, with every computed column, the grid and all remarks."""
    fields = applicable(FIELDS, analysis)
    grid = analysis.study.grid.description
    cells: list[list[Cell]] = [[*(field.title for field in fields), "Recommended", "Entropy grid", "Remarks"]]
    for row in analysis.candidates if rows is None else rows:
        said = " ".join(remarks(row) + undefined_reasons(row, analysis, fields))
        extras = (
            "yes" if row.name in analysis.recommended else "no",
            "its own points" if row.series else grid,
            said,
        )
        cells.append([*(field.value(row, analysis) for field in fields), *extras])
    return cells


def write_csv(path: str | Path, cells: Iterable[Sequence[Cell]]) -> None:
    """Numbers at full precision, in UTF-8 with the mark that makes Excel read it as such."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="", write_through=True)
        csv.writer(text).writerows([_csv_cell(cell) for cell in line] for line in cells)
        text.detach()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"  # A spreadsheet would run it as a formula.
    return UNDEFINED if isinstance(cell, float) and math.isnan(cell) else cell
