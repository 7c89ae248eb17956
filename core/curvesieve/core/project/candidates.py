"""Edits that bring new candidates into a project."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.refit import free_constants
from curvesieve.core.formulas.definitions import defined_name, read_definitions
from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.importers.results import ImportedFormula
from curvesieve.core.project.column_edits import mentions
from curvesieve.core.project.project import Project
from curvesieve.core.project.response import Candidate
from curvesieve.core.tables.table import Table


def scope_of(project: Project) -> Scope:
    """What names mean in the active response's formulas."""
    columns = tuple(column.identifier for column in project.data.table.columns)
    return Scope(columns, project.response.column, build_call=read_definitions(project.definitions))


def from_import(formulas: Iterable[ImportedFormula]) -> list[Candidate]:
    return [
        Candidate(f.text, f.name, stated_loss=f.stated_loss, note=f.loss_note, import_error=f.error)
        for f in formulas
    ]


def columns_used(project: Project, candidates: Sequence[Candidate]) -> tuple[str, ...]:
    """The columns of numbers that these formulas use, in the table's order. Bad formulas use none."""
    scope = scope_of(project)
    possible = [c.identifier for c in project.data.table.columns if c.kind != "text"]
    unseen = set(possible) - {scope.response}
    for candidate in candidates:
        # Looking for the name first spares most formulas from being read twice.
        text = normalize("NFKC", candidate.text)
        suspect = project.definitions or any(name in text for name in unseen)
        if suspect and not (candidate.import_error or candidate.is_prediction):
            try:
                formula = read_formula(candidate.text, scope, with_constants=candidate.constants is not None)
            except InputError:
                continue
            unseen.difference_update(formula.inputs)
    return tuple(name for name in possible if name not in unseen and name != scope.response)


def with_candidates(project: Project, candidates: Sequence[Candidate]) -> Project:
    """Add candidates, and make inputs of the columns they use.

    The first formulas of a response say what its inputs are, in place of the first guess.
    """
    return _with_their_inputs(project.with_response(project.response.adding(candidates)), candidates)


def _with_their_inputs(project: Project, candidates: Sequence[Candidate]) -> Project:
    """Make inputs of the columns that these candidates, which are in the project, use."""
    response, used = project.response, columns_used(project, candidates)
    is_guess = used and len(response.candidates) == len(candidates) and not response.rules
    inputs = used if is_guess else tuple(dict.fromkeys(response.inputs + used))
    return project.with_response(replace(response, inputs=inputs))


def with_definition(project: Project, *texts: str) -> Project:
    """With further functions of the user's, in place of any that have the same names."""
    definitions = tuple(
        {defined_name(text): text.strip() for text in (*project.definitions, *texts)}.values()
    )
    read_definitions(definitions)
    return replace(project, definitions=definitions)


def with_free_numbers(project: Project) -> Project:
    """Make the numbers in every formula constants to fit. A formula that does not read stays as it is."""
    scope = scope_of(project)

    def freed(candidate: Candidate) -> Candidate:
        try:
            formula = read_formula(candidate.text, scope, with_constants=True)
        except InputError:
            return candidate
        formula, constants = free_constants(formula, scope.columns)
        return replace(candidate.retyped(formula.text), constants=(*(candidate.constants or ()), *constants))

    response = project.response
    return project.with_response(
        response.changing(*(freed(c) for c in response.candidates if not c.import_error))
    )


def with_inputs_of(project: Project, candidate: Candidate) -> Project:
    """With this version of a candidate, whose columns become inputs. A sole formula overrides the first guess."""
    return _with_their_inputs(project.with_response(project.response.changing(candidate)), [candidate])


def to_be_fitted(
    candidates: Sequence[Candidate], constants: tuple[Constant, ...], table: Table
) -> list[Candidate]:
    """The candidates with these starts and bounds, each of which must be meant for one of them."""
    for constant in constants:
        if table.find(constant.name) or not any(mentions(c.text, constant.name) for c in candidates):
            raise InputError(f"No formula has a constant '{constant.name}'.")
    return [replace(candidate, constants=constants) for candidate in candidates]
