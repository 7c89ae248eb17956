import json
import os
import subprocess
import sys

import pytest

from curvesieve.core import kernels

SCRIPT = """
import json, sys
from curvesieve.core.kernels import kernel

@kernel
def scaled(value):
    return value * {factor}

values = [scaled(value) for value in json.loads(sys.argv[1])]
print(json.dumps([values, sum(scaled.stats.cache_misses.values())]))
"""


@pytest.fixture
def start(tmp_path):
    """Starts a program with one kernel. Calling what it returns gives the values and the compilations."""
    script = tmp_path / "program.py"
    script.write_text(SCRIPT.format(factor=2))

    def start(values, **environment):
        process = subprocess.Popen(
            [sys.executable, script, json.dumps(values)],
            env=os.environ | {"CURVESIEVE_KERNELS": str(tmp_path / "kernels")} | environment,
            stdout=subprocess.PIPE,
        )
        return lambda: json.loads(process.communicate()[0])

    return start


def test_processes_that_compile_at_once_leave_a_whole_cache(start, tmp_path):
    first, second = start([1, 1.25]), start([1.25, 1])
    assert (first()[0], second()[0]) == ([2, 2.5], [2.5, 2])
    assert start([1, 1.25])() == [[2, 2.5], 0]
    assert [file.suffix for file in (tmp_path / "kernels").iterdir()] == [".kernel"] * 2


def test_a_damaged_stale_or_foreign_kernel_is_compiled_again(start, tmp_path):
    start([1])()
    (file,) = (tmp_path / "kernels").iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    assert start([1])() == [[2], 1]
    (tmp_path / "program.py").write_text(SCRIPT.format(factor=3))
    assert start([1])() == [[3], 1]
    assert start([1], NUMBA_CPU_NAME="generic")() == [[3], 1]


def test_a_kernel_runs_where_nothing_can_be_written(start, tmp_path):
    assert start([1], CURVESIEVE_KERNELS=str(tmp_path / "program.py" / "kernels"))() == [[2], 1]


@pytest.mark.parametrize(
    ("shipped", "lacking", "chosen"),
    [
        (["x86-64-v2", "x86-64-v3"], None, "x86-64-v3"),
        (["x86-64-v2", "x86-64-v3"], "fma", "x86-64-v2"),
        (["x86-64-v2", "x86-64-v3"], "popcnt", None),
        (["x86-64-v3"], "avx2", None),
        ([], None, None),
    ],
)
def test_shipped_kernels_never_ask_more_than_the_processor_has(
    shipped, lacking, chosen, tmp_path, monkeypatch
):
    for level in shipped:
        (tmp_path / level).mkdir()
    features = {name: name != lacking for name in kernels.LEVELS["x86-64-v3"]}
    monkeypatch.setattr(kernels, "SHIPPED", tmp_path)
    monkeypatch.setattr(kernels.llvmlite.binding, "get_host_cpu_features", lambda: features)
    assert kernels.shipped_level() == chosen
