"""The languages that a formula can be exported in."""

from collections.abc import Callable
from pathlib import Path

from curvesieve.core.export.code.c import C
from curvesieve.core.export.code.excel import Excel
from curvesieve.core.export.code.fortran import Fortran
from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import Code
from curvesieve.core.export.code.latex import Latex
from curvesieve.core.export.code.matlab import Matlab
from curvesieve.core.export.code.python import Python
from curvesieve.core.export.code.source_file import SourceLanguage
from curvesieve.core.export.code.structured_text import StructuredText
from curvesieve.core.export.code.vba import Vba
from curvesieve.core.files import replacing, suffix_of

EXCEL = "Excel"
LANGUAGES: dict[str, tuple[str, Callable[[], SourceLanguage | Latex]]] = {
    "Python": (".py", Python),
    "MATLAB": (".m", Matlab),
    "C": (".c", C),
    "Fortran": (".f90", Fortran),
    "VBA": (".bas", Vba),
    "Structured Text": (".st", StructuredText),
    "LaTeX": (".tex", Latex),
}
"""The suffix and the writer of each. Excel's file is the workbook."""
CODE_SUFFIXES = {suffix: name for name, (suffix, _) in LANGUAGES.items()}


def formula_code(handover: Handover, language: str, decimal: str = ".") -> Code:
    """`language` is `EXCEL`, for which the user's decimal sign matters, or one of `LANGUAGES`."""
    return (Excel(decimal) if language == EXCEL else LANGUAGES[language][1]()).code(handover)


def write_code(path: str | Path, handover: Handover) -> Code:
    """In the language that the suffix names."""
    suffix = suffix_of(path, CODE_SUFFIXES)
    code = LANGUAGES[CODE_SUFFIXES[suffix]][1]().code(handover, Path(path).stem)
    with replacing(path) as file:
        # The VBA editor imports only files with the line ends of Windows.
        file.write(code.text.replace("\n", "\r\n" if suffix == ".bas" else "\n").encode())
    return code
