"""Expressions from programs and spreadsheets as our tokens.

Spellings are replaced by ours of the same length where possible, so that errors point into the original.
"""

import re
from collections.abc import Callable, Container
from itertools import pairwise

from curvesieve.core.formulas.parser import COEFFICIENT, is_builtin
from curvesieve.core.formulas.tokens import NAME, Token, tokenise
from curvesieve.core.formulas.tree import FormulaError

Lexer = Callable[[str, Container[str]], list[Token]]
"""Takes a formula and the known names: those of columns, and those of defined functions with a `(`."""

_WORD = rf"(?<![\w.])(?>{NAME})"
_CONSTANT = re.compile(r"\b(?:np|numpy|math|sympy|sp|torch|jnp)\.(pi|e|E)\b")
_PREFIXES = re.compile(rf"{_WORD}\.(?:(?>{NAME})\.)*(?=[^\W\d])")
_KEYED = re.compile(rf"""{_WORD}\[\s*("[^"\[]*+"|'[^'\[]*+')\s*\](?:\.values|\.to_numpy\(\))?""")
_INDEXED = re.compile(rf"({_WORD})\[\s*+(?:(?::|\.\.\.)\s*+,\s*+)?([0-9]++)\s*+(?:,\s*+:\s*+)?\]")
_CALLED_INDEX = re.compile(rf"({_WORD})\(\s*+(:\s*+,\s*+)?([0-9]++)\s*+\)")
_ELEMENTWISE = re.compile(r"\.(?=[*/^])")
_BROADCAST = re.compile(r"@\.|\.(?=[-+*/^<>%])(?<![0-9]\.)|\.(?=[*/^])")
_RAW_NAME = re.compile(r"(?<=[(,]) ?([^\W\d][\w.°%]*+(?: (?:[\w.°%]++|\([^()]*+\)|\[[^\[\]]*+\]))++)(?=[,)])")
_TABLE_COLUMN = re.compile(r"(?<!\w)\w*+\[@(?:\[([^\[\]]*+)\]|([^\[\]]*+))\]")
_SHEET = re.compile(r"(?<![\w.])(?:'[^']*+'|[\w.]++)!|_xlfn\.")
_CELL = re.compile(r"\$?\b([A-Za-z]{1,3})(\$?)([0-9]++)\b")
_DECIMAL_COMMA = re.compile(r"(?<![\w$.])([0-9]++),(?=[0-9])")


def _respell(pattern: re.Pattern[str], spelling: Callable[[re.Match[str]], str], text: str) -> str:
    return pattern.sub(lambda match: spelling(match).ljust(len(match[0])), text)


def _refuse(pattern: str, text: str, cause: str, advice: str) -> None:
    if match := re.search(pattern, text):
        raise FormulaError(cause, *match.span(), advice)


def _tokens(text: str, signs: str = "") -> list[Token]:
    """Tokens in which quoted text is a name."""
    tokens = tokenise(text, signs)
    if '"' in text or "'" in text:
        return [token._replace(kind="name") if token.kind == "text" else token for token in tokens]
    return tokens


def _logic_as_functions(tokens: list[Token]) -> list[Token]:
    return [
        token._replace(kind="name") if token.kind in ("and", "or", "not") and following.kind == "(" else token
        for token, following in pairwise(tokens)
    ] + tokens[-1:]


def _logic_as_signs(tokens: list[Token]) -> list[Token]:
    kinds = {"&": "and", "|": "or", "~": "not", "!": "not"}
    return [token._replace(kind=kinds[token.kind]) if token.kind in kinds else token for token in tokens]


def _plain_names(text: str) -> str:
    """`np.exp`, `df.t`, `df["t"]` and `X[:, 0]` become `exp`, `t`, `"t"` and `X0`."""
    if "[" in text:
        text = _respell(_KEYED, lambda match: match[1], text)
        text = _respell(_INDEXED, lambda match: match[1] + match[2], text)
    return _respell(_PREFIXES, lambda _: "", text)


def plain(text: str, known: Container[str]) -> list[Token]:
    """Text that is spelt like ours."""
    return _tokens(text)


def pysr(text: str, known: Container[str]) -> list[Token]:
    if "#" in text:
        advice = "The file does not say how its parts combine, so write the whole formula."
        _refuse(r"#[0-9]", text, "A template expression", advice)
    return _tokens(text)


def gplearn(text: str, known: Container[str]) -> list[Token]:
    """Feature names are printed raw, with their spaces and units."""
    return _tokens(_RAW_NAME.sub(r'"\1"', text))


def heuristiclab(text: str, known: Container[str]) -> list[Token]:
    return _logic_as_functions(_tokens(text.replace("{", "(").replace("}", ")")))


def python(text: str, known: Container[str]) -> list[Token]:
    _refuse(r"\belse\b", text, "A conditional expression", "Write where(condition, a, b).")
    text = _respell(_CONSTANT, lambda match: "π" if match[1] == "pi" else "ℯ", text)
    return _logic_as_signs(_tokens(_plain_names(text).replace("//", "⌿ "), "%⌿&|~"))


def matlab(text: str, known: Container[str]) -> list[Token]:
    def element(match: re.Match[str]) -> str:
        # Only one-letter names and `beta` are taken for vectors; `g(1)` might still be a function.
        is_vector = match[2] or len(match[1]) == 1 or match[1] in ("beta", "theta", "par", "params", "coef")
        return match[1] + match[3] if is_vector and not is_builtin(match[1]) else match[0]

    text = _respell(_CALLED_INDEX, element, _ELEMENTWISE.sub(" ", text))
    return _logic_as_signs(_tokens(_plain_names(text).replace("~=", "!="), "&|~"))


def julia(text: str, known: Container[str]) -> list[Token]:
    _refuse(r"\?", text, "A conditional expression", "Write ifelse(condition, a, b).")
    text = re.sub(r"(?<![\w.])([0-9]++\.?+[0-9]*+)f(?=[-+]?[0-9])", r"\1e", text).replace(".(", " (")
    text = _respell(_BROADCAST, lambda _: "", text)
    tokens = _logic_as_signs(_tokens(_plain_names(text).replace("÷", "⌿"), "%⌿&|!"))
    joined = tokens[:1]
    for before, token in pairwise(tokens):
        if before.end == token.start and (before.kind, token.kind) in _COEFFICIENTS:
            joined.append(token._replace(kind=COEFFICIENT))
        joined.append(token)
    return joined


_COEFFICIENTS = {("number", "name"), ("number", "("), (")", "name")}


def excel(text: str, known: Container[str]) -> list[Token]:
    """A cell formula with decimal points, and commas or semicolons between arguments."""
    if ";" in text:
        _refuse(r",[0-9]", text, "A decimal comma", "Choose the dialect excel-comma.")
    text = _respell(_TABLE_COLUMN, lambda match: f'"{match[1] or match[2] or ""}"', text)
    text = _respell(_SHEET, lambda _: "", text)
    # A cell in a fixed row is a constant, so `$B$1` becomes `B_1`, which is not taken for a column.
    text = _respell(_CELL, lambda match: match[1] + "_" * len(match[2]) + match[3], text)
    _refuse(r"[0-9] *+: *+[A-Za-z]", text, "A range of cells", "A formula can use only its own row.")
    text = re.sub(r"(?i)\bpi\(\)", "π   ", text)
    text = re.sub(r"(?<![\w.])([0-9]++\.?+[0-9]*+)%", r"\1e-2", text)
    return _logic_as_functions(_tokens(text.replace(";", ",")))


def excel_with_commas(text: str, known: Container[str]) -> list[Token]:
    """A cell formula with decimal commas, and semicolons between arguments."""
    _refuse(r"[0-9]\.[0-9]", text, "A decimal point", "Choose the dialect excel.")
    text = _DECIMAL_COMMA.sub(r"\1.", text)
    _refuse(",", text, "Unexpected ','", "Separate arguments with semicolons.")
    return excel(text, known)
