"""An analysis as the commands print it."""

import sys
import time
from collections.abc import Sequence

from curvesieve.core.analysis.analyser import Analyser
from curvesieve.core.analysis.fields import (
    MAIN_FIELDS,
    RECURRENCE_FIELDS,
    applicable,
    cell_text,
    remarks,
    undefined_reasons,
)
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.cli.output import Output, text_table
from curvesieve.core.export.plain_text import printable
from curvesieve.core.export.summary import data_notes, summary
from curvesieve.core.progress import Progress
from curvesieve.core.project.project import Project


def terminal_progress() -> Progress:
    """Reports to standard error, at most every two seconds, so quick jobs stay silent."""
    last = time.monotonic()

    def report(fraction: float, text: str) -> None:
        nonlocal last
        if time.monotonic() - last > 2:
            last = time.monotonic()
            print(f"{text}: {fraction:.0%}", file=sys.stderr)

    return Progress(report)


def analysis_output(
    project: Project, notes: Sequence[str] = (), save: str | None = None, analyser: Analyser | None = None
) -> Output:
    """Analyse the project, and save it if asked. `notes` come from importing or searching for the formulas."""
    analysis = (analyser or Analyser()).analyse(project, terminal_progress())
    if save:
        from curvesieve.core.project.file import save_project

        save_project(project, save)
    said = [*data_notes(analysis), *notes]
    return Output(lambda: summary(analysis) | {"notes": said}, lambda: _text(analysis, said))


def _text(analysis: Analysis, notes: Sequence[str]) -> str:
    fields = applicable((*MAIN_FIELDS, *RECURRENCE_FIELDS, "cv_mse"), analysis)
    cells = [[cell_text(field.value(row, analysis), 6) for field in fields] for row in analysis.candidates]
    lines = [""]
    for row in analysis.candidates:
        fit = row.model.fit if row.model else None
        constants = fit.constants.items() if fit else ()
        said = [f"{name} = {c.value:.7g} ± {cell_text(c.stderr, 3)}" for name, c in constants]
        said += remarks(row) + undefined_reasons(row, analysis, fields)
        lines += [f"{row.name}: {sentence}" for sentence in said]
    lines += ["", f"Entropy grid: {analysis.study.grid.description}."]
    for name, entropy in analysis.study.yardsticks.items():
        lines.append(f"  {name}: ApEn {cell_text(entropy.apen)}, SampEn {cell_text(entropy.sampen)}")
    if noise := analysis.study.rows.noise:
        lines.append(f"Replicate noise: {noise.deviation:.4g}, an MSE of {noise.deviation**2:.4g}.")
    lines += [*notes, "", analysis.recommendation.sentence if analysis.recommendation else ""]
    return "\n".join([text_table([field.title for field in fields], cells), *map(printable, lines)])
