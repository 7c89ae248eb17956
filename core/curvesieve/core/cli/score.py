"""`curvesieve-cli score`."""

import argparse

from curvesieve.core.cli.analysis_output import analysis_output
from curvesieve.core.cli.formula_options import add_formula_options, read_formulas
from curvesieve.core.cli.output import Output
from curvesieve.core.cli.project_options import (
    add_data_options,
    add_scoring_options,
    read_dataset,
    read_project,
)
from curvesieve.core.errors import InputError
from curvesieve.core.project.candidates import from_import
from curvesieve.core.project.response import Candidate


def configure(parser: argparse.ArgumentParser) -> None:
    add_formula_options(parser)
    parser.add_argument(
        "--prediction",
        action="append",
        default=[],
        metavar="COLUMN",
        help="predictions made elsewhere; repeatable",
    )
    add_data_options(parser)
    add_scoring_options(parser)


def run(args: argparse.Namespace) -> Output:
    data = read_dataset(args)
    imported = read_formulas(args, data.table, data.table.column(args.y).identifier, data.is_train)
    columns = [data.table.column(name) for name in args.prediction]
    candidates = from_import(imported.formulas)
    candidates += [Candidate(column.identifier, column.name, is_prediction=True) for column in columns]
    if not candidates:
        raise InputError(
            "There is nothing to score. Give -f FORMULA, --formulas FILE or --prediction COLUMN."
        )
    project = read_project(args, data, candidates, imported.definitions)
    return analysis_output(project, imported.warnings + imported.notes, args.save)
