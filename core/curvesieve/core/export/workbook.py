"""A workbook that goes on working without CurveSieve: the data, live cell formulas and a native chart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from curvesieve.core.analysis.fields import Cell, verdict_text
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.arrays import Floats
from curvesieve.core.export.candidate_table import candidate_cells
from curvesieve.core.export.code.excel import Excel
from curvesieve.core.export.code.handover import Handover, hand_over, verdict_sentence
from curvesieve.core.export.columns import Columns, Stretch
from curvesieve.core.export.sheets import ROW, LiveCell, Sheet, check_size, column_letters, write_sheets
from curvesieve.core.export.value_tables import data_cells, formula_rows, stretch_of
from curvesieve.core.figures.figure import Scale, scale_for
from curvesieve.core.figures.maps import round_levels
from curvesieve.core.figures.subjects import across, held_values
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.product import product
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

MAX_FORMULAS = 20
MAX_LIVE_CELLS = 200_000
"""On the data sheet, unless one formula alone needs more."""
CURVE_POINTS = 2001
_CALCULATOR_ROWS = 11
_NO_COPY = dict.fromkeys(("name_data", "categories_data", "values_data"), ())
"""Keeps XlsxWriter from copying a series' cells, which it does not have, into the chart."""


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
    table, axis = analysis.project.data.table, across(analysis, view)
    check_size(table.rows, len(table.columns) + 2)
    formulas = formula_rows(rows) if axis else []
    wanted = sorted(
        formulas, key=lambda r: (r.candidate.key not in view.selected, r.name not in analysis.recommended)
    )
    chosen = set(wanted[: min(MAX_FORMULAS, max(MAX_LIVE_CELLS // table.rows, 1))])
    live = []
    for row in filter(chosen.__contains__, formulas):
        progress.check()
        handover = hand_over(analysis, row)
        live.append(_Live(handover, Excel().prepared(handover.formula.tree, handover.points)))
    data = _data(analysis, live)
    sheets, add_chart = [_summary(analysis, live, data, len(formulas)), data.sheet], None
    if axis and live:
        for name, points in (("Calculator", _CALCULATOR_ROWS), ("Curves", CURVE_POINTS)):
            inputs = {other: np.full(points, value) for other, value in held_values(analysis, view).items()}
            curves = _curves(name, analysis, live, inputs | {axis.name: axis.grid(points)})
            sheets.append(curves.sheet)
        top = len(sheets[0].preamble) + len(live) + 2
        add_chart = partial(_add_chart, analysis, view, axis.name, data, curves, top)
    write_sheets(path, [*sheets, Sheet("Candidates", candidate_cells(analysis, rows))], progress, add_chart)


def _with_formulas(
    name: str,
    table: Columns,
    places: Mapping[str, int],
    live: Sequence[_Live],
    inputs: Mapping[str, Floats],
    guard: Callable[[Handover], str] = lambda _: "{}",
) -> _Filled:
    """The table with columns for the formulas, on as many of its first rows as `inputs` has."""
    cells = {identifier: column_letters(column) + ROW for identifier, column in places.items()}
    header, count = list(table.header), len(next(iter(inputs.values()), ()))
    formulas: dict[int, str] = {}
    results: dict[int, Floats] = {}
    for each in live:
        row, unit = each.handover.row, each.handover.response.unit
        assert row.model
        texts = Excel().cells(each.root, cells, len(header), ROW, guard(each.handover))
        formulas.update(enumerate(texts, len(header)))
        header += [f"{row.name}, step {number}" for number in range(1, len(texts))]
        header.append(f"{row.name} ({unit})" if unit else row.name)
        results[len(header) - 1] = evaluate(row.model.program, inputs, count)

    def stretches() -> Iterator[Stretch]:
        start = 0
        for columns in table.stretches:
            stop = start + len(columns[0])
            steps: list[Cell] = [None] * (stop - start)
            values = [results[k][start:stop] if k in results else steps for k in formulas if start < count]
            yield [*columns, *values]
            start = stop

    return _Filled(Sheet(name, Columns(header, stretches(), table.rows), formulas), places, list(results))


def _data(analysis: Analysis, live: Sequence[_Live]) -> _Filled:
    """Training rows, then test rows, then the rest, so that each kind is one range."""
    rows, project = analysis.study.rows, analysis.project
    table = project.data.table
    used = np.concatenate([rows.train.rows, rows.test.rows]) if rows.test else rows.train.rows

    def stretches() -> Iterator[Stretch]:
        for part in (used, np.setdiff1d(np.arange(table.rows), used, assume_unique=True)):
            for columns in data_cells(project, part).stretches:
                numbers, part = np.split(part, [len(columns[0])])
                yield [numbers + 1.0, *columns]

    measured = Columns(["Row", *data_cells(project).header], stretches(), table.rows)
    places = {column.identifier: index for index, column in enumerate(table.columns, 2)}
    inputs = {column.identifier: column.values[used] for column in rows.inputs}
    return _with_formulas("Data", measured, places, live, inputs)


def _curves(name: str, analysis: Analysis, live: Sequence[_Live], inputs: Mapping[str, Floats]) -> _Filled:
    columns = analysis.study.rows.inputs
    places = {column.identifier: index for index, column in enumerate(columns)}

    def guard(handover: Handover) -> str:
        ranges = {column_letters(places[axis.name]) + ROW: (axis.low, axis.high) for axis in handover.axes}
        # A chart draws any other error as zero.
        return Excel().guard(ranges) if name == "Calculator" else "IFERROR({},NA())"

    given = [stretch_of(column, inputs[column.identifier]) for column in columns]
    table = Columns([column.label for column in columns], [given], len(given[0]))
    return _with_formulas(name, table, places, live, inputs, guard)


def _spans(analysis: Analysis) -> dict[str, tuple[int, int]]:
    """The first and last line of each kind of row on the data sheet, counted from 0."""
    rows = analysis.study.rows
    test = {"Test": (len(rows.train) + 1, len(rows.everything))} if rows.test else {}
    return {"Training": (1, len(rows.train))} | test


def _summary(analysis: Analysis, live: Sequence[_Live], data: _Filled, formulas: int) -> Sheet:
    response, spans = analysis.study.rows.response, _spans(analysis)
    preamble = [
        analysis.recommendation.sentence if analysis.recommendation else "",
        f"Formulas for {response.label}, from {product()}. The scores below follow the Data sheet.",
        "Type your own inputs on the Calculator sheet; it gives #N/A outside the operating range.",
    ]
    if len(live) < formulas:
        preamble.append(f"Live formulas: {len(live)} of {formulas:,}. The Candidates sheet lists them all.")
    scores = [f"{kind} {measure}" for kind in spans for measure in ("MSE", "PCC")]
    lines: list[list[Cell]] = [["Name", "Verdict", *scores, "Formula", "Soundness", "Precision"]]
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
        lines.append([*line, row.text, verdict_sentence(row), precision])
    return Sheet("Summary", lines, preamble=[*preamble, ""], widths=[26] * 2 + [14] * len(scores) + [70] * 3)


def _add_chart(
    analysis: Analysis, view: View, along: str, data: _Filled, curves: _Filled, top: int, book: Any
) -> None:
    """On the first sheet, from the line `top` down. Users' text reaches the chart only by reference to cells."""
    rows, chart = analysis.study.rows, book.add_chart({"type": "scatter", "subtype": "straight"})
    x, y = curves.inputs[along], data.inputs[rows.response.identifier]
    for column in curves.results:
        ranges = {
            "categories": ["Curves", 1, x, CURVE_POINTS, x],
            "values": ["Curves", 1, column, CURVE_POINTS, column],
        }
        chart.add_series({"name": ["Curves", 0, column], "line": {"width": 1.5}, **ranges, **_NO_COPY})
    x = data.inputs[along]
    for kind, (first, last) in _spans(analysis).items():
        fill = {"color": "black"} if kind == "Training" else {"color": "#a0a0a0"}
        marker = {"type": "circle", "size": 6 if last - first < 500 else 2, "fill": fill, "border": fill}
        ranges = {"categories": ["Data", first, x, last, x], "values": ["Data", first, y, last, y]}
        chart.add_series(
            {"name": f"{kind} rows", "line": {"none": True}, "marker": marker, **ranges, **_NO_COPY}
        )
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
    book.worksheets()[0].insert_chart(top, 0, chart)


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
