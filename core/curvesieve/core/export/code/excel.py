"""A formula for a spreadsheet cell, with cells for steps only where one cell cannot hold it."""

from collections.abc import Mapping
from itertools import accumulate, count

from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import ARITHMETIC, Code, Spelling, calls
from curvesieve.core.export.code.statements import body_of
from curvesieve.core.export.sheets import column_letters
from curvesieve.core.formulas.tree import Node

MAX_LENGTH, MAX_NESTING = 8192, 64
_KEPT_DIGITS = 15

_SIGNS = ARITHMETIC | {"^": "^", "whole^": "^", "==": "=", "!=": "<>"}
_SAME = "exp ln log10 sqrt abs sign erf erfc sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh not"
# Excel's LOG is decimal. Its ROUND takes halves away from zero, as ours does. Its MOD fails on large quotients.
_FUNCTIONS = calls("", floor="INT", **{name: name.upper() for name in _SAME.split()}) | {
    **{name: f"{name.upper()}({{}},{{}})" for name in ("min", "max", "and", "or")},
    "log2": "LOG({},2)",
    "round": "ROUND({},0)",
    "if": "IF({},{},{})",
}


class Excel(Spelling):
    signs, functions = _SIGNS, _FUNCTIONS
    space, helper_prefix = "", None

    def __init__(self, decimal: str = ".") -> None:
        self._decimal = decimal

    def literal(self, digits: str, exponent: str) -> str:
        return super().literal(digits.removesuffix(".0"), exponent).upper()

    def needs_step(self, text: str, uses: int) -> bool:
        # Three parts of the longest kind still fit into one IF.
        if len(text) > (500 if uses > 1 else MAX_LENGTH // 3 - 30):
            return True
        deepest = MAX_NESTING - 12
        return text.count("(") > deepest and max(accumulate((c == "(") - (c == ")") for c in text)) > deepest

    def cells(
        self, root: Node, inputs: Mapping[str, str], first: int, row: str, guard: str = "{}"
    ) -> list[str]:
        """Formulas for one row from column `first` on: any steps, then the result within `guard`."""
        places = (f"{column_letters(index)}{row}" for index in count(first))
        body = body_of(root, self, inputs, places.__next__, is_lazy=False)
        texts, result = [statement.text for statement in body.statements], body.result
        if len(guard) + len(result) >= MAX_LENGTH:
            texts, result = [*texts, result], next(places)
        return [f"={text}" for text in (*texts, guard.replace("{}", result))]

    def guard(self, ranges: Mapping[str, tuple[float, float]]) -> str:
        """A form that gives #N/A if one of these cells is empty, holds text or is outside its range."""
        limits = [
            f"{cell}<{self.number(low)[0]},{cell}>{self.number(high)[0]}"
            for cell, (low, high) in ranges.items()
        ]
        return f"IF(OR(COUNT({','.join(ranges)})<{len(ranges)},{','.join(limits)}),NA(),{{}})"

    def code(self, handover: Handover, stem: str = "") -> Code:
        """Cells between tabs, to paste to the right of the inputs in row 2."""
        axes = handover.axes
        inputs = {axis.name: f"{column_letters(index)}2" for index, axis in enumerate(axes)}
        guard = self.guard({inputs[axis.name]: (axis.low, axis.high) for axis in axes})
        cells = self.cells(
            self.prepared(handover.formula.tree, handover.points), inputs, len(axes), "2", guard
        )
        first, last = (f"{column_letters(len(axes) + index)}2" for index in (0, len(cells) - 1))
        usage = f"Put the input{'s' * (len(axes) > 1)} in {', '.join(inputs.values())} and paste this into {first}."
        usage += f" It fills several cells, and the result is in {last}." * (len(cells) > 1)
        usage += (
            " Outside the range it gives #N/A. An Excel with translated function names needs the workbook."
        )
        notes = [usage, *handover.notes(inputs)]
        if handover.precision.digits > _KEPT_DIGITS:
            notes.insert(0, f"Excel keeps only {_KEPT_DIGITS} digits of a number, which is NOT enough here.")
        text = "\t".join(cells)
        return Code(
            text if self._decimal == "." else text.replace(",", ";").replace(".", self._decimal), tuple(notes)
        )
