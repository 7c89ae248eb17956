"""C99, which also compiles as C++."""

from collections.abc import Sequence

from curvesieve.core.export.code.language import ARITHMETIC, calls
from curvesieve.core.export.code.source_file import Entry, SourceLanguage, declarations
from curvesieve.core.export.code.statements import Body

_SIGNS = ARITHMETIC | {"and": "&&", "or": "||"}
_FUNCTIONS = calls(
    "exp expm1 log10 log2 log1p sqrt cbrt floor erf erfc sin cos tan asin acos atan sinh cosh tanh asinh acosh"
    " atanh isnan",
    ln="log",
    abs="fabs",
) | {
    "^": "pow({}, {})",
    "whole^": "pow({}, {})",
    "min": "fmin({}, {})",
    "max": "fmax({}, {})",
    "not": "!({})",
    "if": "({} ? {} : {})",
}
_STATEMENTS = {
    "let": "{} = {};",
    "if": "if ({}) {{",
    "elif": "}} else if ({}) {{",
    "else": "}} else {{",
    "end": "}}",
}


class C(SourceLanguage):
    signs, functions, statements = _SIGNS, _FUNCTIONS, _STATEMENTS
    nan, infinity, comment = "NAN", "INFINITY", "/* {} */"
    minds_case = True
    usage = (
        "{0}({1}) gives NaN outside the range; {0}_unchecked extrapolates."
        " {0}_check() gives 1 if the check values are reproduced."
    )
    reserved = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
        char32_t class compl concept const const_cast consteval constexpr constinit continue co_await co_return
        co_yield decltype default delete do double dynamic_cast else enum explicit export extern false float for
        friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
        protected public register reinterpret_cast requires restrict return short signed sizeof static
        static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename
        typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq complex errno far
        linux near unix i386 NULL EOF HUGE HUGE_VAL HUGE_VALF HUGE_VALL DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS
        MAXFLOAT SNAN math_errhandling"""

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        return [
            "static " * is_helper + _heading(name, parameters),
            "{",
            *declarations("double {};", body.variables),
            *self.lines_of(body),
            f"    return {body.result};",
            "}",
        ]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        return [
            *("#include <math.h>", "", *helpers, *formula, ""),
            *(_heading(entry.name, entry.parameters), "{"),
            *(f"    return {entry.inside} ? {entry.unchecked} : NAN;", "}", ""),
            *(f"int {entry.name}_check(void)", "{", "    int ok = 1;"),
            *(*self.check_lines(entry), "    return ok;", "}"),
        ]


def _heading(name: str, parameters: Sequence[str]) -> str:
    return f"double {name}({', '.join(f'double {parameter}' for parameter in parameters)})"
