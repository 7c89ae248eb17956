"""The menu bar and the tool bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.product import product
from curvesieve.gui.controls import action, caption, tip
from curvesieve.gui.dialogs import ask
from curvesieve.gui.manual import PAGES, show_manual
from curvesieve.gui.saving import recent_files
from curvesieve.gui.theme import THEMES, apply_theme, icon
from curvesieve.gui.welcome import EXAMPLES
from curvesieve.gui.workbench import Workbench

if TYPE_CHECKING:
    from curvesieve.gui.window import MainWindow

Keys = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._need_project: list[QAction] = []
        on = self._on_bench
        bar = window.menuBar()
        file, edit, formulas, view, manual = (
            bar.addMenu(t) for t in ("&File", "&Edit", "F&ormulas", "&View", "&Help")
        )

        self.open = action(self, "&Open…", window.choose_file, Keys.Open, "open", "Open data or a project")
        self.save = on("&Save", lambda _: window.saving.save() if window.saving else None, Keys.Save, "save")
        self.recent, self.export = QMenu("Open &recent", file), QMenu("&Export", file, icon=icon("export"))
        self.recent.aboutToShow.connect(self._list_recent)
        examples = QMenu("E&xamples", file)
        for name, example in EXAMPLES.items():
            examples.addAction(action(self, example.title, partial(window.open_example, name)))
        self._need_project.append(self.export.menuAction())
        _fill(
            file,
            *(self.open, self.recent, examples, None, self.save),
            on("Save &as…", lambda _: window.saving.save_as() if window.saving else None, "Ctrl+Shift+S"),
            *(self.export, None, on("&Close project", lambda _: window.close_project(), Keys.Close)),
            action(self, "&Quit", window.close, "Ctrl+Q"),
        )

        self.undo = on("&Undo", lambda bench: bench.document.undo(), Keys.Undo, "undo")
        self.redo = on("&Redo", lambda bench: bench.document.redo(), Keys.Redo, "redo")
        _fill(
            edit,
            self.undo,
            self.redo,
            None,
            action(self, "&Paste cells or formulas", window.paste, Keys.Paste, "paste"),
        )

        self.import_formulas = on(
            "&Import formulas…",
            Workbench.import_formulas,
            "Ctrl+I",
            "import",
            "From a text file, PySR, gplearn, Operon and other tools",
        )
        self.library = on(
            "Try the &library",
            lambda bench: bench.finder.try_library(),
            "Ctrl+L",
            "library",
            "Fit and screen the named engineering equations",
        )
        self.search = on(
            "&Search",
            lambda bench: bench.finder.search(),
            "Ctrl+F",
            "search",
            "Find sound formulas for your data",
        )
        _fill(
            formulas,
            on("&New formula", lambda bench: bench.bar.start_new(), "Ctrl+N", "add"),
            self.import_formulas,
            on("Add a column of &predictions…", Workbench.add_predictions),
            on("Your own &functions…", Workbench.edit_definitions),
            *(None, self.library, self.search),
            on("Search with &options…", lambda bench: bench.finder.ask_options(), "Ctrl+Shift+F"),
        )

        self.bayes = on(
            "&Bayesian fit",
            lambda bench: bench.document.look(bayes=not bench.document.view.bayes),
            "Ctrl+B",
            "bayes",
            "Switch between the candidates and a Bayesian fit that uses rules",
        )
        self.bayes.setCheckable(True)
        _fill(view, self.bayes, None)
        for number, name in enumerate((*PLOTS, "Data"), 1):
            view.addAction(on(name, partial(Workbench.show_plot, name=name), f"Ctrl+{number}"))
        _fill(
            view,
            None,
            on("Show the &whole plot", lambda bench: bench.plots.canvas.show_whole(), "Ctrl+0", "fit"),
        )
        themes, group = view.addMenu("&Theme"), QActionGroup(self)
        for name in THEMES:
            choice = group.addAction(action(self, name, partial(_choose_theme, name)))
            choice.setCheckable(True)
            choice.setChecked(name == QSettings().value("theme", THEMES[0]))
            themes.addAction(choice)
        for page, title in PAGES.items():
            keys = Keys.HelpContents if page == "tutorial" else ""
            manual.addAction(action(self, title, partial(show_manual, window, page), keys))
        _fill(manual, None, action(self, "&About CurveSieve", self._about))

        self.tools = QToolBar(
            "Tools", movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        )
        self.tools.setIconSize(QSize(18, 18))
        self.tools.toggleViewAction().setVisible(False)
        window.addToolBar(self.tools)
        _fill(
            self.tools,
            self.open,
            self.save,
            None,
            self.undo,
            self.redo,
            None,
            self.import_formulas,
            self.library,
            self.search,
            None,
            self.bayes,
            None,
        )
        self.report = on(
            "Report",
            lambda _: window.exports.report() if window.exports else None,
            "",
            "report",
            "A PDF or HTML report that a reviewer can sign",
        )
        _fill(self.tools, self.report, self.export)
        for each in (self.undo, self.redo):
            each.setIconText(each.text().replace("&", ""))
        if isinstance(exporting := self.tools.widgetForAction(self.export.menuAction()), QToolButton):
            exporting.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def follow(self) -> None:
        """Catch up with a project that was opened or closed."""
        bench, exports = self._window.bench, self._window.exports
        for each in self._need_project:
            each.setEnabled(bench is not None)
        self.tools.setVisible(bench is not None)
        self.export.clear()
        if bench and exports:
            _fill(self.export, *exports.actions)
            bench.document.project_changed.connect(self._show_state)
            bench.document.view_changed.connect(self._show_state)
            self._show_state()

    def _on_bench(
        self,
        text: str,
        run: Callable[[Workbench], object],
        keys: str | Keys = "",
        picture: str = "",
        hint: str = "",
    ) -> QAction:
        made = action(self, text, lambda: self._window.bench and run(self._window.bench), keys, picture, hint)
        self._need_project.append(made)
        return made

    def _show_state(self) -> None:
        if bench := self._window.bench:
            history = bench.document.history
            self.bayes.setChecked(bench.document.view.bayes)
            for each, word, step in (
                (self.undo, "Undo", history.undo_label),
                (self.redo, "Redo", history.redo_label),
            ):
                each.setEnabled(bool(step))
                each.setText(f"&{word}: {caption(step[:60])}" if step else f"&{word}")
                each.setToolTip(tip(f"{word}: {step}" if step else word))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(caption(str(path)), partial(self._window.open_file, path))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _about(self) -> None:
        text = f"{product()}\n\nFinds out which formula to trust between your measurements."
        ask(self._window, "About CurveSieve", text, {}, "Close")


def _fill(menu: QMenu | QToolBar, *entries: QAction | QMenu | None) -> None:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)


def _choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    apply_theme(name)
