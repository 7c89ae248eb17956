"""Runs of rows with figures in the same columns.

A run carries on past remarks and repeats of its header, and ends at a new header.
"""

import re
from functools import cached_property
from itertools import pairwise

from curvesieve.core.progress import Progress
from curvesieve.core.tables.aligned import align_heading
from curvesieve.core.tables.headings import REACH, find_heading
from curvesieve.core.tables.rows import DATE, FIGURES, NUMBER, TEXT, Row, plain_values, text_of

_LOOKAHEAD = 12
_SETTINGS = 40
_PAGE = re.compile(r"(?i)\W*(?:page|seite|página)\b.*|.*\b(?:page|seite) \d+.{0,10}")


class Run:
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


def grow(rows: list[Row], start: int, progress: Progress) -> tuple[Run, int, bool]:
    """The run that begins at `start`, the index after it, and whether the next run is more of the same."""
    run = Run(rows[start], rows[max(0, start - _SETTINGS) : start])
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
