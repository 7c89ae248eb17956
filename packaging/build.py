"""Build dist/curvesieve/ and an archive of it for this operating system. See docs/building.md."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
WORK = ROOT / "build" / SYSTEM
LARGEST_MB = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    parser.add_argument(
        "--installed", action="store_true", help="this Python already has CurveSieve and requirements.txt"
    )
    args = parser.parse_args()
    bundle = args.dist.resolve() / "curvesieve"
    python = Path(sys.executable) if args.installed else install()
    freeze(python, bundle)
    ship_kernels(python, bundle)
    size = sum(file.lstat().st_size for file in bundle.rglob("*")) / 1e6
    if size > LARGEST_MB:
        sys.exit(f"{bundle} takes {size:.0f} MB, and the limit is {LARGEST_MB}.")
    packed = archive(bundle)
    print(f"Built {bundle} ({size:.0f} MB) and {packed.name} ({packed.stat().st_size / 1e6:.0f} MB).")


def install() -> Path:
    """An environment with the pinned libraries and nothing else, so that nothing else gets bundled."""
    say("Installing the pinned libraries")
    environment = WORK / "environment"
    python = environment / ("Scripts" if SYSTEM == "windows" else "bin") / "python"
    run(sys.executable, "-m", "venv", environment)
    pip = (
        python,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-compile",
        "--no-deps",
    )
    run(*pip, "--requirement", HERE / "requirements.txt")
    run(*pip, "--force-reinstall", ROOT)
    if subprocess.call([python, "-m", "pip", "check"]):
        sys.exit(
            "packaging/requirements.txt no longer fits pyproject.toml; docs/building.md says how to renew it."
        )
    return python


def freeze(python: Path, bundle: Path) -> None:
    say("Freezing")
    options = "--noconfirm", "--clean", "--log-level=WARN", "--distpath", bundle.parent, "--workpath", WORK
    run(python, "-m", "PyInstaller", *options, HERE / "curvesieve.spec")
    for name in ("examples", "manual"):
        shutil.copytree(bundle / "_internal" / "curvesieve" / "resources" / name, bundle / name)
    if SYSTEM == "linux":
        shutil.copy(ROOT / "resources" / "curvesieve" / "resources" / "icons" / "curvesieve.svg", bundle)
        # Only the large gains: strip can damage libraries that a wheel has relinked, such as numpy's.
        patterns = "libllvmlite.so", "libpython*", "lib-dynload/*.so", "numba/**/*.so"
        run("strip", "--strip-unneeded", *(file for pattern in patterns for file in bundle.rglob(pattern)))


def ship_kernels(python: Path, bundle: Path) -> None:
    """Let the frozen program compile its own kernels, by a self-test for each portable instruction set."""
    asking = "from curvesieve.core.kernels import runnable_levels; print(*runnable_levels())"
    levels = subprocess.check_output([python, "-c", asking], text=True).split()
    # The last level runs anywhere, and serves where there are no others.
    levels = levels[:-1] or levels
    say(f"Compiling and testing the kernels for {' and '.join(levels)}")

    def compile_for(level: str) -> Path:
        folder, log = WORK / "kernels" / level, WORK / f"self-test-{level}.log"
        settings = {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": "", "CURVESIEVE_KERNELS": str(folder)}
        if SYSTEM == "linux":
            settings["QT_QPA_PLATFORM"] = "offscreen"
        command = [bundle / "curvesieve", "--self-test", log]
        log.unlink(missing_ok=True)
        done = subprocess.run(command, env=os.environ | settings, capture_output=True)
        if done.returncode:
            report = done.stderr + (log.read_bytes() if log.exists() else b"")
            sys.exit(
                f"{report.decode(errors='replace')}\nThe self-test for {level} ended with status {done.returncode}."
            )
        return folder

    with ThreadPoolExecutor() as threads:
        for folder in list(threads.map(compile_for, levels)):
            shutil.copytree(folder, bundle / "_internal" / "curvesieve" / "core" / "compiled" / folder.name)


def archive(bundle: Path) -> Path:
    say("Packing")
    machine = platform.machine().lower().replace("amd64", "x86_64")
    name, kind = f"curvesieve-{VERSION}-{SYSTEM}-{machine}", "zip" if SYSTEM == "windows" else "gztar"
    return Path(shutil.make_archive(str(bundle.parent / name), kind, bundle.parent, bundle.name))


def say(step: str) -> None:
    print(f"{step}...", flush=True)


def run(*command: str | Path) -> None:
    if status := subprocess.call(command):
        sys.exit(f"{' '.join(map(str, command[:4]))} ... ended with status {status}.")


if __name__ == "__main__":
    main()
