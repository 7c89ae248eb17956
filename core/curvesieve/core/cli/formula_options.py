"""The options that give formulas, shared by every command that takes them."""

import argparse
from pathlib import Path

from curvesieve.core.arrays import Bools
from curvesieve.core.errors import InputError
from curvesieve.core.importers.reading import import_formulas, read_formula_file
from curvesieve.core.importers.results import Import, ImportedFormula, ImportOptions
from curvesieve.core.tables.table import Table


def add_formula_options(parser: argparse.ArgumentParser) -> None:
    """Offer `-f`, `--formulas`, `--var`, `--dialect` and `--define`."""
    group = parser.add_argument_group("formulas", "All but --dialect can be repeated.")

    def add(*flags: str, **settings: object) -> None:
        group.add_argument(*flags, action="append", default=[], **settings)  # type: ignore[arg-type]

    # One list for both keeps their order; the type tells a file from a formula.
    add("-f", "--formula", dest="formulas", metavar="FORMULA", help="such as '2.1 + 0.3*ln(t)'")
    add("--formulas", metavar="FILE", type=Path, help="one formula per line, or another tool's results")
    add("--var", metavar="NAME=COLUMN", help="the column that a name such as x0 stands for")
    add("--define", metavar="DEFINITION", help="a function, such as 'damping(x, k) = x/(1 + k*x)'")
    group.add_argument("--dialect", metavar="NAME", default="", help="the tool that wrote the formulas")


def read_formulas(args: argparse.Namespace, table: Table, response: str, train: Bools | None) -> Import:
    """All formulas in the order given, with notes, warnings and definitions. An open question is an error."""
    options = ImportOptions(args.dialect, dict(map(_pair, args.var)), tuple(args.define))
    formulas: list[ImportedFormula] = []
    for given in args.formulas:
        if isinstance(given, Path):
            text, source = read_formula_file(given), given.name
        else:
            text, source = given, "-f"
        formulas += import_formulas(text, source, table, response, train, options).formulas
    return Import(tuple(formulas), definitions=options.definitions)


def _pair(text: str) -> tuple[str, str]:
    name, _, column = (part.strip() for part in text.partition("="))
    if not name or not column:
        raise InputError(f"--var takes NAME=COLUMN, such as x0=t, not '{text}'.")
    return name, column
