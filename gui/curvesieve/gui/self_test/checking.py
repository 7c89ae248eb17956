"""What all steps of the self-test share."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvesieve.core.cli.main import main


class Failed(Exception):
    """The program gave a wrong result."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Failed(problem)


def require_close(found: ArrayLike, expected: ArrayLike, what: str, tolerance: float = 1e-6) -> None:
    require(np.allclose(found, expected, tolerance, 1e-9), f"{what} is {found!r}, not {expected!r}.")


def command(*words: str | Path) -> Any:
    """Run `curvesieve-cli` in this process, and give its JSON."""
    output, messages = io.StringIO(), io.StringIO()
    with redirect_stdout(output), redirect_stderr(messages):
        try:
            status: object = main([*map(str, words), "--json"])
        except SystemExit as refusal:
            status = refusal.code
    require(status == 0, f"'{words[0]}' ended with status {status}: {messages.getvalue()}")
    return json.loads(output.getvalue())
