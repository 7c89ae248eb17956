"""A text becomes a list of formulas, whatever stands around them."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.definitions import defined_name, is_definition
from curvesieve.core.formulas.formula import RESPONSE_SPELLINGS
from curvesieve.core.formulas.tokens import NAME
from curvesieve.core.importers.dialects import PROGRAMS
from curvesieve.core.importers.listing import Entry, Listing, depth, sample, unwrapped
from curvesieve.core.importers.marks import SURE, votes
from curvesieve.core.importers.printed_lines import tidied
from curvesieve.core.importers.result_files import read_result_file
from curvesieve.core.importers.scripts import CONTROL, assigns_names, constants_first, read_script

MAX_FORMULAS = 100_000
MAX_CHARACTERS = 30_000_000

_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_FULL_WIDTH = re.compile("[\uff01-\uff5e]+")
_COMMENT = re.compile(r"^#|#(?![0-9]+ ?:)")
_HEADING = re.compile(r"(?i)(?:formula|equation|expression|model)s?:?|sep=.")
_LABEL_AND_TAB = re.compile(r"([^\t=*^]*[\w)])\t++(?=[^\t*/^+)])(?!- )")
_LATEX_FRAME = re.compile(
    r"\\(?:begin|end)\{(?:equation|align|aligned|gather|eqnarray|displaymath|dmath|split|multline)\*?\}"
    r"|\$\$|(?<!\\)\\[\[\]()]"
)


def read_listing(text: str, source: str, columns: Collection[str], dialect: str = "") -> Listing:
    """Find the formulas. `dialect` is the user's choice, if there is one."""
    too_much = InputError(
        f"{source} passes the limit of {MAX_FORMULAS:,} formulas or {MAX_CHARACTERS:,} characters."
    )
    if len(text) > MAX_CHARACTERS or max(text.count("\n"), text.count("\r")) > 10 * MAX_FORMULAS:
        raise too_much
    numbered = enumerate(_clean(text).splitlines(), 1)
    lines = [Entry(number, line) for number, line in numbered if line.strip(' \t\xa0,;"\x1a')]
    if len(lines) > 2 * MAX_FORMULAS:
        raise too_much
    listing = read_result_file(lines) or _free_text(lines, columns, dialect)
    if len(listing.entries) > MAX_FORMULAS:
        raise too_much
    return listing


def _clean(text: str) -> str:
    """Without a terminal's colours or padding nulls, and with each letter and sign in its usual form."""
    if not text.isascii():
        text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "")
    return _COLOUR.sub("", text).replace("\0", " ")


def _free_text(lines: Sequence[Entry], columns: Collection[str], dialect: str) -> Listing:
    lines = [line._replace(text=text) for line in lines if (text := _content(line.text))]
    if lines and _HEADING.fullmatch(lines[0].text.lstrip()):
        lines = lines[1:]
    marked = votes(sample(lines), SURE)
    likely = {dialect} if dialect else {name for name in marked if marked[name] == max(marked.values())}
    if likely & {"latex", "latex-log10"}:
        return Listing([_named(entry) for entry in _latex_equations(lines)], marks=marked)
    if likely & PROGRAMS:
        lines = [line._replace(text=line.text.lstrip()) for line in lines]
        entries = [line if CONTROL.match(line.text) else _named(line) for line in lines]
    else:
        entries = [_named(line) for line in tidied(lines, columns)]
    definitions = [entry for entry in entries if "=" in entry.text and is_definition(entry.text, columns)]
    defining = {entry.line for entry in definitions}
    entries = [entry for entry in entries if entry.line not in defining]
    parameters: frozenset[str] = frozenset()
    responses = RESPONSE_SPELLINGS.union(columns)
    entries = constants_first(entries, responses)
    if likely & PROGRAMS:
        entries, parameters = read_script(entries, languages=likely)
    elif assigns_names(entries, responses):
        entries, parameters = read_script(entries, responses)
    if not entries:
        # With nothing to call them, `m1(t) = ...` and `m2(t) = ...` are the formulas themselves.
        entries = [_as_formula(entry) for entry in definitions if _is_model(entry.text, columns)]
    return Listing(entries, definitions=definitions, parameters=parameters, marks=marked)


def _content(line: str) -> str:
    """A line without its comment, but with its indentation; nothing if that is all."""
    text = unwrapped(line)
    if "#" in text and (comment := _COMMENT.search(text)):
        text = text[: comment.start()]
    return line[: len(line) - len(line.lstrip())] + text.strip() if text.strip() else ""


def _named(entry: Entry) -> Entry:
    """Take the name from `name: formula`, or from two cells of a spreadsheet."""
    text = entry.text
    if "\t" in text and (label := _LABEL_AND_TAB.match(text)) and not depth(label[1]):
        return Entry(entry.line, text[label.end() :].strip(), label[1].rstrip(": "))
    if ":" in text and not text.startswith(("=", "def ")):
        for colon in (text.rfind(":"), text.find(":")):
            name = text[:colon]
            if not depth(name) and not re.search(r"\blambda\b|[?\\]", name):
                return Entry(entry.line, text[colon + 1 :].strip(), name.strip())
    return entry


def _is_model(text: str, columns: Collection[str]) -> bool:
    return all(name in columns for name in re.findall(NAME, text.partition("=")[0])[1:])


def _as_formula(entry: Entry) -> Entry:
    return Entry(entry.line, entry.text.partition("=")[2].strip(), entry.name or defined_name(entry.text))


def _latex_equations(lines: Sequence[Entry]) -> list[Entry]:
    """One entry for each equation, however it is spread over lines."""
    equations: list[tuple[int, list[str]]] = []
    opened, runs_on = 0, False
    for line in lines:
        text = _LATEX_FRAME.sub(" ", re.split(r"(?<!\\)%", line.text)[0]).strip()
        if not text or re.fullmatch(r"\\label\{[^{}]*\}", text):
            opened = 0
            continue
        was_open = opened > 0
        opened += text.count("{") - text.count("}") + text.count(r"\begin") - text.count(r"\end")
        if not was_open and "{cases}" not in text:
            text = text.replace("&", " ").removesuffix("\\\\").strip().rstrip(".")
        if equations and (was_open or runs_on or text.startswith(("+", "- ", "=", r"\cdot", r"\times"))):
            equations[-1][1].append(text)
        else:
            equations.append((line.line, [text]))
        runs_on = text.endswith(("+", "-", "="))
    return [Entry(number, " ".join(parts)) for number, parts in equations]
