"""`curvesieve-cli run`."""

import argparse
from dataclasses import replace

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.cli.analysis_output import analysis_output
from curvesieve.core.cli.output import Output
from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress
from curvesieve.core.project.file import open_project
from curvesieve.core.project.project import Project
from curvesieve.core.project.view import View


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .sieve file")
    parser.add_argument("--y", metavar="COLUMN", help="one of its responses; default: the active one")


def saved_project(args: argparse.Namespace) -> tuple[Project, View]:
    """The project, turned to the response asked for, and its view."""
    project, view = open_project(args.project)
    if args.y is None:
        return project, view
    column, responses = project.data.table.column(args.y).identifier, [r.column for r in project.responses]
    if column not in responses:
        raise InputError(f"'{args.y}' is not a response of the project. Choose from: {', '.join(responses)}.")
    return project.activating(column), replace(view, selected=())


def chosen_candidate(project: Project, name: str | None, progress: Progress) -> tuple[Analysis, Assessment]:
    """The one named, which spares analysing the others, or else the first recommended one."""
    if name is not None:
        named = tuple(candidate for candidate in project.response.candidates if candidate.name == name)
        project = project.with_response(replace(project.response, candidates=named))
    analysis = analyse(project, progress)
    if chosen := analysis.best if name is None else analysis[name]:
        return analysis, chosen
    names = ", ".join(f"'{row.name}'" for row in analysis.candidates[:10]) or "none"
    raise InputError(f"No formula is recommended, so name one with --candidate. The project has: {names}.")


def run(args: argparse.Namespace) -> Output:
    return analysis_output(saved_project(args)[0])
