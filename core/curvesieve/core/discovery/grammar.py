"""Grammar text to productions, with every fault named by its line."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice, product

from curvesieve.core.discovery.kinds import Kind
from curvesieve.core.errors import InputError, about

MAX_VALUES = 100_000
MAX_LINES = 200
MAX_DEPTH = 20
MAX_SYMBOLS = 128
"""In one rule."""
SEPARATOR = "\n"
"""Stands between the parts of a rule, in place of `XOR`, `then` and `else`."""

Symbol = int | str | float
"""The number of a non-terminal, a piece of text, or a value from a range."""
Phrase = tuple[Symbol, ...]

_NON_TERMINAL = re.compile(r"(<[^\W\d]\w*>)")
_NUMBER = r"([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)"
_RANGE = re.compile(rf"{_NUMBER}\s*\.\.\s*{_NUMBER}\s*/\s*{_NUMBER}")
_AUTO = re.compile(r"auto\(\s*(\w+)\s*\)")
_SHAPES = {
    True: (re.compile(r"(.+?)\bXOR\b(.+)", re.IGNORECASE), "(test) XOR (test)"),
    False: (
        re.compile(r"if\b(.+?)\bthen\b(.+?)\belse\b(.+)", re.IGNORECASE),
        "if test then value else value",
    ),
}


@dataclass(frozen=True, eq=False)
class Grammar:
    """The alternatives of each non-terminal. The first non-terminal is the rule."""

    productions: tuple[tuple[Phrase, ...], ...]

    def simplest(self, phrase: Phrase, most: int) -> tuple[list[Phrase], bool]:
        """What a phrase becomes within as many levels of expansion as give at most `most` results.

        Also whether that is everything it can become.
        """
        counts, depth, complete = [0] * len(self.productions), 0, False
        needed = _uses([phrase])
        for _ in self.productions:
            needed |= {symbol for index in needed for symbol in _uses(self.productions[index])}
        while depth < MAX_DEPTH and not complete:
            deeper = [
                min(sum(_count(option, counts) for option in options), most + 1) if index in needed else 0
                for index, options in enumerate(self.productions)
            ]
            if _count(phrase, deeper) > most:
                break
            counts, depth, complete = deeper, depth + 1, deeper == counts

        @cache
        def expand(symbol: int, levels: int) -> list[Phrase]:
            options = self.productions[symbol] if levels else ()
            return [found for option in options for found in joined(option, levels - 1)]

        def joined(option: Phrase, levels: int) -> list[Phrase]:
            pieces = [expand(s, levels) if type(s) is int else [(s,)] for s in option]
            phrases = (sum(choice, ()) for choice in islice(product(*pieces), most + 1))
            return [found for found in phrases if len(found) <= MAX_SYMBOLS]

        return joined(phrase, depth), complete


def parts(phrase: Phrase) -> list[Phrase]:
    """A rule's two tests, or its test and two values."""
    ends = [-1, *(i for i, symbol in enumerate(phrase) if symbol == SEPARATOR), len(phrase)]
    return [phrase[ends[k] + 1 : ends[k + 1]] for k in range(len(ends) - 1)]


def read_grammar(text: str, kind: Kind, automatic: Mapping[str, Sequence[float]]) -> Grammar:
    """Read lines of `<name> ::= a | b`. `automatic` gives the values of `auto(x)` for each variable."""
    lines = _definitions(text)
    numbers = {name: index for index, name in enumerate(lines)}
    productions = []
    room = MAX_VALUES
    for name, (line, body) in lines.items():
        with about(f"Line {line}"):
            options: list[Phrase] = []
            for option in map(str.strip, body.split("|")):
                if not option:
                    raise InputError(f"{name} has an empty alternative.")
                if not numbers[name]:
                    options.append(_rule(option, kind, numbers))
                elif values := _values(option, automatic, room):
                    options += [(value,) for value in values]
                    room -= len(values)
                else:
                    options.append(_symbols(option, numbers))
            productions.append(tuple(options))
    _check_ends(productions, [f"Line {line}: {name}" for name, (line, _) in lines.items()])
    return Grammar(tuple(productions))


def _definitions(text: str) -> dict[str, tuple[int, str]]:
    """The line and the right side of each non-terminal. A line that starts with `|` continues the last."""
    found: dict[str, tuple[int, str]] = {}
    name = ""
    for line, content in enumerate(text.splitlines(), 1):
        content = content.partition("#")[0].strip()
        if content.startswith("|") and name:
            found[name] = found[name][0], f"{found[name][1]} {content}"
        elif content:
            name, sign, body = map(str.strip, content.partition("::="))
            if not sign or not _NON_TERMINAL.fullmatch(name):
                raise InputError(f"Line {line}: write '<name> ::= this | that'.")
            if name in found:
                raise InputError(f"Line {line}: {name} is already defined on line {found[name][0]}.")
            found[name] = line, body
    if not 0 < len(found) <= MAX_LINES:
        raise InputError(f"A grammar needs from 1 to {MAX_LINES} lines such as '<name> ::= this | that'.")
    return found


def _rule(option: str, kind: Kind, numbers: Mapping[str, int]) -> Phrase:
    pattern, form = _SHAPES[kind.two_tests]
    match = pattern.fullmatch(option)
    if not match:
        looping = " It also refers to itself, so it might never end." if next(iter(numbers)) in option else ""
        raise InputError(f"The first line must give a {kind.name} rule the form '{form}'.{looping}")
    return tuple(s for part in match.groups() for s in (SEPARATOR, *_symbols(part, numbers)))[1:]


def _symbols(option: str, numbers: Mapping[str, int]) -> Phrase:
    pieces = _NON_TERMINAL.split(option)
    for name in pieces[1::2]:
        if name not in numbers:
            raise InputError(f"{name} is not defined. Add a line '{name} ::= ...'.")
        if not numbers[name]:
            raise InputError(f"{name} is the whole rule; using it inside itself would never end.")
    return tuple(numbers[piece] if i % 2 else piece for i, piece in enumerate(pieces) if piece)


def _values(option: str, automatic: Mapping[str, Sequence[float]], room: int) -> Sequence[float]:
    """The values of a range; none if the alternative is no range."""
    if match := _AUTO.fullmatch(option):
        if match[1] not in automatic:
            raise InputError(f"auto() takes one of {', '.join(automatic)}, not '{match[1]}'.")
        return automatic[match[1]]
    if ".." not in option:
        return ()
    if not (match := _RANGE.fullmatch(option)):
        raise InputError(f"'{option}' is no range. Write from..to/step, as in 0.5..4/0.1.")
    low, high, step = map(Decimal, match.groups())
    if step <= 0 or high < low:
        raise InputError(f"The range '{option}' must run upwards, with a step above zero.")
    if (high - low) / step >= room:
        raise InputError(f"With '{option}' the ranges pass the limit of {MAX_VALUES:,} values.")
    return [float(low + k * step) for k in range(int((high - low) / step) + 1)]


def _check_ends(productions: Sequence[Sequence[Phrase]], places: Sequence[str]) -> None:
    """Refuse a non-terminal that no sequence of choices turns into plain text."""
    endless = set(range(len(productions)))
    while ending := [i for i in endless if any(endless.isdisjoint(_uses([p])) for p in productions[i])]:
        endless.difference_update(ending)
    if endless:
        # Following the references leads from those that only use a loop to one that is in it.
        culprit = min(endless)
        for _ in productions:
            culprit = min(endless & _uses(productions[culprit]))
        cause = "is endlessly recursive: every alternative leads to another expansion"
        raise InputError(f"{places[culprit]} {cause}. Add one that ends, such as a number.")


def _uses(phrases: Sequence[Phrase]) -> set[int]:
    return {symbol for phrase in phrases for symbol in phrase if type(symbol) is int}


def _count(phrase: Phrase, counts: Sequence[int]) -> int:
    return math.prod(counts[symbol] for symbol in phrase if type(symbol) is int)
