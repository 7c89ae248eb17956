"""Working arrays that each thread reuses. Page faults on fresh memory can cost more than the counting."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_KEPT_BYTES = 12_000_000
_CACHE_LINE = 64
_buffers = threading.local()


def scratch(purpose: str, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An uninitialised array that starts on a cache line, valid until this thread next names `purpose`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = getattr(_buffers, purpose, None)
    if buffer is None or len(buffer) < size:
        buffer = np.empty(size + _CACHE_LINE, np.uint8)
        buffer = buffer[-buffer.ctypes.data % _CACHE_LINE :]
        if size <= _KEPT_BYTES:
            setattr(_buffers, purpose, buffer)
    return np.ndarray(shape, dtype, buffer)
