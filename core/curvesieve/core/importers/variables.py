"""What the names in imported formulas stand for, as far as the names themselves tell."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from curvesieve.core.formulas.functions import FUNCTIONS, Compound
from curvesieve.core.importers.dialects import OURS, Dialect
from curvesieve.core.importers.translation import Translator
from curvesieve.core.tables.names import identifier
from curvesieve.core.tables.table import Table

_NUMBERED = re.compile(r"((?i:x_?|col|var|arg))(\d{1,6}|[₀-₉]{1,6})")
_CELL = re.compile(r"([A-Z]{1,2})[0-9]+")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@dataclass(frozen=True)
class Naming:
    """The names of some formulas, sorted by what they are."""

    columns: Mapping[str, str]
    constants: Mapping[str, str]
    """Such as `pi`, with our text for each."""
    open: tuple[str, ...]
    """Inputs without a column yet."""
    free: tuple[str, ...]
    """Names that may be constants to fit."""


def numbered(name: str) -> tuple[str, int]:
    """The stem and the number of a name such as `x12`; any other name has the number -1."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], int(match[2].translate(_SUBSCRIPTS))) if match else (name, -1)


def sort_names(
    names: Iterable[str], dialect: Dialect, translator: Translator, parameters: Collection[str]
) -> Naming:
    """`parameters` are the names that the text itself declares as inputs."""
    columns, constants, unknown = {}, {}, []
    for name in names:
        if column := translator.column(name, exactly=dialect is OURS):
            columns[name] = column
        elif constant := dialect.constants.get(name):
            # Our syntax lets a column win over `e` and `pi`, so then only the number will do.
            function = FUNCTIONS.get(constant) if constant in translator.scope.columns else None
            constants[name] = function.definition if isinstance(function, Compound) else constant
        else:
            unknown.append(name)

    def family(name: str) -> str:
        if dialect.has_cells and _CELL.fullmatch(name):
            return "cell"
        return numbered(name)[0] if numbered(name)[1] >= 0 else ""

    # Beside an x0 that is no column, x1 means the second input even where a column is called x1.
    families = {family(name) for name in unknown} - {""}
    doubtful = [name for name in columns if family(name) in families and name not in translator.mapping]
    # Beside a real column, x0 may be a constant, as in a logistic curve.
    is_anchored = any(family(name) not in families for name in columns)

    def is_input(name: str) -> bool:
        if dialect.is_fitted or name in parameters or family(name) == "cell":
            return True
        return not is_anchored and (bool(family(name)) or (name in ("x", "X") and dialect is not OURS))

    inputs = [name for name in unknown if is_input(name)]
    if inputs:
        inputs += doubtful
        columns = {name: column for name, column in columns.items() if name not in doubtful}
    free = tuple(name for name in unknown if not is_input(name))
    return Naming(columns, constants, tuple(sorted(inputs, key=numbered)), free)


def propose_by_name(
    names: Sequence[str], known: Mapping[str, str], dialect: Dialect, table: Table, response: str
) -> dict[str, str]:
    """Columns for names, from their numbers, cell addresses or spelling in another case."""
    inputs = [c.identifier for c in table.columns if c.kind != "text" and c.identifier != response]
    places = {column: place for place, column in enumerate(inputs)}
    by_case = {_folded(column): column for column in inputs}
    numbers = {numbered(name)[1] for name in (*names, *known)}
    first = 0 if 0 in numbers else 1 if max(numbers, default=0) == len(inputs) else dialect.first_index
    shifts = {
        places[c] - numbered(name)[1] for name, c in known.items() if c in places and numbered(name)[1] >= 0
    }
    shift = shifts.pop() if len(shifts) == 1 else -first
    is_same_but_for_case = all(_folded(name) in by_case for name in names)
    proposals: dict[str, str] = {}
    taken = set(known.values())
    for name in names:
        number, cell = numbered(name)[1], _CELL.fullmatch(name) if dialect.has_cells else None
        if cell:
            place = sum(26**i * (ord(letter) - 64) for i, letter in enumerate(reversed(cell[1]))) - 1
            column = table.columns[place].identifier if place < len(table.columns) else ""
        elif number >= 0 and not is_same_but_for_case:
            column = inputs[number + shift] if 0 <= number + shift < len(inputs) else ""
        else:
            column = by_case.get(_folded(name), "")
        if column in places and column not in taken:
            proposals[name] = column
            taken.add(column)
    return proposals


def _folded(name: str) -> str:
    return identifier(name).casefold()
