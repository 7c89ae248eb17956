"""Works the real window by clicks and keys, for tests, benchmarks and screenshots."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QMimeData,
    QPoint,
    QPointF,
    QSettings,
    QStandardPaths,
    Qt,
    QUrl,
)
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit, QMenu

from curvesieve.gui.application import prepare_application
from curvesieve.gui.jobs import Job, stop_all_jobs
from curvesieve.gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 240
"""Seconds; a first run compiles."""


def plain(text):
    return text.replace("&", "").removesuffix("…")


def menu_of(entry):
    """The menu that an action opens. On PySide6 6.9, asking the action itself deletes that menu."""
    menus = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMenu))
    return next((menu for menu in menus if menu.menuAction() is entry), None)


class User:
    def __init__(self):
        self.window = MainWindow()
        self.window.setGeometry(0, 0, 1366, 728)
        self.window.show()
        self.window.activateWindow()
        self.wait()

    @property
    def bench(self):
        return self.window.bench

    @property
    def document(self):
        return self.bench.document

    @property
    def dialog(self):
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return shown[-1] if shown else None

    def leave(self):
        if self.bench:
            self.bench.close()
            self.window.saving.close()
        self.window.hide()
        self.window.deleteLater()

    def until(self, done, pause=0.002):
        deadline = time.monotonic() + PATIENCE
        while True:
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if done():
                return
            assert time.monotonic() < deadline, "the window never caught up"
            time.sleep(pause)

    def wait(self):
        """Until everything on the screen has caught up."""

        def is_idle():
            drawn = self.bench is None or self.bench.plots.is_drawn
            return drawn and not any(job.busy for job in self.window.findChildren(Job))

        self.until(is_idle)
        self.until(is_idle)

    def click(self, widget, place=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        if place is None and isinstance(widget, QAbstractButton):
            place = QPoint(8, widget.height() // 2)
        QTest.mouseClick(widget, LEFT, pos=place or QPoint())
        self.wait()

    def press(self, text, within=None):
        """Click the visible button with this text or name, in the open dialog if there is one."""
        buttons = (within or self.dialog or self.window).findChildren(QAbstractButton)
        self.click(
            next(
                b for b in buttons if b.isVisible() and plain(b.text() or b.accessibleName()).startswith(text)
            )
        )

    def type(self, field, text, enter=True):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        for letter in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click, field, Qt.Key.Key_unknown, letter, Qt.KeyboardModifier.NoModifier
            )
        self.wait()
        if enter:
            self.key(field, Qt.Key.Key_Return)

    def key(self, widget, key):
        QTest.keyClick(widget, key)
        self.wait()

    def choose(self, box, text):
        """Pick the shortest entry that starts with this text from a drop-down list."""
        index = min(
            (len(box.itemText(i)), i) for i in range(box.count()) if box.itemText(i).startswith(text)
        )[1]
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        self.key(box.view(), Qt.Key.Key_Return)

    def menu(self, *path, start=None):
        """Click through menus, from the menu bar unless another start is given."""
        menu = start or self.window.menuBar()
        for text in path:
            if isinstance(menu, QMenu) and not menu.isVisible():
                menu.popup(QPoint(50, 50))
            entry = next(a for a in menu.actions() if plain(a.text()).startswith(text))
            assert entry.isEnabled()
            if submenu := menu_of(entry):
                if isinstance(menu, QMenu):
                    menu.hide()
                menu = submenu
            else:
                QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
        self.wait()

    def give_file(self, path):
        """Type a name into the open file dialog."""
        field = self.dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        self.key(field, Qt.Key.Key_Return)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(
            QDropEvent(
                QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
            )
        )
        self.wait()

    def open_example(self, name="gasification"):
        self.click(self.window.welcome.examples[name])

    def tab(self, name):
        tabs = self.bench.plots.tabs
        self.click(
            tabs, tabs.tabRect(next(i for i in range(tabs.count()) if tabs.tabText(i) == name)).center()
        )

    def click_plot(self, x, y):
        canvas = self.bench.plots.canvas
        canvas.viewport().repaint()
        QTest.mouseMove(canvas.viewport(), canvas.place_of(x, y))
        self.click(canvas.viewport(), canvas.place_of(x, y))

    def column(self, title):
        """A column of the candidate table as shown, by name."""
        model = self.bench.table.model()
        place = [model.headerData(i, Qt.Orientation.Horizontal) for i in range(model.columnCount())].index(
            title
        )
        return {model.index(i, 0).data(): model.index(i, place).data() for i in range(model.rowCount())}

    def select(self, name, on_box=False):
        """Click a candidate's row, or its check box."""
        table = self.bench.table
        index = table.model().index(list(self.column("Name")).index(name), 0 if on_box else 1)
        table.scrollTo(index)
        area = table.visualRect(index)
        self.click(table.viewport(), QPoint(area.left() + 10, area.center().y()))

    def curves(self):
        return {line.label: line for line in self.bench.plots.canvas.figure.lines}


@contextmanager
def scripted_user():
    """For scripts: a user and a scratch folder, with none of the real user's settings touched."""
    with tempfile.TemporaryDirectory() as scratch:
        QStandardPaths.setTestModeEnabled(True)
        prepare_application()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, f"{scratch}/settings")
        user = User()
        yield user, Path(scratch)
        user.leave()
        stop_all_jobs()
