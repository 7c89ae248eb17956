"""`curvesieve-cli table`: show how a file is read."""

import argparse
import math

from curvesieve.core.cli.output import Output, text_table
from curvesieve.core.cli.table_options import add_table_options, read_options
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.reading import read_table
from curvesieve.core.tables.table import Column, Table

_SHOWN_ROWS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", help="delimited or fixed-width text, xlsx, xls, ods or HTML")
    add_table_options(parser)


def run(args: argparse.Namespace) -> Output:
    """Read the file."""
    table = read_table(args.file, read_options(args))
    return Output(lambda: _json(table), lambda: _text(table))


def _values(column: Column, count: int) -> list[float | str | None]:
    values = column.values[:count].tolist()
    if column.kind == "number":
        return [None if math.isnan(value) else value for value in values]
    return [(format_date(value) if column.kind == "datetime" else value) or None for value in values]


def _json(table: Table) -> dict[str, object]:
    columns = [
        {
            "name": column.name,
            "unit": column.unit,
            "kind": column.kind,
            "header": column.header,
            "identifier": column.identifier,
            "values": _values(column, table.rows),
        }
        for column in table.columns
    ]
    return {"rows": table.rows, "columns": columns, "notes": list(table.notes)}


def _text(table: Table) -> str:
    cells = [
        [
            f"{value:.15g}" if isinstance(value, float) else value or ""
            for value in _values(column, _SHOWN_ROWS)
        ]
        for column in table.columns
    ]
    shown = text_table([column.label for column in table.columns], list(zip(*cells, strict=True)))
    cut = f", the first {_SHOWN_ROWS} shown" if table.rows > _SHOWN_ROWS else ""
    return "\n".join([shown, "", f"{table.rows:,} rows{cut}.", *table.notes])
