"""A workbook that goes on working without CurveSieve: the data, live cell formulas and a native chart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from curvesieve.core.analysis.fields import Cell, verdict_text
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.export.candidate_table import candidate_cells
from curvesieve.core.export.cells import SHEET_ROWS, LiveCell, Sheet, new_workbook
from curvesieve.core.export.code.excel import Excel, column_letters
from curvesieve.core.export.code.handover import Handover, hand_over, product, verdict_sentence
from curvesieve.core.export.value_tables import column_cells, data_cells, formula_rows
from curvesieve.core.figures.figure import Scale, scale_for
from curvesieve.core.figures.maps import round_levels
from curvesieve.core.figures.subjects import across, held_values
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

MAX_FORMULAS = 20
MAX_LIVE_CELLS = 200_000
"""On the data sheet, unless one formula alone needs more."""
CURVE_POINTS = 2001
_CALCULATOR_ROWS = 11
_ROW = "#"
"""Stands for the row's number in a cell formula."""


@dataclass(frozen=True)
class _Live:
    handover: Handover
    root: Node


@dataclass(frozen=True)
class _Filled:
    """A sheet, and the column of each input and of each formula's result."""

    sheet: Sheet
    inputs: Mapping[str, int]
    results: list[int]


def write_workbook(
    path: str | Path,
    analysis: Analysis,
    view: View,
    rows: Sequence[Assessment] | None = None,
    progress: Progress | None = None,
) -> None:
    """`rows` are the candidates to list. The selected, the recommended and then the first get live formulas."""
    progress, rows = progress or Progress(), analysis.candidates if rows is None else rows
    count, axis = analysis.project.data.table.rows, across(analysis, view)
    if count >= SHEET_ROWS:
        raise InputError(
            f"The data has {count:,} rows, and a sheet holds {SHEET_ROWS - 1:,}. Export it as CSV."
        )
    formulas = formula_rows(rows) if axis else []
    wanted = sorted(
        formulas, key=lambda r: (r.candidate.key not in view.selected, r.name not in analysis.recommended)
    )
    chosen = set(wanted[: min(MAX_FORMULAS, max(MAX_LIVE_CELLS // count, 1))])
    handovers = [hand_over(analysis, row) for row in formulas if row in chosen]
    live = [_Live(each, Excel().prepared(each.formula.tree, each.points)) for each in handovers]
    with new_workbook(path) as book:
        summary = Sheet(book, "Summary", progress)
        data = _write_data(Sheet(book, "Data", progress), analysis, live, progress)
        _write_summary(summary, analysis, live, data, len(formulas))
        if axis and live:
            held = held_values(analysis, view)
            for name, points in (("Calculator", _CALCULATOR_ROWS), ("Curves", CURVE_POINTS)):
                inputs = {other: np.full(points, value) for other, value in held.items()}
                inputs[axis.name] = axis.grid(points)
                curves = _write_curves(
                    Sheet(book, name, progress), analysis, live, inputs, name == "Calculator"
                )
            summary.page.insert_chart(
                summary.row + 2, 0, _chart(book, analysis, view, axis.name, data, curves)
            )
        Sheet(book, "Candidates", progress).fill(candidate_cells(analysis, rows))


def _live_columns(
    live: Sequence[_Live],
    places: Mapping[str, int],
    first: int,
    inputs: Mapping[str, Floats],
    guard: Callable[[Handover], str] = lambda _: "{}",
) -> tuple[list[Cell], list[int], Callable[[int], list[Cell]]]:
    """The formulas' headers, the columns of their results, and their cells for the n-th value of `inputs`."""
    cells = {name: column_letters(column) + _ROW for name, column in places.items()}
    header: list[Cell] = []
    columns: list[tuple[str, Floats | None]] = []
    results = []
    for each in live:
        row, unit = each.handover.row, each.handover.response.unit
        assert row.model
        *steps, result = Excel().cells(each.root, cells, first + len(columns), _ROW, guard(each.handover))
        header += [f"{row.name}, step {number}" for number in range(1, len(steps) + 1)]
        header.append(f"{row.name} ({unit})" if unit else row.name)
        values = evaluate(row.model.program, inputs, len(next(iter(inputs.values()))))
        columns += [*((step, None) for step in steps), (result, values)]
        results.append(first + len(columns) - 1)

    def line(index: int) -> list[Cell]:
        number = str(index + 2)
        return [
            LiveCell(text.replace(_ROW, number), None if v is None else float(v[index]))
            for text, v in columns
        ]

    return header, results, line


def _write_data(sheet: Sheet, analysis: Analysis, live: Sequence[_Live], progress: Progress) -> _Filled:
    """Training rows, then test rows, then the rest, so that each kind is one range."""
    rows, table = analysis.study.rows, analysis.project.data.table
    used = np.concatenate([rows.train.rows, rows.test.rows]) if rows.test else rows.train.rows
    order = np.concatenate([used, np.setdiff1d(np.arange(table.rows), used, assume_unique=True)])
    places = {column.identifier: index for index, column in enumerate(table.columns, 2)}
    inputs = {column.identifier: column.values[used] for column in rows.inputs}
    header, results, formulas = _live_columns(live, places, len(places) + 2, inputs)

    def lines() -> Iterator[list[Cell]]:
        measured = iter(data_cells(analysis.project, order))
        yield ["Row", *next(measured), *header]
        for index, line in enumerate(measured):
            if index % 5000 == 4999:
                progress.report(index / len(order), "Writing the workbook")
            yield [int(order[index]) + 1, *line, *(formulas(index) if index < len(used) else ())]

    sheet.fill(lines())
    return _Filled(sheet, places, results)


def _write_curves(
    sheet: Sheet, analysis: Analysis, live: Sequence[_Live], inputs: Mapping[str, Floats], is_guarded: bool
) -> _Filled:
    columns = analysis.study.rows.inputs
    places = {column.identifier: index for index, column in enumerate(columns)}

    def guard(handover: Handover) -> str:
        ranges = {column_letters(places[axis.name]) + _ROW: (axis.low, axis.high) for axis in handover.axes}
        # A chart draws any other error as zero.
        return Excel().guard(ranges) if is_guarded else "IFERROR({},NA())"

    header, results, formulas = _live_columns(live, places, len(places), inputs, guard)
    given = zip(*(column_cells(column, inputs[column.identifier]) for column in columns), strict=True)
    sheet.fill(
        [[*(c.label for c in columns), *header], *([*line, *formulas(i)] for i, line in enumerate(given))]
    )
    return _Filled(sheet, places, results)


def _spans(analysis: Analysis) -> dict[str, tuple[int, int]]:
    """The first and last line of each kind of row on the data sheet, counted from 0."""
    rows = analysis.study.rows
    test = {"Test": (len(rows.train) + 1, len(rows.everything))} if rows.test else {}
    return {"Training": (1, len(rows.train))} | test


def _write_summary(
    sheet: Sheet, analysis: Analysis, live: Sequence[_Live], data: _Filled, formulas: int
) -> None:
    response, spans = analysis.study.rows.response, _spans(analysis)
    for first, last, width in (
        (0, 1, 26),
        (2, 1 + 2 * len(spans), 14),
        (2 + 2 * len(spans), 4 + 2 * len(spans), 70),
    ):
        sheet.page.set_column(first, last, width)
    sheet.add([analysis.recommendation.sentence if analysis.recommendation else None])
    sheet.add([f"Formulas for {response.label}, from {product()}. The scores below follow the Data sheet."])
    sheet.add(["Type your own inputs on the Calculator sheet; it gives #N/A outside the operating range."])
    if len(live) < formulas:
        sheet.add([f"Live formulas: {len(live)} of {formulas:,}. The Candidates sheet lists them all."])
    sheet.add([])
    scores = [f"{kind} {measure}" for kind in spans for measure in ("MSE", "PCC")]
    sheet.add(["Name", "Verdict", *scores, "Formula", "Soundness", "Precision"], is_header=True)
    for each, column in zip(live, data.results, strict=True):
        row = each.handover.row
        line: list[Cell] = [row.name, verdict_text(row)]
        for (first, last), score in zip(spans.values(), (row.train, row.test), strict=False):
            assert score
            measured, predicted = (
                f"Data!{letters}{first + 1}:{letters}{last + 1}"
                for letters in map(column_letters, (data.inputs[response.identifier], column))
            )
            line.append(LiveCell(f"=SUMXMY2({measured},{predicted})/ROWS({measured})", score.mse))
            line.append(LiveCell(f"=CORREL({measured},{predicted})", score.pcc))
        precision = " ".join(each.handover.precision.sentences(response.unit))
        sheet.add([*line, row.text, verdict_sentence(row), precision])


def _chart(book: Any, analysis: Analysis, view: View, along: str, data: _Filled, curves: _Filled) -> Any:
    """Users' text reaches the chart only by reference to cells."""
    rows, chart = analysis.study.rows, book.add_chart({"type": "scatter", "subtype": "straight"})
    x, y = curves.inputs[along], data.inputs[rows.response.identifier]
    for column in curves.results:
        ranges = {
            "categories": ["Curves", 1, x, CURVE_POINTS, x],
            "values": ["Curves", 1, column, CURVE_POINTS, column],
        }
        chart.add_series({"name": ["Curves", 0, column], "line": {"width": 1.5}, **ranges})
    x = data.inputs[along]
    for kind, (first, last) in _spans(analysis).items():
        fill = {"color": "black"} if kind == "Training" else {"color": "#a0a0a0"}
        marker = {"type": "circle", "size": 6 if last - first < 500 else 2, "fill": fill, "border": fill}
        ranges = {"categories": ["Data", first, x, last, x], "values": ["Data", first, y, last, y]}
        chart.add_series({"name": f"{kind} rows", "line": {"none": True}, "marker": marker, **ranges})
    axis = analysis.study.grid.axis(along)
    # The ends are fixed, so that a pole does not flatten everything else.
    wide = Scale("", axis.low, axis.high, axis.logarithmic) if axis.low < axis.high else None
    high = scale_for("", rows.everything.response, 0.3, view.y_logarithmic)
    labels = [column.label for column in rows.data.table.columns]
    for set_axis, column, scale in ((chart.set_x_axis, x, wide), (chart.set_y_axis, y, high)):
        title = {"name": ["Data", 0, column], "data": [labels[column - 2]]}
        set_axis({**title, "label_position": "low", "crossing": "min", **_axis_ends(scale)})
    chart.set_title({"none": True})
    chart.set_size({"width": 900, "height": 480})
    return chart


def _axis_ends(scale: Scale | None) -> dict[str, object]:
    if scale is None:
        return {}
    if scale.logarithmic:
        return {
            "log_base": 10,
            "min": 10 ** np.floor(np.log10(scale.low)),
            "max": 10 ** np.ceil(np.log10(scale.high)),
        }
    levels = round_levels(scale.low, scale.high)
    grid = {"visible": True, "line": {"color": "#e0e0e0"}}
    return {"min": levels[0], "max": levels[-1], "major_unit": levels[1] - levels[0], "major_gridlines": grid}
