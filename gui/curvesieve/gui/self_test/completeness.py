"""Checks that a build has left nothing out. They find what to look for in the program's own source."""

import ast
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from curvesieve import core, gui
from curvesieve.core.kernels import KERNELS, shipped_level
from curvesieve.gui.self_test.checking import require
from curvesieve.resources import MANUAL


def check_modules(_: Path) -> None:
    """Load each module, and each library that it would import only when needed."""
    for package in (core, gui):
        folder = Path(package.__path__[0])
        for file in folder.rglob("*.py"):
            parts = file.relative_to(folder).with_suffix("").parts
            import_module(".".join([package.__name__, *parts]).removesuffix(".__init__"))
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    for alias in node.names:
                        import_module(alias.name)
                elif isinstance(node, ast.ImportFrom) and node.module:
                    import_module(node.module)
    require(KERNELS, "The program's source is not there to be read.")


def check_manual(_: Path) -> None:
    require(any(MANUAL.glob("*.md")), f"The manual is not in {MANUAL}.")


def check_kernels(_: Path) -> None:
    """A build ships the kernels that the self-test runs, so the steps before this must have run them all."""
    waiting, reached = [kernel for kernel in KERNELS.values() if kernel.signatures], set()
    while waiting:
        if (function := waiting.pop()) not in reached:
            reached.add(function)
            waiting += _callees(function.py_func.__code__, function.py_func.__globals__)
    unreached = [name for name, kernel in KERNELS.items() if kernel not in reached]
    require(not unreached, f"No step of the self-test reaches {', '.join(unreached)}. Add one that does.")
    compiled = [name for name, kernel in KERNELS.items() if kernel.stats.cache_misses]
    require(not (shipped_level() and compiled), f"These kernels were not shipped: {', '.join(compiled)}.")


def _callees(code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
    """The compiled functions that this code names, which a cached caller carries inside it."""
    found = [names.get(name) for name in code.co_names]
    found += [
        vars(each).get(name) for each in found if isinstance(each, ModuleType) for name in code.co_names
    ]
    return (each for each in found if hasattr(each, "py_func"))
