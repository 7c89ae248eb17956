"""`curvesieve-cli export`."""

import argparse
import json
from dataclasses import replace

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.cli import run as saved
from curvesieve.core.cli.analysis_output import terminal_progress
from curvesieve.core.cli.output import Output, strict_json
from curvesieve.core.export.candidate_table import candidate_cells
from curvesieve.core.export.cells import TABLE_KINDS, write_table
from curvesieve.core.export.code.catalogue import CODE_SUFFIXES, write_code
from curvesieve.core.export.code.handover import hand_over
from curvesieve.core.export.plain_text import printable
from curvesieve.core.export.summary import summary
from curvesieve.core.export.value_tables import curve_cells, data_cells
from curvesieve.core.export.workbook import write_workbook
from curvesieve.core.files import replacing, suffix_of
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

SUFFIXES = (".csv", ".xlsx", ".json", *CODE_SUFFIXES)


def configure(parser: argparse.ArgumentParser) -> None:
    saved.configure(parser)
    parser.add_argument(
        "--to", metavar="FILE", required=True, help=f"its suffix is one of {' '.join(SUFFIXES)}"
    )
    parser.add_argument(
        "--candidate",
        metavar="NAME",
        help="only this one; default: all, or for code the first recommended one",
    )
    parser.add_argument(
        "--table",
        choices=("candidates", "curves", "data"),
        help="write just this table to .csv or .xlsx; default: the candidates, or for .xlsx the whole workbook",
    )


def run(args: argparse.Namespace) -> Output:
    suffix = suffix_of(args.to, TABLE_KINDS.values() if args.table else SUFFIXES)
    progress = terminal_progress()
    project, view = saved.saved_project(args)
    name, notes = None, []
    if args.table == "data":
        write_table(args.to, data_cells(project), progress)
    elif suffix in CODE_SUFFIXES:
        analysis, row = saved.chosen_candidate(project, args.candidate, progress)
        name, notes = row.name, list(write_code(args.to, hand_over(analysis, row)).notes)
    else:
        name = args.candidate
        _write_results(args, suffix, analyse(project, progress), view, progress)
    return Output(
        lambda: {"file": args.to, "candidate": name, "notes": notes},
        lambda: "\n".join(map(printable, [*notes, f"Wrote {args.to}."])),
    )


def _write_results(
    args: argparse.Namespace, suffix: str, analysis: Analysis, view: View, progress: Progress
) -> None:
    rows = analysis.candidates if args.candidate is None else (analysis[args.candidate],)
    if suffix == ".json":
        with replacing(args.to) as file:
            content = summary(replace(analysis, candidates=rows))
            file.write(json.dumps(strict_json(content), allow_nan=False, indent=1).encode())
    elif args.table == "curves":
        write_table(args.to, curve_cells(analysis, view, rows), progress)
    elif args.table or suffix == ".csv":
        write_table(args.to, candidate_cells(analysis, rows), progress)
    else:
        write_workbook(args.to, analysis, view, rows, progress)
