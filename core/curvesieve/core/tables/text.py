"""Bytes become text, for tables and formula files alike."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from typing import BinaryIO

from curvesieve.core.errors import InputError
from curvesieve.core.tables import limits

PIECE_BYTES = 1 << 22
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
_OPENS, _CLOSES = re.compile(rb'(?<!\w)"[^"]*$'), re.compile(rb'[^"]*"[,;|\t\r\n]')
_INSPECTED = 8192


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, without its byte-order mark. Binary data is refused."""
    return decode_and_name(data, encoding)[0]


def decode_and_name(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """As `decode`, with the name of the encoding that was used."""
    from bs4 import UnicodeDammit

    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called '{encoding}'. Try utf-8, cp1252 or utf-16.") from None
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It would print a warning for every piece.
    found = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = found.unicode_markup or ""
    start = text[:_INSPECTED].rstrip("\x00") or text[:1]
    if len(_CONTROL.findall(start)) > max(1, len(start) / 100) or start == "\0":
        raise InputError("The file holds binary data, not text. If it is text, choose its encoding.")
    return text, found.original_encoding or "utf-8"


def pieces(file: BinaryIO, encoding: str | None) -> Iterator[tuple[bytes, str]]:
    """A file as UTF-8 in pieces of whole lines, each with the name of the encoding that it had."""
    name = decode_and_name(file.read(_INSPECTED), encoding)[1]
    file.seek(0)
    if "\n".encode(name).removeprefix(codecs.BOM_UTF8) != b"\n":
        # In UTF-16 a line feed is more than one byte, so the bytes cannot be cut as they are.
        recoded = io.BytesIO()
        for text in codecs.iterdecode(iter(lambda: file.read(PIECE_BYTES), b""), name, "replace"):
            recoded.write(text.encode(errors="replace"))
        yield from ((piece, name) for piece in _whole_lines(recoded))
        return
    for piece in _whole_lines(file):
        if piece.isascii() and not encoding:
            yield piece, "utf-8"
        else:
            text, name = decode_and_name(piece, encoding)
            yield text.encode(errors="replace"), name


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """Each cut is found before the piece is read, which saves copying it."""
    start, size = 0, file.seek(0, io.SEEK_END)
    file.seek(size // 2)
    sample = file.read(10 * _INSPECTED)
    # Each piece costs some time for every column, so one with long lines is made larger.
    line_length = len(sample) // (1 + max(sample.count(b"\n"), sample.count(b"\r")))
    step = PIECE_BYTES * min(1 + line_length // 2000, 4)
    while True:
        file.seek(start + step)
        for reach in (_INSPECTED, limits.LINE_BYTES):
            if line_end := _LINE_END.search(ahead := file.read(reach)):
                break
        stop = file.tell() - len(ahead) + line_end.end() if line_end else size
        limits.check(stop - start - step, limits.LINE_BYTES, "bytes in one line")
        if size - stop < step // 4:  # The last rows are looked at together.
            stop = size
        file.seek(start)
        piece = file.read(stop - start)
        if stop >= size or not piece:
            yield piece
            return
        piece = _without_open_cell(piece)
        start += len(piece)
        yield piece


def _without_open_cell(piece: bytes) -> bytes:
    """Drop the last few lines if they end within a quoted cell. A stray quote further up changes nothing."""
    dropped = 0
    for line in piece[-_INSPECTED:].splitlines(keepends=True)[:0:-1][: limits.LINES_IN_A_CELL]:
        dropped += len(line)
        if line.count(b'"') % 2:
            bare = line.replace(b'""', b"")
            is_open = _OPENS.search(bare) and (not _CLOSES.match(bare) or piece.count(b'"') % 2)
            return piece[:-dropped] if is_open else piece
    return piece
