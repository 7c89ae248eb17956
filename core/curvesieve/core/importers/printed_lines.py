"""Lines copied from a paper or a report, without the numbering, wrapping and remarks of the page."""

import re
from collections.abc import Container, Sequence

from curvesieve.core.formulas.tokens import NAME, NUMBER
from curvesieve.core.importers.listing import Entry, filled_in

_BULLET = re.compile(r"(?:[•◦▪*]|-(?= \w+ ?[=:])|\(?([0-9]{1,6})[.)])\s++")
_FIT_QUALITY = re.compile(r"(?:[,;]\s*+)?\(?\bR(?:²|\^?2) ?= ?(?:[01]|[0-9]?[.,][0-9E-]++)\)?$")
_EQUATION_NUMBER = re.compile(r"((?<!\w)\w++|\))[,.]?(\s++)\((?:Eq\.? ?)?[0-9]{1,3}[a-z]?\)$")
_POWER_OF_TEN = re.compile(r"(?<=[0-9]) ?(?:× ?10[-−–]([0-9]{1,2})(?![0-9.])|x ?(?=10[\^⁻¹²³⁴-⁹]))")
_VALUE = rf"((?>{NAME}))\s*+=\s*+([-+−]?{NUMBER})"
_VALUES = re.compile(rf"(?:(?:[,;]\s*+|\s++(?=[aw]))(?:(?:where|with|and)\s++)?{_VALUE})++\.?$")
_SIGNS = ("+", "-", "−", "–")


def tidied(lines: Sequence[Entry], columns: Container[str]) -> list[Entry]:
    """One entry for each formula. The lines come with their indentation, which tells a wrapped one."""
    entries = [line._replace(text=_bare(line.text, columns)) for line in _joined(_without_bullets(lines))]
    return [entry for entry in entries if entry.text]


def _without_bullets(lines: Sequence[Entry]) -> Sequence[Entry]:
    """Only if all lines have one, since `2. ` may also start a formula."""
    items = []
    for number, line in enumerate(lines, 1):
        bullet = _BULLET.match(text := line.text.lstrip())
        if not bullet or int(bullet[1] or number) != number or (len(lines) == 1 and text[0] == "1"):
            return lines
        items.append(line._replace(text=text[bullet.end() :]))
    return items


def _joined(lines: Sequence[Entry]) -> list[Entry]:
    """A sign at the break joins two lines if the second is indented, or stands as a term below an equation."""
    formulas: list[tuple[Entry, list[str]]] = []
    margin = 0
    for line in lines:
        text = line.text.lstrip()
        indent = len(line.text) - len(text)
        if formulas:
            parts = formulas[-1][1]
            is_signed, is_spaced, has_head = text.startswith(_SIGNS), text[1:2] == " ", "=" in parts[0]
            is_term = is_signed and (is_spaced + has_head + (indent > margin) > 1 or parts[0].endswith("="))
            is_wrapped = indent > margin and parts[-1].endswith((*_SIGNS, "*", "/", "="))
            if (is_term or is_wrapped) and "=" not in text:
                parts.append(text)
                continue
        formulas.append((line, [text]))
        margin = indent
    return [line._replace(text=" ".join(parts)) for line, parts in formulas]


def _bare(text: str, columns: Container[str]) -> str:
    number = (
        text.endswith(")") and text[-2:-1] != ")" and _EQUATION_NUMBER.search(text, max(0, len(text) - 200))
    )
    # One blank may also stand between a function and its argument.
    if number and (len(number[2]) > 1 or number[1] in columns or not number[1].isidentifier()):
        text = text[: number.end(1)]
    if "10" in text and ("×" in text or "x" in text):
        # Copying flattens the exponent of 1.2×10⁻³, which would otherwise be subtracted.
        text = _POWER_OF_TEN.sub(lambda match: f"e-{match[1]}" if match[1] else "*", text)
    if "=" not in text:
        return text
    if "R" in text:
        text = _FIT_QUALITY.sub("", text).rstrip()
    if text[-1:] in "0123456789." and (given := _VALUES.search(text, max(0, len(text) - 2000))):
        values, formula = dict(re.findall(_VALUE, given[0])), text[: given.start()]
        if not re.fullmatch(_VALUE, formula) and not any(name in columns for name in values):
            return filled_in(formula, values.get)
    return text
