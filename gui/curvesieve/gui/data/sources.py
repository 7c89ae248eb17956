"""Edits that read a file: test rows, reloading, and other settings for the import."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from curvesieve.core.project.column_edits import with_table
from curvesieve.core.project.project import Project
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.table import Table
from curvesieve.gui.dialogs import ask
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.file_dialogs import TABLES, choose_file
from curvesieve.gui.importing.opening import TableOpener


class Sources:
    def __init__(self, parent: QWidget, document: Document) -> None:
        self._parent, self._document = parent, document
        self.opener = TableOpener(parent)

    @property
    def has_file(self) -> bool:
        return bool(self._document.project.data.sources[0].path)

    def choose_test_file(self) -> None:
        choose_file(
            self._parent, "Test rows", TABLES, lambda path: self.opener.open(path, self.take_test_rows)
        )

    def take_test_rows(self, table: Table, path: str, options: ReadOptions) -> None:
        data = self._document.project.data.with_test_table(table, path, options)
        self._document.edit_data("Add test rows", data)

    def take_data(self, table: Table, path: str, options: ReadOptions) -> None:
        """Replace the measurements and keep everything else."""
        document, job = self._document, self.opener.job

        def start() -> None:
            before = document.project
            job.start(lambda _: with_table(before, table, path, options), lambda made: commit(before, *made))

        def commit(before: Project, project: Project, lost: int) -> None:
            if document.project is not before:
                start()
            elif problem := attempt(lambda: document.edit("Reload the data", project)):
                job.failed.emit(problem)
            else:
                gone = f" Marked rows that are no longer there: {lost:,}." if lost else ""
                document.announced.emit(f"Read {table.rows:,} rows from {table.source}.{gone}")

        if document.project.data.has_edits:
            ask(
                self._parent,
                "Edited cells",
                "The cells that you edited will take the file's values.",
                {"Go on": start},
            )
        else:
            start()

    def reload(self) -> None:
        source = self._document.project.data.sources[0]
        self.opener.open(Path(source.path), self.take_data, source.options)

    def change_reading(self) -> None:
        source = self._document.project.data.sources[0]
        self.opener.ask(Path(source.path), self.take_data, source.options)
