"""A Fortran 2008 module."""

from collections.abc import Sequence

from curvesieve.core.export.code.language import ARITHMETIC, calls
from curvesieve.core.export.code.source_file import Entry, SourceLanguage, declarations
from curvesieve.core.export.code.statements import Body

_SIGNS = ARITHMETIC | {"^": "**", "whole^": "**", "!=": "/=", "and": ".and.", "or": ".or."}
_FUNCTIONS = calls(
    "exp log10 sqrt abs erf erfc sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh",
    ln="log",
    isnan="ieee_is_nan",
) | {"min": "min({}, {})", "max": "max({}, {})", "not": ".not. ({})"}
# Fortran's own floor gives an integer, which overflows and makes a division an integer one.
_HELPERS = {
    "floor": """elemental function cs_floor(a) result(result)
    double precision, intent(in) :: a
    double precision :: result
    result = aint(a)
    if (result > a) result = result - 1d0
end function"""
}
_STATEMENTS = {
    "let": "{} = {}",
    "if": "if ({}) then",
    "elif": "else if ({}) then",
    "else": "else",
    "end": "end if",
}


class Fortran(SourceLanguage):
    signs, functions, statements, own_helpers = _SIGNS, _FUNCTIONS, _STATEMENTS, _HELPERS
    nan, infinity = "ieee_value(1d0, ieee_quiet_nan)", "ieee_value(1d0, ieee_positive_inf)"
    comment, continuation = "! {}", " &"
    usage = (
        "Use the module {0}_module. {0}({1}) gives NaN outside the range; {0}_unchecked extrapolates."
        " {0}_check() is true if the check values are reproduced."
    )
    reserved = "if then else end function"

    def literal(self, digits: str, exponent: str) -> str:
        """Without the `d`, a number would have only 32 bits."""
        return f"{digits.removesuffix('.0')}d{exponent or 0}"

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        return [
            *_heading(name, parameters, body.variables),
            *self.lines_of(body),
            self.assignment("result", body.result),
            "end function",
        ]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        name = entry.name
        return [
            *(
                f"module {name}_module",
                "    use, intrinsic :: ieee_arithmetic",
                "    implicit none",
                "    private",
            ),
            *(
                f"    public :: {name}, {name}_unchecked, {name}_check",
                "contains",
                "",
                *helpers,
                *formula,
                "",
            ),
            *(*_heading(name, entry.parameters, []), f"    if ({entry.inside}) then"),
            *(
                f"        result = {entry.unchecked}",
                "    else",
                f"        result = {self.nan}",
                "    end if",
            ),
            *(
                "end function",
                "",
                f"function {name}_check() result(ok)",
                "    logical :: ok",
                "    ok = .true.",
            ),
            *(*self.check_lines(entry), "end function", "", "end module"),
        ]


def _heading(name: str, parameters: Sequence[str], variables: Sequence[str]) -> list[str]:
    return [
        f"elemental function {name}({', '.join(parameters)}) result(result)",
        *declarations("double precision, intent(in) :: {}", parameters),
        *declarations("double precision :: {}", ["result", *variables]),
    ]
