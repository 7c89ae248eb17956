import math

import pytest

from curvesieve.core.tables.dates import format_date


@pytest.fixture(scope="session")
def contents():
    """Turns a table into plain lists by label, with None for a missing number and dates as ISO text."""

    def plain(column):
        if column.kind == "datetime":
            return [format_date(days) or None for days in column.values]
        return [None if column.kind == "number" and math.isnan(x) else x for x in column.values.tolist()]

    return lambda table: {column.label: plain(column) for column in table.columns}
