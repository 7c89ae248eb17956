"""Tables from columns that are already in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvesieve.core.errors import InputError
from curvesieve.core.tables.names import identifier, split_header
from curvesieve.core.tables.table import Column, Kind, Table


def table_from_columns(columns: Mapping[str, ArrayLike], source: str = "the table") -> Table:
    """A table from headers and their values: `{"t (°C)": [750, 800], "H2": [9.75, 10.98]}`."""
    made: list[Column] = []
    for header, cells in columns.items():
        name, unit = split_header(header)
        kind, values = _typed(cells)
        unique = identifier(name, (column.identifier for column in made))
        made.append(Column(unique, name, unit, kind, values, header))
    if len({len(column.values) for column in made}) > 1:
        raise InputError("The columns differ in length.")
    return Table(tuple(made), source=source)


def _typed(cells: ArrayLike) -> tuple[Kind, NDArray[Any]]:
    try:
        return "number", np.array(cells, dtype=float)
    except ValueError:
        return "text", np.array(cells, dtype=object)
