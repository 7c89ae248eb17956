"""Lines of text become rows of cells."""

import csv
import re
from collections.abc import Iterator

from curvesieve.core.progress import Progress
from curvesieve.core.tables import limits
from curvesieve.core.tables.aligned import split_at_blanks
from curvesieve.core.tables.blocks import find_blocks
from curvesieve.core.tables.options import SPACES
from curvesieve.core.tables.rows import FIGURES, NUMBER, TEXT, Row, kind_of, make_row, text_of

_SAMPLE_BYTES = 8_000
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?')
_ONE_COLUMN = "\t"
_PACKED_HEADER = re.compile(r"[^\W\d][^,;|\t]{0,80}+[,;|\t]\S")
_WHOLLY_QUOTED = re.compile(rb'(?<![^\r\n])"((?:[^"\r\n]|"")*+)"[,;]*+(?![^\r\n])')


def split_rows(lines: list[str], separator: str, first: int = 1) -> Iterator[Row]:
    """The rows that are not empty, numbered from `first`."""
    index = 0
    while index < len(lines):
        line, height = lines[index].replace("\0", "").strip("\x1a\ufeff"), 1
        if not line.strip(separator):  # Excel may save a million rows of empty cells.
            index += 1
            continue
        if len(line) > limits.COLUMNS:
            limits.check(len(line), limits.LINE_BYTES, "bytes in one line")
            width = len(line.split()) if separator == SPACES else line.count(separator)
            limits.check(width, limits.COLUMNS, "columns")
        if separator == SPACES:
            row = split_at_blanks(first + index, line)
        else:
            cells = line.split(separator)
            if '"' in line:
                cells, height = _quoted([line, *lines[index + 1 : index + limits.LINES_IN_A_CELL]], separator)
            row = make_row(first + index, map(str.strip, cells))
            row.end += height - 1
        index += height
        if row.kinds:
            yield row


def cell_text(written: str, separator: str) -> str:
    """What `split_rows` makes of the text between two separators."""
    if '"' not in written:
        return written.strip()
    return written.strip().strip('"') if separator == SPACES else _quoted([written], separator)[0][0].strip()


def _quoted(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The cells of a row with quotes, and the lines it takes. An unclosed quote swallows nothing."""
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return [_without_formula(cell) for cell in next(reader)], reader.line_num
    except csv.Error:
        pass
    try:
        if lines[0].count('"') % 2 == 0:
            return next(csv.reader(lines[:1], delimiter=separator, skipinitialspace=True)), 1
    except csv.Error:
        pass
    return lines[0].split(separator), 1


def _without_formula(cell: str) -> str:
    """Exports write `="007"` to keep Excel from changing a cell."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def packed_lines(rows: list[Row]) -> bytes | None:
    """The text of a sheet that holds whole lines in its first column, as Excel opens another country's CSV."""
    if len(rows) < 2 or not all(len(row.kinds) == 1 and isinstance(row.cells[0], str) for row in rows):
        return None
    if not any(_PACKED_HEADER.search(text_of(row.cells[0])) for row in rows[:10]):
        return None
    lines = {row.number: " ".join(text_of(row.cells[0]).splitlines()) for row in rows}
    return "\n".join(lines.get(number, "") for number in range(1, rows[-1].number + 1)).encode(
        errors="replace"
    )


def is_wholly_quoted(text: bytes) -> bool:
    """Whether such a sheet was saved as text, so that each line is one quoted cell."""
    lines = [_WHOLLY_QUOTED.fullmatch(line) for line in _sample(text) if line]
    return (
        len(lines) > 1
        and all(lines)
        and any(line and _PACKED_HEADER.search(line[1].decode()) for line in lines[:10])
    )


def unquoted(text: bytes) -> bytes:
    """The lines themselves, from lines that are wholly quoted."""
    return _WHOLLY_QUOTED.sub(lambda line: line[1].replace(b'""', b'"'), text)


def find_separator(text: bytes) -> str:
    """The separator that turns most digits into whole figures, if possible under a header as wide."""
    lines = [line.decode() for line in _sample(text)]
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        return declared[1]
    present = [mark for mark in ("\t", ";", "|", ",") if any(mark in line for line in lines)]
    cuts = {mark: list(split_rows(lines, mark)) for mark in present}
    digits = {mark: sum(map(_digits_in_figures, rows)) for mark, rows in cuts.items()}
    everything = sum(map(_digits, lines))
    # Cutting at blanks is slow, and cannot win against a separator that leaves hardly a digit over.
    ranks = {mark: _rank(cuts[mark]) for mark in present if digits[mark] > 0.9 * everything}
    if best := next((mark for mark, rank in ranks.items() if rank == (True, True)), None):
        return best
    cuts[SPACES] = list(split_rows(lines, SPACES))
    digits[SPACES] = sum(map(_digits_in_figures, cuts[SPACES]))
    viable = [mark for mark in cuts if 4 * digits[mark] >= max(digits.values()) > 0]
    ranks = {mark: ranks.get(mark) or _rank(cuts[mark]) for mark in viable}
    best = max(viable, key=ranks.__getitem__, default=_ONE_COLUMN)
    alone = [line for line in lines if kind_of(line.strip()) in FIGURES]
    if viable and best in (",", SPACES) and sum(map(_digits, alone)) >= digits[best]:
        # Each line is one number, with a decimal comma or grouped digits, unless a header says otherwise.
        widths = {len(row.cells) for row in split_rows(alone, best)}
        headed = kind_of(lines[0].strip()) == TEXT
        padded = any(re.search(r"[, ]0\d", line) for line in alone)
        if not (ranks[best][1] and best == ",") and (headed or padded or len(widths) > 1):
            return (
                best
                if ranks[best][1] and len(widths) == 1 and not padded and ":" not in alone[0]
                else _ONE_COLUMN
            )
    return best


def header_width(text: bytes, separator: str) -> int:
    """How many cells the header of the largest table near the start of the text has; 0 if there is none."""
    for size in (_SAMPLE_BYTES, 10 * _SAMPLE_BYTES):
        rows = list(split_rows([line.decode() for line in text[:size].splitlines()[:-1]], separator))
        block = max(find_blocks(rows, Progress()), key=lambda block: block.size, default=None)
        if block and block.count > 10:
            break
    return len(block.heading.names.cells) if block and block.heading.names else 0


def _sample(text: bytes) -> list[bytes]:
    size = _SAMPLE_BYTES
    if len(text) <= 3 * size:
        return text.splitlines()
    middle = len(text) // 2
    parts = text[middle : middle + size // 2].splitlines()[1:-1] + text[-size // 2 :].splitlines()[1:]
    head = text[:size].splitlines()[:-1]
    return head + parts if len(head) > 3 and len(parts) > 3 else text.splitlines()[:30]


def _digits(text: str) -> int:
    encoded = text.encode()
    return len(encoded) - len(encoded.translate(None, b"0123456789"))


def _digits_in_figures(row: Row) -> int:
    """None count in a row that was not cut, or that has a cell with several figures in it."""
    if len(row.cells) < 2:
        return 0
    figures = []
    for cell, kind in zip(map(text_of, row.cells), row.kinds, strict=False):
        if kind in FIGURES:
            figures.append(cell)
        elif kind == TEXT and " " in cell and all(kind_of(word) in FIGURES for word in cell.split()):
            return 0 if kind_of(cell.split()[-1]) == NUMBER else _digits("".join(figures))
    return _digits("".join(figures))


def _rank(rows: list[Row]) -> tuple[bool, bool]:
    """Whether the rows hold a table, and whether its header is as wide as its data."""
    block = max(find_blocks(rows, Progress()), key=lambda block: block.size, default=None)
    if block is None or len(block.usual_kinds) < 2:
        return False, False
    names = block.heading.names
    if names is None or len(names.cells) < len(block.usual_kinds.rstrip()):
        return True, False
    filled = [row.pattern.filled for row in [names, *block.rows]]
    if len(set(filled)) > 1 and len(set(map(int.bit_count, filled))) == 1:
        return True, False  # Each row has a value for each name, but tabs were repeated to line them up.
    # Any sentence can be cut into as many words as there are columns, so those must touch the data.
    between = [row for row in block.above if row.number > block.heading.rows[-1].number and row.pattern.texts]
    return True, not (names.line and between)
