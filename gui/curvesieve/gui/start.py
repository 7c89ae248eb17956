"""The entry point of `curvesieve`."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from curvesieve.core.errors import InputError
from curvesieve.core.process import prepare_process
from curvesieve.gui.platform_check import missing_requirement


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_process()
    parser = argparse.ArgumentParser(prog="curvesieve", description="Find out which formula to trust.")
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a project, or data and formula files"
    )
    parser.add_argument(
        "--self-test",
        nargs="?",
        type=Path,
        const=Path("~/curvesieve-self-test.log"),
        metavar="LOG",
        help="check that everything works here; the log goes to your home folder unless named",
    )
    parser.add_argument("--time-start-up", action="store_true", help=argparse.SUPPRESS)
    exporting = parser.add_argument_group("exporting a project without a window")
    exporting.add_argument(
        "--export", type=Path, metavar="FILE", help="a plot (.png .svg) or the report (.pdf .html)"
    )
    exporting.add_argument(
        "--plot", metavar="NAME", help="the plot, such as Residuals; with it a .pdf is a plot too"
    )
    exporting.add_argument("--width", type=float, metavar="MM", help="of the plot")
    exporting.add_argument("--height", type=float, metavar="MM", help="of the plot")
    exporting.add_argument("--dpi", type=float, dest="resolution", metavar="N", help="of a PNG")
    args = parser.parse_args(arguments)
    size = {
        name: value
        for name in ("width", "height", "resolution")
        if (value := getattr(args, name)) is not None
    }
    if (args.export and len(args.files) != 1) or (not args.export and (size or args.plot)):
        parser.error("to export, give one project and --export FILE")
    if args.export and sys.platform == "linux":
        # Elsewhere Qt needs no screen anyway, and finds its fonts only through the system's own platform.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        if problem := missing_requirement():
            raise InputError(problem)
        # Qt is imported only now that it is known to load.
        if args.self_test:
            from curvesieve.gui.self_test.run import self_test

            return self_test(args.self_test.expanduser())
        if args.export:
            gc.disable()  # The run is short, and collecting among the imports would be a good part of it.
            from curvesieve.gui.exporting.unattended import export_project

            export_project(args.files[0], args.export, args.plot, size)
            gc.freeze()  # Python collects once more when it exits.
            return 0
    except InputError as error:
        print(f"curvesieve: {error}", file=sys.stderr)
        return 2
    # Importing makes no garbage worth looking for, and the application takes over the collecting.
    gc.disable()
    from curvesieve.gui.application import run_window
    from curvesieve.gui.self_test.start_up import announce_start_up

    return run_window(args.files, announce_start_up) if args.time_start_up else run_window(args.files)
