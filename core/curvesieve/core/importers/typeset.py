"""Formulas as on paper, in LaTeX or plain characters, as our tokens.

Fractions, roots, bars and bare arguments get brackets, and products get their sign. The parser does the rest.
"""

import re
import unicodedata
from collections.abc import Container

from curvesieve.core.formulas.functions import ALIASES, FUNCTIONS
from curvesieve.core.formulas.parser import BESIDE, is_builtin
from curvesieve.core.formulas.tokens import NAME, Token, tokenise
from curvesieve.core.formulas.tree import FormulaError

MAX_DEPTH = 100

_PAIRS = {"(": ")", "[": "]", "{": "}", "|": "|", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_ENCLOSING = {"|": "abs", "⟨": "abs", "⌊": "floor", "⌈": "ceil"}
_STARTS = {*_PAIRS, "number", "name", "function", "frac", "√", "∛", "cases"}
_ENDS = {*_PAIRS.values(), "end", "esac", "row", "&"}


def typeset(text: str, known: Container[str]) -> list[Token]:
    """Text such as `3,2x² − 4√x + 2 ln x`."""
    calls = re.findall(rf"(?<!\w)((?>{NAME}))\(", text)
    functions = [FUNCTIONS.get(ALIASES.get(name, name)) for name in calls if name not in known]
    if all(function and function.arity == 1 for function in functions):
        # With no second argument anywhere a comma is decimal, unless it might group thousands.
        text = re.sub(r"(?<![\w.])(?![1-9][0-9]{0,2},[0-9]{3}(?![0-9]))([0-9]++),(?=[0-9])", r"\1.", text)
    return Typeset(tokenise(text, "[]{}|√∛"), known, is_latex=False).all()


def is_function(word: str) -> bool:
    """Whether the word names a function, which on paper may lack brackets."""
    return word == "lg" or (word.islower() and is_builtin(word))


def greek_letter(word: str) -> str:
    """The letter that a word such as `beta` spells, if any."""
    spelt = word.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'SMALL' if word.islower() else 'CAPITAL'} LETTER {spelt}")
    except (KeyError, UnicodeError):
        return ""


class Typeset:
    """Rewrites tokens; `all` gives the result."""

    def __init__(self, tokens: list[Token], known: Container[str], *, is_latex: bool) -> None:
        self.pending = [
            token._replace(kind="function")
            if token.kind == "name" and is_function(token.text) and token.text not in known
            else token
            for token in reversed(tokens)
        ]
        self.known = known
        self.is_latex = is_latex
        self.depth = 0
        self.last = tokens[0]

    @property
    def next(self) -> Token:
        return self.pending[-1]

    def take(self, kind: str = "") -> Token:
        if self.next.kind == "end" or (kind and self.next.kind != kind):
            raise self.error(
                f"'{kind}' is missing" if kind else "A value is missing", "Complete the formula."
            )
        self.last = self.pending.pop()
        return self.last

    def error(self, cause: str, advice: str) -> FormulaError:
        return FormulaError(cause, self.next.start, max(self.next.end, self.next.start + 1), advice)

    def sign(self, kind: str, text: str = "") -> Token:
        return Token(kind, text or kind, self.last.start, self.last.end)

    def enclosed(self, tokens: list[Token], function: str = "") -> list[Token]:
        return [*[self.sign("name", function)] * bool(function), self.sign("("), *tokens, self.sign(")")]

    def all(self) -> list[Token]:
        tokens = self.sequence()
        if self.next.kind != "end":
            raise self.error(f"Unexpected '{self.next.text}'", "Check the brackets.")
        return [*tokens, self.next]

    def sequence(self, closer: str = "") -> list[Token]:
        """Everything up to a closing bracket."""
        tokens: list[Token] = []
        while True:
            if self.next.kind in _STARTS:
                tokens += self.product(closer)
            if self.next.kind in _ENDS:
                return tokens
            tokens.append(self.take())

    def product(self, closer: str, *, is_argument: bool = False) -> list[Token]:
        """Factors side by side. A bare argument ends at the next function, as in `sin x cos x`."""
        tokens = self.factor()
        while (kind := self.next.kind) in _STARTS and kind != closer:
            if is_argument and kind == "function":
                break
            is_prose = kind == "number" or any(map(self.is_word, (self.last, self.next)))
            if kind == self.last.kind == "number" or (is_prose and not self.is_latex):
                raise self.error(f"An operator is missing before '{self.next.text}'", "Add one.")
            tokens += [self.sign(BESIDE), *self.factor()]
        return tokens

    def is_word(self, token: Token) -> bool:
        """Whether this is more likely prose than a symbol."""
        return (
            token.kind == "name"
            and len(token.text) > 2
            and token.text.isalpha()
            and token.text not in self.known
        )

    def factor(self) -> list[Token]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(f"The formula is nested more than {MAX_DEPTH} deep", "Simplify it.")
        tokens = self.atom()
        while self.next.kind == "^":
            tokens += [self.next, *self.exponent()]
        self.depth -= 1
        return tokens

    def exponent(self) -> list[Token]:
        caret = self.take("^")
        signs = [self.take()] if self.next.kind in ("-", "+") else []
        tokens = signs + self.group()
        is_bare = caret.text in ("^", "**") and self.last.kind == "number" and not self.is_latex
        if is_bare and self.next.kind in _STARTS - {"|"} and self.next.start == self.last.end:
            raise self.error("It is unclear where the exponent ends", "Put it in brackets.")
        return tokens

    def group(self) -> list[Token]:
        """One argument of a command or one exponent."""
        self.depth += 1
        if self.next.kind not in _STARTS or self.depth > MAX_DEPTH:
            raise self.error("A value is missing" if self.depth <= MAX_DEPTH else "Too deep a nest", "")
        tokens = self.atom()
        self.depth -= 1
        return tokens

    def atom(self) -> list[Token]:
        token = self.take()
        if token.kind in _PAIRS:
            inside = self.sequence(_PAIRS[token.kind])
            self.take(_PAIRS[token.kind])
            # Braces only group, and would hide the name in a left side such as `\hat{y}`.
            return (
                inside
                if token.kind == "{" and len(inside) == 1
                else self.enclosed(inside, _ENCLOSING.get(token.kind, ""))
            )
        if token.kind == "frac":
            if self.next.kind == "number" and re.fullmatch("[0-9]{2}", self.next.text):
                digits = self.take()
                self.pending += [digits._replace(text=digit) for digit in reversed(digits.text)]
            return self.enclosed([*self.group(), self.sign("/"), *self.group()])
        if token.kind in ("√", "∛"):
            return self.root(token)
        if token.kind == "function":
            return self.function(token)
        if token.kind == "cases":
            return self.cases()
        if token.kind == "name" and self.next.kind == "(" and self.is_called(token.text):
            return [token, *self.group()]
        return [token]

    def is_called(self, name: str) -> bool:
        """Whether a name before a bracket is a function. Taking one for a factor would misread it silently."""
        kinds = [token.kind for token in self.pending[-2:-40:-1]]
        count = next((i for i, kind in enumerate(kinds) if kind not in ("name", ",")), 0)
        if name + "(" in self.known or kinds[count : count + 2] == [")", "="]:
            return True
        if name in self.known or name in ("x", "π", "pi"):
            return False
        stem = name.partition("_")[0]
        is_symbol = self.is_latex and (len(stem) == 1 or greek_letter(stem))
        return not is_symbol or kinds[count : count + 1] == [")"]

    def root(self, token: Token) -> list[Token]:
        degree = self.group() if self.is_latex and self.next.kind == "[" else []
        is_cubic = token.kind == "∛" or [part.text for part in degree[1:-1]] == ["3"]
        radicand = self.group()
        if is_cubic or not degree:
            return self.enclosed(radicand, "cbrt" if is_cubic else "sqrt")
        inverse = self.enclosed([self.sign("number", "1"), self.sign("/"), *degree])
        return self.enclosed([*radicand, self.sign("^"), *inverse])

    def function(self, token: Token) -> list[Token]:
        """A function with its base, its power and its argument, which may lack brackets."""
        name, base, power = token.text, [], []
        if self.next.kind == "_":
            self.take()
            base = self.group()
            if base[0].text in ("10", "2", "e"):
                name, base = "ln" if base[0].text == "e" else "log" + base[0].text, []
        if self.next.kind == "^":
            power = [self.next, *self.exponent()]
            if "".join(part.text for part in power[1:]).strip("()") == "-1":
                name, power = "arc" + name, []
        if self.next.kind not in _STARTS:
            raise self.error(f"The argument of '{name}' is missing", f"Write {name}(...).")
        is_bare = self.next.kind not in ("(", "[", "{")
        argument = self.enclosed(self.product("|", is_argument=True)) if is_bare else self.group()
        if len(argument) == 1:
            argument = self.enclosed(argument)
        argument = _without_double_brackets(argument)
        tokens = [token._replace(kind="name", text="ln" if base else name), *argument]
        if base:
            tokens = self.enclosed([*tokens, self.sign("/"), *self.enclosed(base, "ln")])
        return self.enclosed(tokens + power) if power else tokens

    def cases(self) -> list[Token]:
        """Rows of `value & condition` as nested `if`. Where no condition holds the value is undefined."""
        tokens: list[Token] = []
        opened = 0
        otherwise = [self.sign("number", "0"), self.sign("/"), self.sign("number", "0")]
        while self.next.kind != "esac":
            value = _without_comma(self.sequence())
            self.take("&")
            if condition := _without_comma(self.sequence()):
                tokens += [self.sign("name", "if"), self.sign("("), *condition, self.sign(",")]
                tokens += [*value, self.sign(",")]
                opened += 1
            else:
                otherwise = value
            if self.next.kind != "esac":
                self.take("row")
        self.take("esac")
        return self.enclosed([*tokens, *otherwise, *[self.sign(")")] * opened])


def _without_comma(tokens: list[Token]) -> list[Token]:
    return tokens[:-1] if tokens and tokens[-1].kind == "," else tokens


def _without_double_brackets(tokens: list[Token]) -> list[Token]:
    r"""`\max{\left(a, b\right)}` has one pair too many for a list of arguments."""
    depth = 0
    for token in tokens[1:-2]:
        depth += (token.kind == "(") - (token.kind == ")")
        if depth == 0:
            return tokens
    return tokens[1:-1] if depth else tokens
