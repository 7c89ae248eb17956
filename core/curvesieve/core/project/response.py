"""A measured quantity with the formulas that compete to describe it."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from operator import attrgetter

from curvesieve.core.bayes.setup import BayesSetup
from curvesieve.core.errors import InputError, about
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.rules.rule import Rule

MAX_CANDIDATES = 100_000


@dataclass(frozen=True)
class Overruling:
    """The user's own verdict, with the reason that the report prints."""

    accepted: bool
    reason: str
    faults: tuple[str, ...] = ()
    """The `Finding.identity` of each fault that the user saw. Accepting those accepts no others."""


@dataclass(frozen=True)
class Candidate:
    """A formula as typed or, if `is_prediction`, the identifier of a column of predictions made elsewhere."""

    text: str
    name: str = ""
    key: int = 0
    """Unique within the response and stable across edits; it also picks the colour."""
    visible: bool = True
    is_prediction: bool = False
    constants: tuple[Constant, ...] | None = None
    """If not None, names that are no columns are fitted, with these starts and bounds."""
    overruling: Overruling | None = None
    stated_loss: float | None = None
    note: str = ""
    import_error: str = ""
    """Why `text` could not be translated from another tool's syntax; it then must not be read as ours."""

    def retyped(self, text: str) -> "Candidate":
        """With another formula, and without what was said about the old one."""
        if text == self.text:
            return self
        return replace(self, text=text, overruling=None, stated_loss=None, note="", import_error="")


@dataclass(frozen=True)
class Range:
    """The user's choices for one input; None leaves it to the data."""

    column: str
    low: float | None = None
    high: float | None = None
    logarithmic: bool | None = None


@dataclass(frozen=True)
class Response:
    """Columns are given by their identifiers."""

    column: str
    inputs: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    ranges: tuple[Range, ...] = ()
    rules: tuple[str, ...] = ()
    weights: str = "auto"
    """How fits weigh the rows: `auto`, `equal`, `relative`, `replicates`, `weight:COLUMN` or `sd:COLUMN`."""
    bayes: BayesSetup = field(default_factory=BayesSetup)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it cannot do without."""
        return self.column, *self.inputs, *self.weights.split(":", 1)[1:], *self.bayes.curves

    def candidate(self, key: int | None) -> Candidate | None:
        place = self.place_of(key)
        return None if place is None else self.candidates[place]

    def place_of(self, key: int | None) -> int | None:
        """Where a candidate stands. Keys rise along the list, so this needs no pass over it."""
        place = bisect_left(self.candidates, key or 0, key=attrgetter("key"))
        return place if place < len(self.candidates) and self.candidates[place].key == key else None

    def read_rules(self) -> tuple[Rule, ...]:
        """A rule that does not read is an error, since leaving it out would accept what it forbids."""
        rules = []
        for text in self.rules:
            with about(f"In the rule '{text}'"):
                rules.append(read_rule(text, self.inputs, [self.column]))
        return tuple(rules)

    def range_of(self, column: str) -> Range:
        return next((chosen for chosen in self.ranges if chosen.column == column), Range(column))

    def with_range(self, chosen: Range) -> "Response":
        return replace(self, ranges=(*(r for r in self.ranges if r.column != chosen.column), chosen))

    def adding(self, candidates: Iterable[Candidate]) -> "Response":
        """With these at the end, each given a fresh key and a unique name."""
        added = list(self.candidates)
        taken = {candidate.name for candidate in added}
        keys = count(added[-1].key + 1 if added else 1)
        copies: dict[str, int] = {}
        for candidate, key in zip(candidates, keys, strict=False):
            if len(added) == MAX_CANDIDATES:
                raise InputError(f"A response can have at most {MAX_CANDIDATES:,} candidates.")
            name = stem = candidate.name or f"f{key}"
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem} ({copies[stem]})"
            taken.add(name)
            added.append(replace(candidate, key=key, name=name))
        return replace(self, candidates=tuple(added))

    def changing(self, *changed: Candidate) -> "Response":
        """With these in place of the candidates that have their keys."""
        new = {candidate.key: candidate for candidate in changed}
        return replace(self, candidates=tuple([new.get(old.key, old) for old in self.candidates]))

    def renaming(self, candidate: Candidate, name: str) -> "Response":
        name = name.strip()
        if not name or any(c.name == name and c.key != candidate.key for c in self.candidates):
            raise InputError(f"Another formula is called '{name}'." if name else "A name cannot be empty.")
        return self.changing(replace(candidate, name=name))

    def removing(self, keys: Collection[int]) -> "Response":
        return replace(self, candidates=tuple(c for c in self.candidates if c.key not in keys))
