"""Text whose cells are set apart by blanks: fixed-width reports and plain lists of numbers."""

import re
from collections import Counter
from itertools import pairwise, product

import numpy as np

from curvesieve.core.tables.rows import DATE, FIGURES, TEXT, Row, kind_of, make_row

Span = tuple[int, int]

# In Fortran's columns a minus sign may take the only blank: `309.0-8.1037E+00`.
_TOUCHING = r"[-+]?\d*\.\d+(?:[EeD][-+]\d+)?(?=-\d?\.\d+[EeD][-+]\d)"
_WORD = re.compile(rf'"[^"]*"(?!\S)|{_TOUCHING}|[^ \t]+')
_PHRASE = re.compile(r'"[^"]*"(?!\S)|[^ \t]+(?: [^ \t]+)*')
_WORD_WITH_UNIT = re.compile(r'"[^"]*"(?!\S)|[^ \t]+(?: ?\([^()]*\)| ?\[[^][]*\]| / [^ \t]+)*(?!\S)')
_LEAD = re.compile(r"\s*(?:[#%!;]+|//|\w+:(?=\s))")
_NUMBERED = re.compile(r"(?i).*\b(?:run|rep|replicate|trial|measurement|sample|batch|test|no\.?)")


def _cells(line: str, spans: list[Span]) -> list[str]:
    return [line[start:end].strip().strip('"') for start, end in spans]


def _spans(pattern: re.Pattern[str], line: str) -> list[Span]:
    return [match.span() for match in pattern.finditer(line)]


def _cell_spans(line: str) -> list[Span]:
    """Words, except that in a line with figures the words of one label stay together."""
    spans = _spans(_WORD, line)
    words = _cells(line, spans)
    kinds = "".join(map(kind_of, words))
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
    return make_row(number, _cells(line, _cell_spans(line)), line)


def _extents(rows: list[Row]) -> list[Span]:
    """The stretches between the positions that are blank in every row."""
    used = np.zeros(max(len(row.line) for row in rows) + 2, np.int8)
    for row in rows:
        for start, end in _cell_spans(row.line):
            used[start + 1 : end + 1] = 1
    edges = np.flatnonzero(np.diff(used)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def align_rows(rows: list[Row], above: list[Row]) -> list[Row]:
    """The rows of one table with each cell in its column, also where some cells are left blank."""
    words = {len(_WORD.findall(row.line)) for row in rows}
    if len(words) == 1 and any(len(row.cells) in words for row in above[-2:] if "  " not in row.line):
        return [row.with_cells(_cells(row.line, _spans(_WORD, row.line))) for row in rows]
    widths = Counter(len(row.cells) for row in rows)
    if len(widths) == 1:
        return rows
    extents = _extents(rows)
    if len(extents) < widths.most_common(1)[0][0]:
        return rows  # The cells are not lined up, so a position means nothing.
    rows = [row for lead in rows for row in _unfolded(lead, len(extents))]
    return [row.with_cells(_cells(row.line, extents)) for row in rows]


def _unfolded(row: Row, width: int) -> list[Row]:
    if not row.fold or row.fold.width == width:
        return [row]
    return [split_at_blanks(*line) for line in [(row.number, row.line), *row.fold.text_lines()]]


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
