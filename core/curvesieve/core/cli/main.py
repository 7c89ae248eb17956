"""The entry point of `curvesieve-cli`."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from curvesieve.core.cli.output import strict_json
from curvesieve.core.errors import InputError
from curvesieve.core.process import prepare_process

COMMANDS = {
    "table": "Show a data file as CurveSieve reads it.",
    "score": "Score formulas against measurements and say which to trust.",
    "fit": "Fit the constants of formulas, or of the equation library, and score them.",
    "search": "Find sound formulas for the measurements.",
    "bayes": "Fit a Bayesian model, without and with rules that are typed or discovered.",
    "run": "Score a saved project.",
    "use": "Give a saved formula's extremes, its value, a solution for a target, or predictions.",
    "export": "Write a saved project's table, workbook or formula to a file.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status: 0 if the job ran, 2 for unusable input."""
    prepare_process()
    words = _join_formulas(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows would otherwise lose every letter outside its code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    parser = argparse.ArgumentParser(prog="curvesieve-cli", description="CurveSieve without its window.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Only the chosen command is imported, which keeps start-up short.
        if words[:1] == [name]:
            module = import_module(f"curvesieve.core.cli.{name}")
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print one JSON object")
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        output = args.run(args)
        print(
            json.dumps(strict_json(output.json()), allow_nan=False) if args.json else output.text(),
            flush=True,
        )
    except InputError as error:
        print(f"curvesieve-cli: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants; Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _join_formulas(words: Sequence[str]) -> list[str]:
    """Keep argparse from taking a formula that starts with a minus sign for an option."""
    joined: list[str] = []
    for word in words:
        if (
            joined
            and joined[-1] in ("-f", "--formula", "--rule", "--train", "--where")
            and word.startswith("-")
        ):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
