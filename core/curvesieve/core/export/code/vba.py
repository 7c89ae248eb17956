"""A VBA module, whose function also works in a cell."""

from collections.abc import Sequence

from curvesieve.core.errors import InputError
from curvesieve.core.export.code.language import ARITHMETIC, calls
from curvesieve.core.export.code.source_file import WIDTH, Entry, SourceLanguage, declarations
from curvesieve.core.export.code.statements import Body

MAX_PARAMETERS = 59
_MOST_CONTINUATIONS = 24

_SIGNS = ARITHMETIC | {"^": "^", "whole^": "^", "==": "=", "!=": "<>", "and": "And", "or": "Or"}
# IIf would work out both branches, and Round rounds halves to even, so neither is used.
_FUNCTIONS = calls(
    "", exp="Exp", ln="Log", sqrt="Sqr", abs="Abs", floor="Int", sin="Sin", cos="Cos", tan="Tan"
) | {
    "atan": "Atn({})",
    "sign": "CDbl(Sgn({}))",
    "not": "Not ({})",
}
_STATEMENTS = {
    "let": "{} = {}",
    "if": "If {} Then",
    "elif": "ElseIf {} Then",
    "else": "Else",
    "end": "End If",
}


class Vba(SourceLanguage):
    signs, functions, statements = _SIGNS, _FUNCTIONS, _STATEMENTS
    comment, continuation, is_ascii = "' {}", " _", True
    usage = (
        "{0}({1}) gives #N/A outside the range, and also works in a cell; {0}_unchecked extrapolates."
        " {0}_check() is True if the check values are reproduced."
    )
    reserved = """access addressof alias any append array as attribute base binary boolean byref byte byval call case
        cbool cbyte ccur cdate cdec cdecl cint circle clng clnglng clngptr close compare const csng cstr currency
        cvar cverr date debug decimal declare defbool defbyte defcur defdate defdbl defint deflng defobj defsng
        defstr defvar dim do doevents double each else elseif empty end endif enum eqv erase err error event exit
        explicit false fix for friend function get global gosub goto if imp implements in input inputb integer is
        lbound len lenb let lib like line local lock long longlong longptr loop lset me mod name new next nothing
        null object on open option optional output paramarray preserve print private property pset public put
        raiseevent random read redim rem resume return rset scale seek select set shared single spc static step stop
        string sub system tab text then time to true type typeof ubound unlock until variant wend while with
        withevents write xor"""

    def literal(self, digits: str, exponent: str) -> str:
        """Without the `#`, a whole number would be an Integer, and 200 * 200 would overflow."""
        digits = digits.removesuffix(".0")
        return f"{digits}E{int(exponent):+}" if exponent else digits + "#" * digits.isdigit()

    def width_for(self, line: str) -> int:
        return max(WIDTH, 2 * len(line) // _MOST_CONTINUATIONS + 50)

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        return [
            f"{'Private' if is_helper else 'Public'} {_heading(name, parameters)} As Double",
            *declarations("Dim {}", body.variables, "{} As Double"),
            *self.lines_of(body),
            self.assignment(name, body.result),
            "End Function",
        ]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        name = entry.name
        if len(entry.parameters) > MAX_PARAMETERS:
            raise InputError(f"A VBA function takes at most {MAX_PARAMETERS} inputs.")
        return [
            *("Option Explicit", "", *helpers, *formula, ""),
            *(f"Public {_heading(name, entry.parameters)} As Variant", f"    If {entry.inside} Then"),
            *(
                f"        {name} = {entry.unchecked}",
                "    Else",
                f"        {name} = CVErr(2042)",
                "    End If",
            ),
            *("End Function", "", f"Public Function {name}_check() As Boolean", "    Dim ok As Boolean"),
            *("    ok = True", *self.check_lines(entry), f"    {name}_check = ok", "End Function"),
        ]


def _heading(name: str, parameters: Sequence[str]) -> str:
    return f"Function {name}({', '.join(f'ByVal {parameter} As Double' for parameter in parameters)})"
