"""Tree to LaTeX."""

import re

from curvesieve.core.digits import significant
from curvesieve.core.formulas.functions import BINDING, FUNCTIONS
from curvesieve.core.formulas.printer import ATOM, Piece, number_text, operands
from curvesieve.core.formulas.tree import Call, Name, Node, Number, call, fold

_BRACKETS = r"\left({}\right)"
_SIGNS = {"*": r"\cdot", "<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "and": r"\land", "or": r"\lor"}
_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|kappa|[lL]ambda|mu|nu|xi|rho|[sS]igma|tau"
    "|[pP]hi|chi|[pP]si|[oO]mega"
)


def to_latex(tree: Node, digits: int | None = None) -> str:
    """The formula as LaTeX, with numbers at full precision or rounded to `digits` for display."""

    def visit(node: Node, pieces: list[Piece]) -> Piece:
        if isinstance(node, Call):
            return _call(node.function, pieces)
        if isinstance(node, Number):
            return _number(significant(node.value, digits) if digits else node.value)
        return name_latex(node.name if isinstance(node, Name) else node.text), ATOM

    return fold(tree, visit)[0]


def equation_terms(tree: Node, digits: int | None = None) -> list[str]:
    """The terms of a sum, each but the first with its sign, so that lines can be broken between them."""
    terms = []
    while isinstance(tree, Call) and tree.function in ("+", "-"):
        terms.append(to_latex(call(tree.function, 0, tree.arguments[1]), digits).removeprefix("0 "))
        tree = tree.arguments[0]
    # As the left side of a sum, a comparison or a choice keeps its brackets.
    first = to_latex(call("+", tree, 0), digits).removesuffix(" + 0") if terms else to_latex(tree, digits)
    return [first, *reversed(terms)]


def name_latex(name: str) -> str:
    """A name as a symbol: `k_0` gets a subscript, `beta` its letter, and a word stays upright."""
    name = re.sub(r"\W", "_", name)
    if match := re.fullmatch(rf"({_GREEK.pattern}|[^\W\d_])(?:_([^\W_]+)|([0-9]+))?", name):
        symbol = match[1] if len(match[1]) == 1 else "{\\" + match[1] + "}"
        index = match[2] or match[3]
        return symbol + (rf"_{{\mathrm{{{index}}}}}" if index else "")
    return r"\mathrm{" + name.replace("_", r"\_") + "}"


def _number(value: float) -> Piece:
    mantissa, _, exponent = number_text(value).partition("e")
    if exponent:
        return rf"{mantissa} \times 10^{{{exponent}}}", BINDING["*"]
    return mantissa, BINDING["negate"] if mantissa.startswith("-") else ATOM


def _call(function: str, pieces: list[Piece]) -> Piece:
    bare = [text for text, _ in pieces]
    if function == "/":
        return rf"\frac{{{bare[0]}}}{{{bare[1]}}}", BINDING["^"]
    if function in BINDING:
        sign, texts = operands(function, pieces, _BRACKETS)
        if sign == "^":
            return f"{{{texts[0]}}}^{{{bare[1]}}}", BINDING[sign]
        if len(texts) == 1:
            return ("-" if sign == "negate" else r"\lnot ") + texts[0], BINDING[sign]
        return f" {_SIGNS.get(sign, sign)} ".join(texts), BINDING[sign]
    if form := FUNCTIONS[function].latex:
        return re.sub(
            "#([abc])", lambda slot: bare["abc".index(slot[1])], form
        ), 0 if function == "if" else ATOM
    return rf"\mathrm{{{function}}}" + _BRACKETS.format(", ".join(bare)), ATOM
