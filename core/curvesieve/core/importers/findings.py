"""An interpretation put into words: the formulas, the open questions, warnings and notes."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from curvesieve.core.importers.dialects import OURS
from curvesieve.core.importers.interpretation import Interpretation
from curvesieve.core.importers.listing import spread
from curvesieve.core.importers.results import ImportedFormula, Question, Variable
from curvesieve.core.importers.rounding import coarse_number
from curvesieve.core.importers.variables import numbered
from curvesieve.core.tables.names import identifier

_FLATTENED = re.compile(r"× ?10([2-9]|[1-9][0-9])(?![0-9.,])")


def place(source: str, line: int) -> str:
    """The start of a message about a line."""
    return f"{source}, line {line}: "


def _listed(items: Sequence[object], most: int = 12) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if items[most:] else "")


def formulas(reading: Interpretation, source: str) -> Iterator[ImportedFormula]:
    naming, setting, agreement = reading.naming, reading.setting, reading.agreement
    meanings = {name: identifier(name) for name in naming.free}
    meanings |= {**naming.constants, **reading.mapping}
    outputs = {name for name, column in reading.mapping.items() if column == setting.response}
    unmapped = set(naming.open) - reading.mapping.keys()
    rows = f"{agreement.kind} on the {setting.check.data.count:,} training rows"
    for index, (entry, translation) in enumerate(
        zip(setting.listing.entries, reading.translations, strict=True)
    ):
        error, text = translation.error, entry.text
        if outputs and outputs.intersection(translation.names):
            error = f"The response '{setting.response}' is used as an input."
        elif unmapped and (lacking := sorted(unmapped.intersection(translation.names), key=numbered)):
            error = f"No column is chosen for {_listed(lacking)}."
        elif not error and not (
            translation.is_as_typed and reading.proposals.keys().isdisjoint(translation.names)
        ):
            text = translation.text(meanings)
        stated = float(entry.loss) if entry.loss and math.isfinite(float(entry.loss)) else None
        recomputed, matches = agreement.losses.get(index), index in agreement.matches
        if stated is None or error:
            note = ""
        elif recomputed is None:
            note = "The stated loss was not recomputed."
        elif matches:
            note = f"The stated loss matches the {rows}."
        else:
            found = f"is {recomputed:.6g}" if math.isfinite(recomputed) else "is undefined"
            note = f"The stated loss {stated:.6g} does not match: the {rows} {found}."
        yield ImportedFormula(
            entry.name or translation.left,
            text,
            place(source, entry.line) + error if error else "",
            stated,
            note,
            entry.text,
            recomputed,
            None if recomputed is None else matches,
        )


def variables(reading: Interpretation) -> tuple[Variable, ...]:
    naming, proposals = reading.naming, reading.proposals
    inputs = sorted({*naming.columns, *naming.open}, key=numbered)
    return (
        *(
            Variable(name, "" if name in proposals else naming.columns.get(name, ""), proposals.get(name, ""))
            for name in inputs
        ),
        *(Variable(name, may_be_constant=True) for name in naming.free),
    )


def mapping_question(reading: Interpretation, source: str) -> Question | None:
    proposals, explanation = reading.proposals, reading.explanation
    names = sorted({*reading.naming.open, *proposals}, key=numbered)
    if not names:
        return None
    text = f"{source} does not say which column{'s' * (len(names) > 1)} {_listed(names)} "
    text += "stand for." if len(names) > 1 else "stands for."
    pairs = _listed([f"{name} = {proposals[name]}" for name in names if name in proposals])
    if explanation and explanation.is_usable and proposals.keys() <= explanation.mapping.keys():
        text += f" The stated losses are reproduced with {pairs}."
    elif proposals:
        text += f" A guess, which no stated loss confirms in full, is {pairs}."
    options = [f"{name}={proposals.get(name, 'COLUMN')}" for name in names[:100]]
    return Question(text, " ".join(f'--var "{pair}"' if " " in pair else f"--var {pair}" for pair in options))


def dialect_question(readings: Sequence[Interpretation], index: int, source: str) -> Question:
    entry = readings[0].setting.listing.entries[index]
    texts = [
        f"As {reading.dialect.title} it is {reading.translations[index].as_named[:120]}"
        for reading in readings
        if reading.translations[index].marked
    ]
    text = f"{place(source, entry.line)}The value of {entry.text[:80]} depends on the dialect. "
    text += ". ".join(texts) + "."
    return Question(text, " or ".join(f"--dialect {reading.dialect.name}" for reading in readings))


def warnings(reading: Interpretation, source: str) -> Iterator[str]:
    """Reasons to doubt that these are the models that were fitted."""
    naming, setting = reading.naming, reading.setting
    if warning := _loss_warning(reading, source):
        yield warning
    if reading.dialect.rounds_numbers:
        yield from _rounding_warning(reading, source)
    caution, texts = reading.dialect.caution, [entry.text for entry in setting.listing.entries]
    if caution and any(re.search(caution[0], text) for text in texts):
        yield caution[1]
    if flattened := next(filter(None, map(_FLATTENED.search, texts)), None):
        yield f"{flattened[0]} in {source} is read as a product. If it means a power of ten, write 10^{flattened[1]}."
    if naming.free and not naming.columns and not naming.open:
        yield f"No name in {source} is a column of {setting.table.source}: {_listed(naming.free)}."


def _loss_warning(reading: Interpretation, source: str) -> str:
    explanation, agreement = reading.explanation, reading.agreement
    if explanation and explanation.response != reading.setting.response:
        return (
            f"The losses in {source} are reproduced with '{explanation.response}' as the response, "
            f"not '{reading.setting.response}'."
        )
    if explanation and explanation.data == "all":
        return f"The losses in {source} are reproduced on all rows, so the test rows were used in the fit."
    pairs = _listed(
        [f"{name} = {column}" for name, column in explanation.mapping.items()] if explanation else []
    )
    if explanation and explanation.data == "remapped":
        return f"The losses in {source} are reproduced with {pairs}, not with the columns that were chosen."
    if explanation and explanation.data == "standardised":
        return (
            f"The losses in {source} are reproduced only with standardised inputs ({pairs}). Add a column "
            "(value - mean)/standard deviation for each, and map the names to those."
        )
    if missed := len(agreement.losses) - len(agreement.matches):
        return (
            f"Stated losses in {source} that are not reproduced: {missed:,} of {len(agreement.losses):,}. "
            "The tool may have used other columns, rows, scaling or weights, or another loss."
        )
    return ""


def _rounding_warning(reading: Interpretation, source: str) -> Iterator[str]:
    setting, check = reading.setting, reading.setting.check
    values, deviation = reading.trial_values(reading.mapping), 0.0
    if (
        setting.response in check.data.identifiers
        and (known := check.measured[np.isfinite(check.measured)]).size
    ):
        deviation = float(known.std())
    # A formula whose loss is reproduced was printed finely enough.
    doubtful = [
        entry
        for index, entry in enumerate(setting.listing.entries)
        if reading.translations[index].marked
        and index not in reading.agreement.matches
        and len(entry.text) < 5000
    ]
    for entry in spread(doubtful, 100):
        setting.progress.check()
        if cause := coarse_number(entry.text, reading.dialect, setting.translator, values, deviation):
            advice = "Export the formulas with more digits, or refit their constants."
            yield f"{place(source, entry.line)}The numbers are printed too coarsely: {cause} {advice}"
            return


def notes(reading: Interpretation, source: str) -> Iterator[str]:
    agreement, listing = reading.agreement, reading.setting.listing
    if reading.dialect.name != OURS.name:
        yield f"{source} was read as {reading.dialect.title}."
    if agreement.losses and len(agreement.matches) == len(agreement.losses):
        stated = sum(bool(entry.loss) for entry in listing.entries)
        count = f"{len(agreement.matches):,} of {stated:,}" if len(agreement.matches) < stated else "All"
        yield f"{count} stated losses were recomputed, and match the {agreement.kind}."
    if reading.naming.free and reading.dialect is not OURS:
        yield f"Not columns, and so constants to fit: {_listed(reading.naming.free)}."
    if listing.skipped:
        yield f"Lines of {source} without a formula were skipped: {_listed(listing.skipped)}."
