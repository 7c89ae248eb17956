import shutil
import weakref

from PySide6.QtWidgets import QMessageBox

from curvesieve.gui.application import report_error
from curvesieve.gui.saving import abandoned_copies, recent_files


def test_leaving_asks_saves_and_the_project_reopens_from_the_recent_files(user, tmp_path):
    user.open_example()
    user.type(user.bench.bar.field, "t/70")
    user.tab("Residuals")
    shown = user.column("MSE")
    user.menu("File", "Close")
    user.press("Cancel")
    user.menu("File", "Close")
    user.press("Save")
    user.give_file(tmp_path / "work")
    assert user.bench is None
    assert recent_files() == [tmp_path / "work.sieve"]
    user.press("work.sieve")
    assert (user.column("MSE"), user.document.view.plot) == (shown, "Residuals")


def test_a_failed_save_keeps_the_window_open(user, tmp_path):
    user.open_example()
    user.type(user.bench.bar.field, "t/70")
    user.window.saving.path = tmp_path / "gone" / "work.sieve"
    user.window.close()
    user.press("Save")
    assert "Cannot write" in user.dialog.text()
    assert user.window.isVisible()
    assert user.window.saving.is_modified


def test_work_is_recovered_after_a_crash(user, tmp_path):
    user.open_example()
    user.type(user.bench.bar.field, "t/70")
    user.window.saving.autosave()
    user.wait()
    assert not abandoned_copies()
    shutil.copy(user.window.saving.copy, tmp_path / "recovery" / "left by a crash.sieve")
    user.menu("File", "Close")
    user.press("Don't save")
    user.window.offer_recovery()
    user.press("Recover")
    assert user.column("Formula")["f5"] == "t/70"
    assert user.window.saving.is_modified


def test_an_unexpected_error_shows_its_details_and_the_work_survives(user, capsys):
    user.open_example()
    user.type(user.bench.bar.field, "t/70")
    report_error(user.window, KeyError, KeyError("<b>odd</b>"), None)
    user.wait()
    assert isinstance(user.dialog, QMessageBox)
    assert "<b>odd</b>" in user.dialog.detailedText()
    assert user.window.saving.copy.exists()


def test_a_closed_project_is_freed_without_waiting_for_a_collection(user):
    user.open_example()
    user.tab("Data")
    user.menu("View", "Bayesian fit")
    data = weakref.ref(user.document.project.data)
    user.menu("File", "Close project")
    user.wait()
    assert data() is None
