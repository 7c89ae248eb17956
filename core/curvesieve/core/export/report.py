"""What a reviewer needs in order to sign for the choice of a formula. Its length is bounded."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from curvesieve.core.analysis.fields import FIELDS, MAIN_FIELDS, Cell, applicable, verdict_text
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.export.candidate_table import field_cells
from curvesieve.core.export.code.handover import hand_over, verdict_sentence
from curvesieve.core.export.pages import (
    Block,
    Plot,
    Report,
    banner,
    equation,
    heading,
    paragraph,
    place_text,
    range_text,
    rest_of,
    table,
)
from curvesieve.core.export.report_basis import data_section, further_curves, rules_section, settings_section
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.figures.subjects import across, held_values
from curvesieve.core.formulas.printer import number_text
from curvesieve.core.formulas.tree import size
from curvesieve.core.product import product
from curvesieve.core.progress import Progress, Stage
from curvesieve.core.project.view import View

if TYPE_CHECKING:
    from curvesieve.core.bayes.learning import BayesResult

MOST_RECOMMENDED, MOST_DETAILED, MOST_LISTED, MOST_FINDINGS = 3, 12, 100, 500
_TYPESET_SIZE = 600
"""Of all typeset formulas together, as typesetting is slow."""
_IN_THE_TABLE = "The exported candidate table has them all."
_STATUSES = ("accepted", "undecided", "rejected", None)
_CAPTIONS = {
    "Curves": "The curves over the measurements. Grey lies outside the operating range; triangles mark findings.",
    "Contour": "The leading formula over two inputs.",
    "Residuals": "What each formula misses by.",
    "Predicted": "Predicted against measured values.",
    "Trade-off": "Accuracy against irregularity or size. The best lie towards the lower left.",
}


def make_report(
    analysis: Analysis, view: View, progress: Progress | None = None, bayes: "BayesResult | None" = None
) -> Report:
    """The report on the active response of a finished analysis.

    It covers the Bayesian fit if that is given, set up or in view.
    """
    progress, rows = progress or Progress(), _best_first(analysis)
    label, fitted = analysis.study.rows.response.label, list[Block]()
    if bayes or view.bayes or analysis.project.response.bayes.is_chosen:
        from curvesieve.core.export.report_bayes import bayes_section  # It is slow to import.

        fitted += bayes_section(analysis.project, bayes, Stage(progress, 0.0, 0.8, "Making the Bayesian fit"))
    made = f"From {analysis.project.data.table.source}. {datetime.now().astimezone():%Y-%m-%d %H:%M %z}, {product()}."
    sections: Sequence[Iterable[Block]]
    if fitted and not rows:
        further = further_curves(analysis.project)
        title = f"Bayesian fit of {', '.join([label, *(column.label for column in further)])}"
        sections = fitted[1:], data_section(analysis)
    else:
        title = f"Choice of a formula for {label}"
        sections = (
            _recommendation(analysis, rows),
            [paragraph("A Bayesian fit of the same data follows the settings.")] if fitted else [],
            data_section(analysis),
            _plots(analysis, view, progress.silent()),
            _candidates(analysis, view, rows),
            _formulas(analysis, rows),
            _findings(analysis, rows),
            _overrulings(rows),
            rules_section(analysis),
            settings_section(analysis),
            fitted,
        )
    blocks: list[Block] = [heading(title, 1), paragraph(made, "muted")]
    writing = Stage(progress, 0.8 if fitted else 0.0, 1.0, "Writing the report")
    for done, section in enumerate((*sections, _signatures())):
        writing.report(done / len(sections))
        blocks += filter(None, section)
    return Report(title, tuple(blocks))


def _best_first(analysis: Analysis) -> list[Assessment]:
    places = (
        {name: place for place, name in enumerate(analysis.recommendation.names)}
        if analysis.recommendation
        else {}
    )

    def merit(row: Assessment) -> tuple[float, ...]:
        return places.get(row.name, math.inf), _STATUSES.index(row.status), row.length_to_sort_by

    return sorted(analysis.candidates, key=merit)


def _leaders(analysis: Analysis, rows: Sequence[Assessment]) -> Sequence[Assessment]:
    return rows[: min(len(analysis.recommended), MOST_RECOMMENDED)]


def _recommendation(analysis: Analysis, rows: Sequence[Assessment]) -> Iterator[Block]:
    assert analysis.recommendation
    yield heading("Recommendation")
    yield banner(analysis.recommendation.sentence, "trust" if analysis.recommended else "distrust")
    counts: Counter[str | None] = Counter(row.status for row in rows)
    tally = ", ".join(f"{counts[s]:,} {s or 'with an error'}" for s in _STATUSES if counts[s])
    yield paragraph(f"Candidates: {tally or 'none'}.")
    for row in _leaders(analysis, rows):
        yield from _formula(analysis, row, is_typeset=True)
        if analysis.study.grid.axes and not row.candidate.is_prediction:
            handover = hand_over(analysis, row)
            yield paragraph(" ".join(handover.precision.sentences(handover.response.unit)))
            spans = (range_text(analysis.project.data.table, axis) for axis in handover.axes)
            yield paragraph(f"Use it only for {'; '.join(spans)}. Values to check a copy against:")
            checks = [(*check.inputs, check.value) for check in handover.checks]
            labels = [analysis.project.data.table.column(axis.name).label for axis in handover.axes]
            if len(labels) < 7:
                yield table([[*labels, handover.response.label], *checks], 10)
            else:
                yield table(list(zip([*labels, handover.response.label], *checks, strict=True)), 10, False)


def _formula(analysis: Analysis, row: Assessment, is_typeset: bool) -> Iterator[Block]:
    response, model = analysis.study.rows.response.identifier, row.model
    yield heading(row.name, 3)
    if model is None or row.candidate.is_prediction:
        yield paragraph(f"The column {row.text} holds predictions that were made elsewhere.")
    else:
        yield from equation(response, model.formula, is_typeset)
    yield paragraph(verdict_sentence(row))
    if model and model.fit:
        yield paragraph(f"Fitted to the training rows as {row.candidate.text}")
        constants = [
            (n, number_text(c.value), f"{c.stderr:.3g}" if c.stderr == c.stderr else "none")
            for n, c in model.fit.constants.items()
        ]
        yield table([("Constant", "Value", "Standard error"), *constants])
        yield paragraph(" ".join(model.fit.notes))
    yield paragraph(row.candidate.note)


def _plots(analysis: Analysis, view: View, progress: Progress) -> Iterator[Block]:
    yield heading("Plots")
    leader = analysis.recommendation.names[:1] if analysis.recommendation else ()
    view = replace(view, selected=tuple(analysis[name].candidate.key for name in leader))
    along = across(analysis, view)
    held = {
        name: value for name, value in held_values(analysis, view).items() if along and name != along.name
    }
    for name, caption in _CAPTIONS.items():
        figure = PLOTS[name](analysis, view, progress)
        if name == "Curves" and held:
            caption += f" Held at {_place(analysis, held)}."
        if figure.x.label and (name == "Curves" or analysis.candidates):
            yield Plot(figure, caption)


def _candidates(analysis: Analysis, view: View, rows: Sequence[Assessment]) -> Iterator[Block]:
    fields = applicable(set(MAIN_FIELDS) - {"formula"}, analysis)
    yield heading("Candidates")
    yield table(field_cells(analysis, rows[:MOST_LISTED], fields), 4, longest=80)
    yield rest_of(len(rows), MOST_LISTED, "candidates, the best first,", _IN_THE_TABLE)
    if further := applicable({"name", *view.fields}.difference(MAIN_FIELDS[1:]), analysis)[1:]:
        for start in range(0, len(further), 6):
            yield table(
                field_cells(analysis, rows[:MOST_LISTED], [fields[0], *further[start : start + 6]]),
                4,
                longest=80,
            )
    for key in ("verdict", "mse", "pcc", "apen", "sampen"):
        yield paragraph(f"{FIELDS[key].title}. {FIELDS[key].explanation}", "muted")


def _formulas(analysis: Analysis, rows: Sequence[Assessment]) -> Iterator[Block]:
    others = [row for row in rows[len(_leaders(analysis, rows)) :] if row.model]
    if others:
        yield heading("The other formulas" if analysis.recommended else "Formulas")
    room = _TYPESET_SIZE
    for row in others[:MOST_DETAILED]:
        room -= size(row.model.formula.tree) if row.model else 0
        yield from _formula(analysis, row, is_typeset=room >= 0)
    if rest := others[MOST_DETAILED:MOST_LISTED]:
        yield table([("Name", "Formula"), *((row.name, row.text) for row in rest)], longest=400)
    yield rest_of(len(others), MOST_LISTED, "formulas", _IN_THE_TABLE)


def _findings(analysis: Analysis, rows: Sequence[Assessment]) -> Iterator[Block]:
    """Every candidate gets a line before any gets a second."""
    troubled = [row for row in rows if row.findings or row.status != "accepted"]
    troubled.sort(key=lambda row: row.status != "rejected")
    each = max(MOST_FINDINGS // max(len(troubled), 1), 1)
    lines: list[Sequence[Cell]] = []
    for row in troubled[:MOST_FINDINGS]:
        found = [(_place(analysis, f.at), f"{f.kind}, {f.severity}", f.message) for f in row.findings[:each]]
        cause = str(row.error or "") or (row.verdict.reason if row.verdict else "") or "See the overrulings."
        verdict = verdict_text(row).partition(":")[0]
        lines += [(row.name, verdict, *line) for line in found or [("", "", cause)]]
    yield heading("Rejections and warnings")
    yield table([("Name", "Verdict", "Place", "Kind", "Finding"), *lines]) if lines else paragraph("None.")
    yield rest_of(sum(len(row.findings) or 1 for row in troubled), len(lines), "entries", _IN_THE_TABLE)


def _overrulings(rows: Sequence[Assessment]) -> Iterator[Block]:
    lines = [
        (row.name, row.verdict.status, row.status, row.overruling.reason)
        for row in rows
        if row.verdict and row.overruling
    ]
    header = "Name", "CurveSieve's verdict", "Overruled to", "Reason"
    yield heading("Overrulings")
    yield table([header, *lines[:MOST_FINDINGS]], longest=3000) if lines else paragraph("None.")
    yield rest_of(len(lines), MOST_FINDINGS, "overrulings", _IN_THE_TABLE)


def _signatures() -> Iterator[Block]:
    blanks = '<td class="blank" width="28%"></td>' * 3
    lines = "".join(f'<tr><td class="blank">{role}</td>{blanks}</tr>' for role in ("Prepared", "Reviewed"))
    header = "".join(f'<th align="left">{title}</th>' for title in ("", "Name", "Date", "Signature"))
    yield heading("Sign-off")
    yield f'<table width="100%"><tr>{header}</tr>{lines}</table>'


def _place(analysis: Analysis, at: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name} = {place_text(analysis.project.data.table, name, value)}" for name, value in at.items()
    )
