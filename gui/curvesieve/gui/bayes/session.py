"""The fit and the proposed rules of a document, for as long as they match its project."""

from collections.abc import Hashable
from typing import Any

from PySide6.QtCore import QObject, Signal

from curvesieve.core.analysis.bayes_case import discover_rules, fit_bayes, fit_key, rows_key
from curvesieve.core.bayes.learning import BayesResult
from curvesieve.core.bayes.setup import BayesSetup
from curvesieve.core.bayes.trial import Proposal
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.gui.document import Document
from curvesieve.gui.jobs import Job

_KEPT = 4
"""Earlier results, so that undoing an edit brings its result back."""


class Session(QObject):
    """An edit that changes the fit hides its result at once and cancels a running one."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.fit_job, self.search_job = Job(self), Job(self)
        self.problem = ""
        self.proposals: list[Proposal] = []
        self.preview: Proposal | None = None
        self._results: dict[Hashable, BayesResult] = {}
        self._key, self._rows = fit_key(document.project), rows_key(document.project)
        document.project_changed.connect(self._follow)
        for job in (self.fit_job, self.search_job):
            job.failed.connect(self._fail)
            job.busy_changed.connect(self.changed)

    @property
    def setup(self) -> BayesSetup:
        return self.document.project.response.bayes

    @property
    def result(self) -> BayesResult | None:
        """That of the project as it stands."""
        return self._results.get(self._key)

    @property
    def has_fitted(self) -> bool:
        return bool(self._results)

    @property
    def busy(self) -> bool:
        return self.fit_job.busy or self.search_job.busy

    def edit(
        self, label: str, setup: BayesSetup | None = None, gesture: object = None, **changes: Any
    ) -> None:
        self.document.edit(label, with_bayes(self.document.project, setup, **changes), gesture)

    def fit(self) -> None:
        project, key = self.document.project, self._key

        def keep(result: BayesResult) -> None:
            self._results = dict([*self._results.items(), (key, result)][-_KEPT:])
            self.changed.emit()

        self.problem, self.preview = "", None
        self.fit_job.start(lambda progress: fit_bayes(project, progress), keep)

    def discover(self) -> None:
        project = self.document.project

        def offer(proposals: list[Proposal]) -> None:
            self.proposals = proposals
            self.show_proposal(proposals[0])

        self.problem, self.proposals, self.preview = "", [], None
        self.search_job.start(lambda progress: discover_rules(project, progress), offer)

    def cancel(self) -> None:
        self.fit_job.cancel()
        self.search_job.cancel()

    def show_proposal(self, proposal: Proposal | None) -> None:
        self.preview = proposal
        self.changed.emit()

    def accept(self, proposal: Proposal) -> None:
        self.show_proposal(proposal)
        self.edit("Accept rule", self.setup.with_rule(proposal.rule))
        self.proposals.remove(proposal)
        self.show_proposal(None)

    def discard(self, proposal: Proposal) -> None:
        self.proposals.remove(proposal)
        self.show_proposal(next(iter(self.proposals), None) if self.preview is proposal else self.preview)

    def _follow(self) -> None:
        key, rows = fit_key(self.document.project), rows_key(self.document.project)
        self.problem = ""
        if key != self._key:
            self._key = key
            self.fit_job.cancel()
        if rows != self._rows:
            self._rows, self.proposals, self.preview = rows, [], None
            self.search_job.cancel()
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()
