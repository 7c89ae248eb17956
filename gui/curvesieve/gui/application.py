"""The running program: its look, its housekeeping, and what happens when something goes wrong."""

import os
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from curvesieve.core.analysis.warm_up import warm_up
from curvesieve.gui.dialogs import tell
from curvesieve.gui.garbage import collect_on_main_thread
from curvesieve.gui.jobs import Job, stop_all_jobs
from curvesieve.gui.theme import THEMES, apply_theme
from curvesieve.gui.window import MainWindow
from curvesieve.resources import FOLDER


def prepare_application() -> QApplication:
    """The one application object, named and styled."""
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setOrganizationName("CurveSieve")
    app.setApplicationName("CurveSieve")
    app.setWindowIcon(QIcon(str(FOLDER / "icons" / "curvesieve.svg")))
    app.setStyle("Fusion")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    _apply_chosen_theme()
    app.styleHints().colorSchemeChanged.connect(_apply_chosen_theme)
    # Painting takes the GIL hundreds of times, and by default waits 5 ms for a busy worker each time.
    sys.setswitchinterval(0.0002)
    collect_on_main_thread(app)
    return app


def run_window(files: Sequence[Path], watch: Callable[[MainWindow], None] = lambda _: None) -> int:
    app = prepare_application()
    window = MainWindow()
    sys.excepthook = lambda *error: report_error(window, *error)
    window.show()
    watch(window)
    if files:
        window.receive_files(files)
    else:
        window.offer_recovery()
    warming = Job(window)
    window.status.watch(warming, "Preparing for this computer", can_stop=False)
    QTimer.singleShot(50, window, lambda: warming.start(warm_up, lambda _: None))
    status = app.exec()
    if not stop_all_jobs(timeout=1.5):
        # The compiler cannot be interrupted, and nothing unsaved is left to wait for.
        QSettings().sync()
        os._exit(status)
    return status


def report_error(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Keep the work safe, and show details that can be copied."""
    details = "".join(traceback.format_exception(kind, error, trace))
    if sys.stderr:
        sys.stderr.write(details)
    if window.saving:
        window.saving.autosave()
    if not window.findChildren(QMessageBox):
        text = "Something went wrong inside CurveSieve. Your work is intact; please save it and report the details."
        tell(window, "Unexpected error", text, details)


def _apply_chosen_theme() -> None:
    apply_theme(str(QSettings().value("theme", THEMES[0])))
