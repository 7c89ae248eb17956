"""Deciding what each column holds, and which decimal mark and date order the file uses.

A column's own cells count first, then those of the other columns. What neither settles is asked.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Floats
from curvesieve.core.tables.column_cells import ColumnCells
from curvesieve.core.tables.dates import Stamps, format_date
from curvesieve.core.tables.names import split_header
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.numbers import EITHER, Written, read_number
from curvesieve.core.tables.options import DateOrder, ReadOptions
from curvesieve.core.tables.rows import (
    DATE,
    EMPTY,
    MISSING,
    NUMBER,
    TEXT,
    Cell,
    Percentage,
    kind_of,
    number_shape,
    text_of,
)
from curvesieve.core.tables.table import Kind
from curvesieve.core.tables.units import is_unit, same_unit

_WORDS_LISTED = 10
_MARK_NAMES = {".": "point", ",": "comma"}
_GROUPED = re.compile(r"\d([.,' ’\xa0\u202f])\d{3}(?!\d)")


@dataclass(frozen=True)
class Question:
    """An ambiguous column, with the field of `ReadOptions` that settles it and the values to choose from."""

    text: str
    field: str
    answers: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Draft:
    """A column before it has an identifier."""

    header: str
    unit: str
    kind: Kind
    values: NDArray[Any]
    question: str = ""


@dataclass(frozen=True)
class _Survey:
    kind: str
    marks: dict[str, tuple[int, str]]
    """For each decimal mark that a cell proves or leaves open, the first such cell with its line."""
    has_whole_hundreds: bool = False


class ColumnReader:
    """Reads the columns of one table, sharing what each proves about the file."""

    def __init__(
        self, columns: list[ColumnCells], options: ReadOptions, separator: str | None, notes: Notes
    ) -> None:
        self._options, self._separator, self._notes = options, separator, notes
        self._missing_words = {word.strip().casefold() for word in options.missing}
        numbers = (read_number(word.strip()) for word in options.missing)
        self._missing_numbers = [number for number in numbers if number]
        self._surveys = {cells: self._survey(cells) for cells in columns}
        marked = any(fold.page.may_hold_marks for cells in columns[:1] for _, fold in cells.body.folds)
        unsettled = (EMPTY, NUMBER) if marked else (EMPTY,)
        for cells, survey in self._surveys.items():
            if cells.body.folds and survey.kind in unsettled and not survey.marks.keys() - {EITHER}:
                self._surveys[cells] = self._survey(cells, with_folds=True)
        self._marks = self._proven_marks()
        numeric = {cells: each for cells, each in self._surveys.items() if each.kind in (EMPTY, NUMBER)}
        decimals = {cells.index: mark for cells, each in numeric.items() if (mark := self._decimal(each))}
        self._plain = columns[0].body.plain_numbers(decimals) if columns else {}
        self._stamps = {cells: cells.stamps() for cells in columns if self._surveys[cells].kind == DATE}
        self._orders = {cells: self._possible_orders(cells) for cells in self._stamps}
        self.questions: list[Question] = []
        self.decimals: Counter[str] = Counter()
        self.thousands = options.thousands or ""
        self.date_order = options.date_order

    def is_empty(self, cells: ColumnCells) -> bool:
        return self._surveys[cells].kind == EMPTY

    def read(self, cells: ColumnCells, header: str, unit: str) -> Draft:
        """Convert one column, noting each cell that gives no value."""
        kind = self._surveys[cells].kind
        blank = Draft(header, unit, "text", np.empty(0))
        if kind == TEXT:
            values = cells.texts()
            for word in self._options.missing:
                values[values == word] = ""
            return replace(blank, values=values)
        draft = self._dates(cells, blank) if kind == DATE else self._numbers(cells, blank)
        if draft.question:
            self._notes.add(draft.question, doubtful=True)
        if draft.kind == "text":
            return replace(draft, values=cells.texts())
        self._note_gaps(cells, draft)
        return draft

    def _proven_marks(self) -> set[str]:
        numeric = [survey for survey in self._surveys.values() if survey.kind == NUMBER]
        return {mark for survey in numeric for mark in survey.marks} - {EITHER}

    def _survey(self, cells: ColumnCells, *, with_folds: bool = False) -> _Survey:
        cells.body.progress.check()
        sample = cells.sample(with_folds=with_folds)
        by_kind: dict[str, list[tuple[int, Cell]]] = {
            kind: [] for kind in (EMPTY, NUMBER, DATE, MISSING, TEXT)
        }
        for item in sample:
            by_kind[kind_of(item[1])].append(item)
        words = [
            text for _, cell in by_kind[TEXT] if (text := text_of(cell)).casefold() not in self._missing_words
        ]
        kind = _column_kind(len(by_kind[NUMBER]), len(by_kind[DATE]), words)
        if kind == EMPTY and (by_kind[MISSING] or by_kind[TEXT]):
            kind = NUMBER
        marks: dict[str, tuple[int, str]] = {}
        hundreds = False
        shapes: set[str] = set()
        for line, cell in by_kind[NUMBER]:
            if isinstance(cell, str) and (shape := number_shape(cell)) not in shapes:
                shapes.add(shape)
                number = read_number(cell)
                if number and number.mark:
                    marks.setdefault(number.mark, (line, cell))
                hundreds |= len(cell) in (2, 3) and cell.isdigit()
        return _Survey(kind, marks, hundreds)

    def _decimal(self, survey: _Survey) -> str | None:
        """The decimal mark for the cells that leave it open; None if nothing settles it."""
        own = survey.marks.keys() - {EITHER}
        if chosen := self._options.decimal or {".": ",", ",": "."}.get(self._options.thousands or ""):
            return chosen
        if len(proven := own or self._marks) == 1:
            return min(proven)
        if EITHER not in survey.marks:
            return "."
        written = "," if "," in survey.marks[EITHER][1] else "."
        if self._options.thousands is not None:
            return written
        # 1.234 is taken at face value unless something hints at a country that groups digits with points.
        hinted = proven or self._separator == ";" or (survey.has_whole_hundreds and self._separator != ",")
        return "." if written == "." and not hinted else None

    def _numbers(self, cells: ColumnCells, draft: Draft) -> Draft:
        survey = self._surveys[cells]
        decimal = self._decimal(survey)
        if decimal is None:
            line, cell = survey.marks[EITHER]
            number = read_number(cell) or Written(None, None)
            cause = f"could be {number.with_point:g} or {number.with_comma:g}"
            return self._ask(draft, line, cell, cause, "decimal", [".", ","])
        units: dict[str, str] = {}
        plain = re.compile(rf"[-+]?\d+(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?", re.ASCII).fullmatch

        def read(cell: Cell) -> float:
            if isinstance(cell, float):
                if isinstance(cell, Percentage):
                    units.setdefault("%", f"{cell:g}%")
                return cell
            if plain(cell):
                return float(cell.replace(",", "."))
            number = read_number(cell)
            if number is None:
                return math.nan
            if number.unit:
                units.setdefault(number.unit, cell)
            if (
                (group := _GROUPED.search(cell))
                and group[1] != decimal
                and number.mark in ("", EITHER, decimal)
            ):
                self.thousands = group[1] if group[1] in ".,'" else " "
            return number.value(decimal)

        values = cells.numbers(self._plain.pop(cells.index), read)
        values[np.isinf(values)] = np.nan
        for number in self._missing_numbers:
            values[values == number.value(decimal)] = np.nan
        if len(units) > 1:
            first, second = map(quoted, list(units.values())[:2])
            question = (
                f"Column {quoted(draft.header)} mixes units, as in {first} and {second}. Convert them to one."
            )
            return replace(draft, question=question)
        stated = draft.unit or split_header(draft.header)[1]
        if units and is_unit(stated) and not same_unit(stated, unit := next(iter(units))):
            question = f"Column {quoted(draft.header)} is in {stated}, but holds {quoted(units[unit])}."
            return replace(draft, question=question)
        if survey.marks:
            self.decimals[decimal] += 1
        return replace(draft, kind="number", values=values, unit=draft.unit or next(iter(units), ""))

    def _possible_orders(self, cells: ColumnCells) -> list[str]:
        """The orders that read the most cells and that give different dates, the likeliest first."""
        stamps = self._stamps[cells]
        if not stamps.ordered:
            return []
        counts = {order: np.count_nonzero(~np.isnan(days)) for order, days in stamps.ordered.items()}
        orders = [
            order for order in ("dmy", "mdy", "ymd", "hms") if counts.get(order) == max(counts.values())
        ]
        after_dates = any(other.index == cells.index - 1 for other in self._stamps)
        if "hms" in orders and (after_dates or len(orders) == 1):
            return ["hms"]
        mark = next((found[0] for cell in cells.loose if (found := re.search("[-/.]", text_of(cell)))), "/")
        # No country puts the month first between points, and a year of two digits leads only between dashes.
        unusual = {".": ("mdy", "ymd", "hms"), "/": ("ymd", "hms"), "-": ("hms",)}[mark]
        orders = [order for order in orders if order not in unusual] or orders[:1]
        seamless = [order for order in orders if _is_seamless(stamps.days(order))]
        return seamless if len(seamless) == 1 else orders

    def _dates(self, cells: ColumnCells, draft: Draft) -> Draft:
        stamps, orders = self._stamps[cells], self._orders[cells]
        if orders and orders != ["hms"]:
            proven = {each[0] for each in self._orders.values() if len(each) == 1} & set(orders)
            chosen = self._options.date_order
            orders = (
                [chosen]
                if chosen in stamps.ordered and chosen
                else list(proven)
                if len(proven) == 1
                else orders
            )
            if (row := _first_difference(stamps, orders)) is not None:
                readings = " or ".join(
                    dict.fromkeys(format_date(stamps.days(order)[row]) for order in orders)
                )
                line, cell = int(cells.body.lines[row]), cells.texts()[row]
                return self._ask(draft, line, cell, f"could be {readings}", "date_order", orders)
            self.date_order = cast(DateOrder, orders[0])
        days = stamps.days(orders[0] if orders else "")
        if np.isnan(days).all():
            return draft
        if stamps.zoned:
            self._notes.add(f"Column {quoted(draft.header)}: times with an offset are given in UTC.")
        return replace(draft, kind="datetime", values=days)

    def _ask(self, draft: Draft, line: int, cell: str, cause: str, field: str, answers: list[str]) -> Draft:
        option = field.replace("_", "-")
        spelled = " or ".join(f"--{option} {_MARK_NAMES.get(answer, answer)}" for answer in answers)
        question = (
            f"Column {quoted(draft.header)} is ambiguous: {quoted(cell)} in {self._notes.at([line])} "
            f"{cause}. Choose the {'decimal mark' if field == 'decimal' else 'date order'} ({spelled})."
        )
        self.questions.append(Question(question, field, tuple(answers)))
        return replace(draft, question=question)

    def _note_gaps(self, cells: ColumnCells, draft: Draft) -> None:
        gaps = np.isnan(draft.values)
        if not gaps.any():
            return
        for text, lines in cells.lines_by_text(gaps, _WORDS_LISTED).items():
            known = text is not None and (kind_of(text) in (EMPTY, MISSING) or bool(self._options.missing))
            what = "other text is read as missing" if text is None else f"{quoted(text)} is read as missing"
            what = "empty" if text == "" else what
            self._notes.add(
                f"Column {quoted(draft.header)}: {what} in {self._notes.at(lines)}.", doubtful=not known
            )


def _column_kind(numbers: int, dates: int, words: list[str]) -> str:
    """Figures with a few words among them are figures; labels of which some are numbers are text."""
    figures = max(numbers, dates)
    if not figures:
        return TEXT if words else EMPTY
    with_digits = sum(any(map(str.isdigit, word)) for word in words)
    few_words = len(words) <= figures or (figures >= 3 and len(set(words)) <= 2)
    if few_words and with_digits <= max(1, figures // 4):
        return NUMBER if numbers >= dates else DATE
    return TEXT


def _is_seamless(days: Floats) -> bool:
    """Whether these are the stamps of a log that runs through midnight without a leap."""
    days = days[~np.isnan(days)]
    return len(days) > 2 and int(days[0]) != int(days[-1]) and bool(np.abs(np.diff(days)).max() <= 0.25)


def _first_difference(stamps: Stamps, orders: list[str]) -> int | None:
    for order in orders[1:]:
        differs = np.abs(stamps.days(order) - stamps.days(orders[0])) > 0
        if differs.any():
            return int(differs.argmax())
    return None
