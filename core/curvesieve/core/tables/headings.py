"""The rows above the data that name the columns and give their units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from curvesieve.core.tables.aligned import align_heading
from curvesieve.core.tables.rows import FIGURES, NUMBER, TEXT, Row, counts_up, text_of
from curvesieve.core.tables.units import bare_unit, is_unit

REACH = 8
"""How many rows above the data a heading may begin."""

_COMMENT = re.compile(r"^(?:#+|//|[%!]+(?=[^\W\d]))\s*(?=[^\W\d])")
_DESCRIPTION_LABEL = re.compile(r"(?i)(?:description|descriptor|beschreibung):?")
UNITS_LABEL = re.compile(r"(?i)(?:(?:eng\.? ?)?units?|uom|einheit|unité):?")
_NUMBERED_KEY = re.compile(r"(.*?)(\d+)\W*")
REPLICATE = r"(?:run|rep(?:licate|eat|etition)?|trial|measurement|meas|messung|versuch|essai|wdh)s?\.?"


@dataclass(frozen=True)
class Heading:
    """The rows that head a table; any of them may be absent."""

    names: Row | None = None
    units: Row | None = None
    groups: Row | None = None
    """The row above the names: a title, or labels that span several columns."""

    @property
    def rows(self) -> list[Row]:
        return [row for row in (self.names, self.units) if row]


def _texts(row: Row) -> list[str]:
    return [text_of(cell) for cell in row.cells if cell != ""]


def holds_units(row: Row) -> bool:
    """Whether most of the filled cells are units; half will do unless they are single letters."""
    texts = _texts(row)
    if texts and UNITS_LABEL.fullmatch(texts[0]) and any(map(is_unit, texts[1:])):
        return True
    known = sum(is_unit(text) or (bare_unit(text) != text and not text[1:-1].isdigit()) for text in texts)
    return 2 * known + _has_odd_units(row) > len(texts)


def find_heading(above: list[Row], data: list[Row]) -> Heading:
    """Choose among the rows just above the data, which is given by a few of its rows.

    Going up, past markers and rules, rows are collected while they cover the columns of the data.
    The names are the fullest and most varied of them that are not units.
    """
    columns = figures = 0
    for row in data:
        columns, figures = columns | row.pattern.filled, figures | row.pattern.figures
    key = (columns & -columns).bit_length() - 1
    rows = [align_heading(row, data) if row.line else _spread(row, columns) for row in above[-REACH:]]
    stack: list[Row] = []
    markers = 0
    for index, row in reversed(list(enumerate(rows))):
        pattern = row.pattern
        covered = (pattern.filled & columns).bit_count()
        is_setting = text_of(row.cell(0)).endswith((":", "=")) and covered <= 2
        covers = 2 * covered >= columns.bit_count() and covered >= min(2, columns.bit_count())
        if not pattern.texts | pattern.figures and not any(map(str.isalpha, row.excerpt())):
            continue
        if pattern.figures and 2 * pattern.figures.bit_count() >= covered:
            numbered = not any(map(_names_something, stack)) and _has_numbers_for_names(row, data[0], key)
            if numbered and covers and not is_setting:
                stack.append(row)
            break
        # Most columns may have no unit, so a sparse row counts if the only full one stands right above it.
        wedged = stack and rows[index - 1].end + 1 == row.number and _names_all(rows[index - 1], columns)
        covers |= bool(wedged) and covered > 1 and not any(_names_all(each, columns) for each in stack)
        if holds_units(row) or (covers and not is_setting and pattern.filled & figures):
            stack.append(row)
        elif any(map(_names_something, stack)) or pattern.filled.bit_count() > 1 or markers == 2:
            break
        else:
            markers += 1
    if not stack:
        return Heading()
    # Units follow their names at least as closely as the data follows them.
    while len(stack) > 1 and stack[-2].number - stack[-1].end > 1 == data[0].number - stack[0].end:
        if len(stack) == 2 and _are_surely_units(stack[0]):
            break
        stack.pop()
    candidates = [row for row in stack if _names_something(row)] or stack[-1:]
    candidates = [row for row in candidates if not _DESCRIPTION_LABEL.fullmatch(_texts(row)[0])] or candidates
    names = max(candidates, key=lambda row: _fullness(row, columns))
    # Rows of equal merit stand under one another when the lower holds units that are not known ones.
    if names is stack[0] and len(stack) > 1 and _has_odd_units(names) and stack[1].end + 1 == names.number:
        names = stack[1] if _fullness(stack[1], columns) >= _fullness(names, columns) else names
    below = stack[: stack.index(names)][::-1]
    units = next((row for row in below if holds_units(row) or _has_odd_units(row)), None)
    higher_rows = stack[stack.index(names) + 1 :]
    units = units or next((row for row in higher_rows if UNITS_LABEL.fullmatch(_texts(row)[0])), None)
    before = rows[: rows.index(names)]
    if units in higher_rows:
        before = [row for row in higher_rows if row is not units][:1]
    elif below and below[0] is not units:
        names = _with_second_line(names, below[0])
    return Heading(names, units, before[-1] if before else None)


def _with_second_line(names: Row, below: Row) -> Row:
    """Names that take two lines show it by repeating themselves in the first."""
    pairs = zip_longest(map(text_of, names.cells), map(text_of, below.cells), fillvalue="")
    joined = names.with_cells(" ".join(pair).strip() for pair in pairs)
    repeats = [len(texts) - len(set(texts)) for texts in (_texts(names), _texts(joined))]
    if not repeats[0] or repeats[1] or below.pattern.figures or below.number != names.end + 1:
        return names
    joined.end = below.end
    return joined


def _names_all(row: Row, columns: int) -> bool:
    return columns.bit_count() > 2 and row.pattern.texts & columns == columns and _names_something(row)


def _are_surely_units(row: Row) -> bool:
    return all(bare_unit(text) != text for text in _texts(row))


def _spread(row: Row, columns: int) -> Row:
    """A header that is lined up with blanks, although the data has a separator."""
    texts = _texts(row)
    names = re.split("  +", texts[0]) if len(texts) == 1 else []
    return row.with_cells(names) if len(names) == columns.bit_length() > 2 else row


def _names_something(row: Row) -> bool:
    return not holds_units(row)


def _has_odd_units(row: Row) -> bool:
    return any(is_unit(text) and (len(text) > 1 or not text.isalpha()) for text in _texts(row)[:50])


def _fullness(row: Row, columns: int) -> int:
    cells = [cell for column, cell in enumerate(row.cells) if cell != "" and columns >> column & 1]
    return len(cells) + len(set(cells)) - (row.pattern.missing & columns).bit_count()


def _has_numbers_for_names(row: Row, first: Row, key: int) -> bool:
    """As in `t, 400, 410, 420` above a row of figures, or `, 1, 2, 3` under a label."""
    if len(row.kinds) < len(first.kinds) or first.kind(key) not in FIGURES:
        return False
    return row.kind(key) == TEXT or numbers_replicates(row, key)


def numbers_replicates(row: Row, key: int) -> bool:
    """Whether the row is `1, 2, 3`, once or several times over, beside an empty first cell."""
    texts = _texts(row)
    period = len(set(texts))
    if row.cell(key) != "" or period < 2 or set(row.kinds.strip()) != {NUMBER}:
        return False
    return all(counts_up(texts[start : start + period]) for start in range(0, len(texts), period))


def headers(heading: Heading, preamble: list[Row], width: int) -> tuple[list[str], bool]:
    """The header of each column, empty where there is none, and whether the row of groups went into them."""
    if heading.names is None:
        return listed_names(preamble, width), False
    names = [text_of(heading.names.cell(column)) for column in range(width)]
    names[0] = _COMMENT.sub("", names[0])
    groups = heading.groups
    if groups is None or groups.end + 1 not in [row.number for row in heading.rows] or groups.pattern.figures:
        return names, False
    counts = Counter(names)
    spanning, qualified = "", []
    is_title = groups.kinds == TEXT
    for column, name in enumerate(names):
        spanning = "" if is_title else text_of(groups.cell(column)) or spanning
        if not name:
            qualified.append("" if is_title else text_of(groups.cell(column)))
        elif counts[name] > 1 or re.fullmatch(rf"(?i)(?:{REPLICATE})?[ _#]*\d\d?", name):
            qualified.append(f"{spanning} {'run ' if spanning and name.isdigit() else ''}{name}".strip())
        else:
            qualified.append(name)
    return qualified, qualified != names


def listed_names(preamble: list[Row], width: int) -> list[str]:
    """Names from settings such as `Column 1: Time`, if exactly one is listed for each column."""
    lists: dict[str, dict[int, str]] = {}
    for row in preamble[-500:]:
        texts = _texts(row)
        key, *rest = re.split(r"\s*[:=]\s*", texts[0], maxsplit=1) if len(texts) == 1 else texts
        if rest and len(key) < 40 and (match := _NUMBERED_KEY.fullmatch(key)) and match[1]:
            lists.setdefault(match[1], {})[int(match[2])] = " ".join(rest)
    complete = [names for names in lists.values() if list(names) == list(range(1, width + 1))]
    return list(complete[0].values()) if len(complete) == 1 and width > 1 else [""] * width
