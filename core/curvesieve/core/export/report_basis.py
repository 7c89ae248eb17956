"""The sections of a report that say what the verdicts rest on: data, rules and settings."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from curvesieve.core.analysis.fields import Cell, cell_text
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.export.pages import Block, heading, paragraph, rest_of, table
from curvesieve.core.export.summary import data_notes
from curvesieve.core.export.value_tables import column_cells, data_cells
from curvesieve.core.product import product
from curvesieve.core.project.bayes_edits import curves_of
from curvesieve.core.project.project import Project
from curvesieve.core.tables.table import Column

MOST_ROWS, MOST_COLUMNS, MOST_NOTES, MOST_RULES = 60, 7, 20, 200


def further_curves(project: Project) -> list[Column]:
    """The columns that the Bayesian model fits beside the response."""
    columns = (project.data.table.find(name) for name in curves_of(project)[1:])
    return [column for column in columns if column and column.kind == "number"]


def data_section(analysis: Analysis) -> Iterator[Block]:
    rows, data = analysis.study.rows, analysis.project.data
    columns = (*rows.inputs, rows.response, *further_curves(analysis.project))
    excluded = np.flatnonzero(data.excluded) + 1
    noise = f"{rows.noise.deviation:.4g} {rows.response.unit}" if rows.noise else ""
    facts = {
        "Files": "; ".join(Path(source.path).name for source in data.sources if source.path)
        or data.table.source,
        "Rows": f"{data.table.rows:,}, of which {len(rows.train):,} for training, at {rows.settings:,} settings,"
        f" and {len(rows.test or ()):,} for testing",
        "Training rows meet": data.train_condition,
        "All rows used meet": data.row_filter,
        f"Excluded rows ({len(excluded):,})": ", ".join(map(str, excluded[:100]))
        + ", …" * (len(excluded) > 100),
        "Taken as not measured": ", ".join(f"{name} = {value:g}" for name, value in data.missing),
        "Computed columns": "; ".join(f"{extra.identifier} = {extra.formula}" for extra in data.computed),
        "Replicate noise (SD)": noise,
        "Fingerprint of the rows used": _fingerprint(analysis),
    }
    yield heading("Data")
    yield table([fact for fact in facts.items() if fact[1]], has_header=False)
    lines: list[Sequence[Cell]] = [("Column", "Role", "Lowest", "Highest", "Range from", "Range to")]
    for column, axis in zip_longest(columns, analysis.study.grid.axes):
        values = column.values[rows.everything.rows]
        ends = np.array(
            [
                np.fmin.reduce(values),
                np.fmax.reduce(values),
                *((axis.low, axis.high) if axis else (np.nan, np.nan)),
            ]
        )
        lines.append((column.label, "input" if axis else "response", *column_cells(column, ends)))
    yield table(lines, 7)
    notes = data_notes(analysis)
    yield from (paragraph(note, "muted") for note in notes[:MOST_NOTES])
    yield rest_of(len(notes), MOST_NOTES, "notes", "The project has them all.")
    shown = np.arange(min(data.table.rows, MOST_ROWS))
    sections = [0, *(data.table.columns.index(column) + 1 for column in columns[-MOST_COLUMNS:])]
    numbers: list[Cell] = ["Row", *(shown + 1).tolist()]
    cells = data_cells(analysis.project, shown, sections)
    yield table([(number, *line[1:], line[0]) for number, line in zip(numbers, cells, strict=True)], 10)
    yield rest_of(data.table.rows, MOST_ROWS, "rows", "The project has them all.")
    yield rest_of(len(columns), MOST_COLUMNS, "columns", "The project has them all.")


def _fingerprint(analysis: Analysis) -> str:
    """Two reports with the same one were made from the same numbers, split in the same way."""
    rows, digest = analysis.study.rows, hashlib.sha256()
    for sample in filter(None, (rows.train, rows.test)):
        further = (column.values[sample.rows] for column in further_curves(analysis.project))
        for values in (sample.response, *sample.inputs.values(), *further):
            digest.update(np.ascontiguousarray(values, "<f8").data)
    return digest.hexdigest()[:16]


def rules_section(analysis: Analysis) -> Iterator[Block]:
    rules = [(text,) for text in analysis.project.response.rules]
    yield heading("Rules")
    yield (
        table([("Every accepted formula keeps these",), *rules[:MOST_RULES]]) if rules else paragraph("None.")
    )
    yield rest_of(len(rules), MOST_RULES, "rules", "The project has them all.")


def settings_section(analysis: Analysis) -> Iterator[Block]:
    project, study = analysis.project, analysis.study
    limits = project.settings.thresholds
    yardsticks = (
        f"{name}: ApEn {cell_text(e.apen)}, SampEn {cell_text(e.sampen)}"
        for name, e in study.yardsticks.items()
    )
    facts = {
        "Entropy grid": study.grid.description,
        "For comparison on that grid": "; ".join(yardsticks),
        "Weights in fits": " ".join(
            filter(None, [study.weighing.kind, project.response.weights.partition(":")[2]])
        ),
        "Smallest swing or jump": f"{100 * limits.swing:g} % of the measured span",
        "Spikes": f"a warning from {100 * limits.spike_warning:g} % of the span,"
        f" a fault from {100 * limits.spike_fault:g} %",
        "Oscillation": f"{limits.turns_between} turning points between neighbouring settings,"
        f" or {limits.turns_unseen} that the measurements do not show",
        "Effort of the proof": f"{limits.effort:g} × the default",
        "Own functions": "; ".join(project.definitions),
        "Responses not covered here": ", ".join(
            r.column for r in project.responses if r is not project.response
        ),
        "Version": product(),
    }
    yield heading("Settings")
    yield table([fact for fact in facts.items() if fact[1]], has_header=False, longest=3000)
