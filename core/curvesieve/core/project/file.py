"""The `.sieve` file: a zip archive of one JSON document and the columns' values. Nothing in it is code."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from curvesieve.core.errors import InputError, about
from curvesieve.core.files import replacing
from curvesieve.core.project.dataset import Computed, Dataset, Source
from curvesieve.core.project.project import Project, Settings
from curvesieve.core.project.response import MAX_CANDIDATES, Response
from curvesieve.core.project.view import View
from curvesieve.core.tables.table import Column, Kind, Table

SUFFIX = ".sieve"
FORMAT = "CurveSieve project"
VERSION = 1
MAX_BYTES = 4_000_000_000
MAX_DOCUMENT_BYTES = 200_000_000
"""Both are unpacked sizes."""

_DOCUMENT = "project.json"
_TEST, _EXCLUDED = 1, 2


@dataclass(frozen=True)
class _Column:
    identifier: str
    name: str
    unit: str
    kind: Kind
    header: str
    question: str


@dataclass(frozen=True)
class _Data:
    source: str
    notes: tuple[str, ...]
    columns: tuple[_Column, ...]
    sources: tuple[Source, ...]
    train_condition: str
    row_filter: str
    group: str
    has_edits: bool
    missing: tuple[tuple[str, float], ...]
    computed: tuple[Computed, ...]


@dataclass(frozen=True)
class _Document:
    format: str
    version: int
    data: _Data
    responses: tuple[Response, ...]
    active: int
    settings: Settings
    definitions: tuple[str, ...]
    view: View


def save_project(project: Project, path: str | Path, view: View | None = None) -> None:
    """Write the whole project, or else leave the previous file as it was."""
    if Path(path).suffix.lower() != SUFFIX and Path(path).exists():
        raise InputError(f"Cannot save over {path}: a project's name ends in {SUFFIX}.")
    data, table = project.data, project.data.measured
    columns = tuple(
        _Column(c.identifier, c.name, c.unit, c.kind, c.header, c.question) for c in table.columns
    )
    stored = _Data(
        table.source,
        table.notes,
        columns,
        data.sources,
        data.train_condition,
        data.row_filter,
        data.group,
        data.has_edits,
        data.missing,
        data.computed,
    )
    document = _Document(
        FORMAT,
        VERSION,
        stored,
        project.responses,
        project.active,
        project.settings,
        project.definitions,
        view or View(),
    )
    entries: dict[str, bytes | memoryview] = {
        _DOCUMENT: json.dumps(msgspec.to_builtins(document), indent=1).encode()
    }
    entries["rows.u8"] = (_TEST * data.marked_test + _EXCLUDED * data.excluded).astype(np.uint8).data
    for index, column in enumerate(table.columns):
        is_text = column.kind == "text"
        values = (
            json.dumps(column.values.tolist()).encode()
            if is_text
            else np.ascontiguousarray(column.values, "<f8").data.cast("B")
        )
        entries[_entry(index, column.kind)] = values
    _check_size(len(entries[_DOCUMENT]), sum(map(len, entries.values())))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in entries.items():
            # Measured numbers hardly compress, and trying would take most of the time.
            archive.writestr(
                name, content, zipfile.ZIP_STORED if name.endswith(".f64") else zipfile.ZIP_DEFLATED, 1
            )


def open_project(path: str | Path) -> tuple[Project, View]:
    """Read a project and how it was being viewed."""
    with about(f"Cannot open {Path(path).name}"):
        try:
            with Path(path).open("rb") as file:
                if file.read(2) != b"PK":
                    raise InputError("it is not a CurveSieve project.")
                with zipfile.ZipFile(file) as archive:
                    return _read(archive)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{error.strerror or 'it is damaged'}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError) as error:
            raise InputError(f"it is damaged or incomplete ({str(error)[:200]}).") from None


def _entry(index: int, kind: Kind) -> str:
    return f"columns/{index}.{'json' if kind == 'text' else 'f64'}"


def _check_size(document: int, whole: int) -> None:
    if document > MAX_DOCUMENT_BYTES or whole > MAX_BYTES:
        limits = (
            f"{MAX_BYTES / 1e9:g} GB of data and {MAX_DOCUMENT_BYTES / 1e6:g} MB of formulas and settings"
        )
        raise InputError(f"the project is larger than the limit of {limits}.")


def _read(archive: zipfile.ZipFile) -> tuple[Project, View]:
    if _DOCUMENT not in archive.namelist():
        raise InputError("it is not a CurveSieve project.")
    _check_size(archive.getinfo(_DOCUMENT).file_size, sum(entry.file_size for entry in archive.infolist()))
    plain = json.loads(_content(archive, _DOCUMENT))
    if not isinstance(plain, dict) or plain.get("format") != FORMAT:
        raise InputError("it is not a CurveSieve project.")
    if msgspec.convert(plain["version"], int) > VERSION:
        raise InputError(
            f"it was saved by a newer CurveSieve, in format {plain['version']}. Update to open it."
        )
    document = msgspec.convert(plain, _Document)
    stored, marks = document.data, np.frombuffer(_content(archive, "rows.u8"), np.uint8)
    columns = tuple(
        Column(c.identifier, c.name, c.unit, c.kind, _values(archive, index, c.kind), c.header, c.question)
        for index, c in enumerate(stored.columns)
    )
    table = Table(columns, stored.notes, stored.source)
    data = Dataset(
        table,
        stored.sources,
        marks & _TEST > 0,
        marks & _EXCLUDED > 0,
        stored.train_condition,
        stored.row_filter,
        stored.group,
        stored.has_edits,
        stored.missing,
        stored.computed,
    )
    project = Project(data, document.responses, document.active, document.settings, document.definitions)
    _check_consistent(project)
    return project, document.view


def _content(archive: zipfile.ZipFile, name: str) -> bytes:
    """Reading by the stated size keeps an entry from unpacking to more than that."""
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size + 1)


def _values(archive: zipfile.ZipFile, index: int, kind: Kind) -> NDArray[Any]:
    content = _content(archive, _entry(index, kind))
    if kind == "text":
        return np.array(msgspec.convert(json.loads(content), list[str]), object)
    return np.frombuffer(content, "<f8").astype(np.float64)


def _check_consistent(project: Project) -> None:
    data = project.data
    lengths = {
        len(data.excluded),
        sum(s.rows for s in data.sources),
        *(len(c.values) for c in data.measured.columns),
    }
    if len(lengths) > 1 or not data.measured.columns or not 0 <= project.active < len(project.responses):
        raise ValueError("its parts do not agree")
    for response in project.responses:
        keys = [candidate.key for candidate in response.candidates]
        if (
            len(keys) > MAX_CANDIDATES
            or keys != sorted(set(keys))
            or not all(0 < key < 2**31 for key in keys)
        ):
            raise ValueError("its candidates are not valid")
        for name in (response.column, *response.inputs):
            data.checked().table.column(name)
