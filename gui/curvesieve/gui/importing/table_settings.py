"""The controls of the import dialog: each shows what was found out, and can overrule it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from curvesieve.core.tables import limits
from curvesieve.core.tables.options import SPACES, ReadOptions
from curvesieve.core.tables.reading import Reading
from curvesieve.gui.controls import Choice

AUTOMATIC = "Automatic"
CHOICES: dict[str, dict[Any, str]] = {
    "sheet": {},
    "block": {},
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16le": "UTF-16",
        "cp1252": "Western (1252)",
        "cp1250": "Central European (1250)",
        "cp1251": "Cyrillic (1251)",
        "cp1253": "Greek (1253)",
        "cp1254": "Turkish (1254)",
        "cp850": "DOS (850)",
        "mac_roman": "Mac Roman",
        "cp932": "Japanese (Shift JIS)",
        "gb18030": "Chinese (GB 18030)",
        "big5": "Chinese (Big5)",
        "cp949": "Korean (949)",
    },
    "separator": {",": "Comma", ";": "Semicolon", "\t": "Tab", SPACES: "Blanks", "|": "Bar", ":": "Colon"},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "thousands": {"": "None", ",": "Comma (1,000)", ".": "Point (1.000)", " ": "Blank (1 000)", "'": "1'000"},
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "orientation": {"upright": "In columns", "sideways": "In rows (sideways)"},
    "replicates": {"keep": "Left as they are", "stack": "One row each"},
}
_SECTIONS = {
    "File": {"sheet": "&Sheet", "block": "Ta&ble", "encoding": "&Encoding", "separator": "Se&parator"},
    "Rows": {
        "header_row": "&Names",
        "units_row": "&Units",
        "first_row": "&First data",
        "last_row": "&Last data",
        "skip_rows": "S&kip",
    },
    "Values": {
        "decimal": "&Decimal mark",
        "thousands": "T&housands",
        "date_order": "D&ates",
        "missing": "&Missing",
    },
    "Layout": {"orientation": "&Quantities", "replicates": "&Replicates"},
}
_TIPS = {
    "skip_rows": "Numbers of lines or rows to leave out.",
    "missing": "Further words or numbers that stand for no value, with semicolons between them.",
    "orientation": "A sideways table has the settings across and one row for each quantity or replicate.",
    "replicates": "Columns such as 'H2 run 1' and 'H2 run 2' can become one column with more rows.",
}
ROW_FIELDS = ("header_row", "units_row", "first_row", "last_row")


def _offer(control: Choice, choices: dict[Any, str], chosen: object, found: object) -> None:
    guessed = chosen is None and found is not None
    automatic = f"{AUTOMATIC}: {choices.get(found, found)}" if guessed else AUTOMATIC
    offered = {None: automatic, **choices}
    offered.setdefault(chosen, str(chosen))
    control.offer([(text, value) for value, text in offered.items()], chosen)


class _RowNumber(QSpinBox):
    """A row's number. The lowest value stands for "automatic", and 0 for "no such row" where that can be."""

    def __init__(self, *, optional: bool) -> None:
        super().__init__()
        self._found: int | None = None
        self.setRange(-1 if optional else 0, limits.ROWS)
        self.setKeyboardTracking(False)

    def chosen(self) -> int | None:
        return None if self.value() == self.minimum() else self.value()

    def offer(self, chosen: int | None, found: int | None) -> None:
        self._found = found
        self.blockSignals(True)
        self.setSpecialValueText(
            AUTOMATIC if found is None or chosen is not None else f"{AUTOMATIC}: {found or 'None'}"
        )
        self.setValue(self.minimum() if chosen is None else chosen)
        self.blockSignals(False)

    def textFromValue(self, value: int) -> str:
        return str(value or "None")

    def stepBy(self, steps: int) -> None:
        start = self._found if self.chosen() is None and self._found is not None else self.value()
        self.setValue(start + steps)

    def stepEnabled(self) -> QSpinBox.StepEnabledFlag:
        return QSpinBox.StepEnabledFlag.StepUpEnabled | QSpinBox.StepEnabledFlag.StepDownEnabled


class TableSettings(QWidget):
    """Holds the user's choices in `options`, and says when they change."""

    changed = Signal()

    def __init__(self, options: ReadOptions, *, pasted: bool) -> None:
        super().__init__()
        self.options = options
        self._pasted = pasted
        self.controls: dict[str, QWidget] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 6, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for section, fields in _SECTIONS.items():
            self._form.addRow(QLabel(f"<b>{section}</b>"))
            for field, label in fields.items():
                control = self.controls[field] = self._control(field)
                control.setToolTip(_TIPS.get(field, ""))
                self._form.addRow(label, control)
        self.show_reading(Reading(None))

    def _control(self, field: str) -> QWidget:
        if field in CHOICES:
            choice = Choice(field.replace("_", " "))
            choice.setMinimumContentsLength(22)
            choice.chosen.connect(lambda value: self.choose(field, value))
            return choice
        if field in ROW_FIELDS:
            number = _RowNumber(optional=field in ("header_row", "units_row"))
            number.valueChanged.connect(lambda: self.choose(field, number.chosen()))
            return number
        edit = QLineEdit(placeholderText="such as -200; off" if field == "missing" else "such as 12, 40")
        edit.textEdited.connect(lambda text: self.choose(field, _listed(field, text)))
        return edit

    def choose(self, field: str, value: Any) -> None:
        """Set one option, and release those that no longer make sense beside it."""
        changes = {field: value}
        if field in ("sheet", "block"):
            changes = dict.fromkeys(("block", *ROW_FIELDS)) | {"skip_rows": ()} | changes
        other = {"decimal": "thousands", "thousands": "decimal"}.get(field)
        if other and getattr(self.options, other) == value:
            changes[other] = None
        self.set_options(replace(self.options, **changes))

    def set_options(self, options: ReadOptions) -> None:
        self.options = options
        self.changed.emit()

    def show_reading(self, reading: Reading) -> None:
        """Show the guesses beside the choices."""
        choices = CHOICES | {"sheet": {name: name for name in reading.sheets}}
        choices["block"] = {
            number: f"{number}, {text}" for number, text in enumerate(reading.blocks[:200], 1)
        }
        for field, control in self.controls.items():
            chosen, found = getattr(self.options, field), getattr(reading.found, field)
            if isinstance(control, Choice):
                _offer(control, choices[field], chosen, found)
            elif isinstance(control, _RowNumber):
                control.offer(chosen, found)
            elif isinstance(control, QLineEdit) and _listed(field, control.text()) != chosen:
                control.setText(("; " if field == "missing" else ", ").join(map(str, chosen)))
        workbook = bool(reading.sheets)
        shown = {
            "sheet": workbook,
            "block": len(reading.blocks) > 1 or self.options.block is not None,
            "encoding": not workbook and not self._pasted,
            "separator": not workbook,
        }
        for field, visible in shown.items():
            self._form.setRowVisible(self.controls[field], visible)


def _listed(field: str, text: str) -> tuple[str | int, ...]:
    if field == "missing":
        return tuple(word.strip() for word in text.split(";") if word.strip())
    return tuple(
        int(word)
        for word in text.replace(",", " ").replace(";", " ").split()
        if word.isdecimal() and len(word) < 10
    )
