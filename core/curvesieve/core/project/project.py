"""Everything the user has chosen. An edit makes a new project that shares the unchanged parts."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from curvesieve.core.errors import InputError
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR, MAX_M
from curvesieve.core.numerics.axis import DEFAULT_POINTS, check_points
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.response import Response
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.verdicts.thresholds import Thresholds


@dataclass(frozen=True)
class Settings:
    """The entropy grid and tolerance, the verdict's thresholds, and which slow measures are wanted."""

    points: int = DEFAULT_POINTS
    step: float | None = None
    """If given, it sets the number of points from the range of the first input."""
    m: int = 1
    r_factor: float = DEFAULT_R_FACTOR
    thresholds: Thresholds = field(default_factory=Thresholds)
    recurrence: bool = False
    cross_validation: bool = False
    search: SearchOptions = field(default_factory=SearchOptions)

    def __post_init__(self) -> None:
        check_points(self.points)
        if not 1 <= self.m <= MAX_M:
            raise InputError(f"The template length m must be from 1 to {MAX_M}, not {self.m}.")
        if not 0 <= self.r_factor < math.inf:
            raise InputError(
                f"The tolerance r must be zero or more standard deviations, not {self.r_factor:g}."
            )


@dataclass(frozen=True)
class Project:
    """One set of measurements and at least one response, of which one is being worked on."""

    data: Dataset
    responses: tuple[Response, ...]
    active: int = 0
    settings: Settings = field(default_factory=Settings)
    definitions: tuple[str, ...] = ()
    """The user's own functions, such as `damping(x, k) = x/(1 + k*x)`."""

    @classmethod
    def starting_from(cls, data: Dataset) -> "Project":
        """A first guess at the roles: the first varying column is the input and the next the response."""
        columns = [column for column in data.table.columns if column.kind != "text"]
        varying = [c for c in columns if np.fmin.reduce(c.values) < np.fmax.reduce(c.values)] or columns
        numeric = [column for column in varying if column.kind == "number"]
        if not numeric:
            questions = [column.question for column in data.table.columns if column.question]
            raise InputError(
                questions[0] if questions else f"There is no column of numbers in {data.table.source}."
            )
        named = {column.identifier.lower(): column for column in numeric}
        response = named.get("y") or next((c for c in numeric if c is not varying[0]), numeric[0])
        inputs = [column.identifier for column in varying if column is not response]
        return cls(data, (Response(response.identifier, tuple(inputs[:1])),))

    @property
    def response(self) -> Response:
        return self.responses[self.active]

    def with_response(self, response: Response) -> "Project":
        """With the active response replaced."""
        responses = tuple(response if i == self.active else old for i, old in enumerate(self.responses))
        return replace(self, responses=responses)

    def activating(self, column: str) -> "Project":
        """Turn to the response in this column. A new one starts with the present inputs and ranges."""
        self.data.table.column(column).numbers()
        for index, response in enumerate(self.responses):
            if response.column == column:
                return replace(self, active=index)
        old = self.response
        inputs = tuple(old.column if name == column else name for name in old.inputs)
        new = Response(column, inputs, ranges=old.ranges)
        return replace(self, responses=(*self.responses, new), active=len(self.responses))
