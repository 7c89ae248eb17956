"""The languages that formulas come in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.parser import OUR_PRECEDENCE, Precedence
from curvesieve.core.formulas.tokens import tokenise
from curvesieve.core.importers import operators, program_text
from curvesieve.core.importers.latex_text import latex
from curvesieve.core.importers.trendlines import trendline
from curvesieve.core.importers.typeset import typeset

_CONSTANTS = {"pi": "pi", "π": "pi", "e": "e", "ℯ": "e"}
# To these tools `e` is a name like any other.
_PI_ONLY = {"pi": "pi", "π": "pi"}
_SYMPY = {"E": "e", "I": "sqrt(-1)", "nan": "(0/0)", "zoo": "(1/0)", "oo": "(1/0)"}


@dataclass(frozen=True, eq=False)
class Dialect:
    """How one tool spells formulas and what it means by them."""

    name: str
    title: str
    lex: program_text.Lexer = program_text.plain
    functions: operators.Meanings = field(default_factory=dict)
    """Those that we lack, or that mean something else to us."""
    precedence: Precedence = OUR_PRECEDENCE
    constants: Mapping[str, str] = field(default_factory=_CONSTANTS.copy)
    first_index: int = 0
    """The number of the first input in names such as `x1`."""
    is_fitted: bool = False
    """Every constant is written as a number, so every name is an input."""
    rounds_numbers: bool = False
    has_cells: bool = False
    caution: tuple[str, str] | None = None
    """A pattern, and a warning for text that holds it."""


def _search_tool(name: str, title: str, **details: object) -> Dialect:
    return replace(Dialect(name, title, constants=_PI_ONLY, is_fitted=True), **details)  # type: ignore[arg-type]


OURS = Dialect("curvesieve", "CurveSieve", lambda text, known: tokenise(text))

_PYSR = _search_tool(
    "pysr",
    "PySR",
    lex=program_text.pysr,
    functions=operators.PYSR,
    precedence=Precedence(signed_numbers=True),
)
_OLD_PYSR = replace(_PYSR, precedence=Precedence(signed_numbers=True, called=("^",)))
_PYTHON = Dialect(
    "python", "Python, numpy or SymPy", program_text.python, operators.PYTHON, Precedence(called=("%", "⌿"))
)
_EXCEL = Dialect(
    "excel",
    "Excel cell formula",
    program_text.excel,
    operators.EXCEL,
    Precedence(minus_first=True, powers_from_left=True, chains_comparisons=False),
    has_cells=True,
)
_FROM_LEFT = Precedence(powers_from_left=True, chains_comparisons=False)

_ALL = (
    OURS,
    _PYSR,
    replace(
        _PYSR, name="pysr-2022", title="PySR, 2022 to 2024 (clipped atanh)", functions=operators.PYSR_2022
    ),
    replace(_OLD_PYSR, name="pysr-2021", title="PySR, 2021 to mid 2022", functions=operators.PYSR_2021),
    replace(_OLD_PYSR, name="pysr-2020", title="PySR, until January 2021", functions=operators.PYSR_2020),
    replace(_PYSR, name="symbolicregression", title="SymbolicRegression.jl", first_index=1),
    replace(_PYTHON, name="aifeynman", title="AI Feynman", constants=_PI_ONLY | _SYMPY, is_fitted=True),
    _search_tool(
        "gplearn",
        "gplearn",
        lex=program_text.gplearn,
        functions=operators.GPLEARN,
        rounds_numbers=True,
        caution=(
            r"\bexp\(",
            "gplearn has no exp of its own. It was read as the plain exponential, with no cap.",
        ),
    ),
    _search_tool("operon", "Operon", first_index=1, rounds_numbers=True),
    _search_tool(
        "heuristiclab",
        "HeuristicLab",
        lex=program_text.heuristiclab,
        functions=operators.HEURISTICLAB,
        precedence=Precedence(minus_first=True, powers_from_left=True, called=("^",)),
        first_index=1,
    ),
    _search_tool("turingbot", "TuringBot", first_index=1, rounds_numbers=True),
    _search_tool("eureqa", "Eureqa", functions=operators.EUREQA, rounds_numbers=True),
    _search_tool("bingo", "Bingo", lex=typeset, functions=operators.BINGO),
    _PYTHON,
    Dialect("matlab", "MATLAB or Octave", program_text.matlab, operators.MATLAB, _FROM_LEFT, first_index=1),
    Dialect(
        "julia", "Julia", program_text.julia, operators.JULIA, Precedence(called=("%", "⌿")), first_index=1
    ),
    _EXCEL,
    replace(
        _EXCEL, name="excel-comma", title="Excel, with decimal commas", lex=program_text.excel_with_commas
    ),
    Dialect("trendline", "Excel trendline label", trendline, is_fitted=True, rounds_numbers=True),
    Dialect("vba", "VBA", functions=operators.VBA, precedence=_FROM_LEFT),
    Dialect("latex", "LaTeX, with natural log", latex, operators.ON_PAPER),
    Dialect("latex-log10", "LaTeX, with base-10 log", latex, operators.LOG_TO_BASE_10),
    Dialect("text", "Text as on paper", typeset, operators.ON_PAPER),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}
PROGRAMS = frozenset(("python", "matlab", "julia"))
"""The dialects whose text is a piece of program, not a list of formulas."""

_OTHER_NAMES = {"numpy": "python", "sympy": "python", "octave": "matlab", "tex": "latex", "unicode": "text"}
_OTHER_NAMES |= {"symbolicregressionjl": "symbolicregression", "srjl": "symbolicregression"}
_OTHER_NAMES |= {"plain": OURS.name, "exceltrendline": "trendline"}


def find_dialect(name: str) -> Dialect:
    """The dialect of this name, in any case and with any punctuation."""
    spellings = {_letters(known): known for known in DIALECTS} | _OTHER_NAMES
    if _letters(name) not in spellings:
        raise InputError(f"There is no dialect '{name}'. The dialects are: {', '.join(DIALECTS)}.")
    return DIALECTS[spellings[_letters(name)]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
