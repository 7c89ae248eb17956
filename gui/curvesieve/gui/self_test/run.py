"""The steps of the self-test, and its log."""

import faulthandler
import platform
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication

from curvesieve.core.errors import InputError
from curvesieve.core.kernels import shipped_level
from curvesieve.core.product import product
from curvesieve.gui.application import prepare_application
from curvesieve.gui.jobs import stop_all_jobs
from curvesieve.gui.self_test import calculations, completeness, exports, window

Step = Callable[[Path], None]
"""It works in the given empty folder, and raises if something is wrong."""

STEPS: dict[str, Step] = {
    "modules and libraries": completeness.check_modules,
    "the manual": completeness.check_manual,
    "importing CSV and xlsx": calculations.check_import,
    "the examples, saving and reopening": window.check_examples,
    "entropy and recurrence": calculations.check_entropies,
    "verdicts": calculations.check_verdicts,
    "fitting": calculations.check_fit,
    "searching": calculations.check_search,
    "Bayesian fits": calculations.check_bayes,
    "exports from the command line": exports.check_exports,
    "the Export menu": window.check_export_menu,
    "compiled kernels": completeness.check_kernels,
}


def self_test(log: Path) -> int:
    """Run every step and return the exit status: 0 if all passed, else 1. The user's settings stay untouched."""
    try:
        file = log.open("w", encoding="utf-8", buffering=1)
    except OSError as error:
        raise InputError(f"Cannot write the log {log}: {error.strerror}.") from None

    def say(line: str) -> None:
        print(line, file=file)
        print(line.encode("ascii", "backslashreplace").decode(), flush=True)

    with file, tempfile.TemporaryDirectory(" é", "curvesieve ", ignore_cleanup_errors=True) as folder:
        faulthandler.enable(file)
        sys.addaudithook(_refuse_network)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        # The system's own file dialogs cannot be answered from here.
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        screen, kernels = prepare_application().platformName(), shipped_level() or "none"
        say(f"{product()}, {sys.platform} {platform.python_version()}, screen: {screen}")
        say(f"Shipped kernels for this processor: {kernels}. This log: {log}")
        failures = run_steps(STEPS, Path(folder), say)
        stop_all_jobs()
        faulthandler.disable()
    return int(failures > 0)


def run_steps(steps: Mapping[str, Step], folder: Path, say: Callable[[str], None]) -> int:
    """Run all steps, whatever the earlier ones gave, and count those that failed."""
    failures, usual_hook = 0, sys.excepthook
    errors: list[BaseException] = []
    # An error in a Qt callback never reaches the step that caused it.
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)
    for number, (name, step) in enumerate(steps.items()):
        start = time.perf_counter()
        (own_folder := folder / str(number)).mkdir()
        try:
            step(own_folder)
        except Exception as error:
            errors.append(error)
        say(f"{'FAILED' if errors else 'ok':6}  {name} ({time.perf_counter() - start:.1f} s)")
        for each in errors:
            say("".join(traceback.format_exception(each)))
        failures += bool(errors)
        errors.clear()
    sys.excepthook = usual_hook
    say(f"Self-test: {len(steps) - failures} passed, {failures} failed")
    return failures


def _refuse_network(event: str, _: object) -> None:
    if event.startswith("socket.") and event != "socket.gethostname":
        raise PermissionError(f"CurveSieve must not use the network, but it reached {event}.")
