"""The cells of one column of a block, loose or folded, and their conversion to arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.tables.dates import LONGEST, Stamps, as_letters, read_stamps
from curvesieve.core.tables.rows import Cell, Row, text_of

if TYPE_CHECKING:
    from curvesieve.core.tables.folds import Fold

Result = TypeVar("Result")
Place = slice | Ints
Words = tuple[Ints, list[str], Ints32]
"""The places of some cells, their texts without most repeats, and which of those each cell holds."""

_BATCH = 20_000
_SHAPES_SAMPLED = 40


class Body:
    """The rows of data, with the place of each in the finished columns."""

    def __init__(self, rows: list[Row], progress: Progress) -> None:
        self.rows = rows
        self.progress = progress
        starts = np.cumsum([0, *(row.count for row in rows)])
        self.count = int(starts[-1])
        self.places = starts[:-1]
        folds = [
            (slice(start + 1, start + row.count), row.fold)
            for start, row in zip(self.places.tolist(), rows, strict=True)
            if row.fold
        ]
        self.folds = [_joined(list(group)) for _, group in groupby(folds, lambda each: each[1].page)]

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

    def over_folds(self, work: Callable[[Place, "Fold"], Result]) -> Iterator[tuple[Place, Result]]:
        """Work on all cores, giving the place of each fold with its result."""
        for result in in_parallel(lambda part: (part[0], work(*part)), self.folds):
            self.progress.check()
            yield result

    def plain_numbers(self, decimals: dict[int, str]) -> dict[int, "PlainNumbers"]:
        """Read the folds of several columns, given the decimal mark of each.

        All columns of a page are read together, while its text is in the processor's cache.
        """
        columns = {index: PlainNumbers(np.empty(self.count), []) for index in decimals}

        def read(place: Place, fold: "Fold") -> list[tuple[int, Words]]:
            unread = []
            for index, column in columns.items():
                cells, values = fold.cells(index), column.values[place]
                if len(rows := cells.read_numbers(decimals[index], values)):
                    unread.append((index, (_within(place, rows), *cells[rows].words())))
                if not isinstance(place, slice):
                    column.values[place] = values
            return unread

        for done, (_, unread) in enumerate(self.over_folds(read)):
            self.progress.report(0.5 + 0.4 * done / len(self.folds), "Reading numbers")
            for index, words in unread:
                columns[index].unread.append(words)
        return columns


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    """A column in which only the plainly written numbers of the folds are filled in."""

    values: Floats
    unread: list[Words]
    """The other cells of the folds."""


def _joined(folds: list[tuple[slice, "Fold"]]) -> tuple[Place, "Fold"]:
    """The folds of a page as one, since each costs time in every column."""
    if len(folds) == 1:
        return folds[0]
    return np.r_[tuple(place for place, _ in folds)], folds[0][1].joined([fold for _, fold in folds[1:]])


def _within(place: Place, rows: Ints) -> Ints:
    return rows + int(place.start) if isinstance(place, slice) else place[rows]


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """Column `index` of a body."""

    body: Body
    index: int

    @cached_property
    def loose(self) -> list[Cell]:
        return [row.cell(self.index) for row in self.body.rows]

    def sample(self, *, with_folds: bool) -> list[tuple[int, Cell]]:
        """The loose cells with their lines and, if asked for, the first folded cell of each shape."""

        def shapes(_: Place, fold: "Fold") -> list[tuple[int, Cell]]:
            cells = fold.cells(self.index)
            rows = cells.distinct(by_shape=True)[0][:_SHAPES_SAMPLED]
            return list(zip(fold.lines[rows].tolist(), cells[rows].texts(), strict=True))

        sample = [(row.number, cell) for row, cell in zip(self.body.rows, self.loose, strict=True)]
        if not with_folds:
            return sample
        sample += [cell for _, cells in self.body.over_folds(shapes) for cell in cells]
        return sorted(sample, key=lambda item: item[0])

    def texts(self) -> NDArray[Any]:
        values = np.empty(self.body.count, object)
        values[self.body.places] = np.array([text_of(cell) for cell in self.loose], object)
        for place, (words, which) in self.body.over_folds(lambda _, fold: fold.cells(self.index).words()):
            values[place] = np.array(words, object)[which]
        return values

    def numbers(self, plain: PlainNumbers, read: Callable[[Cell], float]) -> Floats:
        """Complete the values. `read` is given the loose cells and each distinct one that is not plain."""
        plain.values[self.body.places] = [read(cell) for cell in self.loose]
        for places, words, which in plain.unread:
            self.body.progress.check()
            plain.values[places] = np.array([read(word) for word in words])[which]
        return plain.values

    def stamps(self) -> Stamps:
        """The cells as dates, in every order that they allow."""
        texts = [text_of(cell) for cell in self.loose]
        parts: list[tuple[Place, Stamps]] = [
            (self.body.places[i : i + _BATCH], read_stamps(as_letters(texts[i : i + _BATCH])))
            for i in range(0, len(texts), _BATCH)
        ]
        parts += self.body.over_folds(
            lambda _, fold: read_stamps(fold.cells(self.index).letters(LONGEST + 1))
        )
        orders = {order for _, stamps in parts for order in stamps.ordered}
        days = {order: np.empty(self.body.count) for order in ("", *orders)}
        for where, stamps in parts:
            for order, values in days.items():
                values[where] = stamps.days(order)
        return Stamps(days.pop(""), days, any(stamps.zoned for _, stamps in parts))

    def lines_by_text(self, chosen: NDArray[np.bool_], most: int) -> dict[str | None, Ints]:
        """The lines of the chosen cells under their text; those past `most` distinct texts under None."""
        loose = np.flatnonzero(chosen[self.body.places])
        texts = [text_of(self.loose[row]) for row in loose.tolist()]
        coded = np.empty(self.body.count, np.int32)
        coded[self.body.places[loose]] = np.arange(len(texts))

        def folded(place: Place, fold: "Fold") -> Words:
            rows = np.flatnonzero(chosen[place])
            return _within(place, rows), *fold.cells(self.index)[rows].words()

        for _, (places, words, which) in self.body.over_folds(folded):
            coded[places] = which + len(texts)
            texts += words
        places = np.flatnonzero(chosen)
        coded, lines = coded[places], self.body.lines[places]
        firsts = np.full(len(texts), len(coded))
        np.minimum.at(firsts, coded, np.arange(len(coded)))
        listed = list(dict.fromkeys(texts[code] for code in np.argsort(firsts).tolist()))
        names: list[str | None] = [*listed[:most], None]
        numbers = {text: number for number, text in enumerate(names)}
        groups = np.array([numbers.get(text, most) for text in texts])[coded]
        return {text: lines[groups == number] for number, text in enumerate(names[: len(listed)])}
