"""The grid and the tolerance behind the entropies, with yardsticks to read them by."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.metrics.series import DEFAULT_R_FACTOR, MAX_M
from curvesieve.core.numerics.axis import DEFAULT_POINTS, check_points
from curvesieve.gui.controls import Message, NumberField, column, configured, label, tip
from curvesieve.gui.document import Document, attempt


class EntropyGrid(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.points = NumberField(
            "Points", "How many points each curve is sampled at. Entropies compare only on one grid."
        )
        self.step = NumberField("Step", "The spacing of the points along the first input.")
        self.r = NumberField(
            "r", "Two values count as alike within this many standard deviations of the curve."
        )
        self.m = configured(
            QSpinBox(minimum=1, maximum=MAX_M), toolTip=tip("How many consecutive values make a pattern.")
        )
        self.m.setAccessibleName("m")
        self.problem, self.yardsticks = Message(), Message("muted")
        self.yardsticks.setToolTip(
            tip("ApEn and SampEn of familiar curves on this grid, to compare the table with.")
        )
        grid = configured(QGridLayout(), verticalSpacing=3)
        for index, field in enumerate((self.points, self.step, self.m, self.r)):
            line, place = divmod(index, 2)
            grid.addWidget(label(field.accessibleName()), line, 2 * place)
            grid.addWidget(field, line, 2 * place + 1)
        self.setLayout(column(grid, self.problem, self.yardsticks))

        self.points.entered.connect(
            lambda n: self._set(
                "points", lambda: {"points": check_points(_or(n, DEFAULT_POINTS)), "step": None}
            )
        )
        self.step.entered.connect(lambda h: self._set("step", lambda: {"step": None if math.isnan(h) else h}))
        self.r.entered.connect(lambda r: self._set("r", lambda: {"r_factor": _or(r, DEFAULT_R_FACTOR)}))
        self.m.valueChanged.connect(lambda m: self._set("m", lambda: {"m": m}))
        for field in (self.points, self.step, self.r):
            field.refused.connect(self.problem.say)
        document.analysis_changed.connect(self._refresh)
        document.project_changed.connect(lambda: self.problem.say(""))

    def _set(self, name: str, changes: Callable[[], dict[str, object]]) -> None:
        self.problem.say(attempt(lambda: self.document.edit_settings(f"Change {name}", name, **changes())))

    def _refresh(self) -> None:
        analysis = self.document.analysis
        if analysis is None or analysis.project is not self.document.project or self.problem.text():
            return
        grid, step = analysis.study.grid, analysis.project.settings.step
        self.points.show_value(grid.points)
        self.step.show_value(step or grid.step, 6)
        self.step.setPlaceholderText("log" if grid.axes else "")
        self.r.show_value(grid.r_factor)
        with QSignalBlocker(self.m):
            self.m.setValue(grid.m)
        marks = analysis.study.yardsticks.items()
        lines = [
            f"{name.capitalize()}: {cell_text(e.apen, 2)} and {cell_text(e.sampen, 2)}" for name, e in marks
        ]
        self.yardsticks.say("\n".join(["ApEn and SampEn on this grid", *lines]))


def _or(value: float, default: float) -> float:
    return default if math.isnan(value) else value
