"""Tables from columns that are already in memory."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvesieve.core.errors import InputError
from curvesieve.core.tables.dates import EPOCH
from curvesieve.core.tables.names import identifier, split_header
from curvesieve.core.tables.table import Column, Kind, Table
from curvesieve.core.tables.units import same_unit


@dataclass(frozen=True, eq=False)
class Draft:
    """A column before it has an identifier."""

    header: str
    unit: str
    kind: Kind
    values: NDArray[Any]
    question: str = ""


def name_columns(drafts: Iterable[Draft]) -> tuple[Column, ...]:
    """Give each column its name, unit and a unique identifier. A header that is one already keeps it."""
    drafts = list(drafts)
    reserved = {draft.header for draft in drafts if identifier(draft.header) == draft.header}
    taken = set(reserved)
    repeats: Counter[str] = Counter()
    columns = []
    for draft in drafts:
        name, unit = split_header(draft.header)
        unique = draft.header if draft.header in reserved else identifier(name, taken, repeats[name])
        repeats[name] += 1
        reserved.discard(unique)
        taken.add(unique)
        if unit and draft.unit and not same_unit(draft.unit, unit):
            name = " ".join(draft.header.split())  # The brackets of `Flow (inlet)` hold no unit.
        columns.append(
            Column(unique, name, draft.unit or unit, draft.kind, draft.values, draft.header, draft.question)
        )
    return tuple(columns)


def table_from_columns(columns: Mapping[str, ArrayLike], source: str = "the table") -> Table:
    """A table from headers and their values: `{"t (°C)": [750, 800], "H2": [9.75, 10.98]}`."""
    drafts = [Draft(str(header), "", *_typed(str(header), cells)) for header, cells in columns.items()]
    for draft in drafts:
        if len(draft.values) != len(drafts[0].values):
            lengths = (
                f"'{drafts[0].header}' has {len(drafts[0].values)} and '{draft.header}' {len(draft.values)}"
            )
            raise InputError(f"The columns must have equally many values, but {lengths}.")
    return Table(name_columns(drafts), source=source)


def _typed(header: str, cells: ArrayLike) -> tuple[Kind, NDArray[Any]]:
    values = np.asarray(cells) if hasattr(cells, "dtype") else np.array(cells, dtype=object)
    if values.ndim != 1:
        raise InputError(f"Column '{header}' must be a flat sequence of values.")
    first = next((value for value in values if value is not None), None)
    try:
        if isinstance(first, np.datetime64) or hasattr(first, "toordinal"):
            return "datetime", (values.astype("datetime64[us]") - np.datetime64(EPOCH)) / np.timedelta64(
                1, "D"
            )
        return "number", values.astype(float)
    except (TypeError, ValueError):
        return "text", np.array(
            ["" if cell is None or cell != cell else str(cell) for cell in values], object
        )
