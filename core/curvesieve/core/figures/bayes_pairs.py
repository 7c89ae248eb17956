"""The two plots of the Bayesian page: without rules on the left, with them on the right."""

from dataclasses import dataclass, replace

from curvesieve.core.analysis.bayes_case import case_of
from curvesieve.core.bayes.learning import PLAIN, WITH_RULES, BayesResult
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.figures.bayes_curves import curve_figures
from curvesieve.core.figures.bayes_fits import histogram_figures, parity_figures, roc_figures
from curvesieve.core.figures.figure import Figure, message_figure
from curvesieve.core.project.project import Project


@dataclass(frozen=True)
class PairView:
    """`plot` is `curves`, `histogram`, `parity` or `roc`."""

    plot: str = "curves"
    along: str = ""
    curve: str = ""
    parameter: str = ""
    preview: BayesRule | None = None
    """A rule that has only been proposed, to show in place of the fit with rules."""


def plots_for(model: str) -> dict[str, str]:
    """The titles of the plots that suit a model."""
    last = {"roc": "ROC curve"} if model == "logistic" else {"parity": "Predicted against measured"}
    return {"curves": "Curves and bands", "histogram": "Histograms"} | last


def figure_pair(project: Project, result: BayesResult | None, view: PairView) -> list[Figure]:
    """Before a fit, the curve plots show the measurements and the rules alone."""
    table, fits = project.data.table, result.fits if result else {}
    if view.plot == "curves":
        case = result.case if result else case_of(project)
        right = (None, [view.preview]) if view.preview else (fits.get(WITH_RULES), case.rules)
        figures = curve_figures(case, table, [(fits.get(PLAIN), ()), right], view.along, view.curve)
        if view.preview:
            figures[1] = replace(figures[1], note=f"Cost {view.preview.cost:.7g}: {view.preview.text}")
        elif not case.rules:
            figures[1] = replace(figures[1], note="Add a rule, or discover one.")
        return figures
    if not fits:
        return [message_figure("Press Fit to see this plot.")] * 2
    both = list(fits.values())
    if view.plot == "histogram":
        figures = histogram_figures(both, view.parameter)
    else:
        figures = roc_figures(both) if view.plot == "roc" else parity_figures(both, table)
    return [*figures, message_figure("No rule is in use.")][:2]
