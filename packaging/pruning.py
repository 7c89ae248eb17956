"""What the executables leave out. The self-test fails if the program imports any of it."""

import re
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]
"""PyInstaller's description of a file: its place in the bundle, its source and its kind."""

_UNUSED = {
    "": "ssl _ssl _hashlib tkinter sqlite3 curses readline pydoc_data lib2to3 setuptools distutils pkg_resources pip",
    "PySide6.": "QtNetwork QtDBus QtUiTools QtPrintSupport QtQml QtQuick",
    "pyqtgraph.": "examples opengl jupyter flowchart",
    "numba.": "tests testing pycc np.ufunc.tbbpool np.ufunc.omppool",
}
UNUSED_MODULES = [package + name for package, names in _UNUSED.items() for name in names.split()]

_PLUGIN = re.compile(r"PySide6/(Qt/)?plugins/")
_USED_PLUGIN = re.compile(
    r"q(windows|cocoa|xcb|wayland[\w-]*|offscreen|svg|svgicon|xdgdesktopportal)\.\w+$"
    r"|/(libxdg-shell|libbradient|lib(compose|ibus)platforminputcontextplugin)\.so$"
)
_UNUSED_DATA = re.compile(
    r"PySide6/(Qt/)?translations/|.*\.(pxd|pxi|pyx|pyi|lib|h|cc)$"
    r"|.*/direct_url\.json$"
)
_LOADED_BY_NAME = re.compile(r"llvmlite/|(lib)?python3|Python|.*(ucrtbase|api-ms-win)")


def pruned(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Keep the extension modules, the Qt plugins in use, and only the libraries that those link to."""
    libraries: dict[str, list[Entry]] = {}
    for entry in binaries:
        libraries.setdefault(Path(entry[0]).name.lower(), []).append(entry)
    waiting, kept = [entry for entry in binaries if _is_loaded_directly(entry)], set()
    while waiting:
        if (entry := waiting.pop()) not in kept:
            kept.add(entry)
            for name, _ in get_imports(entry[1]) if entry[2] != "SYMLINK" else ():
                waiting += libraries.get(Path(name).name.lower(), [])
    dropped = {_place(entry) for entry in binaries if entry not in kept}

    def is_used(entry: Entry) -> bool:
        is_dangling = entry[2] == "SYMLINK" and Path(entry[1]).as_posix() in dropped
        return not (is_dangling or _UNUSED_DATA.match(_place(entry)))

    return sorted(kept), list(filter(is_used, datas))


def _is_loaded_directly(entry: Entry) -> bool:
    if _PLUGIN.match(_place(entry)):
        return bool(_USED_PLUGIN.search(_place(entry)))
    return entry[2] == "EXTENSION" or bool(_LOADED_BY_NAME.match(_place(entry)))


def _place(entry: Entry) -> str:
    return Path(entry[0]).as_posix()
