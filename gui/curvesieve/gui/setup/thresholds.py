"""The dialog for the verdict's thresholds."""

import math
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from curvesieve.core.verdicts.thresholds import Thresholds
from curvesieve.gui.controls import NumberField, column, label
from curvesieve.gui.dialogs import FormDialog
from curvesieve.gui.document import Document

_FIELDS = (
    ("swing", "Ignore swings and jumps below (% of the span)", 100),
    ("spike_warning", "Warn of a spike above (% of the span)", 100),
    ("spike_fault", "Reject a spike above (% of the span)", 100),
    ("turns_between", "Reject this many turns between two settings", 1),
    ("turns_unseen", "Reject this many turns that the data does not show", 1),
    ("effort", "Effort before a formula is called undecided", 1),
)


def ask_thresholds(parent: QWidget, document: Document) -> None:
    form, fields = QFormLayout(), {}
    for name, text, factor in _FIELDS:
        field = fields[name] = NumberField(text)
        field.show_value(getattr(document.project.settings.thresholds, name) * factor)
        field.setPlaceholderText(f"{getattr(Thresholds(), name) * factor:g}")
        form.addRow(text, field)

    def apply() -> None:
        typed = {name: fields[name].value() / factor for name, _, factor in _FIELDS}
        given: dict[str, Any] = {name: value for name, value in typed.items() if not math.isnan(value)}
        document.edit_settings("Change thresholds", thresholds=Thresholds(**given))

    note = label(
        "The span is the range of the measured response. Empty a field for its default.", "muted", True
    )
    FormDialog(parent, "Thresholds of the verdict", column(form, note), apply).open()
