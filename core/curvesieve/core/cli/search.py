"""`curvesieve-cli search`."""

import argparse
from dataclasses import replace

from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.finding_formulas import search_for, with_found
from curvesieve.core.cli.analysis_output import analysis_output, terminal_progress
from curvesieve.core.cli.formula_options import add_formula_options, read_formulas
from curvesieve.core.cli.output import Output
from curvesieve.core.cli.project_options import (
    add_data_options,
    add_scoring_options,
    read_dataset,
    read_project,
)
from curvesieve.core.project.candidates import from_import
from curvesieve.core.search.options import OPERATORS, SearchOptions


def configure(parser: argparse.ArgumentParser) -> None:
    usual = SearchOptions()
    add = parser.add_argument_group(
        "search", "Formulas given as well are scored beside the results."
    ).add_argument
    add("--seconds", type=float, default=usual.seconds, metavar="S", help="default %(default)s")
    add(
        "--evaluations",
        type=int,
        metavar="N",
        help="a budget in formulas tried, with which a seed repeats exactly",
    )
    add("--seed", type=int, default=usual.seed, metavar="N")
    add("--max-size", type=int, default=usual.max_size, metavar="N", help="default %(default)s")
    listed = ",".join(name for name in OPERATORS if name in usual.operators)
    others = ",".join(name for name in OPERATORS if name not in usual.operators)
    add("--operators", default=listed, metavar="LIST", help=f"default {listed}; there are also {others}")
    add_formula_options(parser)
    add_data_options(parser)
    add_scoring_options(parser)


def run(args: argparse.Namespace) -> Output:
    operators = frozenset(args.operators.replace(",", " ").split())
    options = SearchOptions(args.seconds, args.evaluations, args.seed, operators, args.max_size)
    data = read_dataset(args)
    imported = read_formulas(args, data.table, data.table.column(args.y).identifier, data.is_train)
    project = read_project(args, data, from_import(imported.formulas), imported.definitions)
    project = replace(project, settings=replace(project.settings, search=options))
    analyser = Analyser()
    found = search_for(project, analyser, terminal_progress())
    return analysis_output(
        with_found(project, found)[0], imported.warnings + imported.notes + found.notes, args.save, analyser
    )
