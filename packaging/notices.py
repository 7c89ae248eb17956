"""The licence notices of everything in the bundle that others wrote."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCES = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|OFL", re.IGNORECASE)
_QT = """Qt and Qt for Python (PySide6, Shiboken6) are used under the GNU Lesser General Public License 3, below.
They are separate, unchanged libraries in the _internal folder, which you may replace.
Their source code is at https://download.qt.io/official_releases/, and the notices of the code
that Qt itself includes are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""


def write_notices(path: Path, sources: list[str]) -> None:
    """`sources` are the files that were bundled; each package that owns one gets its notice."""
    files = {Path(source) for source in sources if source}
    sections = [
        (f"Python {platform.python_version()}", _python_licence()),
        *_python_packages(files),
        *_debian_packages(files),
        *_conda_packages(files),
        ("Qt", _QT),
        *((file.stem, _read(file)) for file in sorted(_LICENCES.iterdir())),
    ]
    contents = "CurveSieve includes the following, under the terms below.\n\n"
    contents += "".join(f"  {title}\n" for title, _ in sections)
    body = "".join(f"\n\n{'=' * 78}\n{title}\n{'=' * 78}\n\n{text}" for title, text in sections)
    path.write_text(contents + body, encoding="utf-8")


def _python_licence() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(file for folder in folders for file in folder.glob("LICENSE*")))


def _python_packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        files = [Path(file.locate()) for file in package.files or ()]
        if package.name != "curvesieve" and not bundled.isdisjoint(files):
            texts = [
                _read(f) for f in files if _LICENCE_FILE.match(f.name) and f.suffix not in (".py", ".pyc")
            ]
            yield f"{package.name} {package.version}", "\n\n".join(texts) or _stated_licence(package)


def _stated_licence(package: Distribution) -> str:
    fields = "License-Expression", "License", "Author", "Author-email", "Home-page", "Project-URL"
    return "\n".join(f"{field}: {text}" for field in fields for text in package.metadata.get_all(field, []))


def _debian_packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    """The system's libraries, where dpkg can say whose they are."""
    names = [
        f"*/{file.name}" for file in bundled if file.match("/lib*/*/*.so*") or file.match("/usr/lib*/*/*.so*")
    ]
    if names and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
        for name in sorted(set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE))):
            if (file := Path("/usr/share/doc", name, "copyright")).is_file():
                yield name, _read(file)


def _conda_packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    """The libraries that came with Python, if that is conda-forge's."""
    prefix = Path(sys.base_prefix)
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(_read(record))
        if package["name"] != "python" and any(prefix / file in bundled for file in package["files"]):
            folder = Path(package["extracted_package_dir"], "info", "licenses")
            texts = [_read(file) for file in folder.rglob("*") if file.is_file()]
            yield f"{package['name']} {package['version']}", "\n\n".join([package["license"], *texts])


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
