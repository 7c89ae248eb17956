"""Rows among or below the data that are not measurements: totals, statistics and end markers."""

import math
import re
from collections import Counter
from itertools import pairwise

from curvesieve.core.tables.blocks import Block
from curvesieve.core.tables.headings import REPLICATE
from curvesieve.core.tables.rows import DATE, NUMBER, TEXT, Row, plain_values, summary_word, text_of


def without_summaries(block: Block) -> tuple[list[Row], dict[int, str]]:
    """The rows of measurements, and by line the reason why each other row is not one."""
    rows, key = list(block.rows), block.key
    reasons: dict[int, str] = {}
    words = [summary_word(_label(row)) for row in rows[-8:]]
    # A last row called "max" may be a load case; beside a mean or a total it is a statistic.
    statistics = any(word and not word["extreme"] for word in words)
    labels = Counter(map(_label, rows) if any(words) else ())
    while len(rows) > 2 and not rows[-1].fold:
        row, word = rows[-1], summary_word(_label(rows[-1]))
        is_summary = (
            word and labels[_label(row)] < 2 and (statistics or row.kind(key) != block.usual_kinds[key])
        )
        if is_summary or _is_labelled_beside(row, block):
            reason = "a summary of other rows"
        elif _is_count(row, block) if block.labelled else _is_footer(row, rows[-2], block):
            reason = "a footer"
        elif row.cell(key) == "" and _is_total(row, rows[:-1]):
            reason = "the sum of the rows above"
        elif _is_end_marker(row, rows[-3:-1], key):
            reason = "an end marker"
        elif not reasons and _is_cut_off(row, rows[-11:-1]):
            reason = "cut off in the middle of a number"
        else:
            break
        reasons[rows.pop().number] = reason
    for before, row in pairwise([block.rows[0], *block.rows]):
        if not row.fold and TEXT in row.kinds and summary_word(label := _label(row)):
            out_of_place = row.kind(key) == TEXT and not block.labelled
            closes_group = before.number in reasons or re.match(rf"(?i){REPLICATE}\W*\d", _label(before))
            if out_of_place or closes_group or label.lower().startswith("subtotal"):
                reasons[row.number] = "a summary of other rows"
    if len(rows) > 10 and not block.labelled:
        negative = [row.kind(key) == NUMBER and text_of(row.cell(key))[0] == "-" for row in rows]
        alone = (index for index in range(len(rows) - 2) if negative[index] and not negative[index + 1])
        reasons |= {rows[index].number: "a marker" for index in alone if _is_marker(rows, index, key)}
    return [row for row in rows if row.number not in reasons] or rows, reasons


def _label(row: Row) -> str:
    """The text that a row starts with, if it does."""
    return text_of(row.cells[row.kinds.index(TEXT)]) if row.kinds.lstrip().startswith(TEXT) else ""


def _is_labelled_beside(row: Row, block: Block) -> bool:
    """A word such as `Mean` just right of the table. Beside a measurement, `max` is only a remark."""
    column = len(row.kinds) - 1
    word, names = summary_word(row.cells[column]), block.heading.names
    is_outside = names and column == len(names.kinds) and not block.usual_kinds[column:].strip()
    return bool(word and not word["extreme"] and is_outside)


def _is_footer(row: Row, before: Row, block: Block) -> bool:
    """Words where the first figure should be, in a row that is set apart or not complete."""
    if row.kind(block.key) != TEXT or block.usual_kinds[block.key] == TEXT:
        return False
    label = _label(row)
    complete = row.pattern.figures.bit_count() >= max(2, block.figure_columns - 1)
    is_typo = any(letter.isdigit() for letter in label) and len(label) < 10
    return row.number > before.end + 1 or label.endswith((":", "=")) or not (complete or is_typo)


def _is_total(row: Row, others: list[Row]) -> bool:
    columns = [column for column, kind in enumerate(row.kinds) if kind == NUMBER]
    return len(others) > 2 and bool(columns) and all(_adds_up(row, others, column) for column in columns)


def _adds_up(row: Row, others: list[Row], column: int) -> bool:
    (total,) = plain_values([row.cells[column]])
    parts = plain_values(other.cell(column) for other in others)
    parts += [other.fold.rough_sum(column) for other in others if other.fold]
    return sum(map(bool, parts)) > 1 and math.isclose(total, sum(parts), rel_tol=1e-6)


def _is_end_marker(row: Row, before: list[Row], key: int) -> bool:
    """Nothing but zeros, where the first column had been counting ten rows or more."""
    values = plain_values(row.cells)
    counter = plain_values(each.cell(key) for each in before)
    return len(values) >= 3 and not any(values) and len(counter) == 2 and counter[1] == counter[0] + 1 > 9


def _is_cut_off(row: Row, before: list[Row]) -> bool:
    """Fewer cells than each of the rows above, and the last of them shorter too: a log copied while it grew."""
    last = row.cells[-1]
    if len(before) < 5 or not isinstance(last, str) or row.kind(len(row.cells) - 1) != NUMBER:
        return False
    return all(
        len(other.cells) > len(row.cells) and len(text_of(other.cell(len(row.cells) - 1))) > len(last)
        for other in before
    )


def _is_count(row: Row, block: Block) -> bool:
    """A label with one number, where the other rows have a date."""
    return row.kinds == TEXT + NUMBER and block.usual_kinds.startswith(TEXT + DATE)


def _is_marker(rows: list[Row], index: int, key: int) -> bool:
    """Whole numbers that end in 0, with a negative time far off the pace of a log that has fractions."""
    row = rows[index]
    values = plain_values(row.cells)
    if row.fold or len(values) < 3 or values[-1] or not all(value.is_integer() for value in values):
        return False
    times = plain_values(each.cell(key) for each in rows[max(0, index - 1) : index + 3] if each is not row)
    following = plain_values(rows[index + 1].cells[key + 1 :])
    return (
        len(times) >= 2
        and 0 <= times[0] < times[-1]
        and times == sorted(times)
        and (index > 0 or -values[0] > 10 * (times[1] - times[0]))
        and not any(value.is_integer() for value in following[:2])
    )
