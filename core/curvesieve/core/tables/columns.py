"""The cells of each column become its values. What the file leaves open is asked."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.tables.building import Draft
from curvesieve.core.tables.column_cells import ColumnCells, Words
from curvesieve.core.tables.date_orders import first_difference, possible_orders
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.names import split_header
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.numbers import EITHER, Written, read_number
from curvesieve.core.tables.options import DateOrder, ReadOptions
from curvesieve.core.tables.rows import DATE, EMPTY, MISSING, NUMBER, TEXT, Cell, Percentage, kind_of, text_of
from curvesieve.core.tables.survey import decimal_mark, survey_columns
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


class ColumnReader:
    """Reads the columns of one table, sharing what each proves about the file."""

    def __init__(self, columns: list[ColumnCells], options: ReadOptions, notes: Notes) -> None:
        self._options, self._notes = options, notes
        self._missing = {word.strip().casefold() for word in options.missing}
        surveys = self._surveys = survey_columns(columns, self._missing)
        proven = {mark for survey in surveys.values() for mark in survey.marks}
        self._decimals = {
            cells.index: mark
            for cells, survey in surveys.items()
            if survey.kind in (EMPTY, NUMBER) and (mark := decimal_mark(survey, proven, options))
        }
        self._plain = columns[0].body.plain_numbers(self._decimals) if columns else {}
        dated = {cells.index: cells for cells in columns if surveys[cells].kind == DATE}
        self._stamps = {index: cells.stamps() for index, cells in dated.items()}
        self._orders = {
            index: possible_orders(self._stamps[index], cells.loose, follows_dates=index - 1 in dated)
            for index, cells in dated.items()
        }
        self.questions: list[Question] = []
        self.decimals: Counter[str] = Counter()
        self.thousands = options.thousands or ""
        self.date_order = options.date_order

    def is_empty(self, cells: ColumnCells) -> bool:
        return self._surveys[cells].kind == EMPTY

    def read(self, cells: ColumnCells, header: str, unit: str) -> Draft:
        """Convert one column, noting each cell that gives no value."""
        kind = self._surveys[cells].kind
        draft = Draft(header, unit, "text", np.empty(0))
        if kind != TEXT:
            draft = self._dates(cells, draft) if kind == DATE else self._numbers(cells, draft)
        if draft.question:
            self._notes.add(draft.question, doubtful=True)
        if draft.kind != "text":
            return draft
        texts = cells.texts()
        if self._missing:
            texts[[text.casefold() in self._missing for text in texts]] = ""
        return replace(draft, values=texts)

    def _numbers(self, cells: ColumnCells, draft: Draft) -> Draft:
        survey, decimal = self._surveys[cells], self._decimals.get(cells.index, "")
        if survey.open_cell and not decimal:
            place, cell = survey.open_cell
            number = read_number(cell) or Written(None, None)
            cause = f"could be {number.with_point:g} or {number.with_comma:g}"
            return self._ask(draft, int(cells.body.lines[place]), cell, cause, "decimal", [".", ","])
        units: dict[str, str] = {}
        scattered: list[str] = []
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
            if number.has_scatter and not scattered:
                scattered.append(cell)
            group = _GROUPED.search(cell)
            if group and group[1] != decimal and number.mark in ("", EITHER, decimal):
                self.thousands = group[1] if group[1] in ".,'" else " "
            return number.value(decimal)

        folded = self._plain.pop(cells.index)
        values = cells.numbers(folded, read)
        if clash := _unit_clash(units, draft.unit or split_header(draft.header)[1], cells.loose):
            return replace(draft, question=f"Column {quoted(draft.header)} {clash}")
        for cell in scattered:
            note = f"Column {quoted(draft.header)}: what follows ± is left out, as in {quoted(cell)}."
            self._notes.add(note, doubtful=True)
        if survey.marks or survey.open_cell:
            self.decimals[decimal] += 1
        if not (finite := np.isfinite(values)).all():
            values[np.isinf(values)] = np.nan
            self._note_gaps(cells, draft, ~finite, folded.unread)
        for word in self._options.missing:
            if (missing := read_number(word.strip())) and (found := values == missing.value(decimal)).any():
                self._note_missing(draft, f"{quoted(word)} is read as missing", cells.body.lines[found])
                values[found] = np.nan
        return replace(draft, kind="number", values=values, unit=draft.unit or next(iter(units), ""))

    def _dates(self, cells: ColumnCells, draft: Draft) -> Draft:
        stamps, orders = self._stamps[cells.index], self._orders[cells.index]
        if orders and orders != ["hms"]:
            proven = {each[0] for each in self._orders.values() if len(each) == 1} & set(orders)
            if (chosen := self._options.date_order) and chosen in stamps.ordered:
                orders = [chosen]
            elif len(proven) == 1:
                orders = list(proven)
            if (row := first_difference(stamps, orders)) is not None:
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
        self._note_gaps(cells, draft, np.isnan(days), None)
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

    def _note_gaps(self, cells: ColumnCells, draft: Draft, gaps: Bools, folded: list[Words] | None) -> None:
        for text, lines in cells.lines_by_text(gaps, folded, _WORDS_LISTED).items() if gaps.any() else ():
            known = text is not None and (
                kind_of(text) in (EMPTY, MISSING) or text.casefold() in self._missing
            )
            what = "other text" if text is None else quoted(text)
            self._note_missing(draft, "empty" if text == "" else f"{what} is read as missing", lines)
            self._notes.doubtful |= not known

    def _note_missing(self, draft: Draft, what: str, lines: Ints) -> None:
        self._notes.add(f"Column {quoted(draft.header)}: {what} in {self._notes.at(lines)}.")


def _unit_clash(units: dict[str, str], stated: str, cells: list[Cell]) -> str:
    """Why a column has no one unit, given a cell for each unit in its cells and the unit in its header."""
    if len(units) > 1:
        first, second = map(quoted, list(units.values())[:2])
        return f"mixes units, as in {first} and {second}. Convert them to one."
    for unit, example in units.items():
        if is_unit(stated) and not same_unit(stated, unit):
            return f"is in {stated}, but holds {quoted(example)}."
        if unit == "%" and not stated and (fraction := next(filter(_may_be_fraction, cells), None)):
            return f"holds {quoted(example)}, so {quoted(text_of(fraction))} may be a fraction. Write them alike."
    return ""


def _may_be_fraction(cell: Cell) -> bool:
    if isinstance(cell, str):
        return bool(re.fullmatch(r"[-+]?0?[.,]0*[1-9]\d*", cell))
    return 0 < abs(cell) < 1 and not isinstance(cell, Percentage)
