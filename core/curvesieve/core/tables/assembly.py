"""The chosen rows become named columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from curvesieve.core.progress import Progress
from curvesieve.core.tables.building import Draft
from curvesieve.core.tables.column_cells import Body, ColumnCells
from curvesieve.core.tables.columns import ColumnReader, Question
from curvesieve.core.tables.headings import UNITS_LABEL, headers
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reshaping import fill_settings, is_sideways, stack_replicates, turn
from curvesieve.core.tables.rows import NUMBER, Row, text_of
from curvesieve.core.tables.selection import Selection, note_skipped
from curvesieve.core.tables.units import bare_unit

_CAPTION = re.compile(r"(?i)^tab(?:le|elle|\.) ?\d+[.:]? *")
_LONGEST_NAME = 30


@dataclass(frozen=True)
class Assembly:
    """The columns, and the options that would have said what was found out."""

    drafts: list[Draft]
    found: ReadOptions
    questions: tuple[Question, ...]


def assemble(
    rows: list[Row], selection: Selection, options: ReadOptions, notes: Notes, progress: Progress
) -> Assembly:
    """Read the selected block. `options.separator` is the one in use, or None in a workbook."""
    block, heading = selection.block, selection.block.heading
    body = Body(block.rows, progress)
    width = max(body.width, len(heading.names.kinds) if heading.names else 0)
    names, grouped = headers(heading, [row for row in rows if row.number < block.rows[0].number], width)
    units = [bare_unit(text_of(heading.units.cell(i))) if heading.units else "" for i in range(width)]
    units = ["" if UNITS_LABEL.fullmatch(unit) else unit for unit in units]
    used = heading.rows + ([heading.groups] if grouped and heading.groups else [])
    note_skipped(rows, selection, used, body, notes)
    sideways = options.orientation == "sideways" or (options.orientation is None and is_sideways(block))
    title = (
        _titles([heading.groups, heading.names]).get(heading.names.number, "")
        if heading.groups and heading.names
        else ""
    )
    if sideways:
        names, turned = turn(heading.rows + block.rows, _titles(rows))
        title = ""
        body, units = Body(turned, progress), [""] * len(names)
        notes.add("The table lies sideways: each of its rows is read as a column.", doubtful=True)
        notes.place = "column"
    elif not heading.names:
        listed = "they are taken from the lines above" if any(names) else "the columns are numbered"
        notes.add(f"There is no row of names, so {listed}.", doubtful=True)
    elif 2 * heading.names.kinds.count(NUMBER) >= len(heading.names.kinds) and not grouped:
        notes.add(
            "The names are numbers. If they are values, read the table sideways (--orientation).",
            doubtful=True,
        )
    indexes = block.columns if block.columns and not sideways else range(len(names))
    columns = [ColumnCells(body, index) for index in indexes]
    reader = ColumnReader(columns, options, notes)
    stated = heading.names.cell if heading.names and not sideways else names.__getitem__
    columns = [cells for cells in columns if stated(cells.index) != "" or not reader.is_empty(cells)]
    drafts = []
    for number, cells in enumerate(columns, 1):
        progress.report(0.9 + 0.1 * (number - 1) / len(columns), "Reading columns")
        drafts.append(reader.read(cells, names[cells.index] or f"column {number}", units[cells.index]))
    drafts = _with_neighbours(drafts, [bool(names[cells.index]) for cells in columns], notes)
    stacked = drafts
    if options.replicates != "keep":
        asked = options.replicates == "stack"
        stacked = stack_replicates(
            fill_settings(drafts, columns[0].loose, notes), asked, sideways, title, notes
        )
    found = replace(
        options,
        decimal=next((mark for mark, _ in reader.decimals.most_common()), options.decimal),
        date_order=reader.date_order,
        header_row=heading.names.number if heading.names else 0,
        units_row=heading.units.number if heading.units else 0,
        first_row=block.rows[0].number,
        last_row=block.rows[-1].end,
        orientation="sideways" if sideways else "upright",
        replicates="keep" if stacked is drafts else "stack",
        thousands=None,
    )
    thousands = reader.thousands if reader.thousands != found.decimal else ""
    return Assembly(stacked, replace(found, thousands=thousands), tuple(reader.questions))


def _titles(rows: list[Row]) -> dict[int, str]:
    """By line, the short text just above a row, which names its values where no header does."""
    titles = {}
    for above, row in pairwise(rows):
        texts = [text_of(cell) for cell in above.cells if cell != ""]
        title = _CAPTION.sub("", above.excerpt() if above.line else texts[-1])
        if (
            len(title) <= _LONGEST_NAME
            and len(above.kinds.replace(" ", "")) < len(row.kinds)
            and above.pattern.figures.bit_count() <= bool(above.line)
        ):
            titles[row.number] = title
    return titles


def _days_with_clocks(drafts: list[Draft]) -> Iterator[tuple[int, int]]:
    """Each column of whole days with the times of day after it or, failing that, before it."""
    dates = {index: draft.values for index, draft in enumerate(drafts) if draft.kind == "datetime"}
    clocks = {index for index, values in dates.items() if not (values > 1).any()}
    for index, values in dates.items():
        beside = next((other for other in (index + 1, index - 1) if other in clocks), None)
        if beside is not None and index not in clocks and not ((values % 1 > 0) | (values < 366)).any():
            clocks.remove(beside)
            yield index, beside


def _with_neighbours(drafts: list[Draft], named: list[bool], notes: Notes) -> list[Draft]:
    """Complete each column with its neighbour: a date with its time of day, a value with its unit."""
    completed = dict(enumerate(drafts))
    for at, beside in _days_with_clocks(drafts):
        day, clock = drafts[at], drafts[beside]
        completed[at] = replace(day, values=day.values + np.nan_to_num(clock.values))
        if named[at] and not named[beside]:
            del completed[beside]
        else:
            notes.add(f"Column {quoted(day.header)} includes the time of day from {quoted(clock.header)}.")
    for index, (left, right) in enumerate(pairwise(drafts)):
        if left.kind == "number" and right.kind == "text" and UNITS_LABEL.fullmatch(right.header):
            units = [unit for unit in dict.fromkeys(right.values) if unit]
            if len(units) == 1:
                completed[index] = replace(left, unit=left.unit or units[0])
            elif units:
                listed = ", ".join(map(quoted, units[:5]))
                notes.add(
                    f"Column {quoted(left.header)} mixes units ({listed}); none is converted.", doubtful=True
                )
    return list(completed.values())
