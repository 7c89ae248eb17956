"""Rows of cells, and what kind of thing each cell holds. The search for a table looks at little else."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

from curvesieve.core.tables.dates import match_shape, shape_of
from curvesieve.core.tables.numbers import read_number

if TYPE_CHECKING:
    from curvesieve.core.tables.folds import Fold

Cell = str | float
"""Trimmed text, or a number that a workbook stores as such."""


class Percentage(float):
    """A workbook's number as it is shown: 9.75 where 0.0975 is stored and formatted as a percentage."""


EMPTY, NUMBER, DATE, MISSING, TEXT = " ", "n", "d", "m", "t"
FIGURES = NUMBER + DATE

_MISSING = re.compile(
    r"[-+]?(?:nan|inf(?:inity)?|∞)(?:\(\w*\))?|n[./] ?[abdmv]\.?|(?-i:N[AD]|n[ad])|"
    r"k\.a\.|null|none|nil|nat|missing|"
    r"bad(?: (?:input|value|data|quality))?|no (?:data|value|sample|result)|"
    r"not (?:available|measured|detected)|err(?:or)?(?::\d+)?|invalid|i/o timeout|comm fail|calc failed|"
    r"shutdown|offline|pt created|intf shut|scan off|burnout|\[-\d+\] \D+|(?:over|under) ?(?:range|flow)|"
    r"b\.?d\.?l\.?|[<>≤≥] ?(?:lo[dq]|dl|[-+]?[\d.,]+(?:e[-+]?\d+)?)|[-+]?\d[.,]#\w+|"
    r"#(?:n/?[avd]|[\w/¡¿]+[!?]|-\d+|##+)|:?[-–—_=*?./]+:?",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(?i)(?:(?:grand |sub-?)?totals?|sum(?:me|ma)?|gesamt|mean|averages?|avg|mittel(?:wert)?|moyenne|"
    r"promedio|median|st(?:andar)?d?\.? ?dev(?:iation)?|std|s\.?d|rsd|variance|count|"
    r"(?P<extreme>min(?:imum)?|max(?:imum)?))"
    r"\.?(?: values?)?(?: ?[(\[].*)? ?:?"
)
_ONES = bytes.maketrans(b"23456789", b"1" * 8)
_INNER_ZERO = re.compile(rb"0(?<=[01]0)(?![-*^\x80-\xff])")  # That of `10^3` and `10³` has a meaning.


def _shape(text: str) -> str:
    return _INNER_ZERO.sub(b"1", text.encode(errors="replace").translate(_ONES)).decode()


def shapes_of(texts: Sequence[str]) -> list[str]:
    """The texts with each digit but a leading 0 replaced by 1, which changes nothing about how they are read."""
    shapes = _shape("\0".join(texts)).split("\0")
    return shapes if len(shapes) == len(texts) else list(map(_shape, texts))


def kind_of(cell: Cell) -> str:
    """`EMPTY`, `NUMBER`, `DATE`, `MISSING` for a word that stands for no value, or `TEXT`."""
    if not isinstance(cell, str):
        return NUMBER
    return _kind_of_shape(_shape(cell)) if cell else EMPTY


def kinds_of(cells: Sequence[Cell]) -> str:
    """The kind of each cell."""
    try:
        return "".join(map(_kind_of_shape, shapes_of(cast(Sequence[str], cells))))
    except TypeError:  # A workbook's numbers are no text.
        return "".join([NUMBER if type(cell) is float else kind_of(cell) for cell in cells])


@lru_cache(maxsize=16384)
def _kind_of_shape(shape: str) -> str:
    if not shape:
        return EMPTY
    if read_number(shape):
        return NUMBER
    if match_shape(shape_of(shape)):
        return DATE
    return MISSING if len(shape) < 60 and _MISSING.fullmatch(shape) else TEXT


def text_of(cell: Cell) -> str:
    """The cell as a spreadsheet shows it."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def summary_word(cell: Cell) -> re.Match[str] | None:
    """Whether the cell is a label such as `Total` or `Mean`."""
    return _SUMMARY.fullmatch(cell) if isinstance(cell, str) else None


class Pattern(NamedTuple):
    """The columns that hold each kind of cell, as bit sets."""

    figures: int
    texts: int
    missing: int

    @property
    def filled(self) -> int:
        return self.figures | self.texts | self.missing


_DIGITS_BY_KIND = [
    {ord(kind): "01"[kind in group] for kind in (EMPTY, NUMBER, DATE, MISSING, TEXT)}
    for group in (FIGURES, TEXT, MISSING)
]


@lru_cache(maxsize=4096)
def _pattern(kinds: str) -> Pattern:
    last_first = kinds[::-1]
    return Pattern(*(int(last_first.translate(digits) or "0", 2) for digits in _DIGITS_BY_KIND))


@dataclass(slots=True, eq=False)
class Row:
    """A row that is not empty. It spans lines `number` to `end`, which include its fold."""

    number: int
    end: int
    cells: tuple[Cell, ...]
    kinds: str
    """One letter per cell, up to the last one that is filled."""
    line: str = ""
    """The text itself, where columns are set apart by blanks and positions matter."""
    fold: "Fold | None" = None
    """In a long file, the rows of the same make that follow."""

    @property
    def pattern(self) -> Pattern:
        return _pattern(self.kinds)

    @property
    def count(self) -> int:
        return 1 + (self.fold.count if self.fold else 0)

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    def kind(self, column: int) -> str:
        return self.kinds[column : column + 1] or EMPTY

    def with_cells(self, cells: Iterable[Cell]) -> "Row":
        """The same lines, cut into other cells."""
        row = make_row(self.number, cells, self.line)
        row.end, row.fold = self.end, self.fold
        return row

    def excerpt(self, length: int = 60) -> str:
        """The start of the row, for a note."""
        text = " ".join(" ".join(map(text_of, self.cells[:50])).split())
        return text if len(text) <= length else text[: length - 1] + "…"


def make_row(number: int, cells: Iterable[Cell], line: str = "") -> Row:
    """A row from trimmed cells."""
    kept = tuple(cells)
    return Row(number, number, kept, kinds_of(kept).rstrip(), line)


def plain_values(cells: Iterable[Cell]) -> list[float]:
    """The numbers among the cells, read roughly: for telling the layout, not for results."""
    numbers = (cell if isinstance(cell, float) else read_number(cell) for cell in cells)
    return [n if isinstance(n, float) else n.value(".") for n in numbers if n is not None]


def counts_up(cells: Iterable[Cell]) -> bool:
    """Whether the cells are 1, 2, 3 and so on."""
    return all(text_of(cell) == str(number) for number, cell in enumerate(cells, 1))
