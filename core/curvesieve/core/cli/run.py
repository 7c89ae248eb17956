"""`curvesieve-cli run`."""

import argparse

from curvesieve.core.cli.analysis_output import analysis_output
from curvesieve.core.cli.output import Output
from curvesieve.core.errors import InputError
from curvesieve.core.project.file import open_project
from curvesieve.core.project.project import Project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .sieve file")
    parser.add_argument("--y", metavar="COLUMN", help="one of its responses; default: the active one")


def saved_project(args: argparse.Namespace) -> Project:
    """The project, turned to the response asked for."""
    project, _ = open_project(args.project)
    if args.y is None:
        return project
    column, responses = project.data.table.column(args.y).identifier, [r.column for r in project.responses]
    if column not in responses:
        raise InputError(f"'{args.y}' is not a response of the project. Choose from: {', '.join(responses)}.")
    return project.activating(column)


def run(args: argparse.Namespace) -> Output:
    return analysis_output(saved_project(args))
