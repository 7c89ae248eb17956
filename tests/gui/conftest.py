import gc
import sys

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication

from curvesieve.gui import saving
from curvesieve.gui.application import prepare_application
from curvesieve.gui.jobs import stop_all_jobs
from tests.gui.user import User


@pytest.fixture(scope="session")
def application(qapp):
    interval = sys.getswitchinterval()
    prepare_application()
    yield qapp
    sys.setswitchinterval(interval)


@pytest.fixture
def user(application, qtbot, tmp_path, monkeypatch):
    """Somebody at a fresh window, with settings of their own. Leaked windows and threads fail the test."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(saving, "_recovery_folder", lambda: tmp_path / "recovery")
    before = set(QApplication.topLevelWidgets())
    somebody = User()
    yield somebody
    somebody.leave()
    assert stop_all_jobs()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [widget for widget in set(QApplication.topLevelWidgets()) - before if widget.isVisible()]
