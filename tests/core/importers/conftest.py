import numpy as np
import pytest

from curvesieve.core.formulas.formula import Scope, read_formula
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble


@pytest.fixture(scope="session")
def values_of():
    """Evaluates an imported formula from its text alone, as the rest of the program does."""

    def values(imported, table, response=""):
        assert not imported.error
        columns = {column.identifier: column.values for column in table.columns}
        formula = read_formula(imported.text, Scope(columns, response))
        with np.errstate(all="ignore"):
            return evaluate(assemble(formula.tree, formula.inputs), columns, table.rows)

    return values
