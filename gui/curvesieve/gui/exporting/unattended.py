"""`curvesieve PROJECT --export FILE`: a plot or a report, with no window and no screen."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.errors import InputError
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.files import suffix_of
from curvesieve.core.progress import Progress
from curvesieve.core.project.file import open_project
from curvesieve.gui.exporting.pictures import PICTURE_KINDS, Format, Picture
from curvesieve.gui.exporting.reports import REPORT_KINDS, write_report


def export_project(source: Path, target: Path, plot: str | None, size: Mapping[str, float]) -> None:
    """A PDF is the report unless a `plot` is named. A picture shows the plot that the project was saved with."""
    suffix = suffix_of(
        target, dict.fromkeys([*PICTURE_KINDS.values(), *([] if plot else REPORT_KINDS.values())])
    )
    plots, chosen = {name.lower(): name for name in PLOTS}, Format(**size)
    if plot and plot.lower() not in plots:
        raise InputError(f"There is no plot called '{plot}'. Choose from: {', '.join(PLOTS)}.")
    project, view = open_project(source)
    analysis = analyse(project)
    # Fonts need an application.
    _application = QGuiApplication.instance() or QGuiApplication(["curvesieve"])
    if suffix in REPORT_KINDS.values() and not plot:
        write_report(target, analysis, view)
    else:
        name = plots.get((plot or view.plot).lower(), "Curves")
        Picture(PLOTS[name](analysis, view, Progress()), None, chosen).save(target)
