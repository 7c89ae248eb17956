"""MATLAB and Octave. Everything works on arrays, and what would be complex is NaN."""

import re
from collections.abc import Sequence

from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import ARITHMETIC, calls
from curvesieve.core.export.code.source_file import Entry, SourceLanguage
from curvesieve.core.export.code.statements import Body

_SIGNS = ARITHMETIC | {"*": ".*", "/": "./", "whole^": ".^", "!=": "~=", "and": "&", "or": "|"}
_DOMAINS = {
    **dict.fromkeys(("ln", "log10", "log2", "sqrt"), "0, Inf"),
    **dict.fromkeys(("asin", "acos", "atanh"), "-1, 1"),
    "log1p": "-1, Inf",
    "acosh": "1, Inf",
}
_FUNCTIONS = (
    calls("exp expm1 abs sign floor erf erfc sin cos tan atan sinh cosh tanh asinh isnan")
    | {name: f"{name.replace('ln', 'log')}(cs_within({{}}, {ends}))" for name, ends in _DOMAINS.items()}
    | {
        "^": "cs_power({}, {})",
        "cbrt": "nthroot({}, 3)",
        "min": "min({}, {})",
        "max": "max({}, {})",
        "not": "~({})",
        "if": "cs_choose({}, {}, {})",
    }
)
_HELPERS = {
    "within": """function a = cs_within(a, low, high)
    a(a < low | a > high) = NaN;
end""",
    "choose": """function result = cs_choose(condition, a, b)
    shape = ones(size(condition + a + b));
    condition = condition & shape;
    a = a .* shape;
    result = b .* shape;
    result(condition) = a(condition);
end""",
    "power": """function result = cs_power(a, b)
    factor = cs_choose(b == floor(b), 1 - 2 * (mod(b, 2) == 1), cs_choose(isinf(a), 1, NaN));
    result = abs(a) .^ b .* cs_choose(a < 0, factor, 1);
end""",
}
_STATEMENTS = {"let": "{} = {};"}
_KEYWORDS = """break case catch classdef continue do else elseif end end_try_catch end_unwind_protect endfor
    endfunction endif endswitch endwhile for function global if otherwise parfor persistent return spmd switch try
    until unwind_protect unwind_protect_cleanup while arguments"""


class Matlab(SourceLanguage):
    signs, functions, statements, own_helpers = _SIGNS, _FUNCTIONS, _STATEMENTS, _HELPERS
    nan, infinity, comment, continuation = "NaN", "Inf", "% {}", " ..."
    minds_case = True
    usage = (
        "Keep this file as {0}.m. {0}({1}) takes numbers or arrays and raises an error outside the range."
        " {0}() gives true if the check values are reproduced."
    )
    reserved = f"{_KEYWORDS} all error nargin true double ones zeros size mod isinf varargin varargout"

    def function_name(self, handover: Handover, stem: str) -> str:
        """MATLAB calls a function by the name of its file, if that is a name it can call."""
        is_usable = re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,49}", stem) and stem not in self.reserved_words()
        return stem if is_usable else super().function_name(handover, stem)

    def literal(self, digits: str, exponent: str) -> str:
        return super().literal(digits.removesuffix(".0"), exponent)

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        heading = f"function result = {name}({', '.join(parameters)})"
        return [heading, *self.lines_of(body), self.assignment("result", body.result), "end"]

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        return [
            f"function result = {entry.name}({', '.join(entry.parameters)})",
            *("    if nargin == 0", f"        result = {entry.name}_check();", "        return", "    end"),
            # With whole-number types, MATLAB would round every step.
            *(self.assignment(name, f"double({name})") for name in entry.parameters),
            *(self.assignment("inside", entry.inside), "    if ~all(inside(:))"),
            *("        error('CurveSieve:range', 'An input is outside its range.');", "    end"),
            *(self.assignment("result", f"{entry.unchecked} + zeros(size(inside))"), "end", "", *formula, ""),
            *(
                *helpers,
                f"function ok = {entry.name}_check()",
                "    ok = true;",
                *self.check_lines(entry),
                "end",
            ),
        ]
