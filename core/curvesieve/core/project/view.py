"""How a project is being looked at. Changing it is no edit, so it is not undone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    along: str = ""
    """The input across the plots; the first if empty."""
    against: str = ""
    """The second input of the contour map."""
    held: tuple[tuple[str, float], ...] = ()
    """Where the other inputs are held, if not at the typical row."""
    y_logarithmic: bool = False
    colour_by: str = ""
    """A column whose values colour the measurements."""
    selected: tuple[int, ...] = ()
    """The keys of the selected candidates; details are shown for the first."""
    fields: tuple[str, ...] = ()
    """The columns of the candidate table; the usual ones if empty."""
    tradeoff: str = "apen"
    """The field that accuracy is plotted against."""
    plot: str = "Curves"
    bayes: bool = False
    """Whether the page of the Bayesian fit is shown in place of the candidates."""
