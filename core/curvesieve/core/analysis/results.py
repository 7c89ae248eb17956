"""What an analysis gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from curvesieve.core.analysis.grid import Grid
from curvesieve.core.analysis.measurements import Measurements
from curvesieve.core.analysis.weighing import Weighing
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.cross_validation import CrossValidation
from curvesieve.core.fitting.fit import Fit
from curvesieve.core.formulas.formula import Formula, Scope
from curvesieve.core.metrics.accuracy import Accuracy
from curvesieve.core.metrics.description_length import Parsimony
from curvesieve.core.metrics.entropy import Entropies
from curvesieve.core.metrics.recurrence import Recurrence
from curvesieve.core.numerics.program import Program
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate, Overruling
from curvesieve.core.rules.rule import Rule
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.recommendation import Recommendation
from curvesieve.core.verdicts.verdict import Finding, Status, Verdict


@dataclass(frozen=True, eq=False)
class Study:
    """What all candidates of one response are measured against."""

    rows: Measurements
    grid: Grid
    scope: Scope
    weighing: Weighing
    evidence: Evidence
    rules: tuple[Rule, ...]
    yardsticks: Mapping[str, Entropies]


@dataclass(frozen=True, eq=False)
class Model:
    """A candidate made ready to evaluate. A column of predictions is the formula that names that column."""

    formula: Formula
    program: Program
    fit: Fit | None = None
    form: Formula | None = None
    """The formula with its constants still named, if they were fitted."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """One candidate's row. A part is None if it does not apply, was not asked for, or is still to come."""

    candidate: Candidate
    error: InputError | None = None
    model: Model | None = None
    train: Accuracy | None = None
    test: Accuracy | None = None
    entropy: Entropies | None = None
    entropy_along: str = ""
    """The input along which the entropy is worst."""
    series: object = None
    """Names the points behind the entropy if they are not the grid; only equal ones are ranked together."""
    verdict: Verdict | None = None
    parsimony: Parsimony | None = None
    recurrence: Recurrence | None = None
    cross_validation: CrossValidation | None = None

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def text(self) -> str:
        """The formula in our own syntax with fitted constants filled in, or as typed if it has an error."""
        return self.model.formula.text if self.model else self.candidate.text

    @property
    def overruling(self) -> Overruling | None:
        """The user's verdict, unless it accepts a formula that has since shown a further fault."""
        given = self.candidate.overruling
        return None if given and given.accepted and not set(self.faults) <= set(given.faults) else given

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(finding.identity for finding in self.findings if finding.severity == "fault")

    @property
    def status(self) -> Status | None:
        """The verdict, or the user's if they overruled it."""
        if self.verdict and (overruling := self.overruling):
            return "accepted" if overruling.accepted else "rejected"
        return self.verdict.status if self.verdict else None

    @property
    def length_to_sort_by(self) -> float:
        """The description length, or infinity if there is none, so that such a row sorts last."""
        length = self.parsimony.description_length if self.parsimony else math.nan
        return math.inf if math.isnan(length) else length

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.verdict.findings if self.verdict else ()


@dataclass(frozen=True, eq=False)
class Analysis:
    """The active response's candidates in the order given. `ranks` holds entropy ranks by candidate key."""

    project: Project
    study: Study
    candidates: tuple[Assessment, ...]
    ranks: Mapping[int, int | None] = field(default_factory=dict)
    recommendation: Recommendation | None = None
    """None until every candidate has its verdict."""

    def find(self, key: int | None) -> Assessment | None:
        """The row of the candidate with this key."""
        place = self.project.response.place_of(key)
        return None if place is None else self.candidates[place]

    @cached_property
    def recommended(self) -> frozenset[str]:
        return frozenset(self.recommendation.names if self.recommendation else ())

    @cached_property
    def best(self) -> Assessment | None:
        """The first recommended candidate."""
        return (
            self[self.recommendation.names[0]] if self.recommendation and self.recommendation.names else None
        )

    def __getitem__(self, name: str) -> Assessment:
        for row in self.candidates:
            if row.name == name:
                return row
        raise InputError(f"There is no candidate called '{name}'.")
