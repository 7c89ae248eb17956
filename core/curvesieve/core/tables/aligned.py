"""Text whose cells are set apart by blanks: fixed-width reports and plain lists of numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import TypeVar

from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.rows import DATE, FIGURES, TEXT, Row, kinds_of, make_row, text_of

Span = tuple[int, int]
Item = TypeVar("Item")

# In Fortran's columns a minus sign may take the only blank: `309.0-8.1037E+00`.
_TOUCHING = r"[-+]?\d*\.\d+(?:[EeD][-+]\d+)?(?=-\d?\.\d+[EeD][-+]\d)"
_WORD = re.compile(rf'"[^"]*"(?!\S)|{_TOUCHING}|[^ \t]+')
_PHRASE = re.compile(r'"[^"]*"(?!\S)|[^ \t]+(?: [^ \t]+)*')
_WORD_WITH_UNIT = re.compile(r'"[^"]*"(?!\S)|[^ \t]+(?: ?\([^()]*\)| ?\[[^][]*\]| / [^ \t]+)*(?!\S)')
_LEAD = re.compile(r"\s*(?:[#%!;]+|//|\w+:(?=\s))")
_FILLED = bytes(code != ord(" ") for code in range(256))
_NUMBERED = re.compile(r"(?i).*\b(?:run|rep|replicate|trial|measurement|sample|batch|test|no\.?)")


def _cells(line: str, spans: list[Span]) -> list[str]:
    return [line[start:end].strip().strip('"') for start, end in spans]


def _spans(pattern: re.Pattern[str], line: str) -> list[Span]:
    return [match.span() for match in pattern.finditer(line)]


def _cell_spans(line: str) -> list[Span]:
    """Words, except that in a line with figures the words of one label stay together."""
    spans = _spans(_WORD, line)
    words = _cells(line, spans)
    kinds = kinds_of(words)
    if TEXT not in kinds or not any(kind in FIGURES for kind in kinds):
        return spans
    joined = spans[:1]
    for index, (before, span) in enumerate(pairwise(spans)):
        numbered = words[index + 1].isdigit() and line[span[1] : span[1] + 2] == "  "
        one_label = kinds[index + 1] == TEXT or (numbered and _NUMBERED.fullmatch(words[index]))
        if kinds[index] == TEXT and one_label and line[before[1] : span[0]] == " " and line[span[0]] != '"':
            joined[-1] = (joined[-1][0], span[1])
        else:
            joined.append(span)
    return joined


def split_at_blanks(number: int, line: str) -> Row:
    """A first cut of one line, good enough for finding the table."""
    line = line.expandtabs()
    row = make_row(number, line.split(), line)
    is_plain = TEXT not in row.kinds and line.isascii()
    return row if is_plain else make_row(number, _cells(line, _cell_spans(line)), line)


def _extents(rows: list[Row]) -> list[Span]:
    """The stretches between the positions that are blank in every row."""
    used = 0
    for row in rows:
        line = row.line
        for label in map(text_of, row.cells) if TEXT in row.kinds or '"' in line else ():
            line = line.replace(label, "_" * len(label)) if " " in label else line
        used |= int.from_bytes(line.encode("ascii", "replace").translate(_FILLED), "little")
    return [
        match.span() for match in re.finditer(b"\1+", used.to_bytes(used.bit_length() // 8 + 1, "little"))
    ]


def align_rows(rows: list[Row], above: list[Row], progress: Progress) -> list[Row]:
    """The rows of one table with each cell in its column, also where some cells are left blank."""
    is_even = all(row.fold.is_even for row in rows if row.fold)
    words, usual = len(_WORD.findall(rows[0].line)), Counter(len(row.cells) for row in rows).most_common()
    is_named = any(len(row.cells) == words for row in above[-2:] if "  " not in row.line)
    if is_even and is_named and all(len(_WORD.findall(row.line)) == words for row in rows):
        return [row.with_cells(_cells(row.line, _spans(_WORD, row.line))) for row in _checked(rows, progress)]
    if is_even and len(usual) == 1:
        return rows
    extents = _extents(rows)
    if len(extents) < usual[0][0]:  # The cells are not lined up, so a position means nothing.
        return rows if is_even else align_rows(_unfolded(rows, progress), above, progress)
    aligned = []
    for row in _checked(rows, progress):
        fold = row.fold and row.fold.cut_at(extents)
        if row.fold and not fold:
            return align_rows(_unfolded(rows, progress), above, progress)
        aligned.append(replace(row, fold=fold).with_cells(_cells(row.line, extents)))
    return aligned


def _unfolded(rows: list[Row], progress: Progress) -> list[Row]:
    limits.check(sum(row.count for row in rows), limits.LOOSE_ROWS, "irregular lines")
    lines = (
        line
        for row in rows
        for line in [(row.number, row.line), *(row.fold.text_lines() if row.fold else ())]
    )
    return [split_at_blanks(*line) for line in _checked(lines, progress)]


def _checked(items: Iterable[Item], progress: Progress) -> Iterator[Item]:
    for item in items:
        progress.check()
        yield item


def align_heading(row: Row, data: list[Row]) -> Row:
    """A row above the data, cut to match its columns; a single cell if it does not match them."""
    width = max(len(each.cells) for each in data)
    lead = _LEAD.match(row.line)
    lines = [" " * lead.end() + row.line[lead.end() :], row.line] if lead else [row.line]
    if row.line.startswith('("') and row.line.endswith('")'):
        lines = [f" {row.line[1:-1]}"]
    stamp = data[0].kinds.find(DATE + DATE) + 1
    for line, pattern in product(lines, (_PHRASE, _WORD_WITH_UNIT, _WORD)):
        cells = _cells(line, _spans(pattern, line))
        if stamp and len(cells) == width - 1:
            cells.insert(stamp, "")  # One name covers a date and its time of day.
        if len(cells) == width:
            return row.with_cells(cells)
    line, extents = lines[0], _extents(data)
    phrases = _spans(_PHRASE, line)
    if len(extents) != width:
        return row.with_cells([line.strip()])
    placed: dict[int, Span] = {}
    for phrase in phrases:
        covered = sum(start < phrase[1] and phrase[0] < end for start, end in extents)
        words = [match.span() for match in _WORD_WITH_UNIT.finditer(line, *phrase)]
        for start, end in words if covered > 1 and len(phrases) > 1 else [phrase]:
            overlaps = [min(end, right) - max(start, left) for left, right in extents]
            column = overlaps.index(max(overlaps))
            placed[column] = (placed.get(column, (start, end))[0], end)
    return row.with_cells(_cells(line, [placed.get(column, (0, 0)) for column in range(width)]))
