"""The manual, inside the program."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from curvesieve.gui.controls import row
from curvesieve.resources import MANUAL

PAGES = {
    "tutorial": "Tutorial",
    "window": "The window",
    "language": "Formulas and rules",
    "methods": "Methods",
    "importing-tables": "Importing tables",
    "importing-formulas": "Importing formulas",
    "fitting": "Fitting and searching",
    "bayes": "Bayesian fits",
    "exporting": "Exporting",
    "projects": "Projects",
    "command-line": "Command line",
}
_PICTURE_WIDTH = 760


def show_manual(parent: QWidget, page: str) -> None:
    manual = parent.findChild(Manual) or Manual(parent)
    manual.contents.setCurrentRow(list(PAGES).index(page))
    manual.show()
    manual.raise_()


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures are scaled to the page, which Markdown cannot ask for."""
        path = QUrl(name).path()
        if not path.endswith(".png"):
            return super().loadResource(kind, name)
        picture, ratio = QImage(str(MANUAL / "images" / path.rpartition("/")[2])), self.devicePixelRatioF()
        width = round(min(picture.width(), _PICTURE_WIDTH) * ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("CurveSieve manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents, self.text = QListWidget(), _Reader(openExternalLinks=True)
        self.contents.setSpacing(2)
        self.contents.addItems(list(PAGES.values()))
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.text.document().setDocumentMargin(14)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.setLayout(row(self.contents, self.text, margin=6))
        self.resize(1000, 660)

    def _turn_to(self, index: int) -> None:
        self.text.setSource(QUrl.fromLocalFile(MANUAL / f"{list(PAGES)[index]}.md"))
