"""The analysis of a project's active response."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from curvesieve.core.analysis.assessing import Worksheet, add_cross_validation, add_recurrence, prepare, score
from curvesieve.core.analysis.grid import grid_points, make_grid, operating_axes
from curvesieve.core.analysis.measurements import complete_rows, select_rows
from curvesieve.core.analysis.results import Analysis, Assessment, Study
from curvesieve.core.analysis.weighing import weigh
from curvesieve.core.metrics.ranking import entropy_ranks
from curvesieve.core.numerics.axis import DEFAULT_POINTS, Axis
from curvesieve.core.progress import CORES, Progress, in_parallel
from curvesieve.core.project.candidates import scope_of
from curvesieve.core.project.project import Project
from curvesieve.core.verdicts.evidence import gather_evidence
from curvesieve.core.verdicts.recommendation import Contender, Recommendation, recommend

REPORT_EVERY = 0.3
"""Seconds between partial results."""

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
        self._sheets: dict[str, dict[int, Worksheet]] = {}

    def analyse(self, project: Project, progress: Progress | None = None) -> Analysis:
        """As the function `analyse`. Unfinished analyses go to `progress.partial` along the way."""
        progress = progress or Progress()
        response, settings = project.response, project.settings
        for gone in self._shared.keys() - {each.column for each in project.responses}:
            del self._shared[gone]
            self._sheets.pop(gone, None)
        study = self._study(project)
        old = self._sheets.get(response.column, {})
        sheets = [old.get(candidate.key) or Worksheet() for candidate in response.candidates]
        self._sheets[response.column] = {c.key: s for c, s in zip(response.candidates, sheets, strict=True)}
        wanted = study, settings.recurrence, settings.cross_validation
        known = [s.known("row", (c, wanted)) for c, s in zip(response.candidates, sheets, strict=True)]
        rows = [row or Assessment(c) for row, c in zip(known, response.candidates, strict=True)]
        pending = [index for index, row in enumerate(known) if row is None]

        def run(stage: Stage, label: str, together: bool, publish: Callable[[], Analysis]) -> None:
            def work(batch: Sequence[int]) -> Sequence[int]:
                for index in batch:
                    progress.check()
                    rows[index] = stage(rows[index], sheets[index], study, quiet)
                return batch

            size = min(len(pending) // (4 * CORES) + 1, 16)
            batches = [pending[start : start + size] for start in range(0, len(pending), size)]
            reported = time.monotonic()
            for count, _ in enumerate((in_parallel if together and batches[1:] else map)(work, batches), 1):
                if time.monotonic() - reported > REPORT_EVERY:
                    progress.report(count / len(batches), label)
                    progress.partial(publish())
                    reported = time.monotonic()

        def unfinished() -> Analysis:
            return Analysis(project, study, tuple(rows))

        quiet = progress.silent()
        # Reading is pure Python, which threads only slow down; fitting is not.
        run(
            prepare,
            "Reading formulas",
            any(rows[i].candidate.constants is not None for i in pending),
            unfinished,
        )
        progress.partial(unfinished())
        run(score, "Scoring formulas", True, unfinished)
        ranks = _ranks(rows, study.grid.points)
        scored = Analysis(project, study, tuple(rows), ranks, _recommendation(rows, ranks, study))
        for is_wanted, stage, label in (
            (settings.cross_validation, add_cross_validation, "Cross-validating"),
            (settings.recurrence, add_recurrence, "Counting recurrences"),
        ):
            if is_wanted:
                progress.partial(replace(scored, candidates=tuple(rows)))
                run(stage, label, True, lambda: replace(scored, candidates=tuple(rows)))
        for index in pending:
            sheets[index].keep("row", (rows[index].candidate, wanted), rows[index])
        return replace(scored, candidates=tuple(rows))

    def _study(self, project: Project) -> Study:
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


def _ranks(rows: Sequence[Assessment], points: int) -> dict[int, int | None]:
    """Entropy ranks, each among the candidates whose series lie on the same points."""
    groups: dict[object, dict[int, tuple[float, float]]] = defaultdict(dict)
    for row in rows:
        if row.entropy:
            groups[row.series][row.candidate.key] = row.entropy.apen, row.entropy.sampen
    ranks: dict[int, int | None] = {}
    for series, group in groups.items():
        ranked = entropy_ranks(list(group.values()), points if series is None else DEFAULT_POINTS)
        ranks.update(zip(group, ranked, strict=True))
    return ranks


def _recommendation(rows: Sequence[Assessment], ranks: dict[int, int | None], study: Study) -> Recommendation:
    accepted = [
        Contender(row.name, row.train, row.parsimony, ranks[row.candidate.key], bool(row.overruling))
        for row in rows
        if row.train and row.parsimony and row.status == "accepted"
    ]
    formulas = sum(row.parsimony is not None for row in rows)
    kind = study.weighing.kind
    # The pooled noise is a fair yardstick for the RMSE only where all rows scatter alike.
    noise = study.rows.noise if kind == "equal" else None
    return recommend(accepted, formulas, study.rows.settings, noise, kind, bool(study.rules))
