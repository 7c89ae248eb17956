"""Settings for a process that is all ours, which the Python calls must leave to their caller."""

import os


def prepare_process() -> None:
    """Call this before numpy is loaded."""
    # We spread work over the cores ourselves. BLAS's own threads would spin against ours, and reserve memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
