"""Sliders for the inputs that a plot holds fixed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSlider, QWidget

from curvesieve.core.figures.subjects import held_values
from curvesieve.core.numerics.axis import Axis
from curvesieve.gui.controls import NumberField, configured, label, panel, row
from curvesieve.gui.document import Document

STEPS = 1000
_PER_ROW, _ROW_HEIGHT = 2, 28


class _Holder(QWidget):
    """The slider and the field of one input."""

    def __init__(self, axis: Axis, is_date: bool, hold: Callable[[float], None]) -> None:
        super().__init__()
        self.axis = axis
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), maximum=STEPS, singleStep=10, pageStep=100
        )
        self.slider.setAccessibleName(axis.name)
        self.field = NumberField(axis.name, is_date=is_date)
        self.field.setFixedWidth(140 if is_date else 74)
        self.slider.valueChanged.connect(lambda step: hold(float(self.axis.grid(STEPS + 1)[step])))
        self.field.entered.connect(lambda value: hold(value) if value == value else None)
        name = label(axis.name[:16], hint=f"{axis.name} ({axis.unit})" if axis.unit else axis.name)
        name.setMinimumWidth(44)
        self.setLayout(row(name, self.slider, self.field))

    def show_value(self, axis: Axis, value: float) -> None:
        self.axis = axis
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(float(axis.fraction(np.array(value))) * STEPS))
        self.field.show_value(value, 6)


class Sliders(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.document = document
        self._holders: dict[tuple[str, str, bool], _Holder] = {}
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(panel(self._grid))
        self.hide()

    def offer(self, axes: Sequence[Axis]) -> None:
        """Show a slider for each of these inputs, at the value where it is held."""
        analysis = self.document.analysis
        dates = (
            {c.identifier for c in analysis.study.rows.inputs if c.kind == "datetime"} if analysis else set()
        )
        wanted = {(axis.name, axis.unit, axis.name in dates): axis for axis in axes}
        if list(wanted) != list(self._holders):
            self._arrange(wanted)
        if analysis:
            held = held_values(analysis, self.document.view)
            for key, axis in wanted.items():
                self._holders[key].show_value(axis, held[axis.name])

    def _arrange(self, wanted: Mapping[tuple[str, str, bool], Axis]) -> None:
        """Those that stay are only moved, since making a hundred anew would hold up the window."""
        old, self._holders = self._holders, {}
        for holder in old.values():
            self._grid.removeWidget(holder)
        for index, (key, axis) in enumerate(wanted.items()):
            self._holders[key] = (
                old.pop(key) if key in old else _Holder(axis, key[2], partial(self._hold, axis.name))
            )
            self._grid.addWidget(self._holders[key], *divmod(index, _PER_ROW))
        for holder in old.values():
            holder.hide()
            holder.deleteLater()
        self.setFixedHeight(min(-(-len(wanted) // _PER_ROW), 3) * _ROW_HEIGHT)
        self.setVisible(bool(wanted))

    def _hold(self, name: str, value: float) -> None:
        self.document.look(held=tuple({**dict(self.document.view.held), name: value}.items()))
