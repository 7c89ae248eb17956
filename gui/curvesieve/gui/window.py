"""The main window: what is open, and how files get in."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from curvesieve.core.importers.reading import looks_like_formulas
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.file import SUFFIX, open_project
from curvesieve.core.project.project import Project
from curvesieve.core.project.view import View
from curvesieve.core.tables.notes import without_options
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.table import Table
from curvesieve.gui.dialogs import ask, tell
from curvesieve.gui.document import Document, attempt
from curvesieve.gui.exporting.exports import Exports
from curvesieve.gui.file_dialogs import TABLES, choose_file
from curvesieve.gui.garbage import discard
from curvesieve.gui.importing.opening import TableOpener, TakeTable, holds_formulas
from curvesieve.gui.jobs import Job
from curvesieve.gui.menus import Menus
from curvesieve.gui.saving import Saving, abandoned_copies, recent_files, remember_file
from curvesieve.gui.status import Status
from curvesieve.gui.welcome import EXAMPLES, Welcome
from curvesieve.gui.workbench import Workbench

_OPENABLE = f"{TABLES};;Projects (*{SUFFIX})"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.bench: Workbench | None = None
        self.saving: Saving | None = None
        self.exports: Exports | None = None
        self._waiting: list[Path] = []
        self.job, self.tables, self.status = Job(self), TableOpener(self), Status()
        self.welcome, self.pages = Welcome(self.choose_file, self.paste), QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.menus = Menus(self)
        self.welcome.example_chosen.connect(self.open_example)
        self.welcome.file_chosen.connect(self.open_file)
        self._watch(self.job, "Opening")
        self._watch(self.tables.job, "Reading")
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 920)) - QSize(0, 30))
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._refresh()

    def choose_file(self) -> None:
        choose_file(self, "Open data or a project", _OPENABLE, self.open_file)

    def open_file(self, path: Path, formulas: Sequence[Path] = ()) -> None:
        """Open a project, or start one from a table, and then import any formula files."""
        self._waiting = list(formulas)
        if path.suffix.lower() == SUFFIX:
            self.job.start(lambda _: open_project(path), lambda opened: self.show_project(*opened, path))
        else:
            self.tables.open(path, self._start_from)

    def open_example(self, name: str) -> None:
        example, self._waiting = EXAMPLES[name], []
        self.job.start(
            lambda _: example.make(), lambda made: self.show_project(made, View(bayes=example.is_bayesian))
        )

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.receive(text)
        else:
            self.status.say("The clipboard holds no text. Copy some cells or formulas first.")

    def receive_files(self, paths: Sequence[Path]) -> None:
        """Take dropped files, or those on the command line: the data first, then any formulas for it."""

        def sort(_: object) -> tuple[list[Path], list[Path]]:
            formulas = [path for path in paths if path.suffix.lower() != SUFFIX and holds_formulas(path)]
            return [path for path in paths if path not in formulas], formulas

        def take(sorted_paths: tuple[list[Path], list[Path]]) -> None:
            data, self._waiting = sorted_paths
            if data[1:]:
                self.status.say(f"Opening {data[0].name} only. Add a second table under Test rows.")
            if data and data[0].suffix.lower() == SUFFIX:
                self.open_file(data[0], self._waiting)
            elif data:
                self.tables.open(data[0], self._take_table)
            else:
                self._import_waiting()

        self.job.start(sort, take)

    def receive(self, text: str) -> None:
        """Take pasted or dropped text, which holds a table or formulas."""
        self._waiting = []
        if self.bench and looks_like_formulas(text):
            self.bench.formulas.open(text)
        else:
            self.tables.open(text, self._take_table)

    def show_project(
        self,
        project: Project,
        view: View | None = None,
        path: Path | None = None,
        recovered: Path | None = None,
    ) -> None:
        """Replace what is open, once its changes are safe."""

        def show() -> None:
            self._close_bench()
            bench = self.bench = Workbench(Document(project, view))
            self.saving, self.exports = Saving(bench, bench.document, path, recovered), Exports(bench)
            self.saving.changed.connect(self._show_title)
            bench.bar.field.pasted_lines.connect(self.receive)
            bench.details.code_wanted.connect(self.exports.code)
            bench.document.announced.connect(self.status.say)
            self.status.watch(bench.document.job, "Analysing", can_stop=False)
            for job, text in bench.long_jobs.items():
                self._watch(job, text)
            self._watch(self.saving.job, "Saving", can_stop=False)
            self._watch(self.exports.job, "Exporting")
            self.pages.addWidget(bench)
            self.pages.setCurrentWidget(bench)
            source = path or Path(project.data.sources[0].path)
            if source.name and not recovered:
                remember_file(source)
            self._refresh()
            bench.bar.field.setFocus()
            self._import_waiting()

        self._leave(show)

    def close_project(self) -> None:
        self._leave(self._close_bench)

    def offer_recovery(self) -> None:
        """Ask about the latest project that a crash left behind."""
        for copy in abandoned_copies()[:1]:

            def recover(copy: Path = copy) -> None:
                self.job.start(
                    lambda _: open_project(copy), lambda found: self.show_project(*found, None, copy)
                )

            when = datetime.fromtimestamp(copy.stat().st_mtime).strftime("%d %B at %H:%M")
            text = f"CurveSieve did not close properly. Unsaved work from {when} can be recovered."
            ask(self, "Recover your work", text, {"Recover": recover, "Discard": copy.unlink}, "Later")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            self.receive_files(paths)
        else:
            self.receive(event.mimeData().text())
        # A copy, so that the source never deletes what was dragged.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.saving and self.saving.is_modified:
            event.ignore()
            self._leave(self._quit)
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self._close_bench()
        for job in self.findChildren(Job):
            job.cancel()

    def _start_from(self, table: Table, path: str, options: ReadOptions) -> None:
        project = Project.starting_from(Dataset.of(table, path, options))
        self.show_project(project)

    def _take_table(self, table: Table, path: str, options: ReadOptions) -> None:
        """A table that arrives on top of formulas may be meant for them."""
        bench = self.bench
        if bench is None or not bench.document.project.response.candidates:
            self._start_from(table, path, options)
            return

        def use(take: TakeTable) -> None:
            if problem := attempt(lambda: take(table, path, options)):
                self._fail(problem)
            elif self.bench is bench and take != self._start_from:
                self._import_waiting()

        takers = {
            "Start a new project": self._start_from,
            "Use as test rows": bench.sources.take_test_rows,
            "Replace the data": bench.sources.take_data,
        }
        ask(
            self,
            "A new table",
            f"What is {table.source} for?",
            {text: partial(use, t) for text, t in takers.items()},
        )

    def _import_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        if self.bench:
            self.bench.formulas.open_each(waiting)
        elif waiting:
            self._fail(f"{waiting[0].name} holds formulas. Open the measurements first, then import it.")

    def _leave(self, then: Callable[[], object]) -> None:
        if self.saving:
            self.saving.before_leaving(then)
        else:
            then()

    def _close_bench(self) -> None:
        if self.bench and self.saving:
            self.saving.close()
            self.bench.close()
            self.pages.removeWidget(self.bench)
            discard(self.bench)
        self.bench = self.saving = self.exports = None
        self._refresh()

    def _quit(self) -> None:
        self._close_bench()
        QTimer.singleShot(0, self, self.close)

    def _watch(self, job: Job, text: str, can_stop: bool = True) -> None:
        self.status.watch(job, text, can_stop)
        job.failed.connect(self._fail)

    def _fail(self, problem: str) -> None:
        self._waiting = []
        tell(self, "CurveSieve", without_options(problem))

    def _refresh(self) -> None:
        self.welcome.list_recent(recent_files())
        self.menus.follow()
        self._show_title()

    def _show_title(self) -> None:
        saving = self.saving
        self.setWindowTitle(
            f"{saving.name}{' •' * saving.is_modified} – CurveSieve" if saving else "CurveSieve"
        )
