"""Small dialogs. None blocks, and none reads users' text as markup."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QLineEdit, QMessageBox, QWidget

from curvesieve.core.errors import InputError
from curvesieve.gui.controls import Message, column, label


class FormDialog(QDialog):
    """A dialog whose OK calls `apply`. An `InputError` from that is shown in place and keeps it open."""

    def __init__(self, parent: QWidget, title: str, body: QLayout, apply: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.problem = Message()
        self._apply = apply
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(body, self.problem, None, self.buttons, margin=12))

    def accept(self) -> None:
        try:
            self._apply()
        except InputError as error:
            self.problem.say(str(error))
        else:
            super().accept()


def ask_text(parent: QWidget, title: str, prompt: str, text: str, apply: Callable[[str], object]) -> None:
    """Ask for one line of text, which `apply` may refuse."""
    field = QLineEdit(text)
    field.selectAll()
    FormDialog(parent, title, column(label(prompt, wrap=True), field), lambda: apply(field.text())).open()


def tell(parent: QWidget | None, title: str, text: str, details: str = "") -> None:
    """Show a problem, with details that can be copied."""
    box = _box(parent, QMessageBox.Icon.Warning, title, text)
    box.setDetailedText(details)
    box.addButton(QMessageBox.StandardButton.Ok)
    box.open()


def ask(
    parent: QWidget, title: str, text: str, choices: Mapping[str, Callable[[], object]], no: str = "Cancel"
) -> None:
    """Offer choices, of which the first is the default. Closing the box chooses none."""
    box = _box(parent, QMessageBox.Icon.Question, title, text)
    buttons = {
        box.addButton(name, QMessageBox.ButtonRole.AcceptRole): chosen for name, chosen in choices.items()
    }
    if buttons:
        box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    box.finished.connect(
        lambda _: [chosen() for each, chosen in buttons.items() if each is box.clickedButton()]
    )
    box.open()


def _box(parent: QWidget | None, picture: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent, icon=picture, text=text[:2000], textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
