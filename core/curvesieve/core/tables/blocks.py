"""Finding the tables among the rows of a file or sheet.

A table is a run of rows with figures in the same columns. It carries on past remarks and repeats of its
header, and ends at a new header. Lists of settings form runs too, and are told apart by their shape.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from curvesieve.core.progress import Progress
from curvesieve.core.tables.aligned import align_heading
from curvesieve.core.tables.headings import REACH, Heading, find_heading, holds_units, numbers_replicates
from curvesieve.core.tables.rows import (
    DATE,
    EMPTY,
    FIGURES,
    MISSING,
    NUMBER,
    TEXT,
    Row,
    plain_values,
    text_of,
)

_LOOKAHEAD = 12
_SAMPLE = 50
_SETTINGS = 40
_PAGE = re.compile(r"(?i)\W*(?:page|seite|página)\b.*|.*\b(?:page|seite) \d+.{0,10}")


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
        return "".join(Counter(column).most_common(1)[0][0] for column in zip(*kinds, strict=True))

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
        mostly_words = 2 * sum(row.pattern.figures.bit_count() for row in sample) < words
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


class _Run:
    """A block while it grows."""

    def __init__(self, first: Row, preamble: list[Row]) -> None:
        above = preamble[-REACH:]
        self.preamble = preamble
        self.rows = [first]
        self.kinds = {first.kinds}
        self.above = above
        self.heading = find_heading(above, [first])
        self.figures = first.pattern.figures
        self.key = len(first.kinds) - len(first.kinds.lstrip())
        self.labelled = first.kind(self.key) == TEXT
        self.width = max(len(row.kinds) for row in [first, *self.heading.rows])
        self.repeatable = {row.cells for row in above if not row.pattern.figures | row.pattern.missing}
        self.repeatable |= {
            row.cells for row in above for own in self.heading.rows if own.number == row.number
        }

    @cached_property
    def _labels(self) -> set[str]:
        return {_label(row) for row in self.preamble if row.kinds.lstrip()[0] == TEXT}

    def restates_setting(self, row: Row) -> bool:
        """Whether the row starts as one above the table does, as when each segment of a log has a preamble."""
        return _label(row) in self._labels

    def counts_on(self, row: Row) -> bool:
        """Whether the first column rises up to the end of the run, and on into this row."""
        keys = plain_values(each.cell(self.key) for each in [*self.rows[-3:], row])
        return len(keys) > 1 and row.kind(self.key) == NUMBER and all(a < b for a, b in pairwise(keys))

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self.kinds.add(row.kinds)
        self.figures |= row.pattern.figures & ~self.rows[0].pattern.texts

    def fits(self, row: Row) -> bool:
        """Whether the row has its figures where the run has them."""
        last = self.rows[-1]
        if row.kinds == last.kinds and row.pattern.figures:
            return True
        figures, texts, _ = row.pattern
        agree, clash = (figures & self.figures).bit_count(), (texts & self.figures).bit_count()
        apart = row.number > last.end + 1
        if row.kind(0) == TEXT and not self.labelled and text_of(row.cells[0]).startswith(("#", "//")):
            return False  # The row is commented out.
        if self.heading.names and not self.labelled and row.kind(0) == TEXT and self.restates_setting(row):
            return False
        if figures >> self.width and (apart or self.labelled) and not (row.line and self.heading.names):
            return False
        if not agree:
            named = self.heading.names and not figures & ~self.heading.names.pattern.filled
            return bool(
                figures
                and named
                and not apart
                and not clash
                and (row.kind(self.key) == TEXT) == self.labelled
            )
        if self.labelled:
            if row.kind(self.key) in FIGURES and not row.line and (apart or not self.heading.names):
                return False
            return agree >= clash if self.heading.names else not clash and row.kind(self.key) not in FIGURES
        if row.kind(self.key) == TEXT:
            return row.cells not in self.repeatable and 2 * agree >= max(
                self.figures.bit_count() - 1, 2 * clash - 2
            )
        if agree == 1 and 2 * len(row.cells) < len(last.cells) and not row.line:
            return False
        words = {cell for cell, kind in zip(row.cells, row.kinds, strict=False) if kind == TEXT}
        return agree >= clash or (
            len(row.cells) == len(last.cells) and (len(words) == 1 or DATE in row.kinds)
        )

    def is_new_header(self, row: Row, before: Row, following: Row) -> bool:
        """Whether a row that does not fit names the columns of the rows after it."""
        if row.line:
            row = align_heading(row, [following])
        named = row.pattern.texts & following.pattern.figures
        if 2 * named.bit_count() <= following.pattern.figures.bit_count():
            return False
        if not self.heading.names or len(row.kinds) > self.width:
            return True
        if row.number > before.end + 1 or not (before is self.rows[-1] or self.is_row_without_values(before)):
            return len(set(row.cells) - {""}) >= min(2, self.width)
        if self.labelled:
            return following.kind(self.key) in FIGURES
        return len({cell for column, cell in enumerate(row.cells) if named >> column & 1}) > 1

    def is_row_without_values(self, row: Row) -> bool:
        """A row such as `batch 7, n.d., n.d.`, which is data although it has no figure."""
        _, texts, missing = row.pattern
        if row.cells in self.repeatable or len(row.cells) != len(self.rows[-1].cells):
            return False
        if not texts:
            return any(map(str.isalpha, row.excerpt()))  # NaN throughout is a row, but dashes are a rule.
        return self.width == 1 or bool(texts & ~self.figures and (missing | texts) & self.figures)


def _grow(rows: list[Row], start: int, progress: Progress) -> tuple[_Run, int, bool]:
    """The run that begins at `start`, the index after it, and whether the next run is more of the same."""
    run = _Run(rows[start], rows[max(0, start - _SETTINGS) : start])
    end = index = start + 1
    misfits = 0
    while index < len(rows) and misfits < _LOOKAHEAD:
        row = rows[index]
        index += 1
        if index % 4096 == 0:
            progress.check()
        # Past rows with other figures, only a row like an earlier one shows that the same table goes on.
        familiar = row.kinds in run.kinds or row.pattern.figures == run.figures or row.fold
        if not run.fits(row) or (misfits and not familiar):
            misfits += bool(row.pattern.figures)
            continue
        if gap := rows[end : index - 1]:
            fresh = [each for each in gap if each.cells not in run.repeatable and each.pattern.texts]
            if run.heading.names and any(_repeats(each, run.heading.names) for each in gap):
                if any(not _PAGE.fullmatch(each.excerpt(200)) for each in fresh):
                    # A title alone, such as `T = 350 K`, heads another experiment.
                    if len(fresh) > 2 and run.counts_on(row) and all(map(run.restates_setting, fresh)):
                        return run, index - 1, True
                    break
                if gap[0].number > run.rows[-1].end + 1 and not fresh:
                    return run, index - 1, True
            elif any(
                run.is_new_header(each, before, row)
                for before, each in zip(rows[end - 1 : index], gap, strict=False)
            ):
                break
            run.rows += [each for each in gap if run.is_row_without_values(each)]
        run.add(row)
        end, misfits = index, 0
    while end < len(rows) and rows[end].pattern.missing and rows[end].number == run.rows[-1].end + 1:
        if not run.is_row_without_values(rows[end]):
            break
        run.rows.append(rows[end])
        end += 1
    return run, end, False


def _label(row: Row) -> str:
    """The first filled cell, with all its numbers alike."""
    return re.sub(r"\d+", "0", next(text_of(cell) for cell in row.cells if cell != ""))


def _repeats(row: Row, names: Row) -> bool:
    return row.line.split() == names.line.split() if row.line else row.cells == names.cells


def _block(run: _Run, continues: bool) -> Block:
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
        run, index, continued = _grow(rows, index, progress)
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
