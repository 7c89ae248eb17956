"""Make the Windows installer from a built folder, with NSIS: python packaging/installer.py [FOLDER]."""

import shutil
import sys
from pathlib import Path, PureWindowsPath

from build import HERE, ROOT, VERSION, run, say


def main(bundle: Path) -> None:
    work = ROOT / "build" / "windows" / "curvesieve"
    # The uninstaller names each file that lies where a user might save some of their own.
    visible = [path.relative_to(bundle) for path in sorted(bundle.rglob("*"), reverse=True)]
    lines = [
        f'{"RMDir" if (bundle / path).is_dir() else "Delete"} "${{HOME}}\\{PureWindowsPath(path)}"\n'
        for path in visible
        if path.parts[0] != "_internal"
    ]
    (work / "removals.nsh").write_text("".join(lines), encoding="utf-8-sig")
    settings = {
        "VERSION": VERSION,
        "FILES": bundle / "*",
        "ICON": work / "curvesieve.ico",
        "REMOVALS": work / "removals.nsh",
        "OUTPUT": bundle.parent / f"curvesieve-{VERSION}-setup.exe",
    }
    makensis = shutil.which("makensis") or sys.exit("The installer needs NSIS, with makensis on the path.")
    say("Making the installer")
    run(makensis, "-V2", *(f"-D{name}={value}" for name, value in settings.items()), HERE / "installer.nsi")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist" / "curvesieve")
