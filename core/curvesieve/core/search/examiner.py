"""The gate between the search and the user: only what the verdict accepts gets through."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from curvesieve.core.formulas.formula import Formula
from curvesieve.core.rules.rule import Rule
from curvesieve.core.search.archive import Entry
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.writing import write_out
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.judge import passes


class Examiner:
    """Writes entries out and has them proven, each only once. Any thread may ask.

    A rare proof takes as long as a thousand fits, so a formula must first pass with the share `effort` of the
    work that the verdict allows.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        evidence: Evidence,
        rules: Sequence[Rule],
        options: SearchOptions,
        effort: float,
    ) -> None:
        self._inputs, self._evidence, self._rules, self._options = inputs, evidence, rules, options
        thresholds = evidence.thresholds
        self._hasty = replace(evidence, thresholds=replace(thresholds, effort=thresholds.effort * effort))
        self._promising: WeakKeyDictionary[Entry, Formula | None] = WeakKeyDictionary()
        self._accepted: WeakKeyDictionary[Entry, bool] = WeakKeyDictionary()

    def promising(self, entry: Entry) -> Formula | None:
        """The formula, if as written it keeps to the operators and passes the short proof."""
        if entry not in self._promising:
            formula = write_out(entry, self._inputs, self._options)
            is_fine = self._options.allows(formula.tree) and passes(formula, self._hasty, self._rules)
            self._promising[entry] = formula if is_fine else None
        return self._promising[entry]

    def sound(self, entry: Entry) -> Formula | None:
        """The formula, if the full verdict accepts it too."""
        formula = self.promising(entry)
        if formula and entry not in self._accepted:
            self._accepted[entry] = passes(formula, self._evidence, self._rules)
        return formula if formula and self._accepted[entry] else None
