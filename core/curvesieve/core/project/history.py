"""Undo and redo, as labelled snapshots of the project."""

from curvesieve.core.project.project import Project

MAX_STEPS = 500
MAX_BYTES = 1_000_000_000
"""Of columns that only old steps hold; editing a cell copies its column."""


class History:
    """The projects before and after the present one."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._past: list[tuple[str, Project]] = []
        self._future: list[tuple[str, Project]] = []
        self._gesture: object = None

    @property
    def undo_label(self) -> str:
        return self._past[-1][0] if self._past else ""

    @property
    def redo_label(self) -> str:
        return self._future[-1][0] if self._future else ""

    def record(self, label: str, project: Project, gesture: object = None) -> None:
        """Move on to `project`. Edits in a row with the same `gesture`, such as keystrokes, are one step."""
        if gesture is None or gesture != self._gesture:
            self._past.append((label, self.project))
            del self._past[:-MAX_STEPS]
            if project.data is not self.project.data:
                self._trim()
        self.project, self._gesture = project, gesture
        self._future.clear()
        if self._past and self._past[-1][1] == project:
            self._past.pop()
            self._gesture = None

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[tuple[str, Project]], target: list[tuple[str, Project]]) -> None:
        if source:
            label, project = source.pop()
            target.append((label, self.project))
            self.project, self._gesture = project, None

    def _trim(self) -> None:
        sizes: dict[int, int] = {}
        total = 0
        for age, (_, project) in enumerate(reversed(self._past)):
            for column in (*project.data.measured.columns, *project.data.table.columns):
                if id(column.values) not in sizes:
                    sizes[id(column.values)] = column.values.nbytes
                    total += column.values.nbytes if age else 0
            if total > MAX_BYTES:
                del self._past[:-age]
                return
