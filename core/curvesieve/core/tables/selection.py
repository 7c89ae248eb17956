"""Choosing one block and its rows, from what was found and what the user said."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.tables.aligned import align_heading, align_rows
from curvesieve.core.tables.blocks import Block
from curvesieve.core.tables.column_cells import Body
from curvesieve.core.tables.footers import without_summaries
from curvesieve.core.tables.headings import Heading, find_heading, listed_names
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.rows import NUMBER, TEXT, Row, counts_up, make_row, text_of

_ROWS_LISTED = 100
_SETTINGS = 500


@dataclass(frozen=True)
class Selection:
    """The block to read, with only its rows of measurements."""

    block: Block
    numbers: range
    """Which blocks it was made of, from 1."""
    reasons: dict[int, str]
    """By line, why a row was left out."""


def select(
    rows: list[Row], blocks: list[Block], options: ReadOptions, place: str, progress: Progress
) -> Selection:
    """Apply the options, or choose the first table that is not dwarfed by another."""
    numbers = _choose(blocks, options)
    block = replace(
        blocks[numbers[0] - 1], rows=[row for number in numbers for row in blocks[number - 1].rows]
    )
    data, reasons = without_summaries(block)
    first, last = options.first_row or data[0].number, options.last_row or data[-1].end
    if options.last_row:
        beyond = [row for row in rows if data[-1].end < row.number <= last]
        data = data + [row for row in beyond if row.pattern.figures or row.number == last]
    data = [row for row in rows if first <= row.number < data[0].number] + data
    reasons |= dict.fromkeys(options.skip_rows, "as asked")
    unwanted = {options.header_row, options.units_row, *options.skip_rows}
    data = [row for row in data if first <= row.number <= last and row.number not in unwanted]
    if not data:
        raise InputError(f"No {place} of data is left between {place} {first} and {place} {last}.")
    above = [row for row in block.above if row.number < data[0].number]
    if data[0].line:
        data = align_rows(data, above, progress)
    heading = block.heading
    if data[0].line or len(above) < len(block.above):
        heading = find_heading(above, data[:50])
    if heading.names and above[-1].number > max(row.end for row in heading.rows):
        # A marker ends the settings. If those list the columns, the last of them is no header.
        preamble = [row for row in rows[:_SETTINGS] if row.number < data[0].number]
        if len(above[-1].kinds) == 1 and all(listed_names(preamble, len(block.usual_kinds))):
            heading = Heading()
    block = replace(block, rows=data, heading=_chosen_heading(heading, rows, data, options, place))
    if options.separator and block.heading.names:
        block = _match_widths(block, block.heading.names, options.separator, reasons)
    return Selection(block, numbers, reasons)


def _choose(blocks: list[Block], options: ReadOptions) -> range:
    if options.block:
        if options.block > len(blocks):
            raise InputError(f"There is no block {options.block}; {len(blocks)} found.")
        return range(options.block, options.block + 1)
    if start := options.first_row or options.header_row:
        first = next((n for n, block in enumerate(blocks) if block.rows[-1].end >= start), len(blocks) - 1)
    else:
        largest = max(block.size for block in blocks)
        first = next(n for n, block in enumerate(blocks) if 4 * block.size >= largest)
        while first and blocks[first].continues:
            first -= 1
    stop = first + 1
    while stop < len(blocks) and blocks[stop].continues and not blocks[stop].columns:
        stop += 1
    return range(first + 1, stop + 1)


def _chosen_heading(
    found: Heading, rows: list[Row], data: list[Row], options: ReadOptions, place: str
) -> Heading:
    def row_at(number: int) -> Row | None:
        row = next((row for row in rows if row.number == number), None) if number else None
        if number and row is None:
            raise InputError(f"{place.capitalize()} {number} is empty, so it cannot head the table.")
        return align_heading(row, data[:50]) if row and row.line else row

    if options.header_row is not None and options.header_row != (found.names.number if found.names else 0):
        below = found.units and 0 < options.header_row < found.units.number
        found = Heading(row_at(options.header_row), found.units if below else None)
    return found if options.units_row is None else replace(found, units=row_at(options.units_row))


def _match_widths(block: Block, names: Row, separator: str, reasons: dict[int, str]) -> Block:
    """Deal with rows that are longer than the header, whose values might land under the wrong names."""
    width = len(names.cells)
    wide = [row for row in block.rows if NUMBER in row.kinds[width:]]
    if not wide:
        return block
    lengths = Counter(len(row.kinds) for row in block.rows)
    labels = [row.cells[0] for row in block.rows[:50]]
    if set(lengths) == {width + 1} and (counts_up(labels) or block.usual_kinds[0] == TEXT):
        # R writes no name for its column of row labels.
        return replace(block, heading=replace(block.heading, names=names.with_cells(["", *names.cells])))
    if sum(row.count for row in wide) <= max(1, block.count // 20) and block.count > 5:
        reasons |= {row.number: "it has more cells than the header" for row in wide}
        return replace(block, rows=[row for row in block.rows if row.number not in reasons])
    if separator == "," and (len(lengths) > 1 or all(text_of(row.cells[width]).isdigit() for row in wide)):
        raise InputError(
            f"Line {wide[0].number} has {len(wide[0].cells)} cells, but the header has {width}. "
            "If commas stand within numbers, save the file with another separator; "
            "otherwise read it without a row of names (--header-row 0)."
        )
    return block


def note_skipped(rows: list[Row], selection: Selection, used: list[Row], body: Body, notes: Notes) -> None:
    """List every row that is neither heading nor data."""
    block = selection.block
    taken = {row.number for row in block.rows} | {line for row in used for line in (row.number, row.end)}
    left = [row for row in rows if row.number not in taken]
    first, last = block.rows[0].number, block.rows[-1].end
    top = min([first, *(row.number for row in used)])
    before = [row for row in left if row.number < top and row.number not in selection.reasons]
    after = [row for row in left if row.number > last and row.number not in selection.reasons]
    within = [row for row in left if top <= row.number <= last or row.number in selection.reasons]
    # Rows of data above a chosen first row are one stretch, like those below a chosen last row.
    early = [row for row in within if row.number < first and row.pattern.figures]
    early = [row for row in early if row.number not in selection.reasons]
    within = [row for row in within if not early or not early[0].number <= row.number < first]
    _note_stretch(before, "above the table", notes)
    _note_stretch(early, "before the first row of data", notes)
    names = block.heading.names or make_row(0, [])
    for row in within[:_ROWS_LISTED] if not block.columns else ():
        repeated = row.cells == names.cells
        reason = selection.reasons.get(row.number, "the header again" if repeated else "not a row of data")
        is_remark = row.number > first and any(map(str.isalnum, row.excerpt()))
        doubtful = not repeated and (is_remark or bool(row.pattern.figures))
        notes.add(
            f"{notes.at([row.number])} is skipped ({reason}): {quoted(row.excerpt(), 60)}.", doubtful=doubtful
        )
    if len(within) > _ROWS_LISTED and not block.columns:
        notes.add(f"Also skipped: {notes.at([row.number for row in within[_ROWS_LISTED:]])}.", doubtful=True)
    if last - first >= body.count:
        empty = np.ones(last - first + 1, bool)
        empty[body.lines - first] = False
        for row in rows:
            if first <= row.number <= last:
                empty[row.number - first : (row.number if row.fold else row.end) - first + 1] = False
        if empty.any():
            notes.add(f"Empty and skipped: {notes.at(np.flatnonzero(empty) + first)}.")
    _note_stretch(after, "below the table", notes)
    like_data = any(row.kinds == block.rows[0].kinds for row in before)
    notes.doubtful |= like_data or any(row.pattern.figures for row in after)


def _note_stretch(rows: list[Row], where: str, notes: Notes) -> None:
    if rows:
        first, last = rows[0].number, rows[-1].end
        span = (
            f"{notes.place} {first}, {where}, is"
            if first == last
            else f"{notes.place}s {first}–{last}, {where}, are"
        )
        notes.add(f"{span} skipped: {quoted(rows[0].excerpt(), 60)}{'…' * (len(rows) > 1) or '.'}")
