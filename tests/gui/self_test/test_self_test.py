import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QTimer

from curvesieve.core.kernels import kernel
from curvesieve.gui.self_test import completeness
from curvesieve.gui.self_test.checking import Failed, command, require_close
from curvesieve.gui.self_test.exports import require_sound
from curvesieve.gui.self_test.run import STEPS, run_steps


def window_program(*words, home):
    start = "from curvesieve.gui.start import main; raise SystemExit(main())"
    settings = os.environ | {"XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home)}
    return subprocess.run(
        [sys.executable, "-c", start, *words], env=settings, capture_output=True, text=True, timeout=900
    )


def test_the_program_passes_and_keeps_a_log(tmp_path):
    done = window_program("--self-test", tmp_path / "log.txt", home=tmp_path / "home")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "log.txt").read_text("utf-8").endswith(f"{len(STEPS)} passed, 0 failed\n")
    assert not list(tmp_path.glob("home/**/*.ini"))


def test_a_log_that_cannot_be_written_is_refused(tmp_path):
    done = window_program("--self-test", tmp_path / "absent" / "log.txt", home=tmp_path)
    assert done.returncode == 2
    assert "Cannot write the log" in done.stderr


def test_every_kind_of_failure_is_counted_and_later_steps_still_run(application, tmp_path):
    def fail_in_a_callback(_):
        QTimer.singleShot(0, lambda: 1 / 0)
        application.processEvents()

    steps = {
        "wrong": lambda _: require_close(1.0, 2.0, "The sum"),
        "refused": lambda _: command("score", "--no-such-option"),
        "callback": fail_in_a_callback,
        "sound": lambda _: None,
    }
    lines = []
    assert run_steps(steps, tmp_path, lines.append) == 3
    assert "The sum is 1.0, not 2.0." in lines[1]
    assert lines[-1] == "Self-test: 1 passed, 3 failed"


def test_a_kernel_that_no_step_reaches_is_named(monkeypatch, tmp_path):
    registry = {}
    monkeypatch.setattr("curvesieve.core.kernels.KERNELS", registry)
    monkeypatch.setattr(completeness, "KERNELS", registry)

    @kernel
    def forgotten():
        return 1

    with pytest.raises(Failed, match="forgotten"):
        completeness.check_kernels(tmp_path)


@pytest.mark.parametrize("name", ["new.docx", "plot.png", "report.pdf", "formula.c", "plot.svg"])
def test_an_unknown_or_empty_export_fails(name, application, tmp_path):
    (tmp_path / name).write_text("nothing")
    with pytest.raises(Failed):
        require_sound(tmp_path / name)
