"""The candidate table as cells."""

from collections.abc import Sequence

from curvesieve.core.analysis.fields import FIELDS, Cell, Field, applicable, remarks, undefined_reasons
from curvesieve.core.analysis.results import Analysis, Assessment


def field_cells(analysis: Analysis, rows: Sequence[Assessment], fields: Sequence[Field]) -> list[list[Cell]]:
    """A header and a line per candidate, with just these columns."""
    header: list[Cell] = [field.title for field in fields]
    return [header, *([field.value(row, analysis) for field in fields] for row in rows)]


def candidate_cells(analysis: Analysis, rows: Sequence[Assessment] | None = None) -> list[list[Cell]]:
    """A header and a line per candidate, with every computed column, the grid and all remarks."""
    fields, rows = applicable(FIELDS, analysis), analysis.candidates if rows is None else rows
    grid = analysis.study.grid.description
    cells = field_cells(analysis, rows, fields)
    cells[0] += "Recommended", "Entropy grid", "Remarks"
    for row, line in zip(rows, cells[1:], strict=True):
        said = " ".join(remarks(row) + undefined_reasons(row, analysis, fields))
        line += (
            "yes" if row.name in analysis.recommended else "no",
            "its own points" if row.series else grid,
            said,
        )
    return cells
