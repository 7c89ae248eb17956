"""The tabs of plots, with the controls that choose what they show."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QStackedWidget, QTabBar, QWidget

from curvesieve.core.analysis.fields import FIELDS
from curvesieve.core.figures import raster
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.figures.curves import CurveFigures, finding_heights
from curvesieve.core.figures.figure import Figure, message_figure
from curvesieve.core.figures.maps import upward
from curvesieve.core.figures.subjects import across
from curvesieve.core.figures.tradeoff import TRADEOFFS
from curvesieve.core.progress import Progress
from curvesieve.core.verdicts.verdict import Finding
from curvesieve.gui.controls import Choice, button, column, configured, label, panel, row, tip
from curvesieve.gui.data.grid import DataGrid
from curvesieve.gui.data.row_actions import add_row_actions
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.document import Document
from curvesieve.gui.jobs import Job
from curvesieve.gui.plots.canvas import Canvas
from curvesieve.gui.plots.pointing import Target
from curvesieve.gui.plots.sliders import Sliders

DATA = "Data"
_HOW = "Drag to pan, scroll to zoom, double-click to see all. Click a curve or a point."


class PlotArea(QWidget):
    def __init__(self, document: Document, sources: Sources) -> None:
        super().__init__()
        self.document = document
        self.job = Job(self)
        self.canvas, self.grid = Canvas(), DataGrid(document, sources)
        self._curves = CurveFigures()
        self._after_drawing: Callable[[], None] | None = None
        self._drawn: object = None
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for name in (*PLOTS, DATA):
            self.tabs.addTab(name)
        self.along, self.against = Choice("Across"), Choice("Up")
        for choice in (self.along, self.against):
            choice.setMinimumContentsLength(12)
        self.tradeoff = Choice("Against", [(FIELDS[key].title, key) for key in TRADEOFFS])
        self.log_y = configured(
            QCheckBox("Log y"), toolTip=tip("The input's own Log box, on the left, sets the other axis.")
        )
        self.whole = button("", self.canvas.show_whole, "Show the whole plot", "fit")
        self.whole.setAccessibleName("Show the whole plot")
        self.read_out = label(_HOW, "muted")
        self.read_out.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.sliders = Sliders(document)
        tools = row(self.read_out, self.against, self.along, self.tradeoff, self.log_y, self.whole)
        tools.setStretch(0, 1)
        self.pages = QStackedWidget()
        self.pages.addWidget(panel(column(self.canvas, self.sliders, tools)))
        self.pages.addWidget(self.grid)
        self.setLayout(layout := column(self.tabs, self.pages))
        layout.setSpacing(0)

        self._settled = QTimer(self, singleShot=True, interval=70)
        self._settled.timeout.connect(self._draw)
        self.tabs.currentChanged.connect(lambda index: document.look(plot=self.tabs.tabText(index)))
        self.along.chosen.connect(lambda name: document.look(along=name))
        self.against.chosen.connect(lambda name: document.look(against=name))
        self.tradeoff.chosen.connect(lambda key: document.look(tradeoff=key))
        self.log_y.clicked.connect(lambda on: document.look(y_logarithmic=on))
        self.canvas.pointed.connect(lambda text: self.read_out.setText(text or _HOW))
        self.canvas.clicked.connect(self._clicked)
        self.canvas.moved.connect(self._moved)
        self.job.failed.connect(lambda problem: self.canvas.show_figure(message_figure(problem)))
        document.analysis_changed.connect(self._refresh)
        document.view_changed.connect(self._refresh)
        self._refresh()

    @property
    def is_drawn(self) -> bool:
        """Whether the plot has caught up with the document and the zoom."""
        return not self.job.busy and not self._settled.isActive()

    def zoom_to(self, key: int, finding: Finding) -> None:
        """Show the slice through a finding, close up."""
        analysis = self.document.analysis
        found = analysis.find(key) if analysis else None
        model = found.model if found else None
        if model is None:
            return

        def zoom() -> None:
            self.canvas.zoom_to(finding.view, finding_heights(model, finding, self.canvas.figure.y))

        self.document.look(
            plot="Curves", along=finding.along, held=tuple(finding.at.items()), selected=(key,)
        )
        self._after_drawing = zoom
        self._draw()

    def _refresh(self) -> None:
        analysis, view = self.document.analysis, self.document.view
        axes = analysis.study.grid.axes if analysis else ()
        for index in range(self.tabs.count()):
            if self.tabs.tabText(index) == view.plot:
                self.tabs.setCurrentIndex(index)
            elif self.tabs.tabText(index) == "Contour" and analysis:
                self.tabs.setTabVisible(index, len(axes) > 1)
        self.pages.setCurrentIndex(view.plot == DATA)
        first, second = (across(analysis, view), upward(analysis, view)) if analysis else (None, None)
        self.along.offer([(f"Across: {axis.name}", axis.name) for axis in axes], first and first.name)
        self.against.offer(
            [(f"Up: {a.name}", a.name) for a in axes if a is not first], second and second.name
        )
        self.along.setVisible(len(axes) > 1 and view.plot in ("Curves", "Residuals", "Contour"))
        self.against.setVisible(len(axes) > 2 and view.plot == "Contour")
        self.tradeoff.pick(view.tradeoff)
        self.tradeoff.setVisible(view.plot == "Trade-off")
        self.log_y.setChecked(view.y_logarithmic)
        self.log_y.setVisible(view.plot in ("Curves", "Predicted"))
        plotted = {"Curves": [first], "Contour": [first, second]}.get(view.plot, axes)
        self.sliders.offer([axis for axis in axes if axis not in plotted])
        self._draw()

    def _moved(self) -> None:
        if self.document.view.plot == "Curves" and self.canvas.figure.lines:
            self._settled.start()

    def _draw(self) -> None:
        self._settled.stop()
        analysis, view, curves = self.document.analysis, self.document.view, self._curves
        if analysis is None or view.plot not in PLOTS:
            self.job.cancel()
            if analysis is None:
                self.canvas.show_figure(message_figure(self.document.problem))
            return
        # A zoom belongs to one plot of one range; a new range is shown whole.
        subject = view.plot, across(analysis, view), view.y_logarithmic
        is_same = subject == self._drawn
        window = self.canvas.in_view()[0] if is_same and self.canvas.is_zoomed else None

        def work(progress: Progress) -> Figure:
            raster.prepare()
            if view.plot == "Curves":
                return curves.figure(analysis, view, progress, window)
            return PLOTS[view.plot](analysis, view, progress)

        def show(figure: Figure) -> None:
            self.canvas.is_zoomed &= is_same
            self.canvas.show_figure(figure)
            if not is_same:
                self.canvas.show_whole()
            self._drawn = subject
            after, self._after_drawing = self._after_drawing, None
            if after:
                after()
            if window is None and not self.canvas.is_zoomed:
                self._settled.stop()

        self.job.start(work, show)

    def _clicked(self, target: Target, place: QPoint) -> None:
        if target.flag:
            self.zoom_to(target.flag.candidate, target.flag.finding)
        elif target.row is not None:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            number = target.row
            add_row_actions(menu, self.document, np.array([number]))
            menu.addAction("Show in the data", lambda: self.grid.show_row(number))
            menu.popup(place)
        elif target.candidate is not None:
            self.document.look(selected=(target.candidate,))
