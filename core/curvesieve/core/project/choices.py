"""A whole project from named choices, as the command line and Python scripts give them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from curvesieve.core.errors import InputError, about
from curvesieve.core.project.candidates import columns_used
from curvesieve.core.project.data_edits import with_computed
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project, Settings
from curvesieve.core.project.response import Candidate, Range, Response


def make_project(
    data: Dataset,
    y: str,
    x: Sequence[str] = (),
    candidates: Sequence[Candidate] = (),
    *,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    logarithmic: bool | None = None,
    rules: Sequence[str] = (),
    settings: Settings | None = None,
    definitions: Sequence[str] = (),
    weights: str = "auto",
) -> Project:
    """Without `x`, the inputs are the columns that the formulas use, or else the only other one."""
    table = data.table
    response = Response(table.column(y).identifier, weights=weights).adding(candidates)
    project = Project(data, (response,), 0, settings or Settings(), tuple(definitions))
    limits = {table.column(name).identifier: pair for name, pair in (ranges or {}).items()}
    chosen = [table.column(name).identifier for name in x] or [*columns_used(project, candidates), *limits]
    others = [c.identifier for c in table.columns if c.kind != "text" and c.identifier != response.column]
    inputs = tuple(dict.fromkeys(chosen or (others if len(others) == 1 else ())))
    if strangers := [name for name in limits if name not in inputs]:
        raise InputError(f"There is a range for '{strangers[0]}', which is not an input.")
    chosen_ranges = tuple(
        replace(Range(name, *limits.get(name, ())), logarithmic=logarithmic) for name in inputs
    )
    response = replace(response, inputs=inputs, ranges=chosen_ranges, rules=tuple(rules))
    response.read_rules()
    return project.with_response(response)


def make_dataset(data: Dataset, train: str = "", where: str = "", computed: Sequence[str] = ()) -> Dataset:
    """The data with computed columns, a filter and a condition for the training rows."""
    for text in computed:
        with about(f"In the column '{text}'"):
            data = with_computed(data, text)
    with about(f"In the filter '{where}'"):
        data = replace(data, row_filter=where).checked() if where else data
    with about(f"In the training condition '{train}'"):
        return replace(data, train_condition=train).checked() if train else data
