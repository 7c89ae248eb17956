"""The search for formulas that fit the measurements and pass the verdict."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numba.core.event import install_listener

from curvesieve.core.arrays import Floats
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.metrics.replicates import Noise, group_settings
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.rules.rule import Rule
from curvesieve.core.search.budget import Budget, Stopwatch
from curvesieve.core.search.examiner import Examiner
from curvesieve.core.search.explorer import Explorer
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.points import Measured
from curvesieve.core.search.selection import Offer, select
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.recommendation import MIN_R2

MIN_SETTINGS = 3
FIRST_ROWS, LATER_ROWS, FINAL_ROWS = 500, 2500, 20_000
"""Formulas grow on the first two counts of rows in turn, and those on offer are refitted to the third."""
POLISH = 4e7
"""Rows times size times constants to which the first formula is fitted, for each second of the budget."""
OFFERED = 20
REPORT_EVERY = 0.3


@dataclass(frozen=True)
class Found:
    """Sound formulas, the best first, and what the user should know about them."""

    formulas: tuple[Formula, ...] = ()
    notes: tuple[str, ...] = ()


def search(
    sample: Sample,
    evidence: Evidence,
    axes: Sequence[Axis],
    rules: Sequence[Rule] = (),
    noise: Noise | None = None,
    weights: Floats | None = None,
    options: SearchOptions | None = None,
    progress: Progress | None = None,
) -> Found:
    """Find formulas for the response that the verdict accepts and that keep the rules.

    `noise` is on the scale of the `weights` once they average 1. What has been found so far goes to
    `progress.partial` now and then, and is returned if the search is cancelled.
    """
    options, progress = options or SearchOptions(), progress or Progress()
    budget = Budget(options, progress)
    with np.errstate(all="ignore"), install_listener(Stopwatch.EVENT, budget.watch):
        measured = Measured(sample, [axis.name for axis in axes], noise, weights)
        settings = _count_settings(measured)
        effort = min(1.0, max(budget.seconds, 2) * (0.1 if len(axes) == 1 else 0.015))
        examiner = Examiner(measured.names, evidence, rules, options, effort)
        reporter = _Reporter(examiner, budget, progress)
        broad = measured.points(FINAL_ROWS)
        is_long = len(broad) > 1.5 * FIRST_ROWS
        explorer = Explorer(broad, settings, axes, rules, options, budget, examiner, reporter.report)
        explorer.seed(measured, measured.points(FIRST_ROWS) if is_long else broad)
        if is_long:
            explorer.grow(0.45)
            rows = min(round(LATER_ROWS * math.sqrt(budget.seconds / 2)), FINAL_ROWS)
            later = explorer.temper(measured.points(max(rows, 2 * FIRST_ROWS)))
            explorer.move_to(later, explorer.archive.elite(40), 1.0)
            explorer.grow(0.82 if broad.count == len(measured) else 0.7)
            explorer.move_to(broad, explorer.archive.elite(30), 1.25, validate=True)
        else:
            explorer.grow(0.93)
        if progress.cancelled:
            return reporter.last(explorer, len(measured))
        offers = select(explorer.archive, examiner, OFFERED, lambda: budget.delay(1.05))
        fitted = explorer.archive.points.count
        if offers and fitted < len(measured) and not progress.cancelled:
            leader = offers[0][0]
            rows = round(POLISH * budget.seconds / (leader.sketch.size * max(leader.constants, 1)))
            points = measured.points(max(rows, fitted))
            for entry in explorer.new_archive(points).fit([leader.sketch], [leader.origin], 0):
                if formula := examiner.sound(entry):
                    offers[0], fitted = (entry, formula), points.count
        notes = _notes(offers, explorer, bool(rules), fitted, len(measured))
        return Found(tuple(formula for _, formula in offers), notes)


class _Reporter:
    """Tells the user how far the search is. It changes nothing that the search goes on to use."""

    def __init__(self, examiner: Examiner, budget: Budget, progress: Progress) -> None:
        self._examiner, self._budget, self._progress = examiner, budget, progress
        self._found, self._fitted, self._due = Found(), 0, REPORT_EVERY / 2

    def report(self, explorer: Explorer) -> None:
        watch, progress = self._budget.watch, self._progress
        if watch.seconds >= self._due and not progress.cancelled:
            self._look(explorer)
            self._due = watch.seconds + REPORT_EVERY
            progress.partial(self._found)
            with suppress(Cancelled):
                progress.report(min(self._budget.spent, 1.0), f"{self._budget.evaluations:,} formulas tried")

    def last(self, explorer: Explorer, rows: int) -> Found:
        """What to return at once."""
        if not self._found.formulas:
            self._look(explorer)
        note = "The search was stopped early."
        if self._found.formulas and self._fitted < rows:
            note += f" Its formulas were fitted to {self._fitted:,} of the {rows:,} rows; refitting uses all."
        return Found(self._found.formulas, (note,))

    def _look(self, explorer: Explorer) -> None:
        deadline = self._budget.watch.seconds + REPORT_EVERY / 10
        offers = select(
            explorer.archive, self._examiner, OFFERED // 2, lambda: self._budget.watch.seconds - deadline
        )
        if offers:
            self._found = Found(tuple(formula for _, formula in offers))
            self._fitted = explorer.archive.points.count


def _count_settings(measured: Measured) -> int:
    """The number of settings, at least in a large part of the rows. Refuses data that no search can use."""
    settings = 0
    for rows in (FINAL_ROWS, len(measured)):
        if settings < MIN_SETTINGS and len(measured):
            settings = int(group_settings(measured.sample.take(measured.choose(rows))).max()) + 1
    if settings < MIN_SETTINGS:
        raise InputError(
            f"A search needs measurements at {MIN_SETTINGS} or more different settings of the inputs, "
            f"but the training rows have {settings}. Too many curves pass through so few points."
        )
    response = measured.sample.response
    if np.ptp(response) <= 1e-13 * np.abs(response).max():
        raise InputError(
            f"The response is {response[0]:g} on every training row, so there is nothing to explain."
        )
    if not 1e-140 < measured.spread < 1e140:
        raise InputError("The response is too large or too small to square. Give it in another unit.")
    return settings


def _notes(
    offers: Sequence[Offer], explorer: Explorer, has_rules: bool, fitted: int, rows: int
) -> tuple[str, ...]:
    advice = "Check the rules against the data, or try" if has_rules else "Try"
    advice += " other inputs, more operators, a larger size or more time."
    if not offers:
        return (f"The search found no sound formula. {advice}",)
    notes, leader = [], offers[0][0]
    if leader.deviation**2 > 1 - MIN_R2:
        notes.append(f"No sound formula that the search found explains the response. {advice}")
    elif leader.sketch.size > explorer.options.max_size - 4 and leader.deviation > 1e-9:
        notes.append("The best formula is about as large as allowed; a larger size may fit better.")
    if explorer.archive.points.count < rows:
        share = "all" if fitted == rows else f"{fitted:,}"
        notes.append(
            f"To keep to the budget, the first formula was fitted to {share} of the {rows:,} training rows "
            f"and the others to {explorer.archive.points.count:,}. Refitting one uses all rows."
        )
    return tuple(notes)
