"""Run CurveSieve from a checkout, with nothing but Python. The first run installs what it needs in .venv.

python3 run.py [FILE...]     open the window
python3 run.py cli ...       run curvesieve-cli
python3 run.py test ...      run the tests; further words go to pytest
python3 run.py lint          run ruff, mypy and import-linter

On Windows, write `py` for `python3`.
"""

# This file keeps to syntax that an older Python can read far enough to say that it is too old.
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])
OPEN_WINDOW = "from curvesieve.gui.start import main; raise SystemExit(main())"
CHECK_QT = """
import os
from curvesieve.gui.platform_check import missing_requirement
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
raise SystemExit(missing_requirement() or 0)
"""


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"CurveSieve needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    command, rest = (words[0] if words else ""), words[1:]
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    install(command if command in ("test", "lint") else "")
    if command == "test":
        if run(["python", "-c", CHECK_QT]):
            return 2
        # Each worker loads Qt and the kernels, so more than a few gain nothing.
        return run(["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *rest], ROOT)
    if command == "lint":
        return int(any([run(linter, ROOT) for linter in LINTERS]))  # noqa: C419
    if command == "cli":
        return run(["curvesieve-cli", *rest])
    # Through Python, since the `curvesieve` launcher has no console for messages on Windows.
    return run(["python", "-P", "-c", OPEN_WINDOW, *words])


def install(extra: str) -> None:
    """Bring .venv up to date, unless it already is for this folder and this pyproject.toml."""
    stamp = ENVIRONMENT / f"installed-{extra}"
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    # An install with any extra holds the program too.
    if any(file.read_text() == wanted for file in ENVIRONMENT.glob(f"{stamp.name}*")):
        return
    print(f"Installing CurveSieve in {ENVIRONMENT}. This happens once.", file=sys.stderr)
    has_pip = any(PROGRAMS.glob("pip*"))
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Python could not make an environment. On Debian or Ubuntu: sudo apt install python3-venv")
    target = f".[{extra}]" if extra else "."
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The libraries could not be installed; pip gives the reason above.")
    stamp.write_text(wanted)


def run(command: "list[str]", folder: "Path | None" = None) -> int:
    try:
        return subprocess.call([PROGRAMS / command[0], *command[1:]], cwd=folder)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
