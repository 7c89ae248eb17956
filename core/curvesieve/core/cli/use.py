"""`curvesieve-cli use`."""

import argparse

from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.analysis.using import is_proven, predict, used_axes, value_at
from curvesieve.core.cli import run as saved
from curvesieve.core.cli.analysis_output import terminal_progress
from curvesieve.core.cli.output import Output
from curvesieve.core.cli.project_options import number, pairs
from curvesieve.core.errors import InputError
from curvesieve.core.export.cells import write_table
from curvesieve.core.export.plain_text import printable
from curvesieve.core.export.value_tables import prediction_cells
from curvesieve.core.tables.reading import read_table
from curvesieve.core.verdicts.extremes import extremes, solve


def configure(parser: argparse.ArgumentParser) -> None:
    saved.configure(parser)
    add = parser.add_argument
    add("--candidate", metavar="NAME", help="default: the first recommended one")
    add(
        "--at",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="give the value here; one for each input",
    )
    add("--target", type=float, metavar="VALUE", help="solve for the one input that --at leaves out")
    add("--predict", metavar="FILE", help="a table of inputs")
    add("--to", metavar="FILE", help="where the predictions go, as .csv or .xlsx")


def run(args: argparse.Namespace) -> Output:
    if bool(args.predict) != bool(args.to):
        raise InputError("--predict and --to go together.")
    progress, (project, _) = terminal_progress(), saved.saved_project(args)
    analysis, row = saved.chosen_candidate(project, args.candidate, progress)
    axes, table, y = used_axes(analysis, row), project.data.table, project.response.column
    assert row.model
    at = {
        table.column(name).identifier: number(text, "--at")
        for name, text in pairs(args.at, "--at COLUMN=VALUE")
    }
    open_axes = [axis for axis in axes if axis.name not in at]
    found = extremes(row.model.formula, axes, progress)
    result: dict[str, object] = {"candidate": row.name, "proven": is_proven(row)}
    lines = [f"{row.name} is {'' if is_proven(row) else 'NOT '}proven sound over the operating range."]
    for word, extreme in (("minimum", found.minimum), ("maximum", found.maximum)):
        result[word] = extreme and vars(extreme)
        if extreme:
            place = ", ".join(f"{name} = {value:.8g}" for name, value in extreme.at.items()) or "any input"
            lines.append(
                f"{word.capitalize()}{', proven' * extreme.proven}: {y} = {extreme.value:.8g} at {place}"
            )
    lines.append(found.note)
    if args.target is not None:
        if len(open_axes) != 1:
            raise InputError("--target needs --at for all of the formula's inputs but one.")
        solutions = solve(row.model.formula, open_axes[0], at, args.target, progress)
        result["solutions"] = {"input": open_axes[0].name, **vars(solutions)}
        values = ", ".join(f"{value:.8g}" for value in solutions.values) or "none found"
        lines += [f"{y} = {args.target:g} at {open_axes[0].name}: {values}", solutions.note]
    elif at:
        if open_axes:
            raise InputError(f"--at must also give {open_axes[0].name}.")
        value, outside = value_at(analysis, row, at)
        result |= {"value": value, "outside": outside}
        lines.append(
            f"{y} = {cell_text(value, 10)}" + f", OUTSIDE the range of {', '.join(outside)}" * bool(outside)
        )
    if args.predict:
        made = predict(analysis, row, read_table(args.predict))
        write_table(args.to, prediction_cells(made), progress)
        result["rows_outside"] = int(made.outside.sum())
        lines.append(f"Wrote {args.to}. Rows outside the range: {made.outside.sum():,}.")
    return Output(lambda: result, lambda: "\n".join(printable(line) for line in lines if line))
