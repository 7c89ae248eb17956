"""The analysis of a project's active response."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, repeat

from curvesieve.core.analysis.assessing import add_cross_validation, add_recurrence, prepare, score, typed
from curvesieve.core.analysis.grid import grid_points, make_grid, operating_axes
from curvesieve.core.analysis.measurements import complete_rows, select_rows
from curvesieve.core.analysis.results import Analysis, Assessment, Study
from curvesieve.core.analysis.standings import rank_all, recommend_among
from curvesieve.core.analysis.weighing import weigh
from curvesieve.core.analysis.worksheet import Worksheet
from curvesieve.core.fitting.fit import FEW_ROWS
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import CORES, Progress, in_parallel
from curvesieve.core.project.candidates import scope_of
from curvesieve.core.project.project import Project
from curvesieve.core.verdicts.evidence import gather_evidence

REPORT_EVERY = 0.3
"""Seconds."""
_PER_ROW = 5e-5
"""Seconds between partial results for each row. Showing one costs a pass over all rows, and at a fixed
pace those passes would add up to the square of their number."""

Stage = Callable[[Assessment, Worksheet, Study, Progress], Assessment]


def analyse(project: Project, progress: Progress | None = None) -> Analysis:
    """Score, judge and rank the candidates of the active response."""
    return Analyser().analyse(project, progress)


def check_project(project: Project) -> None:
    """Quickly raise what would stop an analysis: no usable rows, a rule that no longer reads, an impossible grid."""
    response, table = project.response, project.data.table
    response.read_rules()
    complete = complete_rows(project.data, response.column, response.inputs)
    values = {name: table.column(name).values[complete] for name in response.inputs}
    extents = [Axis(name, float(x.min()), float(x.max())) for name, x in values.items()]
    grid_points(operating_axes(extents, response.ranges, project.settings.step), project.settings)


class Analyser:
    """Analyses one project after another, recomputing only what changed. One call at a time."""

    def __init__(self) -> None:
        self._shared: dict[str, Worksheet] = defaultdict(Worksheet)
        self._sheets: dict[str, dict[int, Worksheet]] = defaultdict(dict)
        self._spare: dict[object, Worksheet] = {}
        """Those of the candidates removed last, by what was typed, so that bringing them back costs nothing."""
        self._last: Analysis | None = None

    @contextmanager
    def aside(self) -> Iterator["Analyser"]:
        """Another, for trying formulas out on any thread. Neither repeats what the other has worked out."""
        other = Analyser()
        other._shared.update((column, sheet.copy()) for column, sheet in self._shared.copy().items())
        yield other
        for column, sheet in other._shared.items():
            self._shared.setdefault(column, sheet)
        for sheets in other._sheets.values():
            self._spare = _by_formula(sheets.values())

    def analyse(self, project: Project, progress: Progress | None = None) -> Analysis:
        """As the function `analyse`. Unfinished analyses go to `progress.partial` along the way."""
        progress = progress or Progress()
        settings = project.settings
        for gone in self._shared.keys() - {each.column for each in project.responses}:
            del self._shared[gone]
            self._sheets.pop(gone, None)
        study = self.study(project)
        rows, sheets = self._recall(project, study)
        pending = list(sheets)

        def run(stage: Stage, label: str, together: bool, publish: Callable[[], Analysis]) -> None:
            def work(batch: Sequence[int]) -> Sequence[int]:
                for index in batch:
                    progress.check()
                    rows[index] = stage(rows[index], sheets[index], study, quiet)
                return batch

            size = min(len(pending) // (16 * CORES) + 1, 16)
            batches = [pending[start : start + size] for start in range(0, len(pending), size)]
            reported = published = time.monotonic()
            for count, _ in enumerate((in_parallel if together and batches[1:] else map)(work, batches), 1):
                if (now := time.monotonic()) - reported > REPORT_EVERY:
                    progress.report(count / len(batches), label)
                    reported = now
                    if now - published > len(rows) * _PER_ROW:
                        progress.partial(publish())
                        published = now

        def unfinished() -> Analysis:
            return Analysis(project, study, tuple(rows))

        quiet = progress.silent()
        # Reading is pure Python, which threads only slow down; so is most of a fit to a few rows.
        is_fitting = any(rows[i].candidate.constants is not None for i in pending)
        label = "Fitting formulas" if is_fitting else "Reading formulas"
        run(prepare, label, is_fitting and len(study.rows.train) > FEW_ROWS, unfinished)
        progress.partial(unfinished())
        run(score, "Scoring formulas", True, unfinished)
        ranks = rank_all(rows, study.grid.points)
        scored = Analysis(project, study, tuple(rows), ranks, recommend_among(rows, ranks, study))
        for is_wanted, stage, label in (
            (settings.cross_validation, add_cross_validation, "Cross-validating"),
            (settings.recurrence, add_recurrence, "Counting recurrences"),
        ):
            if is_wanted:
                progress.partial(replace(scored, candidates=tuple(rows)))
                run(stage, label, True, lambda: replace(scored, candidates=tuple(rows)))
        for index, sheet in sheets.items():
            sheet.keep("row", (rows[index].candidate, _wanted(project, study)), rows[index])
        self._last = replace(scored, candidates=tuple(rows))
        return self._last

    def _recall(self, project: Project, study: Study) -> tuple[list[Assessment], dict[int, Worksheet]]:
        """A row for each candidate, and by their places the worksheets of those that are still to be worked out."""
        response, wanted, last = project.response, _wanted(project, study), self._last
        # Most rows are where they were, and among thousands even looking each one up is slow.
        earlier = last.candidates if last and _wanted(last.project, last.study) == wanted else ()
        sheets, pending = self._sheets[response.column], {}
        rows: list[Assessment] = []
        for candidate, row in zip(response.candidates, chain(earlier, repeat(None)), strict=False):
            if row is None or row.candidate is not candidate:
                sheet = self._spare.pop(typed(candidate), None) or sheets.get(candidate.key) or Worksheet()
                sheets[candidate.key], row = sheet, sheet.known("row", (candidate, wanted))
                if row is None:
                    pending[len(rows)], row = sheet, Assessment(candidate)
            rows.append(row)
        if len(sheets) > len(rows):
            gone = sheets.keys() - {candidate.key for candidate in response.candidates}
            self._spare = _by_formula(map(sheets.pop, gone))
        return rows, pending

    def study(self, project: Project) -> Study:
        """The rows, ranges, weights and rules of the active response."""
        data, response, settings = project.data, project.response, project.settings
        part = self._shared[response.column].part
        rows = part(
            "rows", (data, response.inputs), lambda: select_rows(data, response.column, response.inputs)
        )
        axes = operating_axes(rows.extents, response.ranges, settings.step)
        spacing = grid_points(axes, settings), settings.m, settings.r_factor
        grid = part("grid", (rows, axes, spacing), lambda: make_grid(rows, axes, *spacing))
        scope = part("scope", (data, project.definitions), lambda: scope_of(project))
        evidence = part(
            "evidence",
            (rows, axes, settings.thresholds),
            lambda: gather_evidence(
                rows.everything, axes, response.column, rows.response.unit, settings.thresholds
            ),
        )
        rules = part("rules", (response.rules, response.inputs), response.read_rules)
        yardsticks = part("yardsticks", spacing, grid.yardsticks)
        weighing = part("weighing", (rows, response.weights), lambda: weigh(rows, response.weights))
        parts = rows, grid, scope, weighing, evidence, rules, yardsticks
        return part("study", parts, lambda: Study(*parts))


def _wanted(project: Project, study: Study) -> object:
    """Everything besides its candidate that a row depends on."""
    return study, project.settings.recurrence, project.settings.cross_validation


def _by_formula(sheets: Iterable[Worksheet]) -> dict[object, Worksheet]:
    return {sheet.formula: sheet for sheet in sheets}
