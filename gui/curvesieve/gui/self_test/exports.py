"""Every export of the command line. The kinds come from the program's own lists, so none is left out."""

import json
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtSvg import QSvgRenderer

from curvesieve.core.cli.export import SUFFIXES
from curvesieve.core.export.code.catalogue import CODE_SUFFIXES
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.progress import Progress
from curvesieve.core.tables.options import FIND_OUT
from curvesieve.core.tables.reading import examine
from curvesieve.gui.exporting.pictures import PICTURE_KINDS
from curvesieve.gui.exporting.reports import REPORT_KINDS
from curvesieve.gui.exporting.unattended import export_project
from curvesieve.gui.self_test.calculations import measurements
from curvesieve.gui.self_test.checking import command, require

FORMULA = "1.0078125*x + 2*x*z"
_CONSTANT = b"1.0078125"


def saved_project(folder: Path) -> Path:
    """A project with two inputs, which every plot can show, and `FORMULA`."""
    path = folder / "Größe und Maß.sieve"
    command("score", measurements(folder), "--y", "plane", "-f", FORMULA, "--save", path)
    return path


def check_exports(folder: Path) -> None:
    project = saved_project(folder)
    for suffix in SUFFIXES:
        command("export", project, "--to", path := folder / f"exported{suffix}")
        require_sound(path)
    for suffix in REPORT_KINDS.values():
        export_project(project, path := folder / f"report{suffix}", None, {})
        require_sound(path)
    for plot in PLOTS:
        for suffix in PICTURE_KINDS.values():
            export_project(project, path := folder / f"{plot}{suffix}", plot, {"resolution": 100})
            require_sound(path)


def require_sound(path: Path) -> None:
    """Read back a file that was exported from `saved_project`."""
    require(path.is_file(), f"{path.name} was not written.")
    require(path.suffix in _READERS, f"The self-test has no way to check a {path.suffix} file yet.")
    require(_READERS[path.suffix](path), f"{path.name} does not hold what it should.")


def _holds_formula(path: Path) -> bool:
    return _CONSTANT in path.read_bytes()


def _holds_cells(path: Path) -> bool:
    return len(examine(path, FIND_OUT, Progress()).source_rows) > 1


def _shows_something(path: Path) -> bool:
    image = QImage(str(path))
    return (
        len({image.pixel(x, y) for x in range(0, image.width(), 3) for y in range(0, image.height(), 3)}) > 10
    )


def _is_pdf_with_text(path: Path) -> bool:
    content = path.read_bytes()
    return content.startswith(b"%PDF") and b"/Font" in content and content.rstrip().endswith(b"%%EOF")


_READERS: dict[str, Callable[[Path], object]] = {
    ".csv": _holds_cells,
    ".xlsx": _holds_cells,
    ".json": lambda path: json.loads(path.read_bytes())["candidates"][0]["formula"] == FORMULA,
    ".png": _shows_something,
    ".svg": lambda path: QSvgRenderer(str(path)).isValid() and b"<path" in path.read_bytes(),
    ".pdf": _is_pdf_with_text,
    **dict.fromkeys([".html", *CODE_SUFFIXES], _holds_formula),
}
