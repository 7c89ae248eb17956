"""Conditions that pick rows of a table, such as `AH >= 97` or `catalyst = "A"`."""

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.formula import Scope, bind
from curvesieve.core.formulas.functions import COMPARISONS, LOGIC
from curvesieve.core.formulas.parser import parse
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, Number, Text, call, fold, walk
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.tables.dates import parse_date
from curvesieve.core.tables.table import Column, Table


def rows_where(table: Table, condition: str) -> Bools:
    """Which rows meet the condition. A row where it cannot be decided, for a missing value, does not."""
    tree = parse(condition)
    if not isinstance(tree, Call) or tree.function not in LOGIC:
        raise InputError(f"'{condition}' is no condition. Compare two things, as in 'load > 50'.")
    matches: dict[str, Floats] = {}

    def replace_text(node: Node, arguments: list[Node]) -> Node:
        if not isinstance(node, Call):
            return node
        texts = [a for a in arguments if isinstance(a, Text)]
        columns = [c for a in arguments if isinstance(a, Name) and (c := table.find(a.name))]
        if node.function in COMPARISONS and texts and columns:
            if columns[0].kind == "datetime":
                arguments = [Number(parse_date(a.text)) if isinstance(a, Text) else a for a in arguments]
            elif columns[0].kind == "text" and node.function in ("==", "!="):
                matches[key := f"#{len(matches)}"] = _equal(columns[0], texts[0])
                return call(node.function, Name(key), 1)
        return Call(node.function, tuple(arguments))

    tree = fold(tree, replace_text)
    formula = bind(tree, Scope([*(column.identifier for column in table.columns), *matches]))
    for node in walk(tree):
        if isinstance(node, Text):
            advice = 'Quotes are for text and date columns, as in catalyst = "A" or day > "2024-03-01".'
            raise FormulaError("Unexpected quotes", node.position, node.position + len(node.text) + 2, advice)
    values = {
        name: matches[name] if name in matches else table.column(name).numbers() for name in formula.inputs
    }
    return evaluate(assemble(formula.tree, formula.inputs), values, table.rows) > 0


def equality(identifier: str, value: str | float) -> str:
    """The condition that picks the rows with this value."""
    return f"{identifier} = {to_text(Text(value) if isinstance(value, str) else Number(value))}"


def _equal(column: Column, text: Text) -> Floats:
    """1 or 0, and NaN for an empty cell unless that is what was asked for."""
    return np.where(column.values == text.text, 1.0, np.where(column.values == "", np.nan, 0.0))
