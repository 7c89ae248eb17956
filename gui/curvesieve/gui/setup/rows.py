"""Which rows take part, which of them are test rows, and how they are grouped."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from curvesieve.core.analysis.weighing import weigh
from curvesieve.core.figures.subjects import can_group, common_values
from curvesieve.core.numerics.conditions import equality
from curvesieve.gui.controls import Choice, Message, column, configured, tip
from curvesieve.gui.data.sources import Sources
from curvesieve.gui.document import Document, attempt

_MOST_GROUPS = 50
_WEIGHTS_HINT = (
    "How much each row counts in fits and in the recommendation. Relative suits data that spans decades."
)


class RowPickers(QWidget):
    def __init__(self, document: Document, sources: Sources) -> None:
        super().__init__()
        self.document, self._sources = document, sources
        self._shown: object = None
        self.test = Choice("Test rows", hint="Rows kept aside to check the formulas on.")
        self.train = _condition(
            "Train on", "such as t <= 1000", "Rows that meet this are for training; the rest are test rows."
        )
        self.filter = _condition(
            "Filter",
            "such as load > 50",
            'Only rows that meet this take part. Text goes in quotes: catalyst = "A".',
        )
        self.colour = Choice(
            "Group by", hint="Colour the measurements by a column, such as a catalyst or a batch."
        )
        self.group = Choice("Group", hint="Split the data: score and fit one group at a time.")
        self.weights = Choice("Weights", hint=_WEIGHTS_HINT)
        self.problem = Message()
        self.form = QFormLayout(verticalSpacing=4)
        for field in (self.test, self.train, self.filter, self.colour, self.group, self.weights):
            self.form.addRow(field.accessibleName(), field)
        self.setLayout(column(self.form, self.problem))
        self.test.chosen.connect(self._choose_test)
        self.train.editingFinished.connect(
            lambda: self._set("Choose the training rows", train_condition=self.train.text().strip())
        )
        self.filter.editingFinished.connect(
            lambda: self._set("Filter rows", row_filter=self.filter.text().strip())
        )
        self.colour.chosen.connect(self._choose_colour)
        self.group.chosen.connect(lambda condition: self._set("Choose a group", group=condition))
        self.weights.chosen.connect(self._choose_weights)
        document.analysis_changed.connect(self._show_weights)
        document.project_changed.connect(self._refresh)
        document.view_changed.connect(self._refresh)
        self._refresh()
        self._show_weights()

    def _refresh(self) -> None:
        data, colour_by = self.document.project.data, self.document.view.colour_by
        if (data, colour_by) == self._shown:
            return
        self._shown = data, colour_by
        options = [
            ("None", "none"),
            ("By a condition", "condition"),
            ("From a file…", "choose"),
            ("Marked by hand", "marked"),
        ]
        present = "condition" if data.train_condition else "marked" if data.marked_test.any() else "none"
        if len(data.sources) > 1:
            options.append((Path(data.sources[1].path).name or "Pasted rows", present := "file"))
        self.test.offer(options, present)
        self.train.setText(data.train_condition)
        self.filter.setText(data.row_filter)
        self.form.setRowVisible(self.train, bool(data.train_condition))
        grouping = [c for c in data.table.columns if can_group(c)]
        self.colour.offer([("Nothing", ""), *((c.name, c.identifier) for c in grouping)], colour_by)
        self.form.setRowVisible(self.colour, bool(grouping))
        grouped = data.table.find(colour_by) if colour_by else None
        values = common_values(grouped.values, _MOST_GROUPS) if grouped else []
        conditions = [
            (value if isinstance(value, str) else f"{value:g}", equality(colour_by, value))
            for value in values
        ]
        if data.group and data.group not in dict(conditions).values():
            conditions.append((data.group, data.group))
        self.group.offer([("All groups together", ""), *conditions], data.group)
        self.form.setRowVisible(self.group, bool(conditions))
        self.problem.say("")

    def _show_weights(self) -> None:
        analysis, project = self.document.analysis, self.document.project
        response = project.response
        kind = (
            f": {analysis.study.weighing.kind}"
            if analysis and analysis.project.response.weights == "auto"
            else ""
        )
        options = [
            (f"Automatic{kind}", "auto"),
            ("Equal", "equal"),
            ("Relative", "relative"),
            ("From replicates", "replicates"),
        ]
        for c in project.data.table.columns:
            if c.kind == "number" and c.identifier != response.column:
                options += [
                    (f"{c.name} is the weight", f"weight:{c.identifier}"),
                    (f"{c.name} is the standard deviation", f"sd:{c.identifier}"),
                ]
        self.weights.offer(options, response.weights)

    def _choose_weights(self, choice: str) -> None:
        def choose() -> None:
            if self.document.analysis:
                weigh(self.document.analysis.study.rows, choice)
            self.document.edit_response(
                "Choose weights", replace(self.document.project.response, weights=choice)
            )

        if problem := attempt(choose):
            self._show_weights()
        self.problem.say(problem)

    def _choose_colour(self, name: str) -> None:
        if self.group.value:
            self._set("Show all groups", group="")
        self.document.look(colour_by=name)

    def _choose_test(self, kind: str) -> None:
        self.form.setRowVisible(self.train, kind == "condition")
        if kind == "none":
            data = self.document.project.data.without_test_table()
            data = replace(data, train_condition="", marked_test=np.zeros(data.measured.rows, bool))
            self.problem.say(attempt(lambda: self.document.edit_data("Use no test rows", data)))
        elif kind == "condition":
            self.train.setFocus()
        elif kind == "marked":
            self.document.look(plot="Data", bayes=False)
            self.document.announced.emit(
                "Select rows, then choose Rows, “Use for testing”. Clicking a point in the plot works too."
            )
        elif kind == "choose":
            self._shown = None
            self._refresh()
            self._sources.choose_test_file()

    def _set(self, label: str, **conditions: Any) -> None:
        data = self.document.project.data
        changed = any(getattr(data, name) != text for name, text in conditions.items())
        self.problem.say(
            attempt(lambda: self.document.edit_data(label, replace(data, **conditions))) if changed else ""
        )


def _condition(name: str, example: str, hint: str) -> QLineEdit:
    field = configured(QLineEdit(placeholderText=example), toolTip=tip(hint))
    field.setAccessibleName(name)
    field.setMinimumWidth(60)
    return field
