"""A figure as PNG, SVG or PDF. Everything here may run on a worker."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from curvesieve.core.errors import InputError
from curvesieve.core.figures.figure import Figure
from curvesieve.core.files import replacing, suffix_of
from curvesieve.gui.exporting.paper import FAMILIES, TEXT, PaperPlot, Window

PICTURE_KINDS = {"PNG image": ".png", "SVG drawing": ".svg", "PDF drawing": ".pdf"}
MAX_PIXELS = 60_000_000
MM_PER_INCH = 25.4


@dataclass(frozen=True)
class Format:
    """The size in millimetres, the resolution of a PNG in dots per inch, and the letters' height in points."""

    width: float = 170
    height: float = 105
    resolution: float = 300
    letters: float = 9

    def __post_init__(self) -> None:
        for name, value, low, high, unit in (
            ("width", self.width, 40, 1200, "mm"),
            ("height", self.height, 30, 1200, "mm"),
            ("resolution", self.resolution, 10, 2400, "dpi"),
            ("text size", self.letters, 4, 72, "pt"),
        ):
            if not low <= value <= high:
                raise InputError(f"The {name} must be from {low} to {high} {unit}.")
        if self.layout.width() < 220 or self.layout.height() < 150:
            raise InputError("The text is too large for a plot of this size.")

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / MM_PER_INCH * self.resolution), round(
            self.height / MM_PER_INCH * self.resolution
        )

    @property
    def layout(self) -> QSizeF:
        """The size in the units of `PaperPlot`."""
        return QSizeF(self.width, self.height) * (72 / MM_PER_INCH * TEXT / self.letters)


@dataclass(frozen=True)
class Picture:
    """A figure, the part of it to show if not the whole, and the size to show it at."""

    figure: Figure
    window: Window | None = None
    format: Format = Format()

    def image(self) -> QImage:
        width, height = self.format.pixels
        if width * height > MAX_PIXELS:
            raise InputError(
                f"{width:,} × {height:,} is more than {MAX_PIXELS:,} pixels. Lower the resolution."
            )
        image = QImage(width, height, QImage.Format.Format_RGB32)
        image.fill("white")
        self._paint(image, width / self.format.layout.width(), vector=False)
        image.setDotsPerMeterX(round(self.format.resolution / MM_PER_INCH * 1000))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def png(self) -> bytes:
        return written(lambda buffer: QImageWriter(buffer, b"png").write(self.image()))

    def svg(self) -> bytes:
        def write(buffer: QBuffer) -> None:
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            drawing.setOutputDevice(buffer)
            drawing.setSize(self.format.layout.toSize())
            drawing.setViewBox(QRectF(0, 0, *self.format.layout.toTuple()))
            drawing.setResolution(72)
            drawing.setTitle(f"{self.figure.y.label} against {self.figure.x.label}")
            self._paint(drawing, 1, vector=True)

        text = written(write).decode()
        size = f'<svg width="{self.format.width:g}mm" height="{self.format.height:g}mm"'
        text = re.sub(r'<svg width="[^"]*" height="[^"]*"', size, text, count=1)
        # Qt opens a group at each change of the painter, most of them for nothing, and names only one font.
        text = re.sub(r"<g [^<>]*>\s*</g>\s*", "", text)
        text = re.sub(r'(<[^<>]* font-family=)"[^"]*"', rf'\1"{", ".join(FAMILIES)}, sans-serif"', text)
        return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text).encode()

    def pdf(self) -> bytes:
        def write(buffer: QBuffer) -> None:
            size = QSizeF(self.format.width, self.format.height)
            writer = pdf_writer(buffer, QPageSize(size, QPageSize.Unit.Millimeter, "", _EXACT))
            layout = self.format.layout
            self._paint(writer, min(writer.width() / layout.width(), writer.height() / layout.height()), True)

        return written(write)

    def save(self, path: str | Path) -> None:
        """In the format that the suffix names."""
        content = {".png": self.png, ".svg": self.svg, ".pdf": self.pdf}[
            suffix_of(path, PICTURE_KINDS.values())
        ]()
        with replacing(path) as file:
            file.write(content)

    def _paint(self, device: QPaintDevice, scale: float, vector: bool) -> None:
        if not self.figure.x.label:
            raise InputError(f"There is no plot to export. {self.figure.note}".rstrip())
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            PaperPlot(self.figure, self.format.layout, self.window).paint(painter, vector)


_EXACT = QPageSize.SizeMatchPolicy.ExactMatch


def pdf_writer(buffer: QBuffer, size: QPageSize) -> QPdfWriter:
    """For pages without margins."""
    writer = QPdfWriter(buffer)
    writer.setCreator("CurveSieve")
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    return writer


def written(write: Callable[[QBuffer], object]) -> bytes:
    """What Qt writes to a device."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())
