"""The formulas in a piece of Python, MATLAB or Julia: its expressions, with assigned names filled in."""

import re
from collections.abc import Container, Iterator, Sequence

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tokens import MAX_LENGTH, NAME, NUMBER
from curvesieve.core.importers.listing import Entry, depth

_LONGEST_STATEMENT = 50
_MAX_FILLED = 20 * MAX_LENGTH

_SCAFFOLD = re.compile(r'(?:import|from|using|clear|clc|close)\s+\w|(?:end|endfunction|clear|clc)$|""".*"""$')
_HEAD = re.compile(
    rf"(?:def|function)\s++(?:(?>{NAME})\s*+=\s*+)?((?>{NAME}))\s*+\(([^()]*+)\)(?:\s*+->[^:]*+)?:?"
)
_ASSIGNMENT = re.compile(rf"(?:const\s++)?((?>{NAME}))\s*+\.?=(?!=)\s*+")
_ANONYMOUS = re.compile(
    rf"(?:lambda\b([^:]*+):|@\s*+\(([^()]*+)\)|\(([^()]*+)\)\s*+->|((?>{NAME}))\s*+->)\s*+"
)
_USED = re.compile(rf"""(?<![\w.'"])(?>{NAME})(?!\s*+[(\[])""")


def assigns_names(lines: Sequence[Entry], responses: Container[str]) -> bool:
    """Whether a line such as `k = 0.3` gives a value to a name that a later line uses."""
    assigned: set[str] = set()
    for line in lines:
        assignment = _ASSIGNMENT.match(line.text)
        if assigned and not assigned.isdisjoint(
            _USED.findall(line.text, assignment.end() if assignment else 0)
        ):
            return True
        if assignment and assignment[1] not in responses:
            assigned.add(assignment[1])
    return False


def read_script(
    lines: Sequence[Entry], responses: Container[str] = (), *, percent_comments: bool = False
) -> tuple[list[Entry], frozenset[str]]:
    """The expressions that no later statement uses, and the parameters of the functions among them.

    A line with one of the `responses` on its left is an equation, not an assignment.
    """
    results: dict[int, Entry] = {}
    assigned: dict[str, tuple[int, str]] = {}
    parameters: set[str] = set()
    leftovers: set[int] = set()
    function, filled = "", 0

    def fill(match: re.Match[str]) -> str:
        nonlocal filled
        if match[0] not in assigned or match[0] in hidden:
            return match[0]
        index, value = assigned[match[0]]
        results.pop(index, None)
        filled += len(value)
        if filled > _MAX_FILLED:
            raise InputError(f"With its assignments filled in, the text passes {_MAX_FILLED:,} characters.")
        return f"({value})"

    for index, statement in enumerate(_statements(lines, percent_comments)):
        text, target, hidden = statement.text, "", []
        if head := _HEAD.match(text):
            function, text = head[1], text[head.end() :].strip()
            own = [re.split("[:=]", parameter)[0].strip() for parameter in head[2].split(",")]
            parameters.update(own[:1])
            assigned = {name: value for name, value in assigned.items() if name not in own}
        if not text or _SCAFFOLD.match(text):
            continue
        text = re.sub(r"^return\b\s*", "", text)
        if (assignment := _ASSIGNMENT.match(text)) and assignment[1] not in responses:
            target, text = assignment[1], text[assignment.end() :]
        if anonymous := _ANONYMOUS.match(text):
            hidden = re.findall(NAME, anonymous[anonymous.lastindex or 0])
            parameters.update(hidden[:1])
            text = text[anonymous.end() :]
        if assigned:
            text = _USED.sub(fill, text)
        if target and not anonymous:
            assigned[target] = index, text
            # A number that is assigned and never used is no formula.
            leftovers.update([index] if re.fullmatch(f"[-+]?{NUMBER}", text) else [])
        name = statement.name or (target if anonymous else function)
        results[index] = Entry(
            statement.line, f"{target} = {text}" if target and not anonymous else text, name
        )
    formulas = [entry for index, entry in results.items() if index not in leftovers]
    return formulas or list(results.values()), frozenset(parameters)


def _statements(lines: Sequence[Entry], percent_comments: bool) -> Iterator[Entry]:
    texts = [line.text.partition("%")[0].strip() if percent_comments else line.text for line in lines]
    texts = [text.removeprefix(">>> ").removeprefix(">> ").removeprefix("julia> ") for text in texts]
    start = 0
    while start < len(texts):
        end = _statement_end(texts, start)
        joined = " ".join(text.removesuffix("...").removesuffix("\\") for text in texts[start:end])
        for text in joined.split(";"):
            if text.strip():
                yield lines[start]._replace(text=text.strip())
        start = end


def _statement_end(texts: Sequence[str], start: int) -> int:
    """Lines run on after a mark, or inside brackets where an operator joins them."""
    opened = 0
    for end in range(start + 1, min(start + _LONGEST_STATEMENT, len(texts)) + 1):
        text, following = texts[end - 1], texts[end] if end < len(texts) else ""
        opened += depth(text)
        is_joined = text.endswith((*"+-*/(,",)) or following.startswith((*"+-*/)",))
        if not text.endswith(("...", "\\")) and not (opened > 0 and is_joined):
            return end if opened == 0 else start + 1
    return start + 1
