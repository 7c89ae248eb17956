"""The open project, the one door for edits to it, and its latest analysis."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from curvesieve.core.analysis.analyser import Analyser, check_project
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.errors import InputError
from curvesieve.core.figures.subjects import focus
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.history import History
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Response
from curvesieve.core.project.view import View
from curvesieve.gui.jobs import Job


def attempt(edit: Callable[[], object]) -> str:
    """Make an edit, and give the reason if it was refused."""
    try:
        edit()
    except InputError as error:
        return str(error)
    return ""


class Document(QObject):
    """Every panel reads from here and edits through here. A refused edit raises and changes nothing."""

    project_changed = Signal()
    analysis_changed = Signal()
    view_changed = Signal()
    announced = Signal(str)
    """A passing remark for the status bar."""

    def __init__(self, project: Project, view: View | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(project)
        self.view = view or View()
        self.analysis: Analysis | None = None
        """It may be one edit behind the project, or unfinished; see `is_current`."""
        self.problem = ""
        """Why there is no analysis."""
        self.job = Job(self)
        self.analyser = Analyser()
        self._to_reveal: Project | None = None
        self._unfinished: Analysis | None = None
        # Most analyses finish at once, and showing their empty rows first would only flicker.
        self._patience = QTimer(self, singleShot=True, interval=40)
        self._patience.timeout.connect(lambda: self._show(self._unfinished))
        self.job.partial.connect(self._partly_analysed)
        self.job.failed.connect(lambda problem: self._show(None, problem))
        self._analyse()

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def is_current(self) -> bool:
        """Whether the analysis is finished and is that of the project as it stands."""
        return self.analysis is not None and self.analysis.project is self.project and not self.job.busy

    @property
    def focus(self) -> Assessment | None:
        """The candidate whose details are shown."""
        return focus(self.analysis, self.view) if self.analysis else None

    def edit(self, label: str, project: Project, gesture: object = None) -> None:
        """Replace the project, as one undoable step. Edits with the same `gesture` join into one."""
        old = self.project
        if project == old:
            return
        if _basis(project) != _basis(old):
            check_project(project)
        self.history.record(label, project, gesture)
        self._changed(old)

    def edit_response(self, label: str, response: Response, gesture: object = None) -> None:
        self.edit(label, self.project.with_response(response), gesture)

    def edit_data(self, label: str, data: Dataset, gesture: object = None) -> None:
        self.edit(label, replace(self.project, data=data.checked()), gesture)

    def edit_settings(self, label: str, gesture: object = None, **changes: Any) -> None:
        self.edit(label, replace(self.project, settings=replace(self.project.settings, **changes)), gesture)

    def undo(self) -> None:
        old = self.project
        self.history.undo()
        self._changed(old)

    def redo(self) -> None:
        old = self.project
        self.history.redo()
        self._changed(old)

    def look(self, **changes: Any) -> None:
        """Change fields of the view."""
        view = replace(self.view, **changes)
        if view != self.view:
            self.view = view
            self.view_changed.emit()

    def select_best(self) -> None:
        """Select the recommended candidate once it is known, unless the user has moved on by then."""
        self._to_reveal = self.project
        if self.is_current:
            self._reveal()

    def _reveal(self) -> None:
        analysis = self.analysis
        if analysis and analysis.recommendation and analysis.project is self._to_reveal:
            self._to_reveal = None
            if analysis.best and analysis.project is self.project and not self.view.selected:
                self.look(selected=(analysis.best.candidate.key,))

    def _changed(self, old: Project) -> None:
        response = self.project.response
        self._analyse()
        selected = self.view.selected if self.project.active == old.active else ()
        present = {candidate.key for candidate in response.candidates} if selected else set()
        self.look(selected=tuple(filter(present.__contains__, selected)))
        if response.column != old.response.column:
            self._show(None)
        self.project_changed.emit()

    def _analyse(self) -> None:
        project, analyser = self.project, self.analyser
        self._patience.stop()
        self.job.start(lambda progress: analyser.analyse(project, progress), self._show)

    def _partly_analysed(self, analysis: Analysis) -> None:
        self._unfinished = analysis
        if not self._patience.isActive():
            self._patience.start()

    def _show(self, analysis: Analysis | None, problem: str = "") -> None:
        self._patience.stop()
        self.analysis, self.problem, self._unfinished = analysis, problem, None
        self.analysis_changed.emit()
        self._reveal()


def _basis(project: Project) -> object:
    """The choices that can make a whole project unusable."""
    response = project.response
    return project.data, response.column, response.inputs, response.ranges, response.rules, project.settings
