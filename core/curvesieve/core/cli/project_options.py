"""The options that describe data, ranges and rules, and the project that they make."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curvesieve.core.cli.table_options import add_table_options, read_options
from curvesieve.core.errors import InputError
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR
from curvesieve.core.numerics.axis import DEFAULT_POINTS, check_points
from curvesieve.core.project.choices import make_dataset, make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project, Settings
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import read_table
from curvesieve.core.verdicts.thresholds import Thresholds

_THRESHOLDS = tuple(vars(Thresholds()))


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """The data file, its columns and rows, the operating range and the rules."""
    parser.add_argument("data", metavar="DATA", help="a table of measurements")
    group = parser.add_argument_group("data")
    add, split = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--y", required=True, metavar="COLUMN", help="the response")
    add("--x", action="append", default=[], metavar="COLUMN", help="an input; repeatable")
    split("--test", metavar="FILE", help="a second table with the test rows")
    split("--train", default="", metavar="CONDITION", help="the training rows; all others are test rows")
    add("--where", default="", metavar="CONDITION", help="use only these rows, as in 'load > 50'")
    add("--compute", action="append", default=[], metavar="NAME=FORMULA", help="add a column; repeatable")
    add("--range", action="append", default=[], metavar="COLUMN=LOW:HIGH", help="default: that of the data")
    add("--rule", action="append", default=[], help="such as 'increasing' or '0 <= y <= 100'; repeatable")
    add_table_options(parser)


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    """The entropy grid, the verdict's thresholds and the optional measures."""
    group = parser.add_argument_group("scoring")
    add, spacing = group.add_argument, group.add_mutually_exclusive_group().add_argument
    spacing(
        "--points", type=float, default=DEFAULT_POINTS, metavar="N", help="of the grid; default %(default)s"
    )
    spacing("--step", type=float, metavar="H", help="of the grid, along the first input")
    add("--grid", choices=["linear", "log"], help="default: log for settings that are geometric over decades")
    add("--m", type=int, default=1, help="template length; default 1")
    add(
        "--r",
        type=float,
        default=DEFAULT_R_FACTOR,
        metavar="FACTOR",
        help="in deviations; default %(default)s",
    )
    add("--threshold", action="append", default=[], metavar="NAME=VALUE", help=", ".join(_THRESHOLDS))
    add("--recurrence", action="store_true", help="add the recurrence measures")
    add("--weights", default="auto", help="auto, equal, relative, replicates, weight:COLUMN or sd:COLUMN")
    add("--save", metavar="PROJECT", help="also write a .sieve project")
    add("--cross-validate", action="store_true", help="add the MSE on settings left out of a refit")


def read_dataset(args: argparse.Namespace) -> Dataset:
    """The data with its test rows, filter and computed columns."""
    options = read_options(args)
    data = Dataset.of(read_table(args.data, options), str(Path(args.data).resolve()), options)
    if args.test:
        # Sheets, blocks and row numbers belong to the first file alone.
        notation = ("encoding", "separator", "decimal", "thousands", "date_order", "missing")
        options = ReadOptions(**{name: getattr(options, name) for name in notation})
        data = data.with_test_table(read_table(args.test, options), str(Path(args.test).resolve()), options)
    return make_dataset(data, args.train, args.where, args.compute)


def read_project(
    args: argparse.Namespace, data: Dataset, candidates: Sequence[Candidate], definitions: Sequence[str] = ()
) -> Project:
    """The project that the data and scoring options describe."""
    thresholds: dict[str, Any] = {}
    for name, text in pairs(args.threshold, "--threshold NAME=VALUE"):
        if name not in _THRESHOLDS:
            raise InputError(f"There is no threshold '{name}'. Choose from: {', '.join(_THRESHOLDS)}.")
        thresholds[name] = number(text, "--threshold")
    grid = check_points(args.points), args.step, args.m, args.r
    return make_project(
        data,
        args.y,
        args.x,
        candidates,
        ranges=read_ranges(args),
        logarithmic=args.grid and args.grid == "log",
        rules=args.rule,
        settings=Settings(*grid, Thresholds(**thresholds), args.recurrence, args.cross_validate),
        definitions=definitions,
        weights=args.weights,
    )


def read_ranges(args: argparse.Namespace) -> dict[str, tuple[float, float]]:
    ranges = {}
    for column, text in pairs(args.range, "--range COLUMN=LOW:HIGH"):
        low, _, high = text.partition(":")
        ranges[column] = number(low, f"--range {column}=LOW:HIGH"), number(high, f"--range {column}=LOW:HIGH")
    return ranges


def pairs(texts: Sequence[str], form: str) -> list[tuple[str, str]]:
    """Each `NAME=VALUE` split at its last equals sign."""
    split = [text.rpartition("=") for text in texts]
    for name, _, value in split:
        if not name.strip():
            raise InputError(f"Write {form}, not '{value}'.")
    return [(name.strip(), value) for name, _, value in split]


def number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{option} needs a number, not '{text}'.") from None
