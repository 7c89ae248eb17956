"""Sliders for the inputs that a plot holds fixed."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSlider

from curvesieve.core.figures.subjects import held_values
from curvesieve.core.numerics.axis import Axis
from curvesieve.gui.controls import NumberField, clear, configured, label, panel, row
from curvesieve.gui.document import Document

STEPS = 1000
_PER_ROW, _ROW_HEIGHT = 2, 28


class Sliders(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.document = document
        self.controls: dict[Axis, tuple[QSlider, NumberField]] = {}
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(panel(self._grid))
        self.hide()

    def offer(self, axes: Sequence[Axis]) -> None:
        """Show a slider for each of these inputs, at the value where it is held."""
        if list(axes) != list(self.controls):
            clear(self._grid)
            self.controls = {axis: self._add(axis, index) for index, axis in enumerate(axes)}
            self.setFixedHeight(min(-(-len(axes) // _PER_ROW), 3) * _ROW_HEIGHT)
            self.setVisible(bool(axes))
        if axes and self.document.analysis:
            held = held_values(self.document.analysis, self.document.view)
            for axis, (slider, field) in self.controls.items():
                with QSignalBlocker(slider):
                    slider.setValue(round(float(axis.fraction(np.array(held[axis.name]))) * STEPS))
                field.show_value(held[axis.name], 6)

    def _add(self, axis: Axis, index: int) -> tuple[QSlider, NumberField]:
        slider = configured(QSlider(Qt.Orientation.Horizontal), maximum=STEPS, singleStep=10, pageStep=100)
        slider.setAccessibleName(axis.name)
        is_date = self.document.project.data.table.column(axis.name).kind == "datetime"
        field = NumberField(axis.name, is_date=is_date)
        field.setFixedWidth(140 if is_date else 74)
        steps = axis.grid(STEPS + 1)
        slider.valueChanged.connect(lambda step: self._hold(axis.name, float(steps[step])))
        field.entered.connect(lambda value: self._hold(axis.name, value) if value == value else None)
        name = label(axis.name[:16], hint=f"{axis.name} ({axis.unit})" if axis.unit else axis.name)
        name.setMinimumWidth(44)
        self._grid.addWidget(panel(row(name, slider, field)), *divmod(index, _PER_ROW))
        return slider, field

    def _hold(self, name: str, value: float) -> None:
        self.document.look(held=tuple({**dict(self.document.view.held), name: value}.items()))
