"""Every plot of an analysis, by the name of its tab."""

from collections.abc import Callable

from curvesieve.core.analysis.results import Analysis
from curvesieve.core.figures.curves import CurveFigures
from curvesieve.core.figures.figure import Figure
from curvesieve.core.figures.maps import contour_figure, recurrence_figure
from curvesieve.core.figures.residuals import parity_figure, residual_figure
from curvesieve.core.figures.tradeoff import tradeoff_figure
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

PLOTS: dict[str, Callable[[Analysis, View, Progress], Figure]] = {
    "Curves": lambda analysis, view, progress: CurveFigures().figure(analysis, view, progress),
    "Contour": contour_figure,
    "Residuals": residual_figure,
    "Predicted": parity_figure,
    "Trade-off": tradeoff_figure,
    "Recurrence": recurrence_figure,
}
