"""Writing a file so that a crash or a full disk leaves the previous one whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from curvesieve.core.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once all of it is on the disk."""
    target = Path(path).resolve()
    draft = target.parent / f".{uuid4().hex[:12]}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is read-only or not a file.")
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        advice = (
            " Is it open in another program?"
            if isinstance(error, PermissionError) and target.exists()
            else ""
        )
        raise InputError(f"Cannot write {path}: {error.strerror}.{advice}") from None


def suffix_of(path: str | Path, known: Iterable[str]) -> str:
    """The file's suffix in small letters, which must be a known one."""
    suffix, known = Path(path).suffix.lower(), list(known)
    if suffix not in known:
        raise InputError(f"Cannot write {path}: the name must end in one of {' '.join(known)}")
    return suffix
