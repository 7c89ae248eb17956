"""The frames that both pages of the window are built from."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QWidget

from curvesieve.gui.controls import column, label, panel


def sections(titled: dict[str, QWidget]) -> QScrollArea:
    """A scrolling side panel with a heading over each widget."""
    layout = column(margin=4)
    for title, widget in titled.items():
        layout.addLayout(column(label(title, "heading"), widget))
        layout.addSpacing(8)
    layout.addStretch()
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(panel(layout))
    area.setMinimumWidth(272)
    return area


def split(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    """Panes that can be resized but not hidden, with their first sizes."""
    splitter = QSplitter(orientation, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter
