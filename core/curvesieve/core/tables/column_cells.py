"""The cells of one column of a block, loose or folded, and their conversion to arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.tables import limits
from curvesieve.core.tables.dates import LONGEST, Stamps, as_letters, read_stamps
from curvesieve.core.tables.rows import Cell, Row, kinds_of, text_of

if TYPE_CHECKING:
    from curvesieve.core.tables.folds import Fold

Result = TypeVar("Result")
Place = slice | Ints

_BATCH = 20_000
_SHAPES_SAMPLED = 40


class Words(NamedTuple):
    """The places of some cells, their texts without most repeats, and which of those each cell holds."""

    places: Ints
    texts: list[str]
    which: Ints32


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
        self.width = max([len(row.kinds) for row in rows] + [fold.width for _, fold in self.folds])
        # Every row will be as wide as the widest.
        limits.check(self.count * self.width, limits.CELLS, "cells")
        limits.check(len(rows) * self.width, limits.LOOSE_CELLS, "cells in irregular lines")
        self.kinds = "".join([row.kinds.ljust(self.width) for row in rows])

    @cached_property
    def lines(self) -> Ints:
        """The line of each row."""
        lines = np.empty(self.count, np.int64)
        lines[self.places] = [row.number for row in self.rows]
        for place, fold in self.folds:
            lines[place] = fold.lines
        return lines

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
                    unread.append((index, Words(_within(place, rows), *cells[rows].words())))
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
    """The other cells of the folds, but for the empty ones."""


def _joined(folds: list[tuple[slice, "Fold"]]) -> tuple[Place, "Fold"]:
    """The folds of a page as one, since each costs time in every column."""
    if len(folds) == 1:
        return folds[0]
    return np.r_[tuple(place for place, _ in folds)], folds[0][1].joined([fold for _, fold in folds[1:]])


def _within(place: Place, rows: Ints | Ints32) -> Ints:
    return rows.astype(np.int64) + int(place.start) if isinstance(place, slice) else place[rows]


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """Column `index` of a body."""

    body: Body
    index: int

    @cached_property
    def loose(self) -> list[Cell]:
        index = self.index
        return [row.cells[index] if index < len(row.cells) else "" for row in self.body.rows]

    def sample(self, *, with_folds: bool) -> tuple[Ints, list[Cell], str]:
        """Places, cells and kinds: of the loose cells and, if asked for, the first folded one of each shape."""

        def shapes(place: Place, fold: "Fold") -> tuple[Ints, list[str]]:
            cells = fold.cells(self.index)
            rows = cells.distinct(by_shape=True)[0][:_SHAPES_SAMPLED]
            return _within(place, rows), cells[rows].texts()

        body = self.body
        if not with_folds:
            kinds = body.kinds[self.index :: body.width] if self.index < body.width else kinds_of(self.loose)
            return body.places, self.loose, kinds
        folded = [each for _, each in body.over_folds(shapes)]
        places = np.concatenate([body.places, *(places for places, _ in folded)])
        cells = [*self.loose, *(text for _, texts in folded for text in texts)]
        cells = [cells[index] for index in places.argsort().tolist()]
        return np.sort(places), cells, kinds_of(cells)

    def texts(self) -> NDArray[Any]:
        values = np.empty(self.body.count, object)
        values[self.body.places] = np.array([text_of(cell) for cell in self.loose], object)
        for place, (words, which) in self.body.over_folds(lambda _, fold: fold.cells(self.index).words()):
            values[place] = np.fromiter(words, object, len(words))[which]
        return values

    def numbers(self, plain: PlainNumbers, read: Callable[[Cell], float]) -> Floats:
        """Complete the values. `read` is given the loose cells and each distinct one that is not plain."""
        plain.values[self.body.places] = [cell if type(cell) is float else read(cell) for cell in self.loose]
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

    def lines_by_text(self, chosen: Bools, folded: list[Words] | None, most: int) -> dict[str | None, Ints]:
        """The lines of the chosen cells under their text; those past `most` distinct texts under None.

        `folded`, if given, has all chosen cells of the folds that are not empty.
        """

        def look_up(place: Place, fold: "Fold") -> Words:
            rows = np.flatnonzero(chosen[place])
            return Words(_within(place, rows), *fold.cells(self.index)[rows].words())

        if folded is None:
            folded = [words for _, words in self.body.over_folds(look_up)]
        rows = np.flatnonzero(chosen[self.body.places])
        texts = [text_of(self.loose[row]) for row in rows.tolist()]
        parts = [Words(self.body.places[rows], texts, np.arange(len(rows), dtype=np.int32)), *folded]
        places = np.flatnonzero(chosen)
        # One word for all missing values is the usual case.
        words = {text for part in parts for text in part.texts}
        if len(words) == 1 and sum(np.count_nonzero(chosen[part.places]) for part in parts) == len(places):
            return {words.pop(): self.body.lines[places]}
        codes, numbers = np.zeros(self.body.count, np.int32), {"": 0}
        for part in parts:
            coded = [numbers.setdefault(text, len(numbers)) for text in part.texts]
            if any(coded):
                codes[part.places] = np.array(coded)[part.which]
        if len(numbers) == 1:
            return {"": self.body.lines[places]}
        texts, codes, lines = list(numbers), codes[places], self.body.lines[places]
        found: dict[str | None, Ints] = {}
        while len(codes) and len(found) < most:
            same = codes == codes[0]
            found[texts[codes[0]]] = lines[same]
            codes, lines = codes[~same], lines[~same]
        return found | {None: lines} if len(lines) else found
