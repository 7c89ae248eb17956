"""`curvesieve-cli fit`."""

import argparse
import math
from dataclasses import replace

from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.finding_formulas import library_candidates
from curvesieve.core.cli.analysis_output import analysis_output, terminal_progress
from curvesieve.core.cli.formula_options import add_formula_options, read_formulas
from curvesieve.core.cli.output import Output
from curvesieve.core.cli.project_options import (
    add_data_options,
    add_scoring_options,
    number,
    pairs,
    read_dataset,
    read_project,
)
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.project.candidates import from_import, to_be_fitted, with_free_numbers


def configure(parser: argparse.ArgumentParser) -> None:
    add_formula_options(parser)
    add = parser.add_argument_group(
        "constants", "Names that are not columns are fitted. No starts are needed."
    ).add_argument
    add(
        "--start",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="where the search for a constant begins",
    )
    add("--fix", action="append", default=[], metavar="NAME=VALUE", help="keep a constant at this value")
    add("--bound", action="append", default=[], metavar="NAME=LOW:HIGH", help="either end may be empty")
    add("--refit", action="store_true", help="fit the numbers written in the formulas too")
    add(
        "--library",
        action="store_true",
        help="also fit every form of the equation library, to the first input",
    )
    add_data_options(parser)
    add_scoring_options(parser)


def run(args: argparse.Namespace) -> Output:
    data, constants = read_dataset(args), read_constants(args)
    imported = read_formulas(args, data.table, data.table.column(args.y).identifier, data.is_train)
    candidates = to_be_fitted(from_import(imported.formulas), constants, data.table)
    if not candidates and not args.library:
        raise InputError("There is nothing to fit. Give -f FORMULA, --formulas FILE or --library.")
    project = read_project(args, data, candidates, imported.definitions)
    if args.refit:
        project = with_free_numbers(project)
    notes, analyser = [*imported.warnings, *imported.notes], Analyser()
    if args.library:
        forms, skipped = library_candidates(project, analyser, terminal_progress())
        project, notes = project.with_response(project.response.adding(forms)), notes + skipped
    return analysis_output(project, notes, args.save, analyser)


def read_constants(args: argparse.Namespace) -> tuple[Constant, ...]:
    constants: dict[str, Constant] = {}
    for option, texts in (("--start", args.start), ("--fix", args.fix)):
        for name, text in pairs(texts, f"{option} NAME=VALUE"):
            constants[name] = Constant(name, number(text, option), fixed=option == "--fix")
    for name, text in pairs(args.bound, "--bound NAME=LOW:HIGH"):
        if ":" not in text:
            raise InputError(f"Write --bound {name}=LOW:HIGH, not '{text}'.")
        low, high = (
            number(end, "--bound") if end else far
            for end, far in zip(text.split(":", 1), (-math.inf, math.inf), strict=True)
        )
        constants[name] = replace(constants.get(name, Constant(name)), low=low, high=high)
    for constant in constants.values():
        constant.check()
    return tuple(constants.values())
