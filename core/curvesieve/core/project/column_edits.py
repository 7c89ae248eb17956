"""Edits to columns that reach into everything that names them."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.errors import InputError, about
from curvesieve.core.formulas.functions import NAMED
from curvesieve.core.formulas.tokens import NAME
from curvesieve.core.project.data_edits import check_identifier
from curvesieve.core.project.dataset import Dataset
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Response
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.table import Table

# Quoted text and numbers are matched too, so that the `e5` of `1e5` is never taken for a name.
_WORD = re.compile(rf"""\"[^"]*"|'[^']*'|[0-9.]+(?:[eE][-+]?[0-9]+)?|(?P<name>{NAME})(?P<call>\s*\()?""")


def mentions(text: str, name: str) -> bool:
    """Whether a formula uses this name, other than to call a function."""
    return any(word["name"] == name and not word["call"] for word in _WORD.finditer(text))


def renaming_column(project: Project, old: str, new: str, unit: str) -> Project:
    """Give a column another identifier and unit, and rewrite the formulas, rules and conditions that use it."""
    data = project.data
    if new != old:
        check_identifier(new, data.table)
        texts = [c.text for response in project.responses for c in response.candidates if not c.import_error]
        if any(mentions(text, new) for text in (*texts, *project.definitions)):
            raise InputError(f"'{new}' already stands for something else in a formula.")

    def renamed(text: str) -> str:
        def swap(word: re.Match[str]) -> str:
            # A name with brackets is a function, except on the left of `H2(t) = ...`.
            is_left = not text[: word.start()].strip() and "=" in text and old not in NAMED
            return (
                new + (word["call"] or "")
                if word["name"] == old and (is_left or not word["call"])
                else word[0]
            )

        return _WORD.sub(swap, text) if old in text else text

    def in_response(response: Response) -> Response:
        kind, colon, weights = response.weights.partition(":")
        return replace(
            response,
            column=renamed(response.column),
            inputs=tuple(map(renamed, response.inputs)),
            candidates=tuple(
                c if c.import_error else replace(c, text=renamed(c.text)) for c in response.candidates
            ),
            ranges=tuple(replace(chosen, column=renamed(chosen.column)) for chosen in response.ranges),
            rules=tuple(map(renamed, response.rules)),
            weights=kind + colon + renamed(weights),
            bayes=response.bayes.renamed(renamed),
        )

    columns = [
        replace(c, identifier=new, name=new if new != old else c.name, unit=unit)
        if c.identifier == old
        else c
        for c in data.measured.columns
    ]
    computed = [replace(c, identifier=new, unit=unit) if c.identifier == old else c for c in data.computed]
    data = replace(
        data,
        measured=replace(data.measured, columns=tuple(columns)),
        computed=tuple(replace(c, formula=renamed(c.formula)) for c in computed),
        train_condition=renamed(data.train_condition),
        row_filter=renamed(data.row_filter),
        group=renamed(data.group),
        missing=tuple((renamed(name), value) for name, value in data.missing),
    )
    responses, definitions = map(in_response, project.responses), map(renamed, project.definitions)
    return replace(project, data=data.checked(), responses=tuple(responses), definitions=tuple(definitions))


def removing_computed(project: Project, name: str) -> Project:
    """Without a computed column, unless a response, an input or another column needs it."""
    if any(name in response.columns for response in project.responses):
        raise InputError(f"'{name}' is a response, an input or a weight. Choose another one first.")
    data = replace(project.data, computed=tuple(c for c in project.data.computed if c.identifier != name))
    with about(f"'{name}' is still in use"):
        return replace(project, data=data.checked())


def with_table(project: Project, table: Table, path: str, options: ReadOptions) -> tuple[Project, int]:
    """The project on a fresh reading of its data, and how many marked rows are no longer there.

    Columns keep the identifiers that the user gave them. Marks follow their rows by content, since rows
    may have been inserted or sorted.
    """
    old = project.data
    own = old.without_test_table()
    given = {column.header: column for column in own.measured.columns if column.header}
    headers = [column.header for column in table.columns]
    columns = [
        replace(c, identifier=known.identifier, name=known.name, unit=known.unit)
        if (known := given.get(c.header)) and headers.count(c.header) == 1
        else c
        for c in table.columns
    ]
    names = [c.identifier for c in columns] + [c.identifier for c in old.computed]
    if len(set(names)) < len(names):
        raise InputError(
            f"{table.source} has a column whose name is taken by one that you renamed or computed."
        )
    table = replace(table, columns=tuple(columns))
    for response in project.responses:
        for name in response.columns:
            if name not in names:
                table.column(name)
    fresh, lost = Dataset.of(table, path, options), 0
    if own.excluded.any() or own.marked_test.any():
        shared = [
            c.identifier
            for c in table.columns
            if c.kind != "text" and (k := own.measured.find(c.identifier)) and k.kind != "text"
        ]
        before, after = _fingerprints(own.measured, shared), _fingerprints(table, shared)
        lost = int((~np.isin(before[own.excluded | own.marked_test], after)).sum())
        fresh = replace(
            fresh,
            excluded=np.isin(after, before[own.excluded]),
            marked_test=np.isin(after, before[own.marked_test]),
        )
    if len(old.sources) > 1:
        start, source = old.sources[0].rows, old.sources[1]
        test = Table(
            tuple(replace(c, values=c.values[start:]) for c in old.measured.columns), source="the test rows"
        )
        fresh = fresh.with_test_table(test, source.path, source.options)
        fresh.excluded[table.rows :], fresh.marked_test[table.rows :] = (
            old.excluded[start:],
            old.marked_test[start:],
        )
    data = replace(
        old,
        measured=fresh.measured,
        sources=fresh.sources,
        excluded=fresh.excluded,
        marked_test=fresh.marked_test,
        has_edits=False,
    )
    return replace(project, data=data.checked()), lost


def _fingerprints(table: Table, names: list[str]) -> NDArray[np.uint64]:
    """A number for each row that depends on its values, and on how many equal rows precede it."""
    prints = np.zeros(table.rows, np.uint64)
    for name in names:
        values = table.column(name).values
        prints = (prints ^ np.where(np.isnan(values), np.nan, values).view(np.uint64)) * np.uint64(
            0x9E3779B97F4A7C15
        )
        prints ^= prints >> np.uint64(29)
    order = np.argsort(prints, kind="stable")
    ordered = prints[order]
    prints[order] += (np.arange(table.rows) - np.searchsorted(ordered, ordered)).astype(np.uint64)
    return prints
