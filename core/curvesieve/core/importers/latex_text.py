"""LaTeX as our tokens."""

import re
from collections.abc import Container

from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import FormulaError
from curvesieve.core.importers.typeset import Typeset, greek_letter, is_function

_UPRIGHT = r"\\(?:math(?:rm|it|sf|bf|tt)|text(?:rm|it)?|operatorname|mbox)\s*+\{((?:[^{}\\]|\\[_ ,])*+)\}"
_LATEX = re.compile(
    rf"""(?P<space>\s++|[$~]|\\[,;:!\ ]|\\(?:q?quad|displaystyle|nonumber)|\\(?:label|tag)\{{[^{{}}]*+\}})
    |(?P<bar>\\left\s*+(?:\||\\vert)|\\right\s*+(?:\||\\vert))
    |(?P<size>\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\.?)
    |(?P<upright>{_UPRIGHT})
    |(?P<command>\\(?:begin|end)\{{cases\}}|\\[A-Za-z]++|\\[\\{{}}]|[&_])
    |(?P<letters>[A-Za-z]++)
    |(?P<number>[0-9]++(?:\\,[0-9]{{3}}(?![0-9]))*+(?:(?:\.|\{{,\}})[0-9]++(?:(?<=[0-9]{{3}})\\,[0-9]{{1,3}}+)*+)?+(?:[eE][-+]?[0-9]++(?![0-9.]*+[A-Za-z]))?+|\.[0-9]++)
    |(?P<other><=|>=|.)""",
    re.VERBOSE,
)
_SUBSCRIPT = re.compile(r"\s*+_\s*+(?:\{((?:[^{}]|\{[^{}]*+\})*+)\}|(\\[A-Za-z]++(?:\{[^{}]*+\})?|[^\W_]))")
_COMMANDS = {
    "cdot": "*", "times": "*", "ast": "*", "div": "/", "le": "<=", "leq": "<=", "ge": ">=", "geq": ">=",
    "lt": "<", "gt": ">", "ne": "!=", "neq": "!=", "approx": "=", "land": "and", "wedge": "and", "lor": "or",
    "vee": "or", "lnot": "not", "neg": "not", "sqrt": "√", "{": "{", "}": "}", "lvert": "⟨", "rvert": "⟩",
    "vert": "|", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "begin{cases}": "cases",
    "end{cases}": "esac", "\\": "row", "&": "&", "_": "_", "hat": "hat",
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "frac"),
}  # fmt: skip


def latex(text: str, known: Container[str]) -> list[Token]:
    """Letters that spell no column or function are single symbols, so `RT` is a product."""
    tokens: list[Token] = []
    position = 0
    while match := _LATEX.match(text, position):
        kind, word, (start, position) = match.lastgroup, match[0], match.span()
        if kind in ("letters", "upright") or (kind == "command" and word.removeprefix("\\") not in _COMMANDS):
            word = word.lstrip("\\") if kind != "upright" else _bare(word)
            index = None if word == "log" else _SUBSCRIPT.match(text, position)
            suffix = "_" + _bare(index[1] or index[2] or "") if index else ""
            position = index.end() if index else position
            symbols = [word + suffix]
            if kind == "letters" and not (word + suffix in known or word + "(" in known or is_function(word)):
                symbols = [*word[:-1], word[-1] + suffix]
            elif kind == "command" and not is_function(word):
                if not (letter := greek_letter(word)):
                    raise FormulaError(f"Unknown command '\\{word}'", start, position, "Write it out.")
                symbols = [letter + suffix] if letter + suffix in known else symbols
            elif kind == "upright" and word in ("if", "for", "when", "otherwise", "else", "e", ""):
                # These words only decorate the rows of `cases`.
                symbols = ["ℯ"] if word == "e" else []
            tokens += [Token("name", symbol, start, position) for symbol in symbols]
        elif kind == "command":
            tokens.append(Token(_COMMANDS[word.removeprefix("\\")], word, start, position))
        elif kind == "bar":
            tokens.append(Token("⟨" if word.startswith("\\left") else "⟩", word, start, position))
        elif word in ("{", "}", "(", ")", "+", "-", "^"):
            tokens.append(Token(word, word, start, position))
        elif kind in ("number", "other"):
            if re.fullmatch(r"[1-9][0-9]{0,2}\{,\}[0-9]{3}", word):
                advice = "Write it without the comma, or with a decimal point."
                raise FormulaError("A comma that may be decimal or group thousands", start, position, advice)
            try:
                found = tokenise(word.replace("{,}", ".").replace("\\,", ""), "[]{}|√")[:-1]
            except FormulaError:
                raise FormulaError(f"Unexpected {word!r}", start, position, "Remove it.") from None
            tokens += [token._replace(start=start, end=position) for token in found]
    tokens = [token for token in tokens if token.kind != "hat"]
    while tokens and tokens[-1].kind == ",":
        tokens.pop()
    return Typeset([*tokens, Token("end", "", len(text), len(text))], known, is_latex=True).all()


def _bare(markup: str) -> str:
    return re.sub(r"\\(?:math|text|operator|mbox)[a-z]*+|[\\{},]", "", markup).strip()
