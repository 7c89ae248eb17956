"""Export or copy any figure from any widget."""

from dataclasses import astuple, replace
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QWidget

from curvesieve.core.errors import InputError
from curvesieve.core.figures.figure import Figure
from curvesieve.gui.controls import Choice, Message, NumberField, button, column, label, row
from curvesieve.gui.exporting.errands import errands_for
from curvesieve.gui.exporting.paper import Window
from curvesieve.gui.exporting.pictures import MM_PER_INCH, PICTURE_KINDS, Format, Picture
from curvesieve.gui.file_dialogs import choose_target
from curvesieve.gui.jobs import Job

PRESETS = {
    "Page width": Format(),
    "One column": Format(85, 70, 600, 7),
    "Square": Format(120, 120),
    "Slide": Format(254, 143, 192, 14),
}
_FIELDS = ("Width (mm)", "Height (mm)", "Resolution (dpi)", "Text size (pt)")
_PREVIEW = 560, 380
_SETTING = "export/format"


def export_figure(parent: QWidget, figure: Figure, stem: str = "plot", window: Window | None = None) -> None:
    """Offer a figure as PNG, SVG, PDF or a copy. `window` is as from `Canvas.in_view`."""
    PlotDialog(parent, Picture(figure, window, last_format()), stem).open()


def copy_figure(parent: QWidget, figure: Figure, window: Window | None = None) -> None:
    """Put a figure on the clipboard, at the size chosen last."""
    errands, picture = errands_for(parent), Picture(figure, window, last_format())

    def put(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        errands.announced.emit("Copied the plot.")

    errands.run(lambda _: picture.image(), put)


def last_format() -> Format:
    try:
        return Format(*map(float, str(QSettings().value(_SETTING, "")).split()[: len(_FIELDS)]))
    except ValueError:
        return Format()


class PlotDialog(QDialog):
    """A preview of the plot as it will be printed, beside its size."""

    def __init__(self, parent: QWidget, picture: Picture, stem: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the plot")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._owner, self._picture, self._stem = parent, picture, stem
        self.job = Job(self)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*_PREVIEW)
        self.preset = Choice("Size", [("Your own", None), *PRESETS.items()])
        self.fields = [NumberField(name) for name in _FIELDS]
        self.pixels, self.problem = label(tone="muted", wrap=True), Message()
        form = QFormLayout()
        form.addRow("Size", self.preset)
        for name, field in zip(_FIELDS, self.fields, strict=True):
            form.addRow(name, field)
            field.entered.connect(self._read)
            field.refused.connect(self._read)
        self.copy = button("&Copy", self._copy, "As an image, to paste into a document or a slide")
        self.save = button("&Save…", self._choose_file, "As PNG, SVG or PDF")
        self.save.setDefault(True)
        body = row(self.preview, column(form, self.pixels, self.problem, None, margin=6))
        buttons = row(None, self.copy, self.save, button("Cancel", self.reject))
        self.setLayout(column(body, buttons, margin=12))
        self.preset.chosen.connect(lambda chosen: self._offer(chosen or self._picture.format))
        self.job.failed.connect(self.problem.say)
        self._offer(picture.format)

    def save_as(self, path: Path) -> None:
        picture = self._picture
        errands_for(self._owner).write(path, lambda _: picture.save(path))
        self.accept()

    def _offer(self, chosen: Format) -> None:
        for field, value in zip(self.fields, astuple(chosen), strict=True):
            field.setText(f"{value:g}")
        self._read()

    def _read(self) -> bool:
        """Take the fields' values, if they are usable."""
        try:
            chosen = Format(*(field.value() for field in self.fields))
        except InputError as error:
            self.problem.say(str(error))
            return False
        self.problem.say("")
        self.preset.pick(chosen)
        self.pixels.setText(
            "A PNG will have {:,} × {:,} pixels. SVG and PDF stay sharp at any size.".format(*chosen.pixels)
        )
        self._picture = replace(self._picture, format=chosen)
        QSettings().setValue(_SETTING, " ".join(map(str, astuple(chosen))))
        per_mm = min(_PREVIEW[0] / chosen.width, _PREVIEW[1] / chosen.height) * self.devicePixelRatioF()
        small = replace(self._picture, format=replace(chosen, resolution=max(per_mm * MM_PER_INCH, 10)))
        self.job.start(lambda _: small.image(), self._show)
        return True

    def _show(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _copy(self) -> None:
        if self._read():
            copy_figure(self._owner, self._picture.figure, self._picture.window)
            self.accept()

    def _choose_file(self) -> None:
        if self._read():
            choose_target(self, "Export the plot", PICTURE_KINDS, self._stem, self.save_as)
