"""Text to tree, by operator precedence with explicit stacks. Nothing is simplified or executed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache, reduce

from curvesieve.core.formulas.functions import ALIASES, BINDING, COMPARISONS, CONSTANTS, FUNCTIONS, NAMED
from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, Number, Text, substitute

MAX_DEPTH = 1000
MAX_GROWTH = 20_000
"""How many operators, names and numbers a formula may gain when its functions are written out."""

BuildCall = Callable[[Token, Sequence[Node]], Node]

BESIDE = "beside"
"""The kind of token for a product without its sign, as on paper."""
COEFFICIENT = "coefficient"
"""The same as in Julia, where it holds tighter than anything on its left: `1/2x` is `1/(2*x)`."""

PROTECTED = frozenset(("pdiv", "pinv", "plog", "spow"))
"""Our names for other tools' operators. Users give them to their own operators too, with other meanings."""

_CALLABLE = frozenset((*NAMED, *ALIASES))
_ARITHMETIC = frozenset("+-*/")
_MEANINGS = {"chain": "and", BESIDE: "*", COEFFICIENT: "*"}


@dataclass(frozen=True)
class Precedence:
    """Where another language groups operators differently from ours."""

    minus_first: bool = False
    """`-x^2` is `(-x)^2`."""
    signed_numbers: bool = False
    """`-2^x` is `(-2)^x`."""
    powers_from_left: bool = False
    chains_comparisons: bool = True
    called: tuple[str, ...] = ()
    """Operators whose meaning comes from the builder of calls. New ones hold as tightly as `*`."""

    @cached_property
    def bindings(self) -> dict[str, float]:
        # The `and` inside a chain of comparisons holds tighter than a `not` in front of it.
        return {
            **dict.fromkeys((*self.called, BESIDE), BINDING["*"]),
            **BINDING,
            "(": -1,
            "chain": BINDING["not"] + 0.5,
            COEFFICIENT: BINDING["^"] - 0.5,
            "negate": BINDING["^"] + 1 if self.minus_first else BINDING["negate"],
        }


OUR_PRECEDENCE = Precedence()


class UnknownFunction(FormulaError):
    """A call of something that is neither built in nor defined by the user."""

    def __init__(self, token: Token, suggestion: str) -> None:
        super().__init__(f"Unknown function '{token.text}'", token.start, token.end, suggestion)
        self.name = token.text


def is_builtin(name: str) -> bool:
    """Whether the language has a function of this name, in any case of letters."""
    return name.lower() in _CALLABLE


def builtin_call(token: Token, arguments: Sequence[Node]) -> Node:
    """The call of one of the language's own functions, in any case of letters."""
    typed = token.text
    if typed.lower() == "log" and typed != "log":
        raise UnknownFunction(token, "In Excel it is base 10 and elsewhere natural: write log10 or ln.")
    name = ALIASES.get(typed.lower(), typed.lower())
    if not is_builtin(typed):
        raise UnknownFunction(token, _advice(typed))
    if name in ("min", "max") and len(arguments) > 2:
        return reduce(lambda a, b: Call(name, (a, b)), arguments)
    check_arity(token, FUNCTIONS[name].arity, len(arguments))
    return Call(name, tuple(arguments))


@lru_cache(maxsize=256)
def _advice(typed: str) -> str:
    close = get_close_matches(typed.lower(), [*NAMED, "log"], n=1, cutoff=0.65)
    return f"Did you mean '{close[0]}'?" if close else f"For a product write {typed}*(...)."


def check_arity(token: Token, wanted: int, given: int) -> None:
    """Refuse a call with the wrong number of arguments."""
    if given != wanted:
        cause = f"'{token.text}' takes {wanted} argument{'s' * (wanted != 1)} but has {given}"
        advice = "Write decimals with a point." if given > wanted else "Separate arguments with commas."
        raise FormulaError(cause, token.start, token.end, advice)


def parse(text: str, build_call: BuildCall = builtin_call) -> Node:
    """The tree of an expression or a condition. A single `=` compares."""
    return parse_tokens(tokenise(text), build_call)


def parse_tokens(
    tokens: Sequence[Token], build_call: BuildCall = builtin_call, precedence: Precedence = OUR_PRECEDENCE
) -> Node:
    """The tree of tokens that close with an `end` token."""
    return _Parser(build_call, precedence).run(tokens)


@cache
def template(text: str) -> Node:
    """The tree of one of our own templates, in which `pi` and `e` are the constants."""
    return substitute(parse(text), {name: Call(name, ()) for name in CONSTANTS})


class _Parser:
    def __init__(self, build_call: BuildCall, precedence: Precedence) -> None:
        self.build_call = build_call
        self.precedence = precedence
        self.bindings = precedence.bindings
        self.operands: list[Node] = []
        # An open bracket holds nothing, so no operator is applied across one.
        self.operators = ["("]
        self.called: list[Token] = []
        self.brackets: list[tuple[Token, Token | None, int]] = []
        """Each open bracket, its function, and the number of operands that stood before it."""
        self.sizes: dict[Node, int] = {}
        self.growth = 0

    def run(self, tokens: Sequence[Token]) -> Node:
        operands, operators, bindings, brackets = self.operands, self.operators, self.bindings, self.brackets
        wants_value = True
        before = None
        # The commonest tokens are dealt with here, since a call for each would double the time.
        for index, token in enumerate(tokens):
            kind = token.kind
            if wants_value:
                if kind == "(":
                    if len(brackets) == MAX_DEPTH:
                        raise FormulaError(f"Brackets are nested more than {MAX_DEPTH:,} deep", token.start)
                    brackets.append(
                        (token, before if before and before.kind == "name" else None, len(operands))
                    )
                    operators.append(kind)
                elif kind == "number":
                    operands.append(Number(float(token.text)))
                    wants_value = False
                elif kind != "name":
                    wants_value = self.value(token, before)
                elif tokens[index + 1].kind != "(":
                    operands.append(Name(token.text, token.start))
                    wants_value = False
            elif kind in _ARITHMETIC:
                if bindings[operators[-1]] >= bindings[kind]:
                    self.reduce(bindings[kind])
                operators.append(kind)
                wants_value = True
            elif kind == ")":
                if not brackets:
                    raise FormulaError(
                        "No '(' opens the ')'", token.start, token.end, "Remove it or add a '('."
                    )
                self.reduce(0)
                operators.pop()
                _, function, first = brackets.pop()
                if function:
                    operands[first:] = [self.call(function, tuple(operands[first:]))]
            else:
                wants_value = self.operator(token, tokens[index - 1])
            before = token
        return operands[0]

    def value(self, token: Token, before: Token | None) -> bool:
        """Take a sign or text where a value must start, and say whether one is still wanted."""
        kind = token.kind
        if kind == "text":
            self.operands.append(Text(token.text, token.start))
        elif kind in ("-", "not"):
            self.operators.append("negate" if kind == "-" else kind)
        elif kind != "+":
            advice = "Add a number, a name or a bracket."
            if before is None:
                raise FormulaError("A value is missing", token.start, token.end, advice)
            raise FormulaError(f"A value is missing after '{before.text}'", before.start, before.end, advice)
        return kind != "text"

    def operator(self, token: Token, before: Token) -> bool:
        """Take a token that follows a value, and say whether another value is wanted."""
        kind = "==" if token.kind == "=" else token.kind
        if kind == ",":
            if not self.brackets or not self.brackets[-1][1]:
                raise FormulaError("Unexpected ','", token.start, token.end, "Write decimals with a point.")
            self.reduce(0)
        elif kind == "end":
            if self.brackets:
                raise FormulaError("No ')' closes the '('", self.brackets[-1][0].start, None, "Add one.")
            self.reduce(0)
        elif kind in self.bindings and kind not in ("not", "("):
            self.make_way(kind, token, before)
            self.operators.append(kind)
            if kind in self.precedence.called:
                self.called.append(token._replace(text=kind))
        else:
            advice = f"For a product write {before.text}*{token.text}."
            if before.text in NAMED:
                advice = f"Write {before.text}({token.text})."
            raise FormulaError(
                f"An operator is missing before '{token.text}'", token.start, token.end, advice
            )
        return kind != "end"

    def make_way(self, kind: str, token: Token, before: Token) -> None:
        """Apply whatever must be complete before this operator."""
        rules, operators, binding = self.precedence, self.operators, self.bindings[kind]
        if kind == "^":
            if rules.signed_numbers and operators[-1] == "negate" and before.kind == "number":
                self.operands[-1] = _negated(self.operands[-1])
                operators.pop()
            self.reduce(binding + (not rules.powers_from_left))
            if rules.powers_from_left and operators[-2:] == ["^", "negate"]:
                raise FormulaError("A chain of powers with a sign", token.start, token.end, "Add brackets.")
        elif kind in COMPARISONS and rules.chains_comparisons:
            self.reduce(binding + 1)
            if operators[-1] in COMPARISONS:
                # `a < b < c` becomes `a < b and b < c`.
                middle = self.operands[-1]
                self.grow(self.size(middle), token)
                self.reduce(binding)
                operators.append("chain")
                self.operands.append(middle)
        elif kind == BESIDE:
            self.reduce(binding + 1)
            if operators[-1] == "/":
                advice = "Bracket the divisor, or write the multiplication sign."
                raise FormulaError("It is unclear where the divisor ends", token.start, token.end, advice)
            self.reduce(binding)
        elif kind != COEFFICIENT:
            self.reduce(binding)

    def reduce(self, binding: float) -> None:
        """Apply the waiting operators that hold at least this tightly."""
        operators, operands, bindings = self.operators, self.operands, self.bindings
        while bindings[operators[-1]] >= binding:
            operator, last = operators.pop(), operands.pop()
            if operator in _ARITHMETIC:
                operands[-1] = Call(operator, (operands[-1], last))
            elif operator == "negate":
                operands.append(_negated(last))
            elif operator == "not":
                operands.append(Call(operator, (last,)))
            elif operator in self.precedence.called:
                operands[-1] = self.call(self.called.pop(), (operands[-1], last))
            else:
                operands[-1] = Call(_MEANINGS.get(operator, operator), (operands[-1], last))

    def call(self, function: Token, arguments: tuple[Node, ...]) -> Node:
        built = self.build_call(function, arguments)
        if type(built) is not Call or built.arguments != arguments:
            self.grow(self.size(built) - sum(map(self.size, arguments)), function)
        return built

    def grow(self, gain: int, token: Token) -> None:
        """Count what is written out more than once, which nesting would multiply without bound."""
        self.growth += max(gain, 0)
        if self.growth > MAX_GROWTH:
            cause = f"Written out, the formula grows by more than {MAX_GROWTH:,} terms"
            raise FormulaError(cause, token.start, token.end, "Nest fewer functions.")

    def size(self, tree: Node) -> int:
        """The size as written out. Sizes are kept, so all calls together visit each node once."""
        sizes, pending = self.sizes, [tree]
        while pending:
            node = pending[-1]
            arguments = node.arguments if type(node) is Call else ()
            if missing := [argument for argument in arguments if argument not in sizes]:
                pending += missing
            else:
                sizes[pending.pop()] = 1 + sum(sizes[argument] for argument in arguments)
        return sizes[tree]


def _negated(node: Node) -> Node:
    return Number(-node.value) if type(node) is Number else Call("negate", (node,))
