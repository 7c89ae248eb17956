"""Finding better formulas: the equation library and the search."""

from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QSpinBox, QWidget

from curvesieve.core.analysis.finding_formulas import library_candidates, search_for, with_found
from curvesieve.core.project.response import Candidate
from curvesieve.core.search.options import OPERATORS, SIZES, SearchOptions
from curvesieve.core.search.search import Found
from curvesieve.gui.controls import NumberField, column, configured, label
from curvesieve.gui.dialogs import FormDialog
from curvesieve.gui.document import Document
from curvesieve.gui.jobs import Job


class Finder(QObject):
    """Results go to the response that was active at the start, whichever is active when they arrive."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._parent, self._document = parent, document
        self._column = ""
        self._streamed: tuple[Candidate, ...] = ()
        self._gesture = object()
        self.library_job, self.search_job = Job(self), Job(self)
        self.search_job.partial.connect(self._stream)
        self._data = document.project.data
        document.project_changed.connect(self._stop_if_outdated)

    def _stop_if_outdated(self) -> None:
        if self._document.project.data is not self._data:
            self._data = self._document.project.data
            for job in (self.library_job, self.search_job):
                if job.busy:
                    job.cancel()
                    self._document.announced.emit("Stopped looking for formulas, because the data changed.")

    def try_library(self) -> None:
        document = self._document
        project, analyser, along = document.project, document.analyser, document.view.along

        def add(result: tuple[list[Candidate], list[str]]) -> None:
            candidates, skipped = result
            present = document.project.activating(project.response.column)
            present = present.with_response(present.response.adding(candidates))
            document.edit("Try the library", replace(present, active=document.project.active))
            document.select_best()
            document.announced.emit(
                f"Added {len(candidates)} fitted forms, best first; {len(skipped)} do not apply."
            )

        document.look(selected=(), bayes=False)
        self.library_job.start(lambda progress: library_candidates(project, analyser, progress, along), add)

    def search(self) -> None:
        project, analyser = self._document.project, self._document.analyser
        self._column, self._streamed, self._gesture = project.response.column, (), object()

        def finish(found: Found) -> None:
            self._stream(found)
            self._document.select_best()
            self._document.announced.emit(" ".join([f"Formulas found: {len(self._streamed)}.", *found.notes]))

        self._document.look(selected=(), bayes=False)
        self.search_job.start(lambda progress: search_for(project, analyser, progress), finish)

    def _stream(self, found: Found) -> None:
        document = self._document
        # What the user has selected must not turn into another formula.
        earlier = [candidate for candidate in self._streamed if candidate.key not in document.view.selected]
        project, self._streamed = with_found(document.project.activating(self._column), found, earlier)
        document.edit("Search", replace(project, active=document.project.active), self._gesture)

    def ask_options(self) -> None:
        options, form, grid = self._document.project.settings.search, QFormLayout(), QGridLayout()
        seconds = NumberField("Seconds")
        seconds.show_value(options.seconds)
        seed, size = QSpinBox(maximum=2**31 - 1), QSpinBox(minimum=SIZES[0], maximum=SIZES[1])
        evaluations = configured(
            QSpinBox(maximum=2**31 - 1, singleStep=10_000), specialValueText="off: go by the time"
        )
        for box, value in (
            (seed, options.seed),
            (size, options.max_size),
            (evaluations, options.evaluations or 0),
        ):
            box.setValue(min(value, box.maximum()))
        boxes = {
            name: configured(QCheckBox(text), checked=name in options.operators)
            for name, text in OPERATORS.items()
        }
        for index, each in enumerate(boxes.values()):
            grid.addWidget(each, *divmod(index, 5))
        for text, field in (
            ("Seconds", seconds),
            ("Formulas to try", evaluations),
            ("Seed", seed),
            ("Largest size", size),
        ):
            form.addRow(text, field)
        form.addRow("Operators", grid)

        def apply() -> None:
            operators = frozenset(name for name, each in boxes.items() if each.isChecked())
            chosen = SearchOptions(
                seconds.value(), evaluations.value() or None, seed.value(), operators, size.value()
            )
            self._document.edit_settings("Change search options", search=chosen)
            self.search()

        note = label(
            "With a number of formulas to try, the same seed gives the same result every time.", "muted", True
        )
        dialog = FormDialog(self._parent, "Search for formulas", column(form, note), apply)
        dialog.buttons.buttons()[0].setText("Search")
        dialog.open()
