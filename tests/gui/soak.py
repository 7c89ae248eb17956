"""Random actions on the real window, without waiting for it. `python -m tests.gui.soak 5000` runs many."""

import faulthandler
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QToolButton,
)

from curvesieve.core import analyse
from curvesieve.core.examples import EXAMPLES
from curvesieve.core.export.summary import summary
from curvesieve.gui.controls import Choice, NumberField
from curvesieve.gui.garbage import release_memory
from curvesieve.gui.jobs import stop_all_jobs
from curvesieve.gui.welcome import EXAMPLES as EXAMPLE_NAMES
from tests.gui.user import LEFT, menu_of, scripted_user

FORMULAS = [
    "t/70",
    "a + b*ln(t)",
    "1/(t - 950)",
    "sqrt(t - 800)",
    "9^9^9^9",
    "sin(",
    "x^2",
    "t*run/300",
    "k(u) = u/2",
]
TEXTS = ["increasing", "y <= 14", "t > 760", "run = 0", "T = t + 273.15", "u", "<b>=1+1", "", *FORMULAS]
NUMBERS = ["0", "1", "0.5", "2", "700", "900", "1200", "-5", "1e300", "abc", ""]


def close_at_once(user):
    """Close the project, whatever work is going on."""
    user.window.close_project()
    if user.dialog:
        next(b for b in user.dialog.buttons() if b.text() == "Don't save").click()


class Monkey:
    def __init__(self, user, seed, folder):
        self.user, self.rng, self.folder, self.checks = user, np.random.default_rng(seed), folder, 0

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))] if len(choices) else None

    def some(self, kind):
        parent = self.user.dialog or self.user.window
        return self.pick([w for w in parent.findChildren(kind) if w.isVisible() and w.isEnabled()])

    def act(self):
        user, popup = self.user, QApplication.activePopupWidget()
        if popup:
            entry = (
                self.pick([a for a in popup.actions() if a.isEnabled()]) if isinstance(popup, QMenu) else None
            )
            popup.close()
            entry and entry.trigger()
        elif isinstance(user.dialog, QFileDialog):
            self.answer_file_dialog(user.dialog)
        elif user.dialog:
            self.pick([self.press, self.type, self.choose, user.dialog.reject])()
        elif user.bench and self.rng.random() < 0.005:
            close_at_once(user)
        elif user.bench is None or self.rng.random() < 0.01:
            user.window.open_example(self.pick([*EXAMPLE_NAMES, *["gasification"] * 4]))
        else:
            self.pick(
                [
                    self.press,
                    self.press,
                    self.type,
                    self.formula,
                    self.choose,
                    self.menu,
                    self.point,
                    self.slide,
                ]
            )()
        QTest.qWait(int(self.rng.choice([0, 1, 15])))

    def answer_file_dialog(self, dialog):
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        known = [*EXAMPLES.iterdir(), *self.folder.glob("*.*")]
        path = self.folder / f"file {self.rng.integers(10**9)}" if saving else self.pick(known)
        # Qt's own question would wait for an answer in an event loop of its own.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.pick([dialog.accept, dialog.reject])()

    def press(self):
        button = self.some(QAbstractButton)
        # Showing a button's menu runs an event loop of its own.
        entry = isinstance(button, QToolButton) and button.defaultAction()
        if menu := menu_of(entry) if entry else getattr(button, "menu", lambda: None)():
            menu.popup(QPoint(50, 50))
        elif button:
            button.click()

    def type(self):
        if field := self.some(QLineEdit):
            field.selectAll()
            QTest.keyClicks(field, self.pick(NUMBERS if isinstance(field, NumberField) else TEXTS))
            QTest.keyClick(field, Qt.Key.Key_Return)

    def formula(self):
        field = self.user.bench.bar.field
        field.selectAll()
        QTest.keyClicks(field, self.pick(FORMULAS))
        QTest.keyClick(field, self.pick([Qt.Key.Key_Return, Qt.Key.Key_Return, Qt.Key.Key_Escape]))

    def choose(self):
        if (box := self.some(Choice)) and box.count():
            box.setCurrentIndex(int(self.rng.integers(box.count())))
            box.activated.emit(box.currentIndex())

    def menu(self):
        top = menu_of(self.pick(self.user.window.menuBar().actions()))
        entry = self.pick([a for a in top.actions() if a.isEnabled() and "Quit" not in a.text()])
        if entry:
            menu_of(entry).popup(QPoint(50, 50)) if menu_of(entry) else entry.trigger()

    def point(self):
        bench = self.user.bench
        views = [
            view.viewport()
            for view in (bench.table, bench.plots.canvas, bench.plots.grid.view)
            if view.isVisible()
        ]
        if target := self.pick([*views, *filter(None, [self.some(QTabBar)])]):
            place = QPoint(
                int(self.rng.integers(target.width() + 1)),
                int(self.rng.integers(target.height() + 1) ** self.rng.uniform(0.7, 1)),
            )
            QTest.mouseMove(target, place)
            QTest.mouseClick(target, LEFT, pos=place)

    def slide(self):
        if slider := self.some(QSlider):
            slider.setValue(int(self.rng.integers(slider.minimum(), slider.maximum() + 1)))
        QTest.keyClick(
            self.user.bench.plots.canvas, self.pick([Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Left])
        )

    def check(self):
        """What the window shows, once it has caught up, is what a fresh analysis gives."""
        user = self.user
        user.window.status.stop.click()
        QTest.qWait(300)
        user.wait()
        if user.bench and not user.document.problem:
            assert user.document.is_current
            assert repr(summary(user.document.analysis)) == repr(summary(analyse(user.document.project)))
            assert all(
                user.document.analysis.find(row.candidate.key) is row
                for row in user.bench.table.candidates.rows
            )
            self.checks += 1


def resident_megabytes(user):
    """With the project closed, since memory rightly follows whatever happens to be open or copied."""
    while popup := QApplication.activePopupWidget() or user.dialog:
        popup.close()
    close_at_once(user)
    QApplication.clipboard().clear()
    stop_all_jobs()
    user.wait()
    release_memory()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 // 10**6


if __name__ == "__main__":
    faulthandler.enable()
    errors = []
    sys.excepthook = lambda *error: (errors.append(error[1]), sys.__excepthook__(*error))
    with scripted_user() as (user, scratch):
        monkey = Monkey(user, int((sys.argv[2:] or [0])[0]), scratch)
        for count in range(1, int(sys.argv[1]) + 1):
            monkey.act()
            if count % 100 == 0:
                monkey.check()
            if count % 500 == 0:
                print(
                    f"{count} actions, {len(errors)} errors, {resident_megabytes(user)} MB",
                    flush=True,
                )
    sys.exit(len(errors))
