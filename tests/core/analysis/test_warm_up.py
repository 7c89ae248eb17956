import subprocess
import sys
from types import SimpleNamespace

import pytest

from curvesieve.core.analysis import warm_up
from curvesieve.core.progress import Cancelled, Progress

LOADED_LATER = """
from curvesieve.core import analyse, examples
from curvesieve.core.analysis import warm_up
from curvesieve.core.kernels import KERNELS
from curvesieve.core.progress import Progress

warm_up.load_scoring(Progress())
ready = {name for name, kernel in KERNELS.items() if kernel.signatures}
analyse(examples.gasification())
print(*(name for name, kernel in KERNELS.items() if kernel.signatures and name not in ready))
"""


def test_the_example_needs_no_kernel_beyond_the_warm_up():
    assert subprocess.check_output([sys.executable, "-c", LOADED_LATER], text=True).split() == []


def test_the_later_work_compiles_in_a_process_of_its_own():
    done = subprocess.run([sys.executable, "-P", "-m", warm_up.__name__], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_stopping_ends_the_compiling_process(monkeypatch):
    progress, started, start = Progress(), [], subprocess.Popen

    def start_and_stop(*arguments, **options):
        progress.cancel()
        started.append(start(*arguments, **options))
        return started[0]

    just_compiled = SimpleNamespace(stats=SimpleNamespace(cache_misses={"signature": 1}))
    monkeypatch.setattr(warm_up, "KERNELS", {"kernel": just_compiled})
    monkeypatch.setattr(subprocess, "Popen", start_and_stop)
    with pytest.raises(Cancelled):
        warm_up.warm_up(progress)
    assert started[0].returncode not in (None, 0)
