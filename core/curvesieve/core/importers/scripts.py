"""The formulas in a piece of Python, MATLAB or Julia: its expressions, with assigned names filled in."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tokens import MAX_LENGTH, NAME, NUMBER
from curvesieve.core.importers.listing import USED_NAME, Entry, depth, filled_in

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
_CONSTANT = re.compile(rf"((?>{NAME}))\s*+=\s*+[-+−]?{NUMBER}")
_UPDATE = re.compile(rf"((?>{NAME}))\s*+\.?(\*\*|[-+*/^])=(.*)")
CONTROL = re.compile(
    r"(?:if|elif|elseif|while|switch)\b(?!\(.*,)|for\s[\w, ()]+(?:\bin\b|=)|(?:else|try)\b:?$"
)
"""The start of a branch or a loop."""


def _assignment(text: str, responses: Container[str]) -> re.Match[str] | None:
    """With one of the `responses` on its left a line is an equation, unless it is like `t = t + 273.15`."""
    match = _ASSIGNMENT.match(text)
    is_equation = match and match[1] in responses and match[1] not in USED_NAME.findall(text, match.end())
    return None if is_equation else match


def _is_constant(text: str, responses: Container[str]) -> bool:
    return (match := _CONSTANT.fullmatch(text)) is not None and match[1] not in responses


def constants_first(lines: Sequence[Entry], responses: Container[str]) -> list[Entry]:
    """A name that is given one number, even if only below the formulas, has that value throughout."""
    constants = {
        line: line.text.partition("=")[0].strip() for line in lines if _is_constant(line.text, responses)
    }
    if not constants:
        return list(lines)
    counts = Counter(match[1] for line in lines if (match := _ASSIGNMENT.match(line.text)))
    used: set[str] = set()
    late = set()
    for line in lines:
        if (name := constants.get(line)) is None:
            used.update(USED_NAME.findall(line.text) if not _HEAD.match(line.text) else ())
        elif name in used and counts[name] == 1:
            late.add(line)
    return sorted(lines, key=lambda line: line not in late)


def assigns_names(lines: Sequence[Entry], responses: Container[str]) -> bool:
    """Whether a line such as `k = 0.3` gives a value to a name that a later line uses."""
    assigned: set[str] = set()
    for line in lines:
        left = _ASSIGNMENT.match(line.text)
        if assigned and not assigned.isdisjoint(USED_NAME.findall(line.text, left.end() if left else 0)):
            return True
        if left and _assignment(line.text, responses):
            assigned.add(left[1])
    return False


def read_script(
    lines: Sequence[Entry], responses: Container[str] = (), languages: Collection[str] = ()
) -> tuple[list[Entry], frozenset[str]]:
    """The expressions that no later statement uses, and the parameters of the functions among them.

    Without any `languages` this is a list of formulas, in which the `responses` cannot be assigned to.
    """
    script = _Script(responses, may_branch=bool(languages))
    for index, statement in enumerate(_statements(lines, "matlab" in languages)):
        script.run(index, statement)
    # A number that is assigned and never used is no formula.
    formulas = [entry for entry in script.results.values() if not _is_constant(entry.text, responses)]
    return formulas or list(script.results.values()), frozenset(script.parameters)


class _Script:
    """Follows the statements of a program without computing them."""

    def __init__(self, responses: Container[str], *, may_branch: bool) -> None:
        self.results: dict[int, Entry] = {}
        self.parameters: set[str] = set()
        self._responses, self._may_branch = responses, may_branch
        self._outer: dict[str, tuple[int, str]] = {}
        self._local = self._outer
        """For each name of the current function, the statement that gave it a value, and the value."""
        self._function = ""
        self._branched = False
        self._filled = 0

    def run(self, index: int, statement: Entry) -> None:
        text = statement.text
        if head := _HEAD.match(text):
            self._enter(head[1], head[2])
            text = text[head.end() :].strip()
        if (self._branched and not _ANONYMOUS.search(text)) or (self._may_branch and CONTROL.match(text)):
            self._refuse(index, statement, text)
            return
        if text and not _SCAFFOLD.match(text):
            self._evaluate(index, statement, re.sub(r"^return\b\s*", "", text))
        if re.match(r"return\b|end(?:function)?$", text):
            self._function, self._local = "", self._outer

    def _enter(self, function: str, signature: str) -> None:
        self._function, self._local, self._branched = function, {}, False
        for position, parameter in enumerate(signature.split(",")):
            name, _, default = parameter.partition("=")
            name = name.partition(":")[0].strip()
            self._local[name] = -1, self._filled_in(default.strip()) if position else ""
            self.parameters.update([] if position else [name])

    def _refuse(self, index: int, statement: Entry, text: str) -> None:
        """Nothing that a branch or loop may have changed is a result. Its first line stands for the error."""
        if not self._branched:
            self.results[index] = Entry(statement.line, text, self._function)
        self._branched = True
        if target := _UPDATE.match(text) or _ASSIGNMENT.match(text):
            self.results.pop(self._local.pop(target[1], (-1, ""))[0], None)

    def _evaluate(self, index: int, statement: Entry, text: str) -> None:
        if update := _UPDATE.match(text):
            text = f"{update[1]} = {update[1]} {update[2]} ({update[3].strip()})"
        target, hidden = "", []
        if assignment := _assignment(text, self._responses):
            target, text = assignment[1], text[assignment.end() :]
        if anonymous := _ANONYMOUS.match(text):
            hidden = re.findall(NAME, anonymous[anonymous.lastindex or 0])
            self.parameters.update(hidden[:1])
            text = text[anonymous.end() :]
        text = self._filled_in(text, hidden)
        if target and not anonymous:
            self._local[target] = index, text
            text = f"{target} = {text}"
        name = statement.name or (target if anonymous else self._function)
        self.results[index] = Entry(statement.line, text, name)

    def _filled_in(self, text: str, hidden: Container[str] = ()) -> str:
        def value_of(name: str) -> str:
            if name in hidden:
                return ""
            index, value = self._local.get(name) or self._outer.get(name) or (-1, "")
            self.results.pop(index, None)
            self._filled += len(value)
            if self._filled > _MAX_FILLED:
                raise InputError(
                    f"With its assignments filled in, the text passes {_MAX_FILLED:,} characters."
                )
            return value

        return filled_in(text, value_of) if self._local or self._outer else text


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
