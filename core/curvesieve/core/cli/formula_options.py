"""The options that give formulas, shared by every command that takes them."""

import argparse
from dataclasses import replace
from pathlib import Path

from curvesieve.core.arrays import Bools
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import read_definitions
from curvesieve.core.importers.dialects import DIALECTS
from curvesieve.core.importers.reading import import_formulas, import_typed, read_formula_file
from curvesieve.core.importers.results import Import, ImportOptions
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
    group.add_argument(
        "--dialect",
        metavar="NAME",
        default="",
        help=f"the tool that wrote the formulas: {', '.join(DIALECTS)}",
    )


def read_formulas(args: argparse.Namespace, table: Table, response: str, train: Bools | None) -> Import:
    """All formulas in the order given, with notes, warnings and definitions. An open question is an error."""
    options = ImportOptions(args.dialect, dict(map(_pair, args.var)), tuple(args.define))
    read_definitions(options.definitions)

    def read(text: str, source: str, options: ImportOptions) -> Import:
        found = import_formulas(text, source, table, response, train, options)
        if found.questions:
            asked = [f"{question.text} Pass {question.options}" for question in found.questions]
            raise InputError("\n".join([*asked, *found.warnings]))
        return found

    files = {
        given: read(read_formula_file(given), given.name, options)
        for given in args.formulas
        if isinstance(given, Path)
    }
    # A typed formula may call what a file defines.
    definitions = (*(text for found in files.values() for text in found.definitions), *options.definitions)
    options = replace(options, definitions=tuple(dict.fromkeys(definitions)))
    imports = []
    for given in args.formulas:
        if isinstance(given, Path):
            imports.append(files[given])
        elif options.dialect and given.strip():
            imports.append(replace(read(given, "-f", options), notes=()))
        else:
            imports.append(Import((import_typed(given, table, response, options),)))
    return Import(
        tuple(formula for found in imports for formula in found.formulas),
        notes=tuple(dict.fromkeys(note for found in imports for note in found.notes)),
        warnings=tuple(dict.fromkeys(warning for found in imports for warning in found.warnings)),
        definitions=options.definitions,
    )


def _pair(text: str) -> tuple[str, str]:
    name, _, column = (part.strip() for part in text.partition("="))
    if not name or not column:
        raise InputError(f"--var takes NAME=COLUMN, such as x0=t, not '{text}'.")
    return name, column
