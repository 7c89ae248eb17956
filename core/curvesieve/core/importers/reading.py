"""Text from a file or a paste becomes formulas over the columns of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from curvesieve.core.arrays import Bools
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import BadDefinition, defined_name, read_definitions
from curvesieve.core.importers import findings
from curvesieve.core.importers.detection import possible_dialects
from curvesieve.core.importers.dialects import OURS, Dialect, find_dialect
from curvesieve.core.importers.interpretation import Interpretation, Setting
from curvesieve.core.importers.layouts import MAX_CHARACTERS, read_listing
from curvesieve.core.importers.listing import Listing, spread
from curvesieve.core.importers.results import Import, ImportedFormula, ImportOptions, Question
from curvesieve.core.importers.translation import Translator, signature
from curvesieve.core.progress import Progress
from curvesieve.core.tables.table import Table
from curvesieve.core.tables.text import decode

FIND_OUT = ImportOptions()

_MOST_BAD_DEFINITIONS = 10
_ARITHMETIC = re.compile(r"[*^=+×·²\\]|\b(?:[a-z]\w*+|[A-Z]{3,}+)\.?\(| [-−/] |[0-9)]/[^\W\d]|[^\W\d]/[0-9(]")
_NO_TABLE = Table(())


def read_formula_file(path: str | Path) -> str:
    """The text of a file of formulas."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    if len(data) > MAX_CHARACTERS:
        raise InputError(f"{Path(path).name} passes the limit of {MAX_CHARACTERS // 10**6} MB for formulas.")
    try:
        return decode(data)
    except InputError:
        raise InputError(f"{Path(path).name} holds binary data, not formulas.") from None


def looks_like_formulas(text: str) -> bool:
    """Whether dropped or pasted text holds formulas rather than a table. Only its start is read."""
    try:
        listing = read_listing(text[:20_000], "", ())
    except InputError:
        return True  # So short a text passes a limit only by its assignments.
    if listing.dialects or listing.parameters or (listing.definitions and not listing.entries):
        return True
    listing = replace(listing, entries=spread(listing.entries, 30))
    # Dates, codes such as A-1 and headers such as `rate (1/s)` parse too.
    texts = [entry.text for entry in listing.entries if _ARITHMETIC.search(entry.text)]
    translator = Translator(_NO_TABLE, "", {}, ())
    dialect = possible_dialects(listing, translator, None)[0][0] if texts else OURS
    count = 0
    for line in texts:
        is_equation = dialect is OURS and line.count("=") == 1
        right = line.partition("=")[2] if is_equation else line
        translation = translator.translate(right, dialect)
        is_faulty = is_equation and translation.error and re.search(r"[\w)] ?[*^] ?[\w(]", right)
        count += bool(translation.names or translation.unknown_functions or is_faulty)
    return 3 * (count + len(listing.definitions)) > len(listing.entries)


def import_formulas(
    text: str,
    source: str,
    table: Table,
    response: str,
    train: Bools | None = None,
    options: ImportOptions = FIND_OUT,
    progress: Progress | None = None,
) -> Import:
    """Read all formulas in `text`. `response` is an identifier; `train` marks the rows of stated losses."""
    chosen = find_dialect(options.dialect) if options.dialect else None
    columns = {column.identifier for column in table.columns}
    listing = read_listing(text, source, columns, chosen.name if chosen else "")
    if not listing.entries and not listing.definitions:
        raise InputError(f"There is no formula in {source}.")
    definitions, refused = _usable_definitions(options.definitions, listing, source)
    translator = Translator(table, response, options.mapping, definitions)
    setting = Setting(listing, table, response, train, translator, progress or Progress())
    dialects, passed_over = possible_dialects(listing, translator, chosen)
    with np.errstate(all="ignore"):
        readings, question = _choose(setting, dialects, source)
        reading = readings[0]
        unknown = {name: count for t in reading.translations for name, count in t.unknown_functions}
        explanation = reading.explanation
        return Import(
            (*findings.formulas(reading, source), *refused),
            reading.dialect.name,
            findings.variables(reading),
            tuple(signature(name, count) for name, count in unknown.items()),
            tuple(filter(None, (question, findings.mapping_question(reading, source)))),
            tuple(findings.notes(reading, source)),
            tuple(filter(None, (passed_over, *findings.warnings(reading, source)))),
            definitions,
            tuple(other.dialect.name for other in readings) if question else (),
            explanation.response if explanation and explanation.response != response else "",
        )


def import_typed(
    text: str, table: Table, response: str, options: ImportOptions = FIND_OUT
) -> ImportedFormula:
    """One formula in our own syntax. It stays as typed unless it uses the mapping or the definitions."""
    translator = Translator(table, response, options.mapping, options.definitions)
    translation = translator.translate(text, OURS)
    if translation.error or translation.is_as_typed:
        return ImportedFormula("", text, translation.error, original=text)
    meanings = {name: translator.mapping.get(name, name) for name in translation.names}
    return ImportedFormula("", translation.text(meanings), original=text)


def _usable_definitions(
    given: Sequence[str], listing: Listing, source: str
) -> tuple[tuple[str, ...], list[ImportedFormula]]:
    """The definitions to use, where the text's own win, and an error for each bad one in the text."""
    lines = {entry.text: entry.line for entry in listing.definitions}
    # A definition that is also taken as a formula is judged as that, in its dialect.
    formula_lines = {entry.line for entry in listing.entries}
    refused: list[ImportedFormula] = []
    counts = Counter(map(defined_name, lines))
    for text in [text for text in lines if counts[defined_name(text)] > 1]:
        message = (
            f"{findings.place(source, lines.pop(text))}'{defined_name(text)}' is defined in several ways."
        )
        refused.append(ImportedFormula("", text, message, original=text))
    failures = 0
    while True:
        latest = tuple({defined_name(text): text for text in (*given, *lines)}.values())
        try:
            read_definitions(latest)
        except BadDefinition as error:
            if error.text not in lines:
                raise
            line, failures = lines.pop(error.text), failures + 1
            message = findings.place(source, line) + str(error)
            if failures > _MOST_BAD_DEFINITIONS:
                raise InputError(message) from None
            if line not in formula_lines:
                refused.append(ImportedFormula("", error.text, message, original=error.text))
        else:
            return latest, refused


def _choose(
    setting: Setting, dialects: list[Dialect], source: str
) -> tuple[list[Interpretation], Question | None]:
    """The interpretations that remain, the best first, and a question if they give different values."""
    entries, translator, progress = setting.listing.entries, setting.translator, setting.progress
    done = translator.translate_all(entries, dialects[0], progress)
    readings = [Interpretation(setting, dialects[0], done)]
    for dialect in dialects[1:]:
        again = translator.translate_all(entries, dialect, progress, (dialects[0], done))
        other = Interpretation(setting, dialect, again)
        if all(reading.first_difference(other) is not None for reading in readings):
            readings.append(other)
    most = max(len(reading.agreement.matches) for reading in readings)
    readings = [reading for reading in readings if len(reading.agreement.matches) == most]
    index = readings[0].first_difference(readings[1]) if readings[1:] else None
    if index is None:
        return readings[:1], None
    return readings, findings.dialect_question(readings, index, source)
