"""What can be done to rows, from the plot and from the data grid alike."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from curvesieve.core.arrays import Bools, Ints
from curvesieve.core.project.data_edits import with_excluded, with_test_rows
from curvesieve.core.project.dataset import Dataset
from curvesieve.gui.document import Document, attempt


def add_row_actions(menu: QMenu, document: Document, rows: Ints) -> None:
    """Offer each change that would make a difference to these rows."""
    if not len(rows):
        menu.addAction("Select some rows first").setEnabled(False)
        return
    data = document.project.data
    which = f"row {rows[0] + 1}" if len(rows) == 1 else f"{len(rows):,} rows"

    def run(label: str, edit: Callable[[Dataset, Ints, bool], Dataset], value: bool) -> None:
        if problem := attempt(lambda: document.edit_data(label, edit(document.project.data, rows, value))):
            document.announced.emit(problem)

    def offer(label: str, marks: Bools, edit: Callable[[Dataset, Ints, bool], Dataset], value: bool) -> None:
        if (marks[rows] != value).any():
            menu.addAction(label, partial(run, label, edit, value))

    offer(f"Exclude {which}", data.excluded, with_excluded, True)
    offer(f"Include {which}", data.excluded, with_excluded, False)
    offer(f"Use {which} for testing", data.is_test, with_test_rows, True)
    offer(f"Use {which} for training", data.is_test, with_test_rows, False)
