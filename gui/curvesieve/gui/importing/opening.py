"""Reading tables and formulas in the background, with a dialog only where something needs a look."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import defined_name
from curvesieve.core.importers.reading import import_formulas, looks_like_formulas, read_formula_file
from curvesieve.core.importers.results import Import, ImportedFormula, ImportOptions
from curvesieve.core.progress import Progress
from curvesieve.core.project.candidates import from_import, with_candidates, with_definition
from curvesieve.core.project.project import Project
from curvesieve.core.tables.options import FIND_OUT, ReadOptions
from curvesieve.core.tables.reading import Reading, examine
from curvesieve.core.tables.table import Table
from curvesieve.core.tables.text import decode
from curvesieve.gui.controls import caption
from curvesieve.gui.dialogs import ask
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.importing.formula_dialog import FormulaDialog
from curvesieve.gui.importing.table_dialog import TableDialog
from curvesieve.gui.jobs import Job

TakeTable = Callable[[Table, str, ReadOptions], object]
"""Gets the table, its path if it has one, and how it was read. It may refuse with an `InputError`."""


def holds_formulas(path: Path) -> bool:
    """Whether a file starts like formulas. Any problem with it is left for the table reader to name."""
    try:
        with path.open("rb") as file:
            return looks_like_formulas(decode(file.read(65_536)))
    except (OSError, InputError):
        return False


class TableOpener(QObject):
    """Problems arrive through `job.failed`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent = parent
        self.job = Job(self)

    def open(self, source: Path | str, take: TakeTable, options: ReadOptions | None = None) -> None:
        """Read a file or pasted text. With `options` from an earlier reading, the user is not asked again."""

        def decide(reading: Reading) -> None:
            if reading.table and (reading.plain or options):
                self._hand_over(take, reading.table, source, options or FIND_OUT)
            elif reading.table or reading.source_rows or reading.sheets:
                self.ask(source, take, options or FIND_OUT, reading)
            else:
                self.job.failed.emit(reading.problem)

        self.job.start(lambda progress: examine(source, options or FIND_OUT, progress), decide)

    def ask(
        self, source: Path | str, take: TakeTable, options: ReadOptions, reading: Reading | None = None
    ) -> None:
        """Show the import dialog."""
        dialog = TableDialog(source, options, self._parent, reading)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self._hand_over(take, dialog.table, source, dialog.options))
        dialog.open()

    def _hand_over(
        self, take: TakeTable, table: Table | None, source: Path | str, options: ReadOptions
    ) -> None:
        path = str(source.resolve()) if isinstance(source, Path) else ""
        if table and (problem := attempt(lambda: take(table, path, options))):
            self.job.failed.emit(problem)


class FormulaOpener(QObject):
    """Adds the formulas in a file or in pasted text to the active response."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._parent, self._document = parent, document
        self._queue: list[Path] = []
        self.job = Job(self)

    def open_each(self, paths: Sequence[Path]) -> None:
        """Import files one after the other, until one fails or is cancelled."""
        if paths:
            self.open(paths[0])
            self._queue = list(paths[1:])

    def open(self, source: Path | str, response: str = "") -> None:
        """Import for this response, by default the active one."""
        self._queue = []
        project = self._document.project
        name = source.name if isinstance(source, Path) else "the pasted text"
        column = response or project.response.column
        context = project.data.table, column, project.data.is_train

        def read(progress: Progress) -> tuple[str, Import]:
            text = read_formula_file(source) if isinstance(source, Path) else source
            return text, import_formulas(
                text, name, *context, ImportOptions(definitions=project.definitions), progress
            )

        def review(text: str, found: Import) -> None:
            dialog = FormulaDialog(text, name, *context, project.definitions, self._parent, found)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(lambda: self._add(dialog.formulas, dialog.definitions, column))
            dialog.open()

        def decide(result: tuple[str, Import]) -> None:
            text, found = result
            if (other := found.proposed_response) and not response:
                question = f"The losses in {name} are reproduced with {other} as the response, not {column}."
                choices = {
                    caption(f"Import for {other}"): lambda: self.open(source, other),
                    caption(f"Keep {column}"): lambda: review(text, found),
                }
                ask(self._parent, "Which response?", question, choices)
            elif found.is_settled:
                self._add(found.formulas, found.definitions, column)
            else:
                review(text, found)

        self.job.start(read, decide)

    def _add(self, formulas: Sequence[ImportedFormula], definitions: Sequence[str], response: str) -> None:
        document, before = self._document, self._document.project

        def add(_: Progress) -> Project:
            # The formulas come expanded, so the file need not redefine what typed ones rely on.
            known = set(map(defined_name, before.definitions))
            new = [text for text in definitions if defined_name(text) not in known]
            return with_candidates(with_definition(before.activating(response), *new), from_import(formulas))

        def commit(project: Project) -> None:
            if document.project is not before:
                self._add(formulas, definitions, response)
            elif problem := attempt(lambda: document.edit("Import formulas", project)):
                self.job.failed.emit(problem)
            else:
                document.look(bayes=False)
                document.announced.emit(f"Formulas imported: {len(formulas):,}.")
                self.open_each(self._queue)

        self.job.start(add, commit)
