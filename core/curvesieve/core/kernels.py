"""The one way a function is compiled: numba, without the GIL, cached on disk."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_CORE = Path(__file__).parent
_IMPORT = re.compile(r"^from curvesieve\.core\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Division by zero gives infinity or NaN, as in numpy."""
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python wrapper it compiles much sooner."""
    return cast(Function, njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)(function))


def inlined(function: Function) -> Function:
    """A `subkernel` that is always merged into its callers, for the innermost loops."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, njit(forceinline=True, **options)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, made to notice edits to the modules that a kernel's module imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _digest(Path(function.__code__.co_filename))
        self._cache_file = IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: object, target_context: object) -> Any:
        # The inherited method first imports all of numba's compiler, which cached code does not need.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _digest(path: Path) -> str:
    """A fingerprint of a module and of everything it imports from the core."""
    source = path.read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for module, names in _IMPORT.findall(source):
        base = _CORE.joinpath(*module.split("."))
        files = [base / f"{name}.py" for name in re.findall(r"\w+", names)]
        for file in files if base.is_dir() else [base.with_suffix(".py")]:
            if file.is_file():
                digest.update(_digest(file).encode())
    return digest.hexdigest()
