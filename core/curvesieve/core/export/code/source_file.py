"""A whole source file: notes, helpers, the formula, a guard for its range, and a self-check."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import Code, Names, Spelling, in_ascii
from curvesieve.core.export.code.stand_ins import STAND_INS
from curvesieve.core.export.code.statements import Body, body_of
from curvesieve.core.export.plain_text import printable
from curvesieve.core.formulas.functions import FUNCTIONS
from curvesieve.core.formulas.parser import template
from curvesieve.core.formulas.printer import ATOM
from curvesieve.core.formulas.tree import Call, Node, walk

WIDTH = 100
INDENT = "    "
_DEEPEST_INDENT = 8
_OUR_WORDS = "ok result inside in_range"
_BREAKS = [
    re.compile(place) for place in (r".*\S(?= (?:[-+]|<=) )", r".*,(?= )", r".*\S(?= )", r".*\((?!\))")
]


@dataclass(frozen=True)
class Entry:
    """What the guard and the self-check are made of, in the language's spelling."""

    name: str
    parameters: tuple[str, ...]
    lows: tuple[str, ...]
    highs: tuple[str, ...]
    inside: str
    """The condition that every input is in its range."""
    checks: tuple[str, ...]
    """Conditions that hold if the code is right."""

    @property
    def unchecked(self) -> str:
        """The call of the bare formula."""
        return f"{self.name}_unchecked({', '.join(self.parameters)})"


class SourceLanguage(Spelling):
    """A subclass gives the spellings, the form of a function, and the file around the functions."""

    reserved = ""
    """Words that cannot name an input, besides those in the spellings."""
    own_helpers: ClassVar[Mapping[str, str]] = {}
    """Source text for helpers that are no formulas, by the name that follows `helper_prefix`."""
    statements: ClassVar[Mapping[str, str]]
    """The form of each kind of `Statement`; a language without `if` here works out both branches."""
    comment = ""
    continuation = ""
    usage = ""
    is_ascii = minds_case = False
    checked = "{}"
    """Which function the self-check calls."""

    def function(self, name: str, parameters: Sequence[str], body: Body, is_helper: bool) -> list[str]:
        raise NotImplementedError

    def file(self, entry: Entry, helpers: list[str], formula: list[str]) -> list[str]:
        raise NotImplementedError

    def function_name(self, handover: Handover, stem: str) -> str:
        """`stem` is that of the file, if there is one."""
        return default_name(handover.response.identifier)

    def code(self, handover: Handover, stem: str = "") -> Code:
        name = self.function_name(handover, stem)
        names = self._names(name)
        inputs = {axis.name: names.claim(axis.name) for axis in handover.axes}
        root = self.prepared(handover.formula.tree, handover.points)
        formula = self._function(f"{name}_unchecked", root, inputs, names, is_helper=False)
        entry = self._entry(name, handover, inputs)
        lines = self.file(entry, self._helpers(root), formula)
        notes = [*handover.notes(inputs), self.usage.format(name, ", ".join(inputs.values()))]
        # Python looks for the name of an encoding in the first two lines, so users' text starts below them.
        heading = [self.comment.format(text).rstrip() for text in (name, "")]
        heading += [line for note in notes for line in self._comment(note)]
        return Code(
            "\n".join([*heading, "", *(part for line in lines for part in self._wrapped(line)), ""]),
            tuple(notes),
        )

    def lines_of(self, body: Body) -> Iterator[str]:
        depth = 1
        for kind, target, text in body.statements:
            depth -= kind in ("elif", "else", "end")
            yield (
                self.assignment(target, text, depth)
                if kind == "let"
                else (INDENT * min(depth, _DEEPEST_INDENT) + self.statements[kind].format(text))
            )
            depth += kind in ("if", "elif", "else")

    def assignment(self, target: str, text: str, depth: int = 1) -> str:
        return INDENT * min(depth, _DEEPEST_INDENT) + self.statements["let"].format(target, text)

    def check_lines(self, entry: Entry) -> list[str]:
        """Statements that leave `ok` true only if every check holds."""
        return [self.assignment("ok", f"ok {self.signs['and']} ({check})") for check in entry.checks]

    def reserved_words(self) -> list[str]:
        spellings = " ".join([*self.functions.values(), *self.signs.values(), self.nan, self.infinity])
        return re.findall(r'(?<![.\w"])\w+', f"{self.reserved} {_OUR_WORDS} {spellings}")

    def _names(self, *taken: str) -> Names:
        return Names([*taken, *self.reserved_words()], self.minds_case)

    def _function(
        self, name: str, root: Node, inputs: Mapping[str, str], names: Names, is_helper: bool
    ) -> list[str]:
        body = body_of(root, self, inputs, names.step, is_lazy="if" in self.statements)
        return self.function(name, list(inputs.values()), body, is_helper)

    def _helpers(self, root: Node) -> list[str]:
        """Every helper that is needed, each after those that it calls."""
        written: dict[str, list[str]] = {}

        def add_own(text: str) -> None:
            for name in re.findall(r"cs_(\w+)\(", text):
                if name not in written:
                    source = self.own_helpers[name]
                    add_own(source.replace(f"cs_{name}(", ""))
                    written[name] = source.replace("cs_", self.helper_prefix or "").splitlines()

        def add(tree: Node) -> None:
            for name in dict.fromkeys(node.function for node in walk(tree) if isinstance(node, Call)):
                add_own(f"cs_{name}(" if name in self.own_helpers else self.functions.get(name, ""))
                if name in STAND_INS and name not in self.functions and name not in written:
                    add(definition := self.prepared(template(STAND_INS[name])))
                    slots = {slot: slot for slot in "ab"[: FUNCTIONS[name].arity]}
                    written[name] = self._function(
                        f"{self.helper_prefix}{name}", definition, slots, self._names(), True
                    )

        add(root)
        return [line for lines in written.values() for line in (*lines, "")]

    def _entry(self, name: str, handover: Handover, inputs: Mapping[str, str]) -> Entry:
        lows, highs = (
            tuple(self.number(getattr(a, end))[0] for a in handover.axes) for end in ("low", "high")
        )
        limits = zip(inputs.values(), lows, highs, strict=True)
        inside = [side for x, low, high in limits for side in (f"({x} >= {low})", f"({x} <= {high})")]
        checks = []
        for check in handover.checks:
            given = ", ".join(self.number(value)[0] for value in check.inputs)
            miss = self.operation(
                "-", [(f"{self.checked.format(name)}({given})", ATOM), self.number(check.value)]
            )
            checks.append(
                self.operation("<=", [self.operation("abs", [miss]), self.number(check.tolerance)])[0]
            )
        return Entry(
            name, tuple(inputs.values()), lows, highs, f" {self.signs['and']} ".join(inside), tuple(checks)
        )

    def _comment(self, note: str) -> Iterator[str]:
        """Lines of comment that no text can end, open again, or join to the code below."""
        text = printable(in_ascii(note) if self.is_ascii else note)
        brackets = {"/*": r"\*(?=/)|/(?=\*)|\?(?=\?)", "(*": r"\*(?=[)/])|[(/](?=\*)"}.get(self.comment[:2])
        text = re.sub(brackets, r"\g<0> ", text) if brackets else text
        for line in textwrap.wrap(text, WIDTH - 6, subsequent_indent="  ", break_on_hyphens=False):
            yield self.comment.format(line + "." * line.endswith("_"))

    def _wrapped(self, line: str) -> Iterator[str]:
        """Broken between terms where that is possible."""
        width = self.width_for(line)
        indent = " " * (len(line) - len(line.lstrip())) + 2 * INDENT
        while len(line) > width:
            found = (pattern.match(line[: width - 2]) for pattern in _BREAKS)
            cut = next((match.end() for match in found if match and match.end() > width / 2), 0)
            cut = cut or line.find(" ", len(indent) + 1)
            if cut < 0:
                break
            yield line[:cut] + self.continuation
            line = indent + line[cut:].lstrip()
        yield line

    def width_for(self, line: str) -> int:
        return WIDTH


def default_name(response: str) -> str:
    """The prefix keeps it apart from every keyword, and `H2` from the cell of that name."""
    return "_".join(["predict", *re.findall("[A-Za-z0-9]+", in_ascii(response)[:20])])


def declarations(form: str, names: Sequence[str], each: str = "{}") -> list[str]:
    """Lines that declare a few names each."""
    runs = (names[start : start + 6] for start in range(0, len(names), 6))
    return [INDENT + form.format(", ".join(map(each.format, run))) for run in runs]
