"""Pickers for the response and the inputs."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QWidget

from curvesieve.core.project.project import Project
from curvesieve.core.tables.notes import without_options
from curvesieve.gui.controls import Choice, Message, column, configured, tip
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.document import Document, attempt

_NAME = Qt.ItemDataRole.UserRole
_MOST_LINES = 5


class ColumnPickers(QWidget):
    def __init__(self, document: Document, sources: Sources) -> None:
        super().__init__()
        self.document, self._sources = document, sources
        self._listed: list[tuple[str, str]] = []
        self.summary, self.problem = Message("muted"), Message()
        self.response = Choice(
            "Response", hint="What the formulas predict. Each response keeps its own formulas."
        )
        self.inputs = configured(
            QListWidget(), horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        self.inputs.setAccessibleName("Inputs")
        self.inputs.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.inputs.setMinimumWidth(60)
        form = QFormLayout(verticalSpacing=4)
        form.addRow("Response", self.response)
        form.addRow("Inputs", self.inputs)
        self.setLayout(column(self.summary, form, self.problem))
        self.response.chosen.connect(self._choose_response)
        self.inputs.itemChanged.connect(self._choose_input, Qt.ConnectionType.QueuedConnection)
        document.project_changed.connect(self._refresh)
        document.analysis_changed.connect(self._summarise)
        self._refresh()
        self._summarise()

    def _refresh(self) -> None:
        project = self.document.project
        usable = [c for c in project.data.table.columns if c.kind != "text" or c.question]
        counts = {r.column: f"  ·  {len(r.candidates):,}" for r in project.responses if r.candidates}
        named = [
            (c.label if c.name == c.identifier else f"{c.label}: {c.identifier}", c.identifier)
            for c in usable
        ]
        self.response.offer(
            [(text + counts.get(name, ""), name) for text, name in named], project.response.column
        )
        height = self.fontMetrics().height() + 5
        listed = [pair for pair in named if pair[1] != project.response.column]
        with QSignalBlocker(self.inputs):
            if listed != self._listed:
                self._listed = listed
                self.inputs.clear()
                for text, name in listed:
                    item = QListWidgetItem(text, self.inputs)
                    item.setData(_NAME, name)
                    item.setToolTip(tip(text))
                    item.setSizeHint(QSize(0, height))
            for index, (_, name) in enumerate(listed):
                checked = (
                    Qt.CheckState.Checked if name in project.response.inputs else Qt.CheckState.Unchecked
                )
                self.inputs.item(index).setCheckState(checked)
        self.inputs.setFixedHeight(height * min(len(listed), _MOST_LINES) + 6)
        self.problem.say("")

    def _summarise(self) -> None:
        if self.document.analysis is None:
            return
        rows = self.document.analysis.study.rows
        parts = [f"{len(rows.train):,} training"] + ([f"{len(rows.test):,} test"] if rows.test else [])
        text = f"{rows.data.table.source}: {' and '.join(parts)} rows."
        if rows.incomplete:
            text += f" Left out for a missing value: {rows.incomplete:,}."
        if rows.noise:
            text += f" Replicate noise: {rows.noise.deviation:.3g} (MSE {rows.noise.deviation**2:.3g})."
        self.summary.say(text)

    def _choose_response(self, name: str) -> None:
        self._edit(name, "Choose the response", lambda project: project.activating(name))

    def _choose_input(self, item: QListWidgetItem) -> None:
        name, response = item.data(_NAME), self.document.project.response
        others = tuple(other for other in response.inputs if other != name)
        inputs = (*others, name) if item.checkState() == Qt.CheckState.Checked else others
        self._edit(
            name, "Choose the inputs", lambda project: project.with_response(replace(response, inputs=inputs))
        )

    def _edit(self, name: str, label: str, change: Callable[[Project], Project]) -> None:
        """A refused choice is put back. An ambiguous column is asked about now that it is wanted."""
        document = self.document
        if problem := attempt(lambda: document.edit(label, change(document.project))):
            self._refresh()
            self.problem.say(without_options(problem))
            if document.project.data.table.column(name).question and self._sources.has_file:
                self._sources.change_reading()
