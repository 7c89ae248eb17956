"""Python with NumPy, which takes arrays, and neither raises nor turns complex as plain floats do."""

import keyword
from collections.abc import Sequence

from curvesieve.core.export.code.language import ARITHMETIC, calls
from curvesieve.core.export.code.source_file import WIDTH, Entry, SourceLanguage
from curvesieve.core.export.code.statements import Body

_SIGNS = ARITHMETIC | {"^": "**", "whole^": "**", "and": "&", "or": "|"}
_FUNCTIONS = calls(
    "exp expm1 log10 log2 log1p sqrt cbrt abs sign floor sin cos tan sinh cosh tanh isnan",
    "np.",
    ln="log",
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
) | {
    "erf": 'np.vectorize(math.erf, "d")({})',
    "erfc": 'np.vectorize(math.erfc, "d")({})',
    "min": "np.minimum({}, {})",
    "max": "np.maximum({}, {})",
    "not": "np.logical_not({})",
    "if": "np.where({}, {}, {})",
}
_STATEMENTS = {"let": "{} = {}"}


class Python(SourceLanguage):
    signs, functions, statements = _SIGNS, _FUNCTIONS, _STATEMENTS
    nan, infinity, comment = "np.nan", "np.inf", "# {}"
    hides_nan = ("if", "^")
    minds_case = True
    usage = (
        "{0}({1}) takes numbers or arrays and raises ValueError outside the range; {0}_unchecked extrapolates."
        " {0}_check() gives True if the check values are reproduced."
    )
    reserved = " ".join([*keyword.kwlist, "float bool ValueError"])

    def assignment(self, target: str, text: str, depth: int = 1) -> str:
        # Only a line in brackets can be broken.
        return super().assignment(target, f"({text})" if len(target + text) + 7 > WIDTH else text, depth)

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        return [
            '@np.errstate(all="ignore")',
            f"def {name}({', '.join(parameters)}):",
            *self._as_arrays(parameters),
            *self.lines_of(body),
            self.assignment("result", body.result),
            "    return result if np.ndim(result) else float(result)",
        ]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        ranges = zip(entry.parameters, entry.lows, entry.highs, strict=True)
        guards = [
            line
            for name, low, high in ranges
            for line in (
                f"    if not np.all(({name} >= {low}) & ({name} <= {high})):",
                f'        raise ValueError("{name} must be from {low} to {high}")',
            )
        ]
        return [
            *["import math", ""] * any("math." in line for line in formula),
            *("import numpy as np", "", "", *formula, "", ""),
            f"def {entry.name}({', '.join(entry.parameters)}):",
            *(*self._as_arrays(entry.parameters), *guards, f"    return {entry.unchecked}", "", ""),
            *(
                f"def {entry.name}_check():",
                "    ok = True",
                *self.check_lines(entry),
                "    return bool(ok)",
                "",
                "",
            ),
            'if __name__ == "__main__":',
            f"    assert {entry.name}_check()",
            '    print("The check values are reproduced.")',
        ]

    def width_for(self, line: str) -> int:
        return len(line) if line.lstrip().startswith("raise ") else WIDTH

    def _as_arrays(self, parameters: Sequence[str]) -> list[str]:
        return [self.assignment(name, f"np.asarray({name}, float)") for name in parameters]
