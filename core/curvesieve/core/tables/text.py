"""Bytes become text, for tables and formula files alike."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

from curvesieve.core.errors import InputError
from curvesieve.core.tables import limits

PIECE_BYTES = 1 << 22
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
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
    found = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
    text = found.unicode_markup or ""
    start = text[:_INSPECTED].rstrip("\x00") or text[:1]
    if len(_CONTROL.findall(start)) > len(start) / 100:
        raise InputError("The file holds binary data, not text. If it is text, choose its encoding.")
    return text, found.original_encoding or "utf-8"


def pieces(file: BinaryIO, encoding: str | None) -> Iterator[tuple[bytes, str]]:
    """A file as UTF-8 in pieces of whole lines, each with the name of the encoding that it had."""
    name = decode_and_name(file.read(_INSPECTED), encoding)[1]
    file.seek(0)
    blocks = iter(lambda: file.read(PIECE_BYTES), b"")
    if "\n".encode(name).removeprefix(codecs.BOM_UTF8) != b"\n":
        # In UTF-16 a line feed is more than one byte, so the bytes cannot be cut as they are.
        recoded = (text.encode(errors="replace") for text in codecs.iterdecode(blocks, name, "replace"))
        yield from ((piece, name) for piece in _whole_lines(recoded))
        return
    for piece in _whole_lines(blocks):
        if piece.isascii() and not encoding:
            yield piece, "utf-8"
        else:
            text, name = decode_and_name(piece, encoding)
            yield text.encode(errors="replace"), name


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    rest, block = b"", next(blocks, b"")
    for following in blocks:
        cut = _outside_quotes(block, _line_start(block, len(block) - 1), rest)
        if cut:
            yield b"".join([rest, memoryview(block)[:cut]])
        rest, block = block[cut:] if cut else rest + block, following
        limits.check(len(rest), limits.LINE_BYTES, "bytes in one line")
    yield rest + block


def _line_start(data: bytes, before: int) -> int:
    """The start of the last line that begins by `before`; a CRLF is not split."""
    feed = data.rfind(b"\n", 0, before)
    end = max(feed, data.rfind(b"\r", feed + 1, before))
    return end + 1 + (end >= 0 and data[end : end + 2] == b"\r\n")


def _outside_quotes(data: bytes, cut: int, before: bytes) -> int:
    """Move a cut back by a few lines if it lies within a quoted cell. A stray quote leaves it in place."""
    inside = b'"' in data and (before.count(b'"') + data.count(b'"', 0, cut)) % 2
    earlier = cut
    for _ in range(50 if inside else 0):
        start = _line_start(data, max(earlier - 2, 0))
        if start and data.count(b'"', start, earlier) % 2:
            return start
        earlier = start
    return cut
