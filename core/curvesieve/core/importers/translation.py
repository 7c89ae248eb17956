"""One formula in a dialect becomes text in our syntax, with its names still open."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import defined_name, read_definitions
from curvesieve.core.formulas.formula import RESPONSE_SPELLINGS, Scope, equals_sign, equation_tree
from curvesieve.core.formulas.parser import BESIDE, PROTECTED, UnknownFunction, builtin_call, is_builtin
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tokens import Token, check_length
from curvesieve.core.formulas.tree import FormulaError, Node, Number
from curvesieve.core.importers.dialects import OURS, PROGRAMS, Dialect
from curvesieve.core.importers.listing import Entry
from curvesieve.core.importers.operators import SEVERAL, builder
from curvesieve.core.importers.scripts import CONTROL
from curvesieve.core.progress import Progress
from curvesieve.core.tables.table import Table

_MARK = "\0"


class Translation(NamedTuple):
    """Text is kept instead of a tree, because it is small and costs the garbage collector nothing."""

    marked: str = ""
    """Our syntax, with a mark before and after each name."""
    error: str = ""
    unknown_functions: tuple[tuple[str, int], ...] = ()
    left: str = ""
    """The name on the left side, unless it stands for the response."""
    is_as_typed: bool = False

    @property
    def names(self) -> list[str]:
        return self.marked.split(_MARK)[1::2]

    @property
    def as_named(self) -> str:
        return self.marked.replace(_MARK, "")

    def text(self, meanings: Mapping[str, str]) -> str:
        """The formula with each name replaced."""
        parts = self.marked.split(_MARK)
        parts[1::2] = [meanings[name] for name in parts[1::2]]
        return "".join(parts)


class Translator:
    """Translates for one table, response, mapping and set of definitions. It contains the names it knows."""

    def __init__(
        self, table: Table, response: str, mapping: Mapping[str, str], definitions: Sequence[str]
    ) -> None:
        self.mapping = {name: table.column(key).identifier for name, key in mapping.items()}
        self.scope = Scope({column.identifier for column in table.columns}, response, self.mapping)
        self._defined = {defined_name(text) for text in definitions}
        self._call_defined = read_definitions(definitions)
        spellings = {
            (s, c.identifier) for c in table.columns for s in (c.header, c.label, c.name, c.identifier)
        }
        pairs = {(_loosely(spelling), identifier) for spelling, identifier in spellings if spelling}
        counts = Counter(spelling for spelling, _ in pairs)
        self._loose = {spelling: identifier for spelling, identifier in pairs if counts[spelling] == 1}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (
            name[:-1] in self._defined if name[-1:] == "(" else bool(self.column(name))
        )

    def column(self, name: str, *, exactly: bool = False) -> str:
        """The column that a name is mapped to or spells, or nothing. `x₁` and `x_1` spell `x1`."""
        if name in self.mapping or name in self.scope.columns:
            return self.mapping.get(name, name)
        return "" if exactly or name == "ℯ" else self._loose.get(_loosely(name), "")

    def translate_all(
        self,
        entries: Sequence[Entry],
        dialect: Dialect,
        progress: Progress,
        earlier: tuple[Dialect, list[Translation]] | None = None,
    ) -> list[Translation]:
        """Translate each entry, reusing what an `earlier` dialect must have read in the same way."""
        done, affected = [], re.compile("")
        if earlier and (dialect.lex, dialect.precedence) == (earlier[0].lex, earlier[0].precedence):
            differing = {name for (name, _), _ in dialect.functions.items() ^ earlier[0].functions.items()}
            done, affected = (
                earlier[1],
                re.compile("|".join(map(re.escape, differing)) or "$^", re.IGNORECASE),
            )
        translations = []
        for index, entry in enumerate(entries):
            if index % 100 == 0 or len(entry.text) > 1000:
                progress.report(index / len(entries), "Reading formulas")
            is_done = done and not affected.search(entry.text)
            translations.append(done[index] if is_done else self.translate(entry.text, dialect))
        return translations

    def translate(self, text: str, dialect: Dialect) -> Translation:
        if dialect.name in PROGRAMS and CONTROL.match(text):
            return Translation(
                error="Branches and loops are not read. Write one expression, with if(condition, a, b)."
            )
        unknown: list[tuple[Token, int, UnknownFunction]] = []
        try:
            check_length(text)
            tokens, left = dialect.lex(text, self), ""
            if dialect is not OURS and "=" in text:
                tokens, left = self._without_label(tokens)
            tree = self.tree(tokens, dialect, unknown)
        except InputError as error:
            if not unknown:
                return Translation(error=str(error))
        if unknown:
            wanted = {
                token.text: count for token, count, _ in unknown if not self.column(token.text, exactly=True)
            }
            return Translation(
                error=_unknown_message(unknown, dialect), unknown_functions=tuple(wanted.items())
            )
        rewritten = self._defined or self.mapping
        is_as_typed = dialect is OURS and not (rewritten and any(map(self._is_rewritten, tokens)))
        return Translation(to_text(tree, f"{_MARK}{{}}{_MARK}".format), left=left, is_as_typed=is_as_typed)

    def tree(
        self, tokens: list[Token], dialect: Dialect, unknown: list[tuple[Token, int, UnknownFunction]]
    ) -> Node:
        """Parse tokens. Unknown functions are added to `unknown`, so that all can be named at once."""

        def build(token: Token, arguments: Sequence[Node]) -> Node:
            if token.text in self._defined:
                return self._call_defined(token, arguments)
            name, count = token.text.lower(), len(arguments)
            if meaning := functions.get((name, count)) or (count > 1 and functions.get((name, SEVERAL))):
                return builder(meaning)(arguments)
            try:
                if name in PROTECTED and dialect.is_fitted:
                    raise UnknownFunction(token, "")
                return builtin_call(token, arguments)
            except UnknownFunction as error:
                unknown.append((token, count, error.with_traceback(None)))
                return Number(0.0)

        functions, scope = dialect.functions, self.scope
        return equation_tree(
            tokens, Scope(scope.columns, scope.response, scope.aliases, build), dialect.precedence
        )

    def _is_rewritten(self, token: Token) -> bool:
        return token.text in self._defined or token.text in self.mapping

    def _without_label(self, tokens: list[Token]) -> tuple[list[Token], str]:
        """Other tools call the result what they like, as in `rate = ...` or `model(t) = ...`."""
        split = equals_sign(tokens)
        head = [token for token in tokens[: max(split, 0)] if token.kind != BESIDE]
        if (
            not head
            or head[0].kind != "name"
            or any(token.kind not in ("name", "(", ",", ")") for token in head)
        ):
            return tokens, ""
        name = "".join(token.text for token in head).partition("(")[0]
        if head[-1].kind == ")" and (
            is_builtin(name) or any(self._is_response(token.text) for token in head[1:])
        ):
            return tokens, ""
        if self._is_response(name):
            return tokens[split + 1 :], ""
        if column := self.column(name):
            advice = f"Choose '{column}' as the response, or remove the left side."
            raise FormulaError(
                f"The formula is for '{column}', not '{self.scope.response}',", 0, head[-1].end, advice
            )
        return tokens[split + 1 :], name

    def _is_response(self, name: str) -> bool:
        return name in RESPONSE_SPELLINGS or self.column(name) == self.scope.response


def _loosely(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name))


def _unknown_message(unknown: list[tuple[Token, int, UnknownFunction]], dialect: Dialect) -> str:
    token, count, error = unknown[0]
    if dialect is not OURS:
        error = UnknownFunction(token, f"Define it as {signature(token.text, count)} = ...")
    others = [
        f"'{name}'" for name in dict.fromkeys(other.text for other, _, _ in unknown) if name != token.text
    ]
    return f"{error} Also unknown: {', '.join(others[:10])}." if others else str(error)


def signature(name: str, count: int) -> str:
    """The start of a definition, such as `damping(a, b)`."""
    return f"{name}({', '.join('abcd'[:count] if count < 5 else (f'a{i + 1}' for i in range(count)))})"
