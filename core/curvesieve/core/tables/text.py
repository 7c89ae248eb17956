"""Bytes become text, for tables and formula files alike."""

import codecs
import re

from curvesieve.core.errors import InputError

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INSPECTED = 65_536


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a file, without its byte-order mark. Binary data is refused."""
    # Importing bs4 takes longer than reading a small table, and it has nothing to decide for ASCII.
    text = data.decode() if encoding is None and data.isascii() else _dammit(data, encoding)
    start = text[:_INSPECTED].rstrip("\x00")
    if len(_CONTROL.findall(start)) > len(start) / 100:
        raise InputError("The file holds binary data, not text. If it is text, choose its encoding.")
    return text


def _dammit(data: bytes, encoding: str | None) -> str:
    from bs4 import UnicodeDammit

    try:
        chosen = [codecs.lookup(encoding).name] if encoding else []
    except LookupError:
        raise InputError(f"There is no encoding called '{encoding}'. Try utf-8, cp1252 or utf-16.") from None
    return UnicodeDammit(data, chosen, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
