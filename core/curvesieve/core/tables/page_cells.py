"""Cells of long text that are only positions in it, and what the kernels make of them."""

from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Floats, Ints, Ints32
from curvesieve.core.tables import cutting
from curvesieve.core.tables.byte_words import Bytes
from curvesieve.core.tables.delimited import cell_text
from curvesieve.core.tables.numbers import read_number
from curvesieve.core.tables.plain_numbers import read_plain

_FEW = 20


@dataclass(frozen=True, eq=False)
class Cells:
    """Some cells of a page, each given by the positions of the bytes before and after it."""

    data: Bytes
    separator: str
    before: Ints32
    after: Ints32

    def __getitem__(self, rows: slice | Ints | Ints32) -> "Cells":
        return Cells(self.data, self.separator, self.before[rows], self.after[rows])

    def read_numbers(self, decimal: str, values: Floats) -> Ints32:
        """Put the plainly written numbers into `values`, and return the rows that hold anything else."""
        unread = np.empty(len(values), np.int32)
        unread = unread[: read_plain(self.data, self.before, self.after, ord(decimal), values, unread)]
        for index, example in enumerate(self[unread[:5]].texts() if len(unread) > _FEW else ()):
            number, ending = read_number(example), example.lstrip("+-0123456789.,")
            if number and number.unit and ending.strip() == number.unit:
                # The example is left unread, so that the caller learns of the unit.
                rest = unread[index + 1 :]
                values[rest] = self[rest]._numbers_before(ending.encode(), decimal)
                return unread[np.isnan(values[unread])]
        return unread

    def _numbers_before(self, ending: bytes, decimal: str) -> Floats:
        """The plain numbers that have this ending, as `9.75 %` has; NaN for the other cells."""
        values, after = np.empty(len(self.before)), np.maximum(self.after - len(ending), self.before + 1)
        read_plain(self.data, self.before, after, ord(decimal), values, np.empty_like(after))
        for offset, code in enumerate(ending):
            values[self.data.take(after + offset, mode="clip") != code] = np.nan
        return values

    def distinct(self, *, by_shape: bool = False) -> tuple[Ints32, Ints32]:
        """The first row of each distinct cell, and which of them each row holds."""
        count = len(self.before)
        slots = np.zeros(2 << count.bit_length(), np.int32)
        firsts, which = np.empty(count, np.int32), np.empty(count, np.int32)
        found = cutting.find_distinct(self.data, self.before, self.after, by_shape, slots, firsts, which)
        return firsts[:found], which

    def texts(self) -> list[str]:
        lines = np.empty(int((self.after - self.before).sum()) + len(self.before), np.uint8)
        text = lines[: cutting.copy_cells(self.data, self.before, self.after, 0, lines)].tobytes().decode()
        texts = list(map(str.strip, text.split("\n")[:-1]))
        for row in [row for row, cell in enumerate(texts) if '"' in cell] if '"' in text else ():
            written = self.data[self.before[row] + 1 : self.after[row]]
            texts[row] = cell_text(written.tobytes().decode(), self.separator)
        return texts

    def words(self, *, by_shape: bool = False) -> tuple[list[str], Ints32]:
        """The texts without most of their repeats, and which of them each row holds."""
        firsts, which = self.distinct(by_shape=by_shape)
        return self[firsts].texts(), which

    def letters(self, most: int) -> Bytes:
        """The bytes of each cell as a row of a matrix, padded with zeros and cut at `most`."""
        pitch = int(np.clip((self.after - self.before).max() - 1, 1, most))
        letters = np.zeros((len(self.before), pitch), np.uint8)
        longest = cutting.copy_cells(self.data, self.before, self.after, pitch, letters.ravel())
        return letters[:, : max(1, longest)]
