"""The entry point of `curvesieve`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from curvesieve.gui.platform_check import missing_requirement


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="curvesieve", description="Find out which formula to trust.")
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a project, or data and formula files"
    )
    args = parser.parse_args(arguments)
    if problem := missing_requirement():
        print(f"curvesieve: {problem}", file=sys.stderr)
        return 2
    # Qt is imported only now that it is known to load.
    from curvesieve.gui.application import run_window

    return run_window(args.files)
