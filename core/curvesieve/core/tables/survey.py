"""What a column holds and which decimal mark it uses, as a sample of its cells shows.

A column's own cells count first, then those of the other columns.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from curvesieve.core.tables.column_cells import ColumnCells
from curvesieve.core.tables.numbers import EITHER, read_number
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.rows import DATE, EMPTY, MISSING, NUMBER, TEXT, shapes_of, text_of


@dataclass(frozen=True)
class Survey:
    """The kind of a column's cells, and what its numbers say about the decimal mark."""

    kind: str
    marks: frozenset[str]
    """The decimal marks that some cell proves."""
    open_cell: tuple[int, str] | None
    """The place and text of the first cell that leaves the mark open."""
    has_whole_hundreds: bool


def survey_columns(columns: list[ColumnCells], missing: set[str]) -> dict[ColumnCells, Survey]:
    """Look at the loose cells, and into the folds where those settle nothing. `missing` are further words."""
    marked = any(fold.page.may_hold_marks for cells in columns[:1] for _, fold in cells.body.folds)
    unsettled = (EMPTY, NUMBER) if marked else (EMPTY,)
    surveys = {cells: _survey(cells, missing, with_folds=False) for cells in columns}
    for cells, survey in surveys.items():
        if cells.body.folds and survey.kind in unsettled and not survey.marks:
            surveys[cells] = _survey(cells, missing, with_folds=True)
    return surveys


def _survey(column: ColumnCells, missing: set[str], *, with_folds: bool) -> Survey:
    column.body.progress.check()
    places, cells, kinds = column.sample(with_folds=with_folds)
    words = [text_of(cell) for cell in compress(cells, map(TEXT.__eq__, kinds))] if TEXT in kinds else []
    words = [word for word in words if word.casefold() not in missing] if missing else words
    kind = _column_kind(kinds.count(NUMBER), kinds.count(DATE), words)
    if kind == EMPTY and (MISSING in kinds or TEXT in kinds):
        kind = NUMBER
    written = [cell for cell in cells if isinstance(cell, str)] if kind == NUMBER else []
    shapes = shapes_of(written)
    marks = {shape: _mark_of(shape) for shape in dict.fromkeys(shapes)}
    either = next((written[shapes.index(shape)] for shape, mark in marks.items() if mark == EITHER), None)
    return Survey(
        kind,
        frozenset(marks.values()) - {"", EITHER},
        (int(places[cells.index(either)]), either) if either else None,
        any(len(shape) in (2, 3) and shape.isdigit() for shape in marks),
    )


@lru_cache(maxsize=4096)
def _mark_of(shape: str) -> str:
    return number.mark if (number := read_number(shape)) else ""


def _column_kind(numbers: int, dates: int, words: list[str]) -> str:
    """Figures with a few words among them are figures; labels of which some are numbers are text."""
    figures = max(numbers, dates)
    if not figures:
        return TEXT if words else EMPTY
    few_words = len(words) <= figures or (figures >= 3 and len(set(words)) <= 2)
    if few_words and sum(any(map(str.isdigit, word)) for word in words) <= max(1, figures // 4):
        return NUMBER if numbers >= dates else DATE
    return TEXT


def decimal_mark(survey: Survey, proven: set[str], options: ReadOptions) -> str | None:
    """The mark for the cells that leave it open, given those `proven` in any column; None if it is unsettled."""
    if chosen := options.decimal or {".": ",", ",": "."}.get(options.thousands or ""):
        return chosen
    if len(marks := survey.marks or proven) == 1:
        return min(marks)
    if not survey.open_cell:
        return "."
    written = "," if "," in survey.open_cell[1] else "."
    if options.thousands is not None:
        return written
    # 1.234 is taken at face value unless something hints at a country that groups digits with points.
    hinted = marks or options.separator == ";" or (survey.has_whole_hundreds and options.separator != ",")
    return "." if written == "." and not hinted else None
