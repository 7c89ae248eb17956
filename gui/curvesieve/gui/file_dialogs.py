"""Asking for files. The dialogs never block, and start where the last one ended."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

TABLES = "All files (*);;Tables (*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls *.ods *.htm *.html)"
ANY = "All files (*)"


def choose_file(parent: QWidget, title: str, filters: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, filters, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_target(
    parent: QWidget, title: str, kinds: Mapping[str, str], stem: str, chosen: Callable[[Path], object]
) -> None:
    """`kinds` maps a description to its suffix, which a name without one gets."""
    suffixes = {f"{kind} (*{suffix})": suffix for kind, suffix in kinds.items()}
    dialog = _dialog(parent, title, ";;".join(suffixes), chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes.get(name, "")))
    dialog.selectFile("".join(letter if letter.isalnum() or letter in " -_" else "_" for letter in stem))
    dialog.open()


def _dialog(parent: QWidget, title: str, filters: str, chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue("folder", str(path.parent))
        chosen(path)

    dialog.accepted.connect(accept)
    return dialog
