"""The live table of candidates."""

from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from curvesieve.core.analysis.fields import FIELDS, MAIN_FIELDS, RECURRENCE_FIELDS
from curvesieve.core.project.response import Candidate
from curvesieve.gui.candidates.table_model import CandidateModel
from curvesieve.gui.controls import action, ignore_selection, selected_blocks, tip
from curvesieve.gui.document import Document


class CandidateTable(QTableView):
    picked = Signal()
    """The user has chosen rows here, as opposed to the selection following the plot."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.candidates = CandidateModel(document)
        self._following = False
        self.setAccessibleName("Candidates")
        self.setModel(self.candidates)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(12, 12))
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        ignore_selection(header)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.columns_menu = QMenu(self, toolTipsVisible=True)
        self.columns_menu.aboutToShow.connect(self._list_columns)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._offer_columns)

        self.remove = action(
            self,
            "&Remove",
            self._remove,
            QKeySequence.StandardKey.Delete,
            "remove",
            "Remove the selected candidates",
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for each in (
            action(self, "Re&name", lambda: self.edit(self.currentIndex().siblingAtColumn(0))),
            action(self, "&Duplicate", self._duplicate, "Ctrl+D"),
            action(self, "&Hide or show", self._toggle, "Ctrl+H"),
            action(
                self, "Show &only these", lambda: self._show({c.key for c in self.chosen()}, "Show only some")
            ),
            action(self, "Show &all", lambda: self._show(None, "Show all")),
            self.remove,
        ):
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.addAction(each)

        self.candidates.modelReset.connect(self._lay_out)
        self.clicked.connect(lambda _: self.picked.emit())
        document.analysis_changed.connect(self.candidates.refresh)
        document.view_changed.connect(self._follow)
        self._shown_fields = document.view.fields
        self._follow()

    def chosen(self) -> list[Candidate]:
        keys = set(self.document.view.selected)
        return [candidate for candidate in self.document.project.response.candidates if candidate.key in keys]

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._following:
            self.document.look(selected=self._selected_keys())
            self.picked.emit()

    def _selected_keys(self) -> tuple[int, ...]:
        """The current row first."""
        current = self.currentIndex().row()
        lines = {line for block in selected_blocks(self) for line in range(block.top(), block.bottom() + 1)}
        order = [current] * (current in lines) + sorted(lines - {current})
        return tuple(map(self.candidates.keys.__getitem__, order))

    def _follow(self) -> None:
        """Show the document's selection and choice of columns."""
        view, model = self.document.view, self.candidates
        self.remove.setEnabled(bool(view.selected))
        if view.fields != self._shown_fields:
            self._shown_fields = view.fields
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            model.refresh()
        keys = set(view.selected)
        if keys == set(self._selected_keys()):
            return
        lines = [line for line, key in enumerate(model.keys) if key in keys]
        selection = QItemSelection()
        for _, group in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
            run = [line for _, line in group]
            selection.select(model.index(run[0], 0), model.index(run[-1], len(model.fields) - 1))
        self._following = True
        if lines:
            self.selectionModel().setCurrentIndex(
                model.index(lines[0], 0), QItemSelectionModel.SelectionFlag.NoUpdate
            )
            self.scrollTo(model.index(lines[0], 0))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._following = False

    def _lay_out(self) -> None:
        metrics, rows = self.fontMetrics(), self.candidates.rows
        longest = max((row.name for row in rows[:500] + rows[-500:]), key=len, default="")[:32]
        samples = {"name": f"MMMM{longest}", "verdict": "✕ rejected: oscillation, spike", "formula": "M" * 7}
        for index, field in enumerate(self.candidates.fields):
            texts = samples.get(field.key, "-0.0001234"), field.title
            self.setColumnWidth(index, max(map(metrics.horizontalAdvance, texts)) + 20)
        self._follow()

    def _offer_columns(self, place: QPoint) -> None:
        self.columns_menu.popup(self.horizontalHeader().mapToGlobal(place))

    def _list_columns(self) -> None:
        menu, shown = self.columns_menu, {field.key for field in self.candidates.fields}
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        analysis = self.document.analysis
        test, recurrence = QMenu("On the &test rows", menu), QMenu("&Recurrence", menu)
        test.setEnabled(bool(analysis and analysis.study.rows.test))
        for key, field in list(FIELDS.items())[1:]:
            home = test if key.startswith("test_") else recurrence if key in RECURRENCE_FIELDS else menu
            entry = home.addAction(field.title, partial(self._toggle_column, key, key not in shown))
            entry.setCheckable(True)
            entry.setChecked(key in shown)
            entry.setToolTip(tip(field.explanation))
        menu.addSeparator()
        for submenu in (test, recurrence):
            submenu.setToolTipsVisible(True)
            menu.addMenu(submenu)

    def _toggle_column(self, key: str, shown: bool) -> None:
        """Slow measures are computed only while one of their columns is shown."""
        document = self.document
        old = document.view.fields or MAIN_FIELDS
        fields = tuple(name for name in FIELDS if (shown if name == key else name in old))
        document.look(fields=fields)
        slow = {
            "recurrence": not set(fields).isdisjoint(RECURRENCE_FIELDS),
            "cross_validation": "cv_mse" in fields,
        }
        document.edit_settings("Choose columns", **slow)

    def _remove(self) -> None:
        chosen = self.chosen()
        what = chosen[0].name if len(chosen) == 1 else f"{len(chosen):,} candidates"
        self.document.edit_response(
            f"Remove {what}", self.document.project.response.removing({c.key for c in chosen})
        )

    def _duplicate(self) -> None:
        self.document.edit_response("Duplicate", self.document.project.response.adding(self.chosen()))

    def _toggle(self) -> None:
        chosen = self.chosen()
        shown = not any(candidate.visible for candidate in chosen)
        changed = self.document.project.response.changing(*(replace(c, visible=shown) for c in chosen))
        self.document.edit_response("Show" if shown else "Hide", changed)
        if not shown:
            self.document.look(selected=())

    def _show(self, keys: set[int] | None, label: str) -> None:
        response = self.document.project.response
        changed = (replace(c, visible=keys is None or c.key in keys) for c in response.candidates)
        self.document.edit_response(label, response.changing(*changed))
