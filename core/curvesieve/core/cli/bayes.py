"""`curvesieve-cli bayes`."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curvesieve.core.analysis.bayes_case import accepting_best, case_of, default_priors, fit_bayes
from curvesieve.core.analysis.bayes_tables import all_tables, recommendation, row_counts, summary
from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.bayes.learning import BayesResult
from curvesieve.core.bayes.priors import FAMILIES
from curvesieve.core.bayes.setup import CONFIDENCES, MODELS, TERMS, BayesRule, BayesSetup, Prior
from curvesieve.core.bayes.trial import Proposal
from curvesieve.core.cli.analysis_output import terminal_progress
from curvesieve.core.cli.output import Output, text_table
from curvesieve.core.cli.project_options import add_data_options, number, pairs, read_dataset, read_ranges
from curvesieve.core.discovery.kinds import KINDS
from curvesieve.core.errors import InputError
from curvesieve.core.export.plain_text import printable
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.progress import Progress
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.choices import make_project
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.core.project.view import View


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.conflict_handler = "resolve"  # In this command alone, --y may be repeated.
    group = parser.add_argument_group("model")
    add, either = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--y", action="append", required=True, metavar="COLUMN", help="the response; repeatable for splines")
    either(
        "--model",
        choices=list(MODELS)[:3],
        help="default: logistic with --class, spline for several --y, else linear",
    )
    either("-f", "--formula", default="", help="names that are not columns, or else its numbers, are fitted")
    add("--start", action="append", default=[], metavar="NAME=VALUE", help="of a constant; repeatable")
    add("--class", dest="classes", default="", metavar="CONDITION", help="the rows of class 1")
    add("--upsample", action="store_true", help="copy rows of the smaller class until both are as large")
    add("--knots", type=int, default=0, metavar="N", help="of a spline; default: chosen by BIC, from 10 up")
    add("--prior", action="append", default=[], metavar="NAME=FAMILY(A,B)", help=", ".join(FAMILIES))
    add(
        "--unstandardised",
        action="store_true",
        help="apply default priors and rule terms in the data's units",
    )
    add("--seed", type=int, default=0, metavar="N", help="default 0")
    add("--save", metavar="PROJECT", help="also write a .sieve project")
    add = parser.add_argument_group("rules").add_argument
    add("--discover", choices=list(KINDS), help="search the training rows for a rule of this kind")
    add("--discover-on", default="", metavar="COLUMN", help="default: each input, keeping the cheapest rule")
    add("--grammar", metavar="FILE", help="in place of the built-in one")
    add(
        "--confidence",
        choices=[word.replace(" ", "-") for word in CONFIDENCES],
        help="of all rules; default high",
    )
    add("--term", choices=TERMS, help="of all rules; default: proportion, or piecewise for 'y = ...'")
    add("--effect-only", action="store_true", help="rules constrain their input's effect, not the prediction")
    add("--adopt", action="store_true", help="vouch for the rules, so that they need not earn their place")


def run(args: argparse.Namespace) -> Output:
    progress, project = terminal_progress(), _project(args)
    proposals: list[Proposal] = []
    if args.discover:
        project, proposals = accepting_best(project, progress)
    given = {"confidence": args.confidence and args.confidence.replace("-", " "), "term": args.term}
    options = {name: value for name, value in given.items() if value}
    rules = project.response.bayes.rules
    project = with_bayes(
        project,
        rules=tuple(replace(r, effect_only=args.effect_only, adopted=args.adopt, **options) for r in rules),
    )
    result = fit_bayes(project, progress)
    if args.save:
        from curvesieve.core.project.file import save_project

        save_project(project, args.save, View(bayes=True))
    found = [
        {"text": p.rule.text, "cost": p.rule.cost, "input": p.found.input, "used": p.best} for p in proposals
    ]
    return Output(lambda: summary(result) | {"discovered": found}, lambda: _text(result, proposals))


def _project(args: argparse.Namespace) -> Project:
    data = read_dataset(args)
    curves = tuple(data.table.column(name).identifier for name in args.y)
    usual = (
        "formula" if args.formula else "logistic" if args.classes else "spline" if curves[1:] else "linear"
    )
    model = args.model or usual
    for used, option, needs, met in (
        (curves[1:], "A second --y", "--model spline", model == "spline"),
        (args.knots, "--knots", "--model spline", model == "spline"),
        (args.classes or args.upsample, "--class or --upsample", "--model logistic", model == "logistic"),
        (args.start, "--start", "-f", args.formula),
        (args.grammar or args.discover_on, "--grammar or --discover-on", "--discover", args.discover),
    ):
        if used and not met:
            raise InputError(f"{option} needs {needs}.")
    starts = tuple(
        Constant(n, number(text, "--start")) for n, text in pairs(args.start, "--start NAME=VALUE")
    )
    candidates = [Candidate(args.formula, constants=starts)] if args.formula else []
    project = make_project(data, curves[0], args.x, candidates, ranges=read_ranges(args))
    if both := set(curves) & set(project.response.inputs):
        raise InputError(f"'{both.pop()}' cannot be both a response and an input.")
    setup = BayesSetup(
        model,
        args.formula,
        curves[1:],
        args.knots,
        args.classes,
        args.upsample,
        not args.unstandardised,
        tuple(_prior(*pair) for pair in pairs(args.prior, "--prior NAME=FAMILY(A,B)")),
        tuple(BayesRule(text.strip()) for text in args.rule),
        args.discover or "",
        args.discover_on and data.table.column(args.discover_on).identifier,
        seed=args.seed,
    )
    project = with_bayes(
        project, setup.with_grammar(args.discover, _read(args.grammar)) if args.grammar else setup
    )
    if setup.discover_on and setup.discover_on not in case_of(project).inputs:
        raise InputError(f"--discover-on names '{setup.discover_on}', which is not an input.")
    known = [default.prior.parameter for default in default_priors(project, Progress())] if args.prior else []
    if strangers := [prior.parameter for prior in setup.priors if prior.parameter not in known]:
        raise InputError(f"There is no parameter '{strangers[0]}'. Choose from: {', '.join(known)}.")
    return project


def _prior(name: str, text: str) -> Prior:
    match = re.fullmatch(r"\s*([\w-]+)\s*\((.*)\)\s*", text)
    if not match or match[1].lower() not in FAMILIES:
        raise InputError(
            f"Write the prior of {name} as in normal(0, 10), with one of: {', '.join(FAMILIES)}."
        )
    family, numbers = match[1].lower(), [number(part, "--prior") for part in match[2].split(",")]
    if len(numbers) != len(FAMILIES[family]) and (family, len(numbers)) != ("half-normal", 1):
        raise InputError(f"Write the prior of {name} as {family}({', '.join(FAMILIES[family])}).")
    return Prior(name, family, *[*numbers, 0.0][:2])


def _read(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read the grammar {path}: {error.strerror}.") from None


def _text(result: BayesResult, proposals: Sequence[Proposal]) -> str:
    case = result.case
    trained, tested = row_counts(result)
    blocks = [f"{case.setup.model.capitalize()} model, {trained:,} training and {tested:,} test rows."]
    listed = [*case.rules, *(replace(p.rule, confidence="not used") for p in proposals if not p.best)]
    if listed:
        rows = [[r.text, cell_text(r.cost, 7), r.confidence] for r in listed]
        blocks.append(text_table(["Rule", "Cost", "Confidence"], rows))
    for table in all_tables(result):
        cells = [[cell_text(cell, 5) for cell in line] for line in table.rows]
        blocks.append(text_table([table.title, *table.header[1:]], cells))
    return "\n\n".join([*blocks, "\n".join(map(printable, (recommendation(result), *result.notes)))])
