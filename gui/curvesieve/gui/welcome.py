"""The first screen: open something, or try an example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from curvesieve.core import bayes_examples, examples
from curvesieve.core.project.project import Project
from curvesieve.gui.cards import Card
from curvesieve.gui.controls import button, caption, clear, column, configured, label, panel, row, tip
from curvesieve.resources import FOLDER


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    make: Callable[[], Project]
    is_bayesian: bool = False


EXAMPLES = {
    "gasification": Example(
        "Waste gasification",
        "Published models for H2 and CO2 fit the points. Most fail between them.",
        examples.gasification,
    ),
    "logistic_map": Example(
        "Logistic map",
        "Five formulas pass exactly through the same points. Entropy tells them apart.",
        examples.logistic_map,
    ),
    "linear": Example(
        "A line from a narrow window",
        "A Bayesian fit to noisy data, and whether a discovered rule deserves trust.",
        bayes_examples.linear,
        True,
    ),
    "advection": Example(
        "Advection",
        "Three splines fitted together, sharpened by rules on where they cross.",
        bayes_examples.advection,
        True,
    ),
}


class Welcome(QWidget):
    example_chosen = Signal(str)
    file_chosen = Signal(Path)

    def __init__(self, choose_file: Callable[[], object], paste: Callable[[], object]) -> None:
        super().__init__()
        logo, title = QSvgWidget(str(FOLDER / "icons" / "curvesieve.svg")), label("CurveSieve")
        logo.setFixedSize(64, 64)
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 2.3)
        title.setFont(font)
        motto = label("Find out which formula to trust between your measurements.", "muted")
        self.open = button("Open data or a project…", choose_file, "CSV, text, Excel, ODS or .sieve", "open")
        self.paste = button("Paste cells", paste, "Copy a table in Excel first", "paste")
        for each in (self.open, self.paste):
            each.setMinimumSize(190, 42)
        grid = configured(QGridLayout(), spacing=10)
        self.examples = {
            name: Card(example.title, example.summary, partial(self.example_chosen.emit, name))
            for name, example in EXAMPLES.items()
        }
        for index, card in enumerate(self.examples.values()):
            grid.addWidget(card, *divmod(index, 2))
        self._recent_title, self._recent = label("Recent", "heading"), column()
        self._recent.setSpacing(0)
        heading = row(logo, column(title, motto), None)
        heading.setSpacing(14)
        body = column(
            None, heading, row(self.open, self.paste, label("  or drop a file here", "muted"), None)
        )
        for item in (column(label("Examples", "heading"), grid), column(self._recent_title, self._recent)):
            body.addLayout(item)
        body.addStretch(1)
        body.setStretch(0, 1)
        body.setSpacing(24)
        middle = panel(body)
        middle.setFixedWidth(680)
        self.setLayout(row(None, middle, None, margin=16))

    def list_recent(self, paths: Sequence[Path]) -> None:
        clear(self._recent)
        self._recent_title.setVisible(bool(paths))
        for path in paths[:5]:
            text = self.fontMetrics().elidedText(
                f"{path.name}   ·   {path.parent}", Qt.TextElideMode.ElideMiddle, 640
            )
            entry = configured(QToolButton(autoRaise=True), text=caption(text), toolTip=tip(str(path)))
            entry.clicked.connect(lambda _=False, path=path: self.file_chosen.emit(path))
            self._recent.addWidget(entry)
