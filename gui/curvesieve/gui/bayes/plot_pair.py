"""The same plot without and with the rules, side by side."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from curvesieve.core.analysis.bayes_case import fit_key, inputs_of
from curvesieve.core.analysis.bayes_tables import fitted_candidates
from curvesieve.core.bayes.learning import TITLES, WITH_RULES
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.figures.bayes_pairs import PairView, figure_pair, plots_for
from curvesieve.core.figures.figure import Figure, message_figure
from curvesieve.core.project.bayes_edits import curves_of, with_fitted_curves
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.controls import Choice, button, column, label, panel, row, set_tone, small_button
from curvesieve.gui.document import attempt
from curvesieve.gui.exporting.plots import export_figure
from curvesieve.gui.jobs import Job
from curvesieve.gui.plots.canvas import Canvas


class Side(QWidget):
    """One fit's title, actions and plot."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session, self.name, self.canvas = session, name, Canvas()
        self.title, self.mark = label(TITLES[name], "heading"), label()
        self.add = button(
            "Add to candidates", self._add, "Screen this fit's curve like any other formula", "add"
        )
        self.export = small_button("export", "Export this plot", self._export)
        self.setLayout(column(row(self.title, self.mark, None, self.add, self.export), self.canvas))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def refresh(self) -> None:
        result = self.session.result
        previewing = self.name == WITH_RULES and self.session.preview is not None
        fit = result.fits.get(self.name) if result and not previewing else None
        self.title.setText("Proposed rule" if previewing else TITLES[self.name])
        failed = fit is not None and not fit.convergence.converged
        chosen = fit is not None and result is not None and result.recommended == self.name
        self.mark.setText("✗ not converged" if failed else "✓ recommended" * chosen)
        set_tone(self.mark, "fault" if failed else "good")
        # A probability is not a formula for the response.
        self.add.setEnabled(fit is not None and not fit.model.classifies)

    def _add(self) -> None:
        document, result = self.session.document, self.session.result
        assert result
        curves = fitted_candidates(result, self.name)
        problem = attempt(
            lambda: document.edit("Add fitted curve", with_fitted_curves(document.project, curves))
        )
        document.announced.emit(problem or f"Added to the candidates of {', '.join(curves)}.")

    def _export(self) -> None:
        export_figure(self, self.canvas.figure, self.title.text(), self.canvas.in_view())


class PlotPair(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.job, self.view = session, Job(self), PairView()
        self.sides = [Side(session, name) for name in TITLES]
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.along, self.curve, self.parameter = Choice("Along"), Choice("Curve"), Choice("Parameter")
        self.readout = label(tone="muted")
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._plots: list[str] = []
        self._fit: object = None
        self._drawn: object = None
        self._previewed: BayesRule | None = None
        top = row(self.tabs, self.along, self.curve, self.parameter, self.readout)
        top.setStretchFactor(self.readout, 1)
        self.setLayout(layout := column(top, panel(row(*self.sides))))
        layout.setStretch(1, 1)
        for choice, field in ((self.along, "along"), (self.curve, "curve"), (self.parameter, "parameter")):
            choice.setMinimumContentsLength(12)
            choice.chosen.connect(partial(self._choose, field))
        for side in self.sides:
            side.canvas.pointed.connect(self.readout.setText)
        self.tabs.currentChanged.connect(
            lambda index: self.look(plot=self._plots[index]) if self._plots else None
        )
        self.job.failed.connect(lambda problem: self._show([message_figure(problem), message_figure("")]))
        session.changed.connect(self.refresh)

    @property
    def leading(self) -> Side:
        """That of the recommended fit, or else the first."""
        result = self.session.result
        return next(
            (side for side in self.sides if result and side.name == result.recommended), self.sides[0]
        )

    def look(self, **changes: str) -> None:
        self.view = replace(self.view, **changes)  # type: ignore[arg-type]
        if self.view.plot != "curves" and self.session.preview:
            self.session.show_proposal(None)
        self.refresh()

    def refresh(self) -> None:
        """Draw what has changed. A hidden page draws nothing."""
        session, project, result = self.session, self.session.document.project, self.session.result
        preview = session.preview.rule if session.preview else None
        if session.preview and preview != self._previewed:
            self.view = replace(self.view, plot="curves", along=session.preview.found.input)
        self._previewed = preview
        self._offer()
        for side in self.sides:
            side.refresh()
        fit, view = (fit_key(project), result), replace(self.view, preview=preview)
        if fit != self._fit:
            # Curves of an earlier fit must not stay while the new plots are being made.
            self._fit, self._drawn = fit, None
            self.job.cancel()
            self._show(
                [
                    replace(s.canvas.figure, lines=(), bands=(), spans=(), points=(), note="")
                    for s in self.sides
                ]
            )
        if self.isVisible() and view != self._drawn:
            self._drawn = view
            self.job.start(lambda _: figure_pair(project, result, view), self._show)

    def _choose(self, field: str, value: str) -> None:
        self.look(**{field: value})

    def _offer(self) -> None:
        project, result = self.session.document.project, self.session.result
        plots = plots_for(self.session.setup.model)
        if self.view.plot not in plots:
            self.view = replace(self.view, plot="curves")
        view, self._plots = self.view, []
        for index, title in enumerate(plots.values()):
            self.tabs.setTabText(index, title) if index < self.tabs.count() else self.tabs.addTab(title)
        self.tabs.setCurrentIndex(list(plots).index(view.plot))
        self._plots = list(plots)
        inputs, curves = inputs_of(project), curves_of(project)
        names = list(next(iter(result.fits.values())).parameters) if result else []
        self.along.offer([(f"Along {name}", name) for name in inputs], view.along)
        self.curve.offer([("All curves", ""), *((name, name) for name in curves)], view.curve)
        self.parameter.offer([(name, name) for name in names], view.parameter)
        self.along.setVisible(view.plot == "curves" and len(inputs) > 1)
        self.curve.setVisible(view.plot == "curves" and len(curves) > 1)
        self.parameter.setVisible(view.plot == "histogram" and bool(names))

    def _show(self, figures: list[Figure]) -> None:
        for side, figure in zip(self.sides, figures, strict=True):
            side.canvas.show_figure(figure)
            side.export.setEnabled(bool(figure.lines or figure.points))
