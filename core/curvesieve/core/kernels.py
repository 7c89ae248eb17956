"""The one way a function is compiled: numba, without the GIL, cached on disk."""

import hashlib
import itertools
import os
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy
from numba.core import config, serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_CORE = Path(__file__).parent
_IMPORT = re.compile(r"^from curvesieve\.core\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

SHIPPED = _CORE / "compiled"
"""The executables' ready-made kernels, in a folder for each of the `LEVELS`."""
_V2 = frozenset({"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"})
LEVELS = {
    "x86-64-v3": _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"},
    "x86-64-v2": _V2,
    "generic": frozenset(),
}
"""Portable instruction sets, the fastest first, with all that each asks of a processor."""
KERNELS: dict[str, Any] = {}
"""Every kernel of the modules imported so far, by its full name."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Division by zero gives infinity or NaN, as in numpy."""
    name = f"{function.__module__}.{function.__qualname__}"
    compiled = KERNELS[name] = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(name, Path(function.__globals__["__file__"]))
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python wrapper it compiles much sooner."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A `subkernel` that is always merged into its callers, for the innermost loops."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def runnable_levels() -> list[str]:
    """The `LEVELS` that this processor and its operating system support."""
    try:
        features = llvmlite.binding.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on some ARM systems.
        features = {}
    return [level for level, needs in LEVELS.items() if all(features.get(need) for need in needs)]


def shipped_level() -> str | None:
    """The fastest instruction set that is shipped and runs here."""
    return next((level for level in runnable_levels() if (SHIPPED / level).is_dir()), None)


def cache_folders() -> list[Path]:
    """Where newly compiled kernels go: the first of these that can be written to."""
    if chosen := os.environ.get("CURVESIEVE_KERNELS"):
        return [Path(chosen)]
    personal = Path(user_cache_dir("CurveSieve", False)) / "kernels"
    return [personal] if SHIPPED.is_dir() else [_CORE / "__pycache__" / "kernels", personal]


class _Cache(NullCache):  # type: ignore[misc]
    """One file for each signature and processor, replaced whole, so processes can compile side by side.

    numba's own cache numbers its files through an index, which two writers can cross, and it misses
    edits to the modules that a kernel's module imports.
    """

    def __init__(self, name: str, source: Path) -> None:
        self._name, self._stamp = name, _digest(source)

    def load_overload(self, signature: object, context: Any) -> Any:
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in (SHIPPED / str(config.CPU_NAME), *cache_folders()):
            try:
                stamp, _, packed = (folder / name).read_bytes().partition(b"\n")
                if stamp != self._stamp:
                    continue
                parts = zlib.decompress(packed)
            except (OSError, zlib.error):  # Absent or damaged: it is compiled again.
                continue
            return CompileResult._rebuild(context, *pickle.loads(parts))
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address of this process, so it cannot be cached.")
        content = self._stamp + b"\n" + zlib.compress(serialize.dumps(result._reduce()))
        for folder in cache_folders():
            draft = folder / f"{os.urandom(8).hex()}.part"
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                try:
                    draft.write_bytes(content)
                    draft.replace(folder / self._file_name(signature, result.codegen))
                    return
                finally:
                    draft.unlink(missing_ok=True)

    def _file_name(self, signature: object, codegen: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, numpy.__version__
        key = repr((self._name, signature, codegen.magic_tuple(), config.BOUNDSCHECK, versions))
        return f"{self._name.rpartition('.')[2]}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.kernel"


@cache
def _digest(path: Path) -> bytes:
    """A fingerprint of a module and of everything it imports from the core."""
    source = path.read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for module, names in _IMPORT.findall(source):
        base = _CORE.joinpath(*module.split("."))
        files = [base / f"{name}.py" for name in re.findall(r"\w+", names)]
        for file in files if base.is_dir() else [base.with_suffix(".py")]:
            if file.is_file():
                digest.update(_digest(file))
    return digest.hexdigest().encode()


def _prepare_numba() -> None:
    # Symbols are told apart by a counter. Were it to start at 1 in each process, a cached kernel
    # could bring along a `<lambda>` with the same name as another that is being compiled.
    FunctionIdentity._unique_ids = itertools.count(int.from_bytes(os.urandom(6)))
    if config.CPU_NAME is None and (level := shipped_level()):
        os.environ.update(NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="")
        config.reload_config()


_prepare_numba()
