"""The dialog that shows how formulas are read, and lets the user settle what the text leaves open."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QWidget

from curvesieve.core.arrays import Bools
from curvesieve.core.importers.dialects import DIALECTS
from curvesieve.core.importers.reading import import_formulas
from curvesieve.core.importers.results import Import, ImportedFormula, ImportOptions
from curvesieve.core.progress import Progress
from curvesieve.core.tables.table import Table
from curvesieve.gui.controls import Choice, button, column, label, panel
from curvesieve.gui.importing.formula_preview import ColumnPicker, FormulaList, VariableList
from curvesieve.gui.importing.import_dialog import ImportDialog
from curvesieve.gui.importing.table_preview import PreviewView
from curvesieve.gui.panes import split

_LONGEST_DETAIL = 3000


class FormulaDialog(ImportDialog):
    """After acceptance `formulas` holds the chosen formulas, and `definitions` the old and the new ones.

    An import already `found` from the same arguments is shown at once.
    """

    def __init__(
        self,
        text: str,
        source: str,
        table: Table,
        response: str,
        train_mask: Bools | None,
        definitions: Sequence[str],
        parent: QWidget | None = None,
        found: Import | None = None,
    ) -> None:
        super().__init__(f"Import formulas from {source}", parent)
        self.formulas: list[ImportedFormula] = []
        self.definitions = tuple(definitions)
        self._import = partial(import_formulas, text, source, table, response, train_mask)
        self._found: Import | None = None
        """Nothing while the preview is out of date."""
        self._dialect = ""
        self._mapping: dict[str, str] = {}
        self._asked_for: set[str] = set()
        splitter = split(
            Qt.Orientation.Horizontal, {self._settings(table, response): 300, self._preview(): 780}
        )
        splitter.setStretchFactor(1, 1)
        self.all_button = button("&All", lambda: self.formula_list.choose_all(True), "Choose every formula")
        self.none_button = button("&None", lambda: self.formula_list.choose_all(False), "Choose no formula")
        self._start(splitter, [self.all_button, self.none_button], found)

    def _settings(self, table: Table, response: str) -> QWidget:
        hint = "The tool that wrote the formulas. Tools disagree on the meaning of log, pow, div and -x^2."
        self.dialect = Choice("Dialect", hint=hint)
        self.dialect.chosen.connect(self._choose_dialect)
        self._offer_dialects("Automatic")

        self.variable_list = VariableList()
        self.variable_list.mapped.connect(self._map)
        self.variable_view = _view("The column for each name", self.variable_list)
        self.variable_view.setItemDelegateForColumn(1, ColumnPicker(table, response, self))
        self.variable_view.setSelectionBehavior(PreviewView.SelectionBehavior.SelectItems)
        self.variable_view.clicked.connect(lambda index: self.variable_view.edit(index.siblingAtColumn(1)))
        self.variable_view.setColumnWidth(0, 80)

        self.functions = QPlainTextEdit(tabChangesFocus=True)
        self.functions.setAccessibleName("Definitions of the unknown functions")
        self.functions.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.functions.textChanged.connect(self._read_soon)
        advice = label("Complete each line with a formula.", "muted", wrap=True)
        self._functions_panel = panel(column(label("Unknown functions", "heading"), advice, self.functions))
        self._functions_panel.hide()
        layout = column(label("Dialect", "heading"), self.dialect, label("Names and columns", "heading"))
        layout.addWidget(self.variable_view, 1)
        layout.addWidget(self._functions_panel)
        return panel(layout)

    def _preview(self) -> QWidget:
        self.formula_list = FormulaList()
        self.formula_list.choice_changed.connect(self._count)
        self.formula_view = _view("The formulas as translated", self.formula_list)
        for place, letters in ((0, 18), (2, 14), (3, 16)):
            self.formula_view.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("0"))
        self.formula_view.selectionModel().currentRowChanged.connect(lambda *_: self._describe())
        self.details = QPlainTextEdit(readOnly=True, placeholderText="Select a formula to see it in full.")
        self.details.setAccessibleName("The selected formula, and notes")
        splitter = split(Qt.Orientation.Vertical, {self.formula_view: 380, self.details: 120})
        splitter.setStretchFactor(0, 1)
        return splitter

    def _offer_dialects(self, automatic: str) -> None:
        titles = [(dialect.title, name) for name, dialect in DIALECTS.items()]
        self.dialect.offer([(automatic, ""), *titles], self._dialect)

    def _choose_dialect(self, name: str) -> None:
        self._dialect = name
        self._read()

    def _map(self, name: str, identifier: str) -> None:
        self._mapping = {key: value for key, value in (self._mapping | {name: identifier}).items() if value}
        self._read()

    def _read_soon(self) -> None:
        self._found = None
        super()._read_soon()

    def _work(self) -> Callable[[Progress], Import]:
        lines = [line.strip() for line in self.functions.toPlainText().splitlines()]
        typed = [line for line in lines if line and not line.endswith("=")]
        options = ImportOptions(self._dialect, self._mapping, (*self.definitions, *typed))
        return partial(self._import, options)

    def _show(self, found: Import) -> None:
        self._found = found
        title = DIALECTS[found.dialect].title
        if self._dialect and not found.possible_dialects:
            self._dialect = found.dialect
        is_told = not self._dialect and not found.possible_dialects
        self._offer_dialects(f"Automatic: {title}" if is_told else "Automatic")
        self.variable_list.show(found.variables)
        self.formula_list.show(found.formulas)
        has_losses = any(formula.stated_loss is not None for formula in found.formulas)
        for place in (2, 3):
            self.formula_view.setColumnHidden(place, not has_losses)
        self._ask_for(found.unknown_functions)
        first_error = next((formula.error for formula in found.formulas if formula.error), "")
        asked = [question.text for question in found.questions]
        sentences = [sentence[:600] for sentence in [*asked, *found.warnings] or [first_error]]
        answers = [
            (DIALECTS[name].title, partial(self._choose_dialect, name)) for name in found.possible_dialects
        ]
        self._say("\n".join(sentences), "warning", answers)
        self._describe()

    def _ask_for(self, signatures: Sequence[str]) -> None:
        self.functions.blockSignals(True)
        for signature in signatures[:50]:
            if signature not in self._asked_for:
                self._asked_for.add(signature)
                self.functions.appendPlainText(f"{signature} = ")
        self.functions.blockSignals(False)
        self._functions_panel.setVisible(bool(self._asked_for))

    def _describe(self) -> None:
        index, lines = self.formula_view.currentIndex(), []
        if index.isValid():
            formula = self.formula_list.formulas[index.row()]
            lines = [
                f"As written: {formula.original}",
                formula.error or f"As used: {formula.text}",
                formula.loss_note,
            ]
        lines += self._found.notes if self._found else ()
        self.details.setPlainText("\n".join(line[:_LONGEST_DETAIL] for line in lines if line))

    def _count(self) -> None:
        if found := self._found:
            count, errors = len(self.formula_list.chosen), sum(bool(f.error) for f in found.formulas)
            unusable = f"; {errors:,} cannot be used" if errors else ""
            self.summary.setText(f"{count:,} of {len(found.formulas):,} chosen{unusable}")
            is_proposed = any(variable.proposal for variable in found.variables)
            self.import_button.setText("Confirm columns and &import" if is_proposed else "&Import")
            self.import_button.setEnabled(count > 0 and not found.possible_dialects)

    def accept(self) -> None:
        if self._found and self.import_button.isEnabled():
            self.formulas, self.definitions = self.formula_list.chosen, self._found.definitions
            super().accept()


def _view(name: str, model: FormulaList | VariableList) -> PreviewView:
    view = PreviewView(name)
    view.show_model(model)
    view.verticalHeader().hide()
    view.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    view.setSelectionBehavior(PreviewView.SelectionBehavior.SelectRows)
    view.setSelectionMode(PreviewView.SelectionMode.SingleSelection)
    return view
