"""Using a formula: its value, its extremes, solving for a target, and predictions for a new table."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QGroupBox, QLayout, QWidget

from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.analysis.using import Predictions, is_proven, predict, used_axes, value_at
from curvesieve.core.errors import InputError
from curvesieve.core.export.cells import TABLE_KINDS, write_table
from curvesieve.core.export.value_tables import prediction_cells
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.table import Table
from curvesieve.core.verdicts.extremes import Extremes, Solutions, extremes, solve
from curvesieve.gui.controls import Choice, Message, NumberField, button, column, label, row, set_tone
from curvesieve.gui.file_dialogs import TABLES, choose_file, choose_target
from curvesieve.gui.importing.opening import TableOpener
from curvesieve.gui.jobs import Job


class UseDialog(QDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, chosen: Assessment) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Use {chosen.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        assert chosen.model
        self._analysis, self._chosen, self._formula = analysis, chosen, chosen.model.formula
        self._axes = axes = used_axes(analysis, chosen)
        self._table, self._response = analysis.project.data.table, analysis.study.rows.response
        self.jobs = Job(self), Job(self), Job(self)
        self._opener = TableOpener(self)

        form = QFormLayout()
        self.inputs: dict[str, NumberField] = {}
        for axis in axes:
            source = self._table.column(axis.name)
            field = self.inputs[axis.name] = NumberField(axis.name, is_date=source.kind == "datetime")
            field.show_value(analysis.study.grid.through[axis.name])
            field.textEdited.connect(self._calculate)
            form.addRow(label(source.label), field)
        self.value, self.extremes, self.solutions, self.saved = (Message("") for _ in range(4))
        self.target, self.unknown = NumberField("Target"), Choice("Solve for", [(a.name, a) for a in axes])
        self.target.textEdited.connect(self._solve)
        self.unknown.chosen.connect(self._solve)
        self.predict = button("Open a table of inputs…", self._choose_table)
        doubt = Message("warning")
        doubt.say("" if is_proven(chosen) else "This formula is not proven sound over the operating range.")
        closing = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        closing.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        closing.rejected.connect(self.reject)
        solving = row(label("Find"), self.unknown, label(f"where {self._response.label} ="), self.target)
        boxes = [
            _box("Value", column(form, self.value)),
            _box("Lowest and highest in the operating range", column(self.extremes)),
            _box("Solve for a target", column(solving, self.solutions)),
            _box("Predictions for a new table", column(row(self.predict, None), self.saved)),
        ]
        boxes[2].setEnabled(bool(axes))
        self.setLayout(column(doubt, *boxes, None, closing, margin=12))

        self.extremes.say("Proving…")
        self.jobs[0].start(lambda progress: extremes(self._formula, axes, progress), self._show_extremes)
        self.jobs[1].failed.connect(self.solutions.say)
        for job in (self.jobs[2], self._opener.job):
            job.failed.connect(self.saved.say)
        self.finished.connect(lambda _: self.jobs[0].cancel())
        self._calculate()

    def _amount(self, name: str, value: float) -> str:
        source = self._table.column(name)
        text = format_date(value) if source.kind == "datetime" else cell_text(value, 8)
        return f"{name} = {text} {source.unit if math.isfinite(value) else ''}".rstrip()

    def _place(self, at: Mapping[str, float]) -> str:
        return " at " * bool(at) + ", ".join(self._amount(*pair) for pair in at.items())

    def _typed(self) -> dict[str, float]:
        values = {name: field.value() for name, field in self.inputs.items()}
        if empty := [name for name, value in values.items() if math.isnan(value)]:
            raise InputError(f"Give a value for {empty[0]}.")
        return values

    def _calculate(self) -> None:
        try:
            value, outside = value_at(self._analysis, self._chosen, self._typed())
            beyond = f"\nOutside the operating range of {', '.join(outside)}, where nothing is proven."
            self.value.say(self._amount(self._response.identifier, value) + beyond * bool(outside))
            set_tone(self.value, "warning" if outside else "heading")
        except InputError as error:
            self.value.say(str(error))
            set_tone(self.value, "fault")
        self._solve()

    def _show_extremes(self, found: Extremes) -> None:
        name = self._response.identifier
        lines = [
            f"{word}{', proven' * extreme.proven}: {self._amount(name, extreme.value)}{self._place(extreme.at)}"
            for word, extreme in (("Lowest", found.minimum), ("Highest", found.maximum))
            if extreme
        ]
        self.extremes.say("\n".join([*lines, found.note]).strip())

    def _solve(self) -> None:
        self.jobs[1].cancel()
        try:
            target, held, axis, formula = (
                self.target.value(),
                self._typed(),
                self.unknown.value,
                self._formula,
            )
        except InputError as error:
            self.solutions.say(str(error))
            return
        if math.isnan(target) or axis is None:
            self.solutions.say("")
            return

        def show(found: Solutions) -> None:
            places = [self._amount(axis.name, value) for value in found.values[:12]]
            more = f" and {len(found.values) - 12} more" if found.values[12:] else ""
            none = "No solution in the operating range." if found.complete else ""
            self.solutions.say(f"{'; '.join(places) + more or none}\n{found.note}".strip())

        del held[axis.name]
        self.jobs[1].start(lambda progress: solve(formula, axis, held, target, progress), show)

    def _choose_table(self) -> None:
        choose_file(self, "Table of inputs", TABLES, lambda path: self._opener.open(path, self._predict))

    def _predict(self, table: Table, *_: object) -> None:
        def save(made: Predictions) -> None:
            outside, failed = int(made.outside.sum()), int((~np.isfinite(made.values)).sum())
            counts = (
                f"{table.rows:,} rows: {outside:,} outside the operating range, {failed:,} without a value."
            )
            self.saved.say(counts)

            def write(path: Path) -> None:
                self.jobs[2].start(
                    lambda progress: write_table(path, prediction_cells(made), progress),
                    lambda _: self.saved.say(f"{counts} Saved as {path.name}."),
                )

            choose_target(self, "Save the predictions", TABLE_KINDS, "predictions", write)

        analysis, chosen = self._analysis, self._chosen
        self.jobs[2].start(lambda _: predict(analysis, chosen, table), save)


def _box(title: str, layout: QLayout) -> QGroupBox:
    box = QGroupBox(title)
    layout.setContentsMargins(8, 8, 8, 8)
    box.setLayout(layout)
    return box
