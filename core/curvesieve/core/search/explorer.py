"""The stages of a search: seeding an archive, growing its formulas, and moving on to more rows."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from curvesieve.core.numerics.axis import Axis
from curvesieve.core.progress import CORES, in_parallel
from curvesieve.core.rules.rule import Rule
from curvesieve.core.search.archive import Archive, Entry, Origin
from curvesieve.core.search.budget import Budget
from curvesieve.core.search.examiner import Examiner
from curvesieve.core.search.growth import Grower, identity
from curvesieve.core.search.options import SearchOptions
from curvesieve.core.search.points import Measured, Points
from curvesieve.core.search.probes import Probes
from curvesieve.core.search.screening import left_out_squares
from curvesieve.core.search.seeds import Recipe, catalogue, laws, library_forms, rate_laws
from curvesieve.core.search.shapes import make_shapes
from curvesieve.core.search.sketch import FREE, Sketch, leaf
from curvesieve.core.search.trials import evaluate_sketches

Item = TypeVar("Item")

BINS = 40
"""With more points than this, the catalogue is fitted to averages of neighbours."""
MAX_REMEMBERED = 1_000_000


class Explorer:
    """Work is cut into short batches whose results are taken in order, so threads never decide the outcome."""

    def __init__(
        self,
        points: Points,
        settings: int,
        axes: Sequence[Axis],
        rules: Sequence[Rule],
        options: SearchOptions,
        budget: Budget,
        examiner: Examiner,
        report: Callable[["Explorer"], None],
    ) -> None:
        self.options, self._axes, self._budget = options, axes, budget
        self._examiner, self._report = examiner, report
        self._random = random = np.random.default_rng(options.seed)
        self._probes = Probes(points, axes, rules)
        self._varied = [i for i, values in enumerate(points.rows[0]) if np.ptp(values)]
        alone = len(self._varied) == 1
        self._shapes = [
            s for i in self._varied for s in make_shapes(axes[i], i, settings, options, random, every=alone)
        ]
        # Two settings to spare let a misfit show; the smallest campaigns can afford only one.
        self._max_constants = settings - (1 if settings <= 4 else 2)
        self._tried: set[int] = set()
        self.archive = self.new_archive(points)

    def new_archive(self, points: Points) -> Archive:
        """An empty archive with the limits of this search."""
        return Archive(points, self._probes, self.options.max_size, self._max_constants)

    def seed(self, measured: Measured, points: Points) -> None:
        """Start on these points with the classic laws and, for one input, the library and the catalogue."""
        archive = self.archive = self.new_archive(points)
        simple = [leaf(FREE, [1.1]), *laws(self._shapes, points.rows, self.options)]
        self._try(archive, simple, Origin.CATALOGUE, 8, 0.3 if len(self._varied) > 1 else math.inf)
        if len(self._varied) > 1:
            rates = list(rate_laws(self._shapes, points.rows[0], self.options, self._random))
            self._try(archive, rates, Origin.CATALOGUE, 1, 0.2)
            return
        forms = library_forms(
            measured, self._axes[self._varied[0]], self.options, lambda: self._budget.is_late(0.3)
        )
        self._try(archive, forms, Origin.LIBRARY, 8, math.inf)
        coarse = self.new_archive(points.binned(BINS)) if len(points) > BINS else archive

        def work(recipes: Sequence[Recipe]) -> list[Entry]:
            return coarse.fit([recipe.sketch() for recipe in recipes], [Origin.CATALOGUE] * len(recipes), 25)

        self._gather(
            coarse, work, catalogue(self._shapes, self._max_constants), 48, 0.6 if coarse is archive else 0.25
        )
        if coarse is not archive:
            self._refit(archive, coarse.elite(100), 0.35)

    def grow(self, until: float) -> None:
        """Fit the neighbours of good formulas, round after round, until this share of the budget is spent."""
        archive, budget = self.archive, self._budget
        grower = Grower(self._shapes, self.options, self._max_constants)
        count = 10 if len(archive.points) > 200 else 20 if len(archive.points) > 30 else 40

        def work(job: tuple[Entry, int]) -> tuple[list[Entry], list[int]] | None:
            parent, seed = job
            if budget.is_late(until):
                return [], []
            if not self._examiner.promising(parent):
                return None
            with np.errstate(all="ignore"):
                random = np.random.default_rng(seed)
                children = grower.children(parent.sketch, archive.points.rows, count, self._tried, random)
                return archive.fit(children, [Origin.GROWTH] * len(children), 10, 1.3), list(
                    map(identity, children)
                )

        while self._shapes and not budget.is_over(until):
            width = max(min(6 + budget.evaluations // 10_000, 64), 2 * CORES * budget.is_timed)
            parents = archive.parents(width, self._random)
            if not parents:
                return
            jobs = zip(parents, self._random.integers(1 << 62, size=width).tolist(), strict=True)
            for parent, family in zip(parents, list(in_parallel(work, jobs)), strict=True):
                if family is None:
                    archive.remove(parent)
                entries, structures = family or ([], [])
                for entry in entries:
                    archive.add(entry)
                self._tried.update(structures)
                budget.evaluations += max(len(structures), count // 2)
            if len(self._tried) > MAX_REMEMBERED:
                self._tried.clear()
            self._report(self)

    def temper(self, points: Points) -> Points:
        """Points on which a few outliers cannot buy themselves terms, judged by the best formula so far."""
        for best in self.archive.ranked()[:1]:
            trial = self.new_archive(points).fit([best.sketch], [best.origin], 0)
            points = points.tempered(evaluate_sketches([(trial or [best])[0].sketch], points.rows[0])[0])
        return points

    def move_to(
        self, points: Points, entries: Sequence[Entry], until: float, *, validate: bool = False
    ) -> None:
        """Go on with these entries on other points, unless none of them holds up there.

        With `validate` they are ranked by how well they predict each point from the others.
        """
        if self._budget.is_late(math.inf):
            return
        archive = self.new_archive(points)
        self._refit(archive, entries, until, validate)
        if any(self._examiner.promising(entry) for entry in archive.ranked()):
            self.archive = archive
            self._tried.clear()

    def _try(
        self, archive: Archive, sketches: Sequence[Sketch], origin: Origin, size: int, until: float
    ) -> None:
        self._gather(
            archive, lambda batch: archive.fit(batch, [origin] * len(batch), 30), sketches, size, until
        )

    def _refit(
        self, archive: Archive, entries: Sequence[Entry], until: float, validate: bool = False
    ) -> None:
        points = archive.points

        def work(batch: Sequence[Entry]) -> list[Entry]:
            fitted = archive.fit([entry.sketch for entry in batch], [entry.origin for entry in batch], 0)
            for entry in fitted if validate else ():
                with np.errstate(all="ignore"):
                    squares = left_out_squares(entry.sketch, points.rows)
                counts = entry.sketch.size, entry.constants
                entry.length += max(
                    0.0, points.length(squares, *counts) - points.length(entry.squares, *counts)
                )
            return fitted

        self._gather(archive, work, entries, 1 if len(archive.points) > 1000 else 4, until)

    def _gather(
        self,
        archive: Archive,
        work: Callable[[Sequence[Item]], list[Entry]],
        items: Sequence[Item],
        size: int,
        until: float,
    ) -> None:
        """Add what `work` makes of the items, `size` at a time, until a share of the budget is spent."""
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        for batch, entries in zip(batches, in_parallel(work, batches), strict=True):
            for entry in entries:
                archive.add(entry)
            self._budget.evaluations += len(batch)
            self._report(self)
            if self._budget.is_over(until):
                return
