"""The short calls for scripts. `curvesieve.core` exports them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from curvesieve.core.analysis.analyser import Analyser, analyse
from curvesieve.core.analysis.finding_formulas import library_candidates, search_for, with_found
from curvesieve.core.analysis.results import Analysis
from curvesieve.core.bayes.setup import BayesRule, BayesSetup
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.numerics.axis import DEFAULT_POINTS, check_points
from curvesieve.core.progress import Progress
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.candidates import to_be_fitted
from curvesieve.core.project.choices import make_dataset, make_project
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project, Settings
from curvesieve.core.project.response import Candidate
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.reading import read_table
from curvesieve.core.tables.table import Table

if TYPE_CHECKING:
    from curvesieve.core.bayes.learning import BayesResult

Data = str | Path | Table | Mapping[str, ArrayLike]
"""A file, a table, or columns by their headers; a pandas data frame serves as the last."""
Formulas = str | Iterable[str] | Mapping[str, str]
"""One formula, several, or several by name."""


def project_for(
    data: Data | Dataset,
    y: str,
    candidates: Sequence[Candidate] = (),
    *,
    x: str | Sequence[str] = (),
    test: Data | None = None,
    train: str = "",
    where: str = "",
    compute: Sequence[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    rules: str | Sequence[str] = (),
    define: Sequence[str] = (),
    weights: str = "auto",
    points: int = DEFAULT_POINTS,
    step: float | None = None,
    m: int = 1,
    r: float = Settings.r_factor,
    recurrence: bool = False,
    cross_validate: bool = False,
) -> Project:
    """A project from options that mean what they do on the command line. The other calls take them too."""
    dataset = _dataset(data)
    if test is not None:
        dataset = dataset.with_test_table(*_table(test))
    settings = Settings(
        check_points(points), step, index(m), r, recurrence=recurrence, cross_validation=cross_validate
    )
    dataset = make_dataset(dataset, train, where, compute)
    return make_project(
        dataset,
        y,
        _several(x),
        candidates,
        ranges=ranges,
        rules=_several(rules),
        settings=settings,
        definitions=define,
        weights=weights,
    )


def score(data: Data, y: str, formulas: Formulas, **options: Any) -> Analysis:
    """Score, judge and rank formulas for the response `y`."""
    return analyse(project_for(data, y, _candidates(formulas), **options))


def fit(
    data: Data,
    y: str,
    formulas: Formulas = (),
    *,
    start: Mapping[str, float] | None = None,
    library: bool = False,
    **options: Any,
) -> Analysis:
    """As `score`, after fitting the names that are not columns. `library` adds the equation library's forms."""
    constants = tuple(Constant(name, value) for name, value in (start or {}).items())
    dataset = _dataset(data)
    project = project_for(
        dataset, y, to_be_fitted(_candidates(formulas), constants, dataset.table), **options
    )
    analyser = Analyser()
    if library:
        project = project.with_response(
            project.response.adding(library_candidates(project, analyser, Progress())[0])
        )
    return analyser.analyse(project)


def find_formulas(
    data: Data,
    y: str,
    x: str | Sequence[str],
    *,
    seconds: float = SearchOptions.seconds,
    evaluations: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Analysis:
    """Find sound formulas for `y` in the inputs `x`, and score them."""
    project = project_for(data, y, x=x, **options)
    project = replace(
        project, settings=replace(project.settings, search=SearchOptions(seconds, evaluations, seed))
    )
    analyser = Analyser()
    return analyser.analyse(with_found(project, search_for(project, analyser, Progress()))[0])


def bayes_fit(
    data: Data,
    y: str,
    x: str | Sequence[str],
    *,
    model: str = "linear",
    formula: str = "",
    classes: str = "",
    rules: str | Sequence[str] = (),
    discover: str = "",
    discover_on: str = "",
    seed: int = 0,
    **options: Any,
) -> "BayesResult":
    """Fit a Bayesian model without and with rules. A `formula` or a condition for `classes` implies its model."""
    from curvesieve.core.analysis.bayes_case import accepting_best, fit_bayes

    setup = BayesSetup(
        model="formula" if formula else "logistic" if classes else model,
        formula=formula,
        class_condition=classes,
        rules=tuple(map(BayesRule, _several(rules))),
        discover=discover,
        discover_on=discover_on,
        seed=seed,
    )
    project = with_bayes(project_for(data, y, x=x, **options), setup)
    return fit_bayes(accepting_best(project)[0] if discover else project)


def _dataset(data: Data | Dataset) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset.of(*_table(data))


def _table(data: Data) -> tuple[Table, str]:
    if isinstance(data, str | Path):
        return read_table(data), str(Path(data).resolve())
    return data if isinstance(data, Table) else table_from_columns(data), ""


def _several(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _candidates(formulas: Formulas) -> list[Candidate]:
    if isinstance(formulas, Mapping):
        return [Candidate(text, name) for name, text in formulas.items()]
    return [Candidate(text) for text in _several(formulas)]
