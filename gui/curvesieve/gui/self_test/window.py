"""The window itself: the examples, saving and reopening, and every entry of the Export menu."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QDialog, QFileDialog, QLineEdit, QMessageBox

from curvesieve.core.analysis.results import Analysis
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.jobs import Job
from curvesieve.gui.self_test.checking import Failed, require, require_close
from curvesieve.gui.self_test.exports import require_sound, saved_project
from curvesieve.gui.welcome import EXAMPLES
from curvesieve.gui.window import MainWindow

# Test MSE, test PCC, ApEn and SampEn of the model H2 1, which agree with Praks et al. (2022).
_PUBLISHED = 0.289731736, 0.972765518, 0.0442416114, 0.0197720279
_PATIENCE = 900
"""Seconds; an emulated processor that has to compile is slow."""


def check_examples(folder: Path) -> None:
    with _window() as window:
        for name, example in EXAMPLES.items():
            window.open_example(name)
            _analysis(window)
            if example.is_bayesian:
                (session,) = window.findChildren(Session)
                session.fit()
                _settle(window)
                require(session.result and session.result.recommended, f"The fit of '{name}' is not usable.")
            window.grab()
        window.open_example("gasification")
        _require_published(_analysis(window))
        assert window.saving
        window.saving.save_as()
        path = _answer(window, folder / "saved", 0)[0]
        window.close_project()
        window.receive_files([path])
        _require_published(_analysis(window))


def check_export_menu(folder: Path) -> None:
    with _window() as window:
        window.receive_files([saved_project(folder)])
        _analysis(window)
        assert window.bench
        assert window.exports
        for plot in reversed(PLOTS):
            window.bench.show_plot(plot)
            _settle(window)
            window.grab()
        # Copying would replace what the user has on the clipboard.
        entries = [entry for entry in window.exports.actions if entry and not _text(entry).startswith("Copy")]
        for number, entry in enumerate(entries):
            kind, kinds = 0, 1
            while kind < kinds:
                entry.trigger()
                path, kinds = _answer(window, folder / f"export_{number}", kind)
                require_sound(path)
                kind += 1


@contextmanager
def _window() -> Iterator[MainWindow]:
    window = MainWindow()
    window.show()
    try:
        yield window
    finally:
        window.close()
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _require_published(analysis: Analysis) -> None:
    row = analysis["H2 1"]
    assert row.test
    assert row.entropy
    require_close([row.test.mse, row.test.pcc, row.entropy.apen, row.entropy.sampen], _PUBLISHED, "H2 1")
    require("pole" in [finding.kind for finding in analysis["H2 2"].findings], "The pole of H2 2 was missed.")


def _analysis(window: MainWindow) -> Analysis:
    _settle(window)
    if not (window.bench and window.bench.document.analysis and window.bench.document.is_current):
        raise Failed("The window shows no results.")
    return window.bench.document.analysis


def _answer(window: MainWindow, stem: Path, kind: int) -> tuple[Path, int]:
    """Go on to the file dialog and save as its nth kind of file. Give the path and the number of kinds."""
    dialog = _settle(window)
    if dialog and not isinstance(dialog, QFileDialog):
        next(b for b in dialog.findChildren(QAbstractButton) if _text(b).startswith("Save")).click()
        dialog = _settle(window)
    if not isinstance(dialog, QFileDialog):
        raise Failed("The window did not ask for a file.")
    kinds = dialog.nameFilters()
    path = stem.with_suffix(kinds[kind].rpartition("*")[2].rstrip(")"))
    next(iter(dialog.findChildren(QLineEdit, "fileNameEdit"))).setText(str(path))
    dialog.accept()
    if left_open := _settle(window):
        left_open.reject()
    return path, len(kinds)


def _settle(window: MainWindow) -> QDialog | None:
    """Wait until the window has been idle for a moment, and give the dialog on top."""
    deadline, idle = time.monotonic() + _PATIENCE, 0
    while idle < 3:
        require(time.monotonic() < deadline, "The window never finished its work.")
        time.sleep(0.02)
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        is_drawing = window.bench and not window.bench.plots.is_drawn
        idle = 0 if is_drawing or any(job.busy for job in window.findChildren(Job)) else idle + 1
    dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    for dialog in dialogs:
        if isinstance(dialog, QMessageBox):
            raise Failed(f"The window says: {dialog.text()}")
    return dialogs[-1] if dialogs else None


def _text(control: QAction | QAbstractButton) -> str:
    return control.text().replace("&", "")
