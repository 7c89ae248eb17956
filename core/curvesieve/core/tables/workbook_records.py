"""Which cells of an xls workbook show percentages, which the workbook library does not tell."""

from collections.abc import Iterator
from struct import unpack_from

import numpy as np

from curvesieve.core.tables.workbook_formats import percentage_formats

_FORMAT, _STYLE, _SHEET, _END, _NUMBERS = 0x041E, 0x00E0, 0x0085, 0x000A, 0x00BD
_SINGLE_CELLS = (0x0203, 0x027E, 0x0006)
_EXCEL_97 = 0x0600
_SMALL_SECTOR, _ENTRY = 64, 128


def percentages_in(file: bytes, position: int) -> dict[int, list[int]]:
    """By row, the columns of the percentages on the sheet at this position; both count from 1."""
    stream = _workbook_stream(file)
    code_start = 5 if unpack_from("<H", stream, 4)[0] == _EXCEL_97 else 3
    start = list(_records(stream, 0))
    formats = percentage_formats(
        (unpack_from("<H", body)[0], body[code_start:].replace(b"\0", b"").decode("latin-1"))
        for kind, body in start
        if kind == _FORMAT
    )
    listed = [unpack_from("<HH", body, 2) for kind, body in start if kind == _STYLE]
    # The bit marks a named style, which no cell refers to.
    styles = {index for index, (number, flags) in enumerate(listed) if number in formats and not flags & 4}
    sheets = [unpack_from("<I", body)[0] for kind, body in start if kind == _SHEET]
    percentages: dict[int, list[int]] = {}
    for kind, body in _records(stream, sheets[position]) if styles else ():
        if kind == _NUMBERS or kind in _SINGLE_CELLS:
            row, first = unpack_from("<HH", body)
            for column, offset in enumerate(
                range(4, len(body) - 2, 6) if kind == _NUMBERS else [4], first + 1
            ):
                if unpack_from("<H", body, offset)[0] in styles:
                    percentages.setdefault(row + 1, []).append(column)
    return percentages


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    while position + 4 <= len(stream):
        kind, length = unpack_from("<HH", stream, position)
        if kind == _END:
            return
        position += 4 + length
        yield kind, stream[position - length : position]


def _workbook_stream(file: bytes) -> bytes:
    """An xls file is a small file system, in which tables link each sector to the next."""
    size = 1 << unpack_from("<H", file, 30)[0]
    count, directory, _, small_below, small_table, _, more = unpack_from("<iiiiiii", file, 44)
    sectors = file[size:]
    tables = _numbers(file[76:512])
    while more >= 0 and len(tables) < min(count, len(file) // size):
        *further, more = _numbers(sectors[more * size : (more + 1) * size])
        tables += further
    links = _numbers(b"".join(sectors[each * size : (each + 1) * size] for each in tables[:count]))
    listing = _chain(sectors, size, links, directory)
    entries = [listing[start : start + _ENTRY] for start in range(0, len(listing), _ENTRY)]
    named = {entry[:64].decode("utf-16le", "replace").partition("\0")[0].lower(): entry for entry in entries}
    first, length = unpack_from("<iI", named.get("workbook") or named["book"], 116)
    if length >= small_below:
        return _chain(sectors, size, links, first)
    small_sectors = _chain(sectors, size, links, unpack_from("<i", entries[0], 116)[0])
    return _chain(small_sectors, _SMALL_SECTOR, _numbers(_chain(sectors, size, links, small_table)), first)


def _numbers(data: bytes) -> list[int]:
    numbers: list[int] = np.frombuffer(data, "<i4", len(data) // 4).tolist()
    return numbers


def _chain(sectors: bytes, size: int, links: list[int], sector: int) -> bytes:
    parts: list[bytes] = []
    while 0 <= sector < len(links) and len(parts) * size < len(sectors):
        parts.append(sectors[sector * size : (sector + 1) * size])
        sector = links[sector]
    return b"".join(parts)
