"""The icon and the version that Windows shows for the executables."""

import re
import struct
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from curvesieve.resources import FOLDER

_SIZES = (16, 24, 32, 48, 64, 256)


def write_icon(path: Path) -> Path:
    """An .ico file with a sharp picture for each size. Qt's own writer holds only one."""
    pictures = [_picture(size) for size in _SIZES]
    content, offset = struct.pack("<3H", 0, 1, len(_SIZES)), 6 + 16 * len(_SIZES)
    for size, picture in zip(_SIZES, pictures, strict=True):
        content += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    path.write_bytes(content + b"".join(pictures))
    return path


def windows_version(name: str) -> object:
    from PyInstaller.utils.win32 import versioninfo as info

    release = version("curvesieve")
    numbers = (*map(int, re.findall(r"\d+", release)[:3]), 0, 0, 0)[:4]
    texts = {
        "ProductName": "CurveSieve",
        "FileDescription": "CurveSieve",
        "ProductVersion": release,
        "FileVersion": release,
        "OriginalFilename": f"{name}.exe",
    }
    # The codes stand for English in Unicode.
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    translation = info.VarFileInfo([info.VarStruct("Translation", [0x409, 0x4B0])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), translation]
    )


def _picture(size: int) -> bytes:
    image, file = QImage(size, size, QImage.Format.Format_ARGB32), QBuffer()
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(FOLDER / "icons" / "curvesieve.svg")).render(painter)
    image.save(file, "PNG")
    return bytes(file.data().data())
