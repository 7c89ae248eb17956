"""The layouts in which search tools list their formulas, with losses and sizes beside them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace

from curvesieve.core.formulas.tokens import NUMBER
from curvesieve.core.importers.listing import Entry, Listing, depth, sample, unwrapped

_FORMULA = ("equation", "formula", "expression", "function", "solution", "program", "sympy_format", "model")
_LOSS = ("loss", "mse", "sse", "rmse", "mae", "error", "fitness", "fit")
_SIZE = ("complexity", "size", "length")
_NAME = ("name", "label", "model")
_HEADS = {*_FORMULA, *_LOSS, *_SIZE, *_NAME, "score", "test_error"}
_HEADER_WITHIN = 50

_VALUE = re.compile(rf"(?i)[-+]?(?:{NUMBER}|nan|inf)")
_LEADING_NUMBERS = re.compile(rf"(?i)\s*+((?:[-+]?(?:{NUMBER}|nan|inf)\s++(?![-+*/]\s)(?=\S)){{2,5}})")
_PROGRAM = re.compile(r"\b(?:[a-z_]\w*+\(|X[0-9]++\b)")


def read_result_file(lines: Sequence[Entry]) -> Listing | None:
    """The formulas of a tool's result file, or nothing if these non-empty lines are not one."""
    return _gplearn_log(lines) or _headed(lines) or _ai_feynman(lines)


def _number(cell: str) -> str:
    """The number in a cell with a decimal point, or nothing."""
    cell = cell.replace(",", ".").replace("−", "-")
    return cell if _VALUE.fullmatch(cell) else ""


def _cells(line: str, separator: str | None) -> list[str]:
    if separator is None or '"' not in line:
        return line.split(separator)
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return line.split(separator)
    # A spreadsheet that expected another separator saves each whole line as one quoted cell.
    return _cells(cells[0], separator) if not any(cells[1:]) and len(cells[0]) < len(line) - 1 else cells


def _headed(lines: Sequence[Entry]) -> Listing | None:
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in ("|", "\t", ";", ",", None):
            heads = [cell.strip(" \t:\"'").lower() for cell in _cells(line.text[:2000], separator)]
            known = _HEADS.intersection(heads)
            is_header = len(known) == len(heads) if separator is None else depth(line.text) == 0
            if is_header and len(known) > 1 and known.intersection(_FORMULA):
                return _rows(lines[index + 1 :], heads, separator)
    return None


def _rows(lines: Sequence[Entry], heads: list[str], separator: str | None) -> Listing:
    def place(names: Sequence[str], but: int | None = None) -> int | None:
        return next((heads.index(name) for name in names if name in heads and heads.index(name) != but), None)

    formula = place(_FORMULA) or 0
    loss, size, name = place(_LOSS), place(_SIZE), place(_NAME, but=formula)
    is_last = not any(heads[formula + 1 :])
    entries, skipped = [], []
    for line in lines:
        cells = _cells(line.text, separator)
        cells = [cell.strip() for cell in cells] + [""] * (len(heads) - len(cells))
        text = cells[formula]
        if text.lower() == heads[formula] or not line.text.strip('-=─━|:,;\t" '):
            continue
        if not (text if size is None else _number(cells[size])):
            skipped.append(line.line)
            continue
        # Without quotes, a formula that holds the separator spreads over several cells.
        rest = [cell for cell in cells[formula + 1 :] if cell]
        if rest and (is_last or depth(text) > 0):
            count, opened = 0, depth(text)
            while count < len(rest) and (is_last or opened > 0):
                opened += depth(rest[count])
                count += 1
            text = (separator or " ").join([text, *rest[:count]])
            cells[formula : formula + count + 1] = [text]
            cells += [""] * count
        title = cells[name] if name is not None else f"Complexity {cells[size]}" if size is not None else ""
        stated = _number(cells[loss]).lstrip("-") if loss is not None else ""
        entries.append(Entry(line.line, (separator != "," and _number(text)) or text, title, stated))
    return _with_tool(Listing(entries, skipped=skipped), heads, separator)


def _with_tool(listing: Listing, heads: list[str], separator: str | None) -> Listing:
    """The listing with what its header says about the tool and the loss."""
    if {"complexity", "equation", "mse"} <= {*heads} and "loss" not in heads:
        is_infix = any(re.search(r" [-+*/] ", entry.text) for entry in sample(listing.entries))
        return replace(listing, dialects=("pysr-2021",) if is_infix else ("pysr-2021", "pysr-2020"))
    if {"complexity", "equation", "loss"} <= {*heads}:
        return replace(listing, dialects=("pysr", "pysr-2022"))
    if "size" in heads and {"fit", "fitness"} & {*heads}:
        return replace(listing, dialects=("eureqa",), losses=("MAE", "MSE", "RMSE", "SSE"))
    if {"complexity", "error"} <= {*heads} and ("function" in heads or separator is None):
        return replace(listing, dialects=("turingbot",), losses=("RMSE", "MAE", "MSE", "SSE"))
    named = tuple(kind for kind in listing.losses if kind.lower() in heads)
    return replace(listing, losses=named) if len(named) == 1 else listing


def _ai_feynman(lines: Sequence[Entry]) -> Listing | None:
    """Two, four or five numbers, of which the last is the error, and then a formula with spaces."""
    matches = [_LEADING_NUMBERS.match(unwrapped(line.text)) for line in sample(lines)]
    counts = [len(match[1].split()) for match in matches if match]
    if 2 * len(counts) <= len(matches):
        return None
    count = max((2, 4, 5), key=counts.count)
    entries, skipped, rows = [], [], 0
    for line in lines:
        *numbers, text = unwrapped(line.text).split(None, count) or [""]
        if not numbers or not _number(numbers[0]):
            skipped.append(line.line)
        elif len(numbers) < count or not all(map(_number, numbers)):
            entries.append(line)
        else:
            values = [float(_number(number)) for number in numbers]
            entries.append(Entry(line.line, text, loss=numbers[-1] if values[-1] < 1e6 else ""))
            if count > 2 and values[-4] and 0 < values[-3] / values[-4] < 1e12:
                rows = round(values[-3] / values[-4])
    # A table has more cells after these, or a last column without any arithmetic.
    texts = [entry.text for entry in sample(entries)]
    more_cells = sum(bool(re.search(r"[\w)]\s++(?:[\w(.]|-[0-9])", text)) for text in texts)
    if 2 * more_cells > len(texts) or not any(
        re.search(r"\bx[0-9]|\*|[a-z][(/]| [-+] ", text) for text in texts
    ):
        return None
    return Listing(entries, ("aifeynman",), ("error in bits",), rows, skipped=skipped)


def _gplearn_log(lines: Sequence[Entry]) -> Listing | None:
    """Programs printed in or between the progress tables of a run."""
    if not any("Population Average" in line.text for line in lines[:1000]):
        return None
    entries, skipped = [], []
    for line in lines:
        match = _PROGRAM.search(line.text)
        if not match or (match[0].endswith("(") and not re.search(r"\w\((?:\w|-[0-9])", line.text)):
            skipped.append(line.line)
            continue
        end = line.text.rfind(")") + 1 if match[0].endswith("(") else match.end()
        numbers = line.text[: match.start()].split()
        is_row = len(numbers) > 4 and all(map(_number, numbers[:5]))
        name, loss = (f"Generation {numbers[0]}", _number(numbers[4])) if is_row else ("", "")
        entries.append(Entry(line.line, line.text[match.start() : end or None], name, loss))
    return Listing(entries, ("gplearn",), ("MAE", "MSE", "RMSE"), skipped=skipped)
