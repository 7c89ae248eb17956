"""Structured Text of IEC 61131-3, for controllers, with the standard's functions only."""

from collections.abc import Sequence

from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import ARITHMETIC, Code, calls
from curvesieve.core.export.code.source_file import Entry, SourceLanguage, declarations
from curvesieve.core.export.code.statements import Body

_SIGNS = ARITHMETIC | {"==": "=", "!=": "<>", "and": "AND", "or": "OR"}
# SEL would work out both branches, and a division by zero can halt a controller.
_SAME = ("exp", "ln", "sqrt", "abs", "sin", "cos", "tan", "asin", "acos", "atan")
_FUNCTIONS = calls("", log10="LOG", **{name: name.upper() for name in _SAME}) | {
    "^": "EXPT({}, {})",
    "whole^": "EXPT({}, {})",
    "min": "MIN({}, {})",
    "max": "MAX({}, {})",
    "not": "NOT ({})",
}
# Right whether the conversion rounds or cuts off. From 2^52 on, every number is whole.
_HELPERS = {
    "floor": """FUNCTION cs_floor : LREAL
VAR_INPUT
    a : LREAL;
END_VAR
VAR
    whole : LREAL;
END_VAR
    whole := a;
    IF ABS(a) < LREAL#4.6E15 THEN
        whole := LINT_TO_LREAL(LREAL_TO_LINT(a));
    END_IF;
    IF whole > a THEN
        whole := whole - LREAL#1.0;
    END_IF;
    cs_floor := whole;
END_FUNCTION"""
}
_STATEMENTS = {
    "let": "{} := {};",
    "if": "IF {} THEN",
    "elif": "ELSIF {} THEN",
    "else": "ELSE",
    "end": "END_IF;",
}


class StructuredText(SourceLanguage):
    signs, functions, statements, own_helpers = _SIGNS, _FUNCTIONS, _STATEMENTS, _HELPERS
    comment, is_ascii, checked = "(* {} *)", True, "{}_unchecked"
    usage = (
        "{0}({1}) holds each input within its range, and sets in_range to FALSE if it had to; {0}_unchecked"
        " extrapolates. {0}_check() is TRUE if the check values are reproduced. Run it once on the controller."
    )
    reserved = """abstract action add adr any array at bit bool by byte cal calc case char class concat configuration
        constant continue ctd ctu ctud date date_and_time delete dint div do dt dword else elsif en end_case end_for
        end_function end_if end_repeat end_type end_var end_while eno eq exit extends f_edge f_trig false final
        find for from function function_block ge gt if implements indexof ini insert int interface internal
        interval jmp ld ldate ldn ldt le left len limit lint lreal lt ltime ltod lword method mid mod move mul mux
        namespace ne non_retain null of on override params persistent pointer priority private program property
        protected public r r_edge r_trig read_only read_write real ref ref_to reference repeat replace resource ret
        retain return right rol ror rs s sel shl shr single sint sizeof sr st step stn string struct sub super task
        then this time time_of_day to tod tof ton tp transition true trunc type udint uint ulint union until using
        usint var var_input var_output wchar while with word wstring xor"""

    def code(self, handover: Handover, stem: str = "") -> Code:
        # All functions of a controller share one namespace, and it may get several formulas.
        self.helper_prefix = f"{self.function_name(handover, stem)}_"
        return super().code(handover, stem)

    def literal(self, digits: str, exponent: str) -> str:
        """Some compilers give a number without a type only 32 bits."""
        return f"LREAL#{super().literal(digits, exponent).upper()}"

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        return [
            f"FUNCTION {name} : LREAL",
            *_section("VAR_INPUT", parameters),
            *_section("VAR", body.variables),
            *self.lines_of(body),
            self.assignment(name, body.result),
            "END_FUNCTION",
        ]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        name, ranges = entry.name, zip(entry.lows, entry.parameters, entry.highs, strict=True)
        held = ", ".join(f"LIMIT({', '.join(limits)})" for limits in ranges)
        return [
            *(*helpers, *formula, "", f"FUNCTION {name} : LREAL", *_section("VAR_INPUT", entry.parameters)),
            *(*_section("VAR_OUTPUT", ["in_range"], "BOOL"), self.assignment("in_range", entry.inside)),
            *(self.assignment(name, f"{name}_unchecked({held})"), "END_FUNCTION", ""),
            *(f"FUNCTION {name}_check : BOOL", *_section("VAR", ["ok"], "BOOL"), "    ok := TRUE;"),
            *(*self.check_lines(entry), f"    {name}_check := ok;", "END_FUNCTION"),
        ]


def _section(word: str, names: Sequence[str], kind: str = "LREAL") -> list[str]:
    return [word, *declarations(f"{{}} : {kind};", names), "END_VAR"] if names else []
