"""Where the open project lives on the disk: saving, autosave, recovery, and the recent files."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QDir, QLockFile, QObject, QSettings, QStandardPaths, QTimer, Signal
from PySide6.QtWidgets import QWidget

from curvesieve.core.progress import Progress
from curvesieve.core.project.file import SUFFIX, save_project
from curvesieve.core.project.project import Project
from curvesieve.gui.dialogs import ask
from curvesieve.gui.document import Document
from curvesieve.gui.file_dialogs import choose_target
from curvesieve.gui.jobs import Job

AUTOSAVE_AFTER = 5000
"""Milliseconds from an edit."""
_MOST_RECENT = 10


def recent_files() -> list[Path]:
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    QSettings().setValue("recent", "\n".join(map(str, list(paths)[:_MOST_RECENT])))


def _recovery_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "recovery"
    )


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Only the death of its owner frees it.
    return lock


def abandoned_copies() -> list[Path]:
    """Autosaved projects whose window did not close properly, the latest first."""
    free = [copy for copy in _recovery_folder().glob(f"*{SUFFIX}") if _lock_for(copy).tryLock(0)]
    return sorted(free, key=lambda copy: copy.stat().st_mtime, reverse=True)


class Saving(QObject):
    """`recovered` is the autosaved copy that the document came from; it stays until the work is safe."""

    changed = Signal()

    def __init__(
        self, parent: QWidget, document: Document, path: Path | None, recovered: Path | None = None
    ) -> None:
        super().__init__(parent)
        self._parent, self._document = parent, document
        self.path = path
        self._is_closed = False
        self._saved: Project | None = None if recovered else document.project
        self.copy = recovered or _recovery_folder() / f"{uuid4().hex}{SUFFIX}"
        self._lock = _lock_for(self.copy)
        if recovered:
            self._lock.tryLock(0)
        self.job, self._autosave_job = Job(self), Job(self)
        self._autosave_job.failed.connect(
            lambda problem: document.announced.emit(f"Autosave failed. {problem}")
        )
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_AFTER)
        self._timer.timeout.connect(self.autosave)
        document.project_changed.connect(self._edited)

    @property
    def is_modified(self) -> bool:
        return self._document.project != self._saved

    @property
    def name(self) -> str:
        return self.path.stem if self.path else Path(self._document.project.data.table.source).stem

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self.path:
            self._write(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        kinds = {"CurveSieve project": SUFFIX}
        choose_target(
            self._parent, "Save the project", kinds, self.name, lambda path: self._write(path, then)
        )

    def before_leaving(self, then: Callable[[], object]) -> None:
        """Call `then` once no change can be lost, or the user has given them up."""
        if not self.is_modified:
            then()
            return
        choices = {"Save": lambda: self.save(lambda: self.before_leaving(then)), "Don't save": then}
        ask(self._parent, "Unsaved changes", f"Save the changes to {self.name}?", choices)

    def autosave(self) -> None:
        project, view, copy, is_modified = (
            self._document.project,
            self._document.view,
            self.copy,
            self.is_modified,
        )

        def write(_: Progress) -> None:
            if is_modified:
                save_project(project, copy, view)
            if not is_modified or self._is_closed:
                copy.unlink(missing_ok=True)

        if is_modified and not self._lock.isLocked():
            QDir().mkpath(str(copy.parent))
            self._lock.tryLock(0)
        self._autosave_job.start(write, lambda _: None)

    def close(self) -> None:
        """The project is saved or given up, so its recovery copy goes."""
        self._is_closed = True
        self._timer.stop()
        self.copy.unlink(missing_ok=True)
        self._lock.unlock()

    def _edited(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        project, view = self._document.project, self._document.view

        def written(_: None) -> None:
            self.path, self._saved = path, project
            remember_file(path)
            self.autosave()
            self.changed.emit()
            self._document.announced.emit(f"Saved {path.name}.")
            then()

        self.job.start(lambda _: save_project(project, path, view), written)
