"""Text from a file or a paste becomes formulas over the columns of a table."""

import re
from pathlib import Path

from curvesieve.core.arrays import Bools
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import is_definition, read_definitions
from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.importers.results import Import, ImportedFormula, ImportOptions
from curvesieve.core.progress import Progress
from curvesieve.core.tables.table import Table
from curvesieve.core.tables.text import decode

FIND_OUT = ImportOptions()


def read_formula_file(path: str | Path) -> str:
    """The text of a file of formulas."""
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None


def looks_like_formulas(text: str) -> bool:
    """Whether dropped or pasted text holds formulas rather than a table."""
    lines = [line for line in text[:65_536].splitlines() if line.strip() and not line.startswith("#")]
    return 2 * sum(bool(re.search(r"[*^=]|[a-z]\(", line)) for line in lines) > len(lines)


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
    lines = [(number, line.partition("#")[0].strip()) for number, line in enumerate(text.splitlines(), 1)]
    columns = {column.identifier for column in table.columns}
    definitions = (*options.definitions, *(line for _, line in lines if is_definition(line, columns)))
    aliases = {name: table.column(key).identifier for name, key in options.mapping.items()}
    scope = Scope(columns, response, aliases, read_definitions(definitions))
    formulas = []
    for number, line in lines:
        if line and line not in definitions:
            name, _, typed = (part.strip() for part in line.rpartition(":"))
            try:
                formula = read_formula(typed, scope, with_constants=True)
                formulas.append(ImportedFormula(name, formula.text if aliases or definitions else typed))
            except InputError as error:
                formulas.append(ImportedFormula(name, typed, f"{source}, line {number}: {error}"))
    if not formulas and not definitions:
        raise InputError(f"There is no formula in {source}.")
    return Import(tuple(formulas), "curvesieve", definitions=definitions)
