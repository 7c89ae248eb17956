"""Everything CurveSieve computes, with no window. `docs/python.md` describes the names exported here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curvesieve.core.analysis.analyser import analyse as analyse
    from curvesieve.core.api import bayes_fit as bayes_fit
    from curvesieve.core.api import find_formulas as find_formulas
    from curvesieve.core.api import fit as fit
    from curvesieve.core.api import score as score
    from curvesieve.core.errors import InputError as InputError
    from curvesieve.core.metrics.entropy import entropies as entropies
    from curvesieve.core.metrics.recurrence import recurrence as recurrence
    from curvesieve.core.project.file import open_project as open_project
    from curvesieve.core.project.file import save_project as save_project
    from curvesieve.core.tables.options import ReadOptions as ReadOptions
    from curvesieve.core.tables.reading import read_table as read_table

_HOMES = {
    "InputError": "errors",
    "ReadOptions": "tables.options",
    "analyse": "analysis.analyser",
    "bayes_fit": "api",
    "entropies": "metrics.entropy",
    "find_formulas": "api",
    "fit": "api",
    "open_project": "project.file",
    "read_table": "tables.reading",
    "recurrence": "metrics.recurrence",
    "save_project": "project.file",
    "score": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    """Import on first use, so that a command loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'curvesieve.core' has no attribute '{name}'")
    return getattr(import_module(f"curvesieve.core.{_HOMES[name]}"), name)
