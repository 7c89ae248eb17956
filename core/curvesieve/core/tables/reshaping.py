"""Sideways tables are turned upright, and replicates side by side are stacked into long rows."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from curvesieve.core.errors import InputError
from curvesieve.core.tables import limits
from curvesieve.core.tables.blocks import Block
from curvesieve.core.tables.building import Draft
from curvesieve.core.tables.headings import REPLICATE
from curvesieve.core.tables.names import split_header
from curvesieve.core.tables.notes import Notes, quoted
from curvesieve.core.tables.rows import FIGURES, NUMBER, Cell, Row, counts_up, make_row, plain_values, text_of
from curvesieve.core.tables.units import bare_unit, is_unit

_NUMBER = r"(?P<number>\d{1,3}|(?-i:(?<=[ _])[IVX]{1,4}))"
_NAMED = re.compile(rf"(?i)[(\[]?(?:(?<![^\W_]){REPLICATE}[ _#-]*(?:no\.? ?)?|#){_NUMBER}(?![^\W_])[)\]]?")
_ORDINAL = re.compile(rf"(?i)(?<![^\W_])(?P<number>\d)(?:st|nd|rd|th|\.) {REPLICATE}(?!\w)")
_NUMBERED = re.compile(r"(?:^|(?<!column)[ _.-])\(?(?P<number>\d{1,2})\)?(?= ?[(\[]|$)")
_SUFFIXED = re.compile(r"(?P<number>\d{1,2}|(?<=[ _])[a-hA-H])(?= ?[(\[]|$)")
_ELAPSED = re.compile(r"(?i)time|zeit|day|tag|week|month|year|hour|cycle|step")
_MOST_QUANTITIES = 60
_MOST_REPLICATES = 6
_UNNAMED = "value"


def is_sideways(block: Block) -> bool:
    """Whether each row is a quantity: labels down the side, no names on top, and the settings across."""
    names, rows = block.heading.names, block.rows
    if block.figure_columns < 3 or block.count > _MOST_QUANTITIES or block.columns:
        return False
    if names:
        return _has_numbered_replicates(block, names)
    start = _first_figure(rows[0])
    labels = [" ".join(map(text_of, row.cells[:start])).strip() for row in rows]
    if len(rows) < 2 or not any(labels[1:]) or not (block.labelled or labels[0]):
        return False
    if any(map(_NAMED.search, labels[1:])) and not _NAMED.search(labels[0]):
        return True
    steps = np.diff(plain_values(rows[0].cells))
    ordered = bool((steps >= 0).all() or (steps <= 0).all())
    with_units = [bool(split_header(label)[1]) for label in labels]
    # Labels such as A, B, C name samples, whereas the names of quantities differ in length.
    wide = block.figure_columns + (len(set(map(len, labels))) > 1) > len(rows)
    return 2 * sum(with_units) >= len(rows) or (ordered and (with_units[0] or wide))


def _has_numbered_replicates(block: Block, names: Row) -> bool:
    """As in `t (°C), 750, 800, 900` above rows 1, 2 and 3 that hardly differ, or `Run, 750, 800, 900`."""
    corner, rows = text_of(names.cell(block.key)), block.rows
    if set(names.kinds[block.key + 1 :]) != {NUMBER} or not counts_up(row.cell(block.key) for row in rows):
        return False
    if re.fullmatch(REPLICATE, corner, re.IGNORECASE):
        return True
    values = [plain_values(row.cells[block.key + 1 :]) for row in rows]
    few = 1 < len(rows) <= _MOST_REPLICATES and len(set(map(len, values))) == 1
    return few and not _ELAPSED.match(corner) and _agree(values)


def _first_figure(row: Row) -> int:
    return next((column for column, kind in enumerate(row.kinds) if kind in FIGURES), 1)


def turn(rows: list[Row], titles: dict[int, str]) -> tuple[list[str], list[Row]]:
    """The headers and rows of a sideways table once upright; a row is numbered by its old column."""
    limits.check(sum(row.count for row in rows), min(limits.COLUMNS, len(rows)), "rows to turn into columns")
    start = max(1, _first_figure(rows[0]))
    headers: list[str] = []
    kept: list[Row] = []
    labels, title, sections = [""] * start, "", 0
    for row in rows:
        own = [text_of(row.cell(column)) for column in range(start)]
        if not kept or row.cells == rows[0].cells:
            # The settings, which come again where a paper prints one such table for each quantity.
            sections += 1
            title = titles.get(row.number) or f"{_UNNAMED} {sections}".removesuffix(" 1")
            if kept:
                continue
            header = _joined(own)
            if not header or re.fullmatch(REPLICATE, header, re.IGNORECASE):
                header, title = titles.get(row.number) or "x", _UNNAMED
        else:
            # A label that spans several rows is written in the first of them only.
            given = next((column for column, label in enumerate(own) if label), start)
            labels = labels[:given] + own[given:]
            header = _joined(labels)
            header = f"{title} {header}".strip() if not _NAMED.sub("", header).strip() else header
        headers.append(header)
        kept.append(row)
    width = max(len(row.kinds) for row in kept)
    turned = (make_row(column + 1, [row.cell(column) for row in kept]) for column in range(start, width))
    upright = [row for row in turned if row.kinds]
    if not upright:
        raise InputError("Read sideways, it has labels but no values.")
    return headers, upright


def _joined(labels: list[str]) -> str:
    """The labels of one row as a header: `H2`, `%` and `1` give `H2 (%) run 1`."""
    filled = [f"run {label}" if label.isdigit() else label for label in labels if label]
    return " ".join(
        filled[:1] + [f"({bare_unit(label)})" if is_unit(label) else label for label in filled[1:]]
    )


def _groups(drafts: list[Draft], patterns: list[re.Pattern[str]]) -> dict[str, dict[str, Draft]]:
    """Columns of numbers by what their headers share, then by replicate. Without patterns: equal headers."""
    groups: dict[str, dict[str, Draft]] = {}
    for draft in drafts:
        match = next((found for pattern in patterns if (found := pattern.search(draft.header))), None)
        if draft.kind == "number" and match:
            before, after = (
                draft.header[: match.start()].rstrip(" _,.-:"),
                draft.header[match.end() :].lstrip(" _,-:"),
            )
            members = groups.setdefault(f"{before} {after}".strip(), {})
            if members.setdefault(match["number"], draft) is not draft:
                return {}
        elif draft.kind == "number" and not patterns:
            members = groups.setdefault(draft.header, {})
            members[str(len(members) + 1)] = draft
    return {
        stem: members
        for stem, members in groups.items()
        if len(members) > 1 and len({draft.unit for draft in members.values()}) == 1
    }


def _agree(replicates: ArrayLike) -> bool:
    """Whether the series differ much less from each other than from setting to setting."""
    values = np.array(replicates)
    values = values[:, (np.abs(values) < 1e150).all(axis=0)]
    return values.shape[1] > 2 and bool(values.std(axis=0).mean() < 0.3 * values.mean(axis=0).std())


def _find_replicates(
    drafts: list[Draft], asked: bool, sideways: bool, notes: Notes
) -> dict[str, dict[str, Draft]]:
    named, equal, numbered = (_groups(drafts, each) for each in ([_NAMED, _ORDINAL], [], [_NUMBERED]))
    if asked:
        rest = {_UNNAMED: {str(n): d for n, d in enumerate(drafts[1:], 1) if d.kind == "number"}}
        return (
            named
            or equal
            or numbered
            or _groups(drafts, [_SUFFIXED])
            or (rest if len(rest[_UNNAMED]) > 1 else {})
        )
    for groups in (named, equal, numbered):
        others = len(drafts) - sum(map(len, groups.values()))
        if len({tuple(members) for members in groups.values()}) != 1 or not (others or sideways):
            continue
        if groups is named or (sideways and groups is equal):
            return groups
        series = ([draft.values[:1000] for draft in members.values()] for members in groups.values())
        if others == 1 and all(map(_agree, series)):
            if sideways or groups is equal:
                return groups
            first = ", ".join(
                quoted(draft.header) for draft in list(next(iter(groups.values())).values())[:3]
            )
            notes.add(
                f"Columns {first} may be replicates. If so, stack them (--replicates stack).", doubtful=True
            )
    return {}


def fill_settings(drafts: list[Draft], cells: list[Cell], notes: Notes) -> list[Draft]:
    """Fill in the first column, whose cells are given, if it is written once for each equal group."""
    first, *others = drafts
    size, rest = divmod(len(cells), max(1, len(cells) - cells.count("")))
    grouped = 1 < size <= min(_MOST_REPLICATES, len(cells) // 2) and not rest and "" not in cells[::size]
    if not grouped or not others or len(cells) != len(first.values):
        return drafts
    notes.add(
        f"Column {quoted(first.header)} is written once for every {size} rows, and is filled in.",
        doubtful=True,
    )
    return [replace(first, values=np.repeat(first.values[::size], size)), *others]


def stack_replicates(
    drafts: list[Draft], asked: bool, sideways: bool, title: str, notes: Notes
) -> list[Draft]:
    """One column for each group of replicates, with the other columns repeated; or `drafts` itself."""
    groups = _find_replicates(drafts, asked, sideways, notes)
    if not groups:
        return drafts
    labels = list(dict.fromkeys(label for members in groups.values() for label in members))
    count = len(drafts[0].values)
    stems = {draft: stem for stem, members in groups.items() for draft in members.values()}
    limits.check(
        count * len(labels) * (len(drafts) - len(stems) + len(groups)), limits.CELLS, "cells once stacked"
    )
    stacked = []
    measured = np.zeros(count * len(labels), bool)
    for draft in drafts:
        if draft not in stems:
            stacked.append(replace(draft, values=np.tile(draft.values, len(labels))))
        elif members := groups.pop(stems[draft], None):
            values = np.concatenate(
                [members[x].values if x in members else np.full(count, np.nan) for x in labels]
            )
            measured |= ~np.isnan(values)
            stem = stems[draft]
            header = stem if stem[:1] not in ("", "(", "[") else f"{title or _UNNAMED} {stem}".strip()
            stacked.append(replace(draft, header=header, values=values))
            notes.add(
                f"The {len(members)} replicates of {quoted(header)} are stacked into one column.",
                doubtful=True,
            )
    origins = np.empty(len(measured), object)
    for number, label in enumerate(labels):
        origins[number * count : (number + 1) * count] = label
    stacked.append(Draft("replicate", "", "text", origins))
    if measured.all() or not measured.any():
        return stacked
    return [replace(draft, values=draft.values[measured]) for draft in stacked]
