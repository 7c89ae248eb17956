"""What can be done to a column of the data."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QMenu, QWidget

from curvesieve.core.formulas.printer import number_text
from curvesieve.core.project.column_edits import removing_computed, renaming_column
from curvesieve.core.project.data_edits import with_computed, with_missing
from curvesieve.core.tables.numbers import parse_number
from curvesieve.core.tables.table import Column
from curvesieve.gui.controls import caption, column, label
from curvesieve.gui.dialogs import FormDialog, ask_text
from curvesieve.gui.document import Document, attempt


def add_column_actions(menu: QMenu, parent: QWidget, document: Document, chosen: Column) -> None:
    name = chosen.identifier
    computed = next((c for c in document.project.data.computed if c.identifier == name), None)
    menu.addAction(caption(f"Rename {name}, or set its unit…"), lambda: _ask_name(parent, document, chosen))
    if computed:
        text = f"{chosen.label} = {computed.formula}"
        menu.addAction("Change its formula…", lambda: ask_computed(parent, document, text))
        menu.addAction("Remove it", lambda: _remove(document, name))
    elif chosen.kind == "number":
        menu.addAction("Declare a value missing…", lambda: _ask_missing(parent, document, name))


def ask_computed(parent: QWidget, document: Document, text: str = "") -> None:
    def apply(text: str) -> None:
        document.edit_data("Compute a column", with_computed(document.project.data, text))

    prompt = "A name, an optional unit and a formula of the other columns, such as\nT (K) = t + 273.15"
    ask_text(parent, "Computed column", prompt, text, apply)


def _remove(document: Document, name: str) -> None:
    document.announced.emit(
        attempt(lambda: document.edit(f"Remove {name}", removing_computed(document.project, name)))
    )


def _ask_name(parent: QWidget, document: Document, chosen: Column) -> None:
    form, name, unit = QFormLayout(), QLineEdit(chosen.identifier), QLineEdit(chosen.unit)
    form.addRow("&Name in formulas", name)
    form.addRow("&Unit", unit)

    def apply() -> None:
        renamed = renaming_column(
            document.project, chosen.identifier, name.text().strip(), unit.text().strip()
        )
        document.edit(f"Rename {chosen.identifier}", renamed)

    note = label(
        "Formulas, rules and conditions follow the new name. The values are not converted.", "muted", True
    )
    FormDialog(parent, "Column", column(form, note), apply).open()


def _ask_missing(parent: QWidget, document: Document, name: str) -> None:
    data = document.project.data
    values = QLineEdit(" ".join(number_text(value) for key, value in data.missing if key == name))
    values.setPlaceholderText("-200")
    everywhere = QCheckBox("In every column of numbers")

    def apply() -> None:
        codes = [parse_number(word.strip(",")) for word in values.text().replace(";", " ").split()]
        changed = with_missing(document.project.data, name, codes, everywhere.isChecked())
        document.edit_data("Declare missing values", changed)

    prompt = label(f"Values of {name} that mean “not measured”, separated by spaces:", wrap=True)
    FormDialog(parent, "Missing values", column(prompt, values, everywhere), apply).open()
