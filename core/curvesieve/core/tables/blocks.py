"""Finding the tables among the rows of a file or sheet.

Lists of settings and sentences form runs of rows as tables do, and are told apart by their shape.
"""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from curvesieve.core.progress import Progress
from curvesieve.core.tables.headings import REACH, Heading, find_heading, holds_units, numbers_replicates
from curvesieve.core.tables.rows import EMPTY, FIGURES, MISSING, NUMBER, TEXT, Row, text_of
from curvesieve.core.tables.runs import Run, grow

_SAMPLE = 50


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of data that belong together, under their heading."""

    rows: list[Row]
    heading: Heading
    above: list[Row] = field(default_factory=list)
    """The last few rows before the data."""
    columns: range | None = None
    """Its columns, if it shares its rows with another table."""
    continues: bool = False
    """Whether it is more of the block before, after empty lines or the same settings, and the same header."""

    @cached_property
    def usual_kinds(self) -> str:
        """The commonest kind of cell in each column."""
        sample = self.rows[:: max(1, len(self.rows) // _SAMPLE)]
        width = max(len(row.kinds) for row in sample)
        kinds = [row.kinds.replace(MISSING, NUMBER).ljust(width) for row in sample]
        return "".join(max(dict.fromkeys(column), key=column.count) for column in zip(*kinds, strict=True))

    @property
    def key(self) -> int:
        """The first column that is usually filled."""
        return len(self.usual_kinds) - len(self.usual_kinds.lstrip())

    @property
    def labelled(self) -> bool:
        """Whether the rows start with a label rather than a figure."""
        return self.usual_kinds.lstrip()[:1] == TEXT

    @property
    def figure_columns(self) -> int:
        return sum(kind in FIGURES for kind in self.usual_kinds)

    @property
    def count(self) -> int:
        return sum(row.count for row in self.rows)

    @property
    def size(self) -> int:
        return self.count * max(1, self.figure_columns)

    @property
    def is_prose(self) -> bool:
        """Whether these are sentences with a number here and there, cut at their blanks."""
        if not self.rows[0].line:
            return False
        sample = self.rows[:_SAMPLE]
        words = sum(len(row.cells if "  " in row.line.strip() else row.line.split()) for row in sample)
        alike = sum(row.kinds == self.usual_kinds.rstrip() for row in sample)
        values = sum(row.pattern.figures.bit_count() for row in sample)
        values += sum(row.pattern.missing.bit_count() for row in sample) if self.heading.names else 0
        mostly_words = 2 * values < words
        return mostly_words and (2 * alike <= len(sample) or (self.figure_columns < 2 and self.count < 10))

    @cached_property
    def convincing(self) -> bool:
        """Whether this is a table rather than a list of settings or a few stray numbers."""
        if self.is_prose:
            return False
        if not self.labelled:
            return self.count >= 2 if self.heading.names else self.count >= 3 and self.figure_columns >= 2
        labels = (text_of(cell) for row in self.rows[:_SAMPLE] for cell in row.cells[self.key : self.key + 2])
        if sum(label.endswith((":", "=")) for label in labels) * 2 >= min(len(self.rows), _SAMPLE):
            return False
        if self.heading.names and self.count >= 3 and self.figure_columns >= 2:
            return True
        alike = sum(row.count for row in self.rows if row.kinds == self.usual_kinds.rstrip())
        return alike >= 0.8 * self.count >= (8 if self.heading.names else 40)


def _block(run: Run, continues: bool) -> Block:
    rows, above = run.rows, run.above
    if len(rows) > 2 and above and numbers_replicates(rows[0], Block(rows[1:], Heading()).key):
        rows, above = rows[1:], [*above, rows[0]]
    # Rows without a figure may open the data as well as lie within it.
    while len(above) > 1 and above[-1].pattern.missing and run.is_row_without_values(above[-1]):
        if above[-1].pattern.texts & run.figures or (holds_units(above[-1]) and not run.labelled):
            break
        rows, above = [above[-1], *rows], above[:-1]
    return Block(rows, find_heading(above, rows[:_SAMPLE]), above, continues=continues)


def _side_by_side(block: Block) -> list[Block]:
    """Split at empty columns, if the parts differ in length or repeat each other's names."""
    names = block.heading.names
    if names is None or EMPTY not in names.kinds.strip():
        return [block]
    used = names.pattern.filled
    for row in block.rows:
        used |= row.pattern.filled
    spans = [range(*match.span()) for match in re.finditer("1+", f"{used:b}"[::-1])]
    parts = [
        replace(
            block, columns=span, rows=[row for row in block.rows if row.kinds[span.start : span.stop].strip()]
        )
        for span in spans
    ]
    if any(len(span) < 2 or names.cell(span.start) == "" for span in spans) or not all(p.rows for p in parts):
        return [block]
    differ = len({part.rows[-1].end for part in parts}) > 1
    return parts if differ or len({names.cell(span.start) for span in spans}) < len(spans) else [block]


def find_blocks(rows: list[Row], progress: Progress, after: int = 0) -> list[Block]:
    """The tables that begin after the given line, in order. Doubtful ones count only if there is no other."""
    blocks: list[Block] = []
    index, continues = 0, False
    while index < len(rows):
        if rows[index].number <= after or not rows[index].pattern.figures:
            index += 1
            continue
        progress.check()
        run, index, continued = grow(rows, index, progress)
        blocks.append(_block(run, continues))
        continues = continued
    carried_on = {block for block, following in pairwise(blocks) if following.continues}
    sure = [block for block in blocks if block.convincing or block.continues or block in carried_on]
    if not sure:
        largest = max((block.size for block in blocks), default=0)
        sure = [block for block in blocks if 4 * block.size >= largest and _is_possible(block, len(rows))]
        sure = [block for block in sure if block.heading.names and not block.labelled] or sure
    sure = [block for block in sure if block in carried_on or block.continues or not _is_slight(block, rows)]
    if rows and rows[0].line and _is_by_chance(sure, rows):
        return []
    return [part for block in sure for part in _side_by_side(block)]


def _is_by_chance(blocks: list[Block], rows: list[Row]) -> bool:
    """In a long text with many numbers, a few lines here and there will look alike."""
    tidy = sum(row.count for block in blocks for row in block.rows if not row.pattern.texts)
    even = any(len({row.kinds for row in block.rows}) == 1 and block.count > 5 for block in blocks)
    return not even and 2 * tidy < sum(block.count for block in blocks) < len(rows) / 4


def _is_slight(block: Block, rows: list[Row]) -> bool:
    """Any text has a figure here and there. So few make a table only if they are laid out tidily."""
    figures = sum(row.pattern.figures.bit_count() for row in block.rows[:_SAMPLE])
    own = [*block.heading.rows, *block.rows]
    others = len(rows) - len(own)
    if figures > 4 or (figures > 1 and not others):
        return False
    even = len({len(row.cells) for row in own}) == 1 or (figures > 1 and not block.rows[0].pattern.texts)
    has_words = any(row.pattern.texts for row in block.rows)
    return not even or (others >= 2 * figures - 1 and (has_words or figures < 2))


def _is_possible(block: Block, rows: int) -> bool:
    if block.is_prose:
        return False
    if block.heading.names:
        return block.count >= 2 or rows <= REACH
    return 2 * block.figure_columns >= len(block.usual_kinds.strip()) > 0 and (block.count >= 2 or rows == 1)
