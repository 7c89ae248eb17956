"""Text to tree, by operator precedence with explicit stacks. Nothing is simplified or executed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, reduce

from curvesieve.core.formulas.functions import ALIASES, BINDING, COMPARISONS, CONSTANTS, FUNCTIONS, NAMED
from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, Number, Text, substitute

MAX_DEPTH = 1000
MAX_GROWTH = 20_000
"""How many operators, names and numbers a formula may gain when its functions are written out."""

BuildCall = Callable[[Token, Sequence[Node]], Node]

_CALLABLE = frozenset((*NAMED, *ALIASES))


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
        close = get_close_matches(name, [*NAMED, "log"], n=1, cutoff=0.65)
        advice = f"Did you mean '{close[0]}'?" if close else f"For a product write {typed}*(...)."
        raise UnknownFunction(token, advice)
    if name in ("min", "max") and len(arguments) > 2:
        return reduce(lambda a, b: Call(name, (a, b)), arguments)
    check_arity(token, FUNCTIONS[name].arity, len(arguments))
    return Call(name, tuple(arguments))


def check_arity(token: Token, wanted: int, given: int) -> None:
    """Refuse a call with the wrong number of arguments."""
    if given != wanted:
        cause = f"'{token.text}' takes {wanted} argument{'s' * (wanted != 1)} but has {given}"
        advice = "Write decimals with a point." if given > wanted else "Separate arguments with commas."
        raise FormulaError(cause, token.start, token.end, advice)


def parse(text: str, build_call: BuildCall = builtin_call) -> Node:
    """The tree of an expression or a condition. A single `=` compares."""
    return parse_tokens(tokenise(text), build_call)


def parse_tokens(tokens: Sequence[Token], build_call: BuildCall = builtin_call) -> Node:
    """The tree of tokens that close with an `end` token."""
    return _Parser(build_call).run(tokens)


@cache
def template(text: str) -> Node:
    """The tree of one of our own templates, in which `pi` and `e` are the constants."""
    return substitute(parse(text), {name: Call(name, ()) for name in CONSTANTS})


@dataclass(slots=True)
class _Bracket:
    """An open bracket, with the heights of the stacks where it opened."""

    token: Token
    function: Token | None
    operators: int
    operands: int


class _Parser:
    def __init__(self, build_call: BuildCall) -> None:
        self.build_call = build_call
        self.operands: list[Node] = []
        self.operators: list[str] = []
        self.brackets: list[_Bracket] = []
        self.sizes: dict[Node, int] = {}
        self.growth = 0

    def run(self, tokens: Sequence[Token]) -> Node:
        wants_value = True
        for index, token in enumerate(tokens):
            before = tokens[index - 1] if index else None
            if wants_value:
                is_call = token.kind == "name" and tokens[index + 1].kind == "("
                wants_value = is_call or self.value(token, before)
            else:
                wants_value = self.operator(token, tokens[index - 1])
        return self.operands[0]

    def value(self, token: Token, before: Token | None) -> bool:
        """Take a token where a value must start, and say whether one is still wanted."""
        kind = token.kind
        if kind == "number":
            self.operands.append(Number(float(token.text)))
        elif kind == "name":
            self.operands.append(Name(token.text, token.start))
        elif kind == "text":
            self.operands.append(Text(token.text, token.start))
        elif kind == "(":
            if len(self.brackets) == MAX_DEPTH:
                raise FormulaError(f"Brackets are nested more than {MAX_DEPTH:,} deep", token.start)
            function = before if before and before.kind == "name" else None
            self.brackets.append(_Bracket(token, function, len(self.operators), len(self.operands)))
        elif kind in ("-", "not"):
            self.operators.append("negate" if kind == "-" else kind)
        elif kind != "+":
            advice = "Add a number, a name or a bracket."
            if before is None:
                raise FormulaError("A value is missing", token.start, token.end, advice)
            raise FormulaError(f"A value is missing after '{before.text}'", before.start, before.end, advice)
        return kind in ("(", "-", "+", "not")

    def operator(self, token: Token, before: Token) -> bool:
        """Take a token that follows a value, and say whether another value is wanted."""
        kind = "==" if token.kind == "=" else token.kind
        if kind in COMPARISONS:
            self.compare(kind, token)
        elif kind in BINDING and kind != "not":
            self.reduce(BINDING[kind] + (kind == "^"))
            self.operators.append(kind)
        elif kind == ",":
            if not self.brackets or not self.brackets[-1].function:
                raise FormulaError("Unexpected ','", token.start, token.end, "Write decimals with a point.")
            self.reduce(0)
        elif kind == ")":
            self.close(token)
        elif kind == "end":
            if self.brackets:
                raise FormulaError("No ')' closes the '('", self.brackets[-1].token.start, None, "Add one.")
            self.reduce(0)
        else:
            advice = f"For a product write {before.text}*{token.text}."
            if before.text in NAMED:
                advice = f"Write {before.text}({token.text})."
            raise FormulaError(
                f"An operator is missing before '{token.text}'", token.start, token.end, advice
            )
        return kind not in (")", "end")

    def compare(self, kind: str, token: Token) -> None:
        """Start a comparison; `a < b < c` becomes `a < b and b < c`."""
        self.reduce(BINDING[kind] + 1)
        if len(self.operators) > self.floor() and self.operators[-1] in COMPARISONS:
            middle = self.operands[-1]
            self.grow(self.size(middle), token)
            self.reduce(BINDING[kind])
            self.operators.append("chain")
            self.operands.append(middle)
        self.operators.append(kind)

    def close(self, token: Token) -> None:
        if not self.brackets:
            raise FormulaError("No '(' opens the ')'", token.start, token.end, "Remove it or add a '('.")
        self.reduce(0)
        bracket = self.brackets.pop()
        if bracket.function:
            arguments = self.operands[bracket.operands :]
            built = self.build_call(bracket.function, arguments)
            if type(built) is not Call or built.arguments != tuple(arguments):
                self.grow(self.size(built) - sum(map(self.size, arguments)), bracket.function)
            self.operands[bracket.operands :] = [built]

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

    def floor(self) -> int:
        return self.brackets[-1].operators if self.brackets else 0

    def reduce(self, binding: float) -> None:
        """Apply the waiting operators that hold at least this tightly."""
        floor, operators, operands = self.floor(), self.operators, self.operands
        while len(operators) > floor and _BINDING[operators[-1]] >= binding:
            operator, last = operators.pop(), operands.pop()
            if operator == "negate" and isinstance(last, Number):
                operands.append(Number(-last.value))
            elif operator in ("negate", "not"):
                operands.append(Call(operator, (last,)))
            else:
                operands[-1] = Call("and" if operator == "chain" else operator, (operands[-1], last))


# The `and` inside a chain of comparisons holds tighter than a `not` in front of it.
_BINDING = {**BINDING, "chain": BINDING["not"] + 0.5}
