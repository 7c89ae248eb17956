"""The page on which a response is fitted without and with rules."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QProgressBar, QTabWidget, QWidget

from curvesieve.core.analysis.bayes_tables import recommendation
from curvesieve.gui.bayes.discovery_panel import DiscoveryPanel
from curvesieve.gui.bayes.model_panel import ModelPanel
from curvesieve.gui.bayes.plot_pair import PlotPair
from curvesieve.gui.bayes.result_tables import ResultTables
from curvesieve.gui.bayes.rules_panel import RulesPanel
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.cards import Notice
from curvesieve.gui.controls import Message, button, column, configured, panel, row
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.document import Document
from curvesieve.gui.jobs import Job
from curvesieve.gui.panes import sections, split
from curvesieve.gui.setup.columns import ColumnPickers
from curvesieve.gui.setup.ranges import Ranges
from curvesieve.gui.setup.rows import RowPickers


class Verdict(Notice):
    """The line on top: which fit to use and why, or the progress, with the button that starts a fit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.sentence = session, Message("")
        self.bar = configured(
            QProgressBar(textVisible=False, maximum=1000), maximumWidth=200, maximumHeight=14
        )
        self.fit = button("Fit", session.fit, "Sample the posterior without and with the rules (F5)", "bayes")
        self.fit.setShortcut(QKeySequence("F5"))
        self.fit.setMinimumWidth(100)
        self.cancel = button("Cancel", session.cancel, picture="stop")
        self.setLayout(layout := row(self.sentence, self.bar, self.cancel, self.fit, margin=7))
        layout.setStretch(0, 1)
        for job in (session.fit_job, session.search_job):
            job.progressed.connect(self._advance)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, result = self.session, self.session.result
        if session.busy:
            text, tone = "Working…", "muted"
        elif session.problem:
            text, tone = session.problem, "fault"
        elif result:
            text, tone = (
                " ".join([recommendation(result), *result.notes]),
                "good" if result.recommended and not result.notes else "warning",
            )
        elif session.has_fitted:
            text, tone = "The project has changed since the last fit. Press Fit.", "muted"
        else:
            text, tone = (
                "Choose a model, add or discover rules, then press Fit to compare the fits without and with them.",
                "muted",
            )
        self.sentence.say(text)
        self.set_tone(tone)
        self.bar.setValue(self.bar.value() if session.busy else 0)
        self.bar.setVisible(session.busy)
        self.cancel.setVisible(session.busy)
        self.fit.setEnabled(not session.fit_job.busy)

    def _advance(self, fraction: float, text: str) -> None:
        self.bar.setValue(round(1000 * fraction))
        self.sentence.say(f"{text}…")


class BayesView(QWidget):
    """It shows its own progress and problems. `sources` lets it share the window's way of opening tables."""

    def __init__(self, document: Document, sources: Sources | None = None) -> None:
        super().__init__()
        self.document, self.session = document, Session(document, self)
        session, sources = self.session, sources or Sources(self, document)
        self._opened = False
        self.verdict, self.model, self.rules = Verdict(session), ModelPanel(session), RulesPanel(session)
        self.discovery, self.plots, self.tables = (
            DiscoveryPanel(session),
            PlotPair(session),
            ResultTables(session),
        )
        self.setup = QTabWidget(documentMode=True)
        self._choices = sections({"Model": self.model, "Rules": self.rules, "Discover rules": self.discovery})
        self.setup.addTab(self._choices, "Model and rules")
        self._data = column()
        self.setup.addTab(panel(self._data), "Data")
        self.setup.currentChanged.connect(lambda: self._fill_data_tab(sources))
        right = split(Qt.Orientation.Vertical, {self.plots: 400, self.tables: 205})
        whole = split(Qt.Orientation.Horizontal, {self.setup: 290, right: 1066})
        right.setStretchFactor(0, 1)
        whole.setStretchFactor(1, 1)
        self.setLayout(layout := column(self.verdict, whole, margin=4))
        layout.setStretch(1, 1)
        # Until there has been a fit, the plots get the room.
        self.tables.hide()
        session.changed.connect(lambda: self.tables.setVisible(session.has_fitted))
        self.tables.parameter_chosen.connect(lambda name: self.plots.look(plot="histogram", parameter=name))
        session.search_job.busy_changed.connect(
            lambda busy: busy or QTimer.singleShot(50, self, self._reveal)
        )

    def showEvent(self, event: QShowEvent) -> None:
        # A project that comes with rules for this page, as the examples do, opens on its result.
        if not self._opened and self.session.setup.rules:
            self.session.fit()
        self._opened = True
        self.plots.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        for job in self.findChildren(Job):
            job.cancel()

    def _fill_data_tab(self, sources: Sources) -> None:
        """Not before it is wanted, as its pickers would lengthen the pause in which the page opens."""
        if not self._data.count():
            data = panel(column(ColumnPickers(self.document, sources), RowPickers(self.document, sources)))
            self._data.addWidget(sections({"Data": data, "Operating range": Ranges(self.document)}))

    def _reveal(self) -> None:
        if self.session.proposals:
            self._choices.verticalScrollBar().setValue(self.discovery.y())
