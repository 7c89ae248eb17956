"""The options for reading a table, shared by every command."""

import argparse
from dataclasses import fields

from curvesieve.core.tables.options import SPACES, ReadOptions

_MARKS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "point": ".", "space": SPACES, "none": ""}


def _mark(text: str) -> str:
    return _MARKS.get(text.lower(), text)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    """Offer each field of `ReadOptions` as an option."""
    add = parser.add_argument_group("reading the table", "Whatever is left out is found out.").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--block", metavar="N", type=int, help="which of several tables in the file or sheet, from 1")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    add("--separator", metavar="MARK", type=_mark, help="a character, or comma, semicolon, tab or space")
    add("--decimal", metavar="MARK", type=_mark, help="point or comma")
    add("--thousands", metavar="MARK", type=_mark, help="a character, or point, comma, space or none")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="the order of day, month and year")
    add("--header-row", metavar="N", type=int, help="the line or row with the names; 0 if there is none")
    add("--units-row", metavar="N", type=int, help="the line or row with the units; 0 if there is none")
    add("--first-row", metavar="N", type=int, help="the first line or row of data")
    add("--last-row", metavar="N", type=int, help="the last line or row of data")
    add("--skip-row", dest="skip_rows", metavar="N", type=int, action="append", default=[], help="repeatable")
    add("--orientation", choices=["upright", "sideways"], help="sideways: each quantity is a row")
    add("--replicates", choices=["stack", "keep"], help="what to do with replicates side by side")
    add(
        "--missing", metavar="WORD", action="append", default=[], help="a missing value, as in --missing=-200"
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    """The choices made on the command line."""
    return ReadOptions(**{field.name: getattr(args, field.name) for field in fields(ReadOptions)})
