"""PyInstaller's recipe for the two executables, which share one folder of libraries. build.py runs it."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from identity import windows_version, write_icon
from notices import write_notices
from pruning import UNUSED_MODULES, pruned

HERE, WORK = Path(SPECPATH), Path(workpath)
IS_WINDOWS = sys.platform == "win32"
QT = ("PySide6", "shiboken6", "pyqtgraph", "curvesieve.gui")

found = Analysis(
    [HERE / "start_window.py", HERE / "start_cli.py"],
    # Commands are imported by name.
    hiddenimports=collect_submodules("curvesieve.core") + collect_submodules("curvesieve.gui"),
    datas=[
        *copy_metadata("curvesieve"),
        *(file for name in ("curvesieve.resources", "ziamath", "ziafont", "latex2mathml") for file in collect_data_files(name)),
    ],
    excludes=UNUSED_MODULES,
    # A compiled kernel is matched to its source by a fingerprint.
    module_collection_mode={"curvesieve": "pyz+py"},
)
binaries, datas = pruned(found.binaries, found.datas)
icon = write_icon(WORK / "curvesieve.ico")


def executable(name, script, has_window):
    """Without a window it gets no Qt, whose start-up hook alone would double the time of `--help`."""
    hooks = [
        entry
        for entry in found.scripts
        if entry[0].startswith("pyi_") and (has_window or "qt" not in entry[0] and "pyside" not in entry[0])
    ]
    return EXE(
        PYZ([entry for entry in found.pure if has_window or not entry[0].startswith(QT)]),
        hooks + [entry for entry in found.scripts if entry[0] == script],
        name=name,
        exclude_binaries=True,
        console=not (has_window and IS_WINDOWS),
        icon=str(icon) if IS_WINDOWS else None,
        version=windows_version(name) if IS_WINDOWS else None,
        upx=False,
    )


bundle = COLLECT(
    executable("curvesieve", "start_window", True),
    executable("curvesieve-cli", "start_cli", False),
    binaries,
    datas,
    name="curvesieve",
    upx=False,
)
write_notices(Path(bundle.name) / "THIRD-PARTY-NOTICES.txt", [source for _, source, _ in found.pure + binaries])
