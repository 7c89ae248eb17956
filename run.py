"""Run CurveSieve from a checkout, with nothing but Python installed.

    python run.py [FILE...]      open the window
    python run.py cli ...        the command line
    python run.py test [...]     the tests; further arguments go to pytest

The first call sets up a private environment in `.venv`, and later ones reuse it.
"""

import os
import subprocess
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    """Install the project, unless this version of its requirements is already there."""
    fingerprint = zlib.crc32((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT))
    stamp = HOME / f"installed-{extra or 'program'}-{fingerprint:x}"
    if stamp.exists():
        return
    print("Setting up CurveSieve in .venv. This takes a minute or two, once.", file=sys.stderr)
    if not any(PYTHON.parent.glob("pip*")) and subprocess.call([sys.executable, "-m", "venv", HOME]):
        sys.exit("Python could not make an environment. On Debian or Ubuntu: sudo apt install python3-venv")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else "."]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's messages above say why.")
    stamp.touch()


def main(words: list[str]) -> int:
    if words[:1] == ["test"]:
        set_up("test")
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *words[1:]], cwd=ROOT)
    set_up("")
    module, words = ("core.cli.main", words[1:]) if words[:1] == ["cli"] else ("gui.start", words)
    return subprocess.call(
        [PYTHON, "-c", f"from curvesieve.{module} import main; raise SystemExit(main())", *words]
    )


if __name__ == "__main__":
    if sys.hexversion < 0x030B0000:
        sys.exit("CurveSieve needs Python 3.11 or newer.")
    sys.exit(main(sys.argv[1:]))
