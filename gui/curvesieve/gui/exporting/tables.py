"""Export or copy any table of cells from any widget."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from curvesieve.core.export.cells import TABLE_KINDS, pasteable, write_table
from curvesieve.core.export.columns import Cells
from curvesieve.gui.exporting.errands import errands_for
from curvesieve.gui.file_dialogs import choose_target


def export_table(parent: QWidget, cells: Callable[[], Cells], stem: str = "table") -> None:
    """Ask for an xlsx or CSV file and write it. `cells` is called on a worker."""
    choose_target(parent, "Export the table", TABLE_KINDS, stem, lambda path: save_table(parent, cells, path))


def save_table(parent: QWidget, cells: Callable[[], Cells], path: Path) -> None:
    errands_for(parent).write(path, lambda progress: write_table(path, cells(), progress))


def copy_table(parent: QWidget, cells: Callable[[], Cells]) -> None:
    """Put the cells on the clipboard, to paste as numbers in the user's locale. `cells` is called on a worker."""
    errands, decimal = errands_for(parent), QLocale().decimalPoint()

    def put(text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        errands.announced.emit("Copied the cells. Paste them into a spreadsheet.")

    errands.run(lambda progress: pasteable(cells(), decimal, progress), put)
