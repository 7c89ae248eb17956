"""The cells of one column of a block, loose or folded, and their conversion to arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.tables.dates import LONGEST, Stamps, as_letters, read_stamps
from curvesieve.core.tables.rows import Cell, Row, text_of

if TYPE_CHECKING:
    from curvesieve.core.tables.folds import Fold

_BATCH = 20_000


class Body:
    """The rows of data, with the place of each in the finished columns."""

    def __init__(self, rows: list[Row], progress: Progress) -> None:
        self.rows = rows
        self.progress = progress
        starts = np.cumsum([0, *(row.count for row in rows)])
        self.count = int(starts[-1])
        self.places = starts[:-1]
        self.folds = [
            (slice(int(start) + 1, int(start) + row.count), row.fold)
            for start, row in zip(self.places, rows, strict=True)
            if row.fold
        ]

    @cached_property
    def lines(self) -> Ints:
        """The line of each row."""
        lines = np.empty(self.count, np.int64)
        lines[self.places] = [row.number for row in self.rows]
        for place, fold in self.folds:
            lines[place] = fold.lines
        return lines

    @property
    def width(self) -> int:
        return max([len(row.kinds) for row in self.rows] + [fold.width for _, fold in self.folds])


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """Column `index` of a body."""

    body: Body
    index: int

    @cached_property
    def loose(self) -> list[Cell]:
        return [row.cell(self.index) for row in self.body.rows]

    def sample(self, known_marks: set[str] | None) -> list[tuple[int, Cell]]:
        """The loose cells with their lines and, given the marks known so far, folded ones that tell more."""
        cells = [(row.number, cell) for row, cell in zip(self.body.rows, self.loose, strict=True)]
        if known_marks is not None:
            cells += [cell for _, fold in self.body.folds for cell in fold.examples(self.index, known_marks)]
        return cells

    def texts(self) -> NDArray[Any]:
        values = np.empty(self.body.count, object)
        values[self.body.places] = np.array([text_of(cell) for cell in self.loose], object)
        for place, fold in self.body.folds:
            self.body.progress.check()
            words, which = fold.words(self.index)
            values[place] = np.array(words, object)[which]
        return values

    def numbers(self, decimal: str, read: Callable[[Cell], float]) -> Floats:
        """The values. `read` is given each distinct cell that the fast path cannot take."""
        values = np.empty(self.body.count)
        loose = [read(cell) for cell in self.loose]

        def convert(part: tuple[slice, "Fold"]) -> tuple[slice, "Fold", Ints]:
            place, fold = part
            values[place], others = fold.numbers(self.index, decimal)
            return place, fold, others

        for place, fold, others in in_parallel(convert, self.body.folds):
            self.body.progress.check()
            if len(others):
                words, which = fold.words(self.index, others)
                values[place][others] = np.array([read(word) for word in words])[which]
        values[self.body.places] = loose  # Last, so that the threads share the cost of touching new memory.
        return values

    def stamps(self) -> Stamps:
        """The cells as dates, in every order that they allow."""
        texts = [text_of(cell) for cell in self.loose]
        parts: list[tuple[Ints | slice, Stamps]] = [
            (self.body.places[i : i + _BATCH], read_stamps(as_letters(texts[i : i + _BATCH])))
            for i in range(0, len(texts), _BATCH)
        ]
        read = in_parallel(
            lambda part: read_stamps(part[1].letters(self.index, LONGEST + 1)), self.body.folds
        )
        for (place, _), stamps in zip(self.body.folds, read, strict=True):
            self.body.progress.check()
            parts.append((place, stamps))
        orders = {order for _, stamps in parts for order in stamps.ordered}
        days = {order: np.empty(self.body.count) for order in ("", *orders)}
        for where, stamps in parts:
            for order, values in days.items():
                values[where] = stamps.days(order)
        return Stamps(days.pop(""), days, any(stamps.zoned for _, stamps in parts))

    def lines_by_text(self, chosen: NDArray[np.bool_], most: int) -> dict[str | None, Ints]:
        """The lines of the chosen cells under their text; those past `most` distinct texts under None."""
        codes: dict[str | None, int] = {}

        def code(text: str) -> int:
            return codes.setdefault(text if text in codes or len(codes) < most else None, len(codes))

        coded = np.full(self.body.count, -1, np.int16)
        loose = np.flatnonzero(chosen[self.body.places])
        coded[self.body.places[loose]] = [code(text_of(self.loose[row])) for row in loose.tolist()]
        for place, fold in self.body.folds:
            if len(rows := np.flatnonzero(chosen[place])):
                words, which = fold.words(self.index, rows)
                coded[place][rows] = np.array([code(word) for word in words])[which]
        return {text: self.body.lines[coded == number] for text, number in codes.items()}
