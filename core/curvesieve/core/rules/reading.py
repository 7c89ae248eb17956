"""Rule text to `Rule`: `0 <= y <= 100`, `decreasing in t`, `if t <= 800 then y <= 12 else convex`."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from curvesieve.core.formulas.formula import Scope, bind
from curvesieve.core.formulas.functions import LOGIC
from curvesieve.core.formulas.parser import parse_tokens
from curvesieve.core.formulas.tokens import Token, tokenise
from curvesieve.core.formulas.tree import Call, FormulaError, Name, Node, Text, names, walk
from curvesieve.core.rules.rule import Bound, Claim, Clause, Relation, Rule, Trend, TurningPoints

TRENDS = {"increasing": (1, 1), "decreasing": (1, -1), "convex": (2, 1), "concave": (2, -1)}
_RELATIONS: dict[str, Relation] = {"<": "<=", "<=": "<=", ">": ">=", ">=": ">=", "=": "==", "==": "=="}
_MIRRORED: dict[Relation, Relation] = {"<=": ">=", ">=": "<=", "==": "=="}
_EXAMPLES = "Try '0 <= y <= 100', 'increasing', 'turning points <= 1' or 'if t > 900 then y <= 12'."


def read_rule(text: str, inputs: Sequence[str], curves: Sequence[str]) -> Rule:
    """Read a rule about `curves`, the responses' identifiers. `y`, or no name, means the first of them."""
    return Rule(text.strip(), tuple(_Reader(inputs, curves).clauses(tokenise(text))))


def with_input_named(text: str, inputs: Sequence[str]) -> str:
    """The rule with its only input written out, so that it keeps its meaning when another is added."""
    if len(inputs) != 1:
        return text
    shape = rf"(?i)\b({'|'.join(TRENDS)}|turning\s+points)\b(?!(?:\s*[<>=≤≥]+\s*\d+)?\s+(?:in|with)\b)"
    return re.sub(shape, lambda word: f"{word[0]} in {inputs[0]}", text)


def _closed(tokens: Sequence[Token], start: int, stop: int) -> list[Token]:
    return [*tokens[start:stop], tokens[stop]._replace(kind="end")]


def _split(tokens: Sequence[Token], word: str) -> list[list[Token]]:
    """The runs between uses of a word outside brackets, each closed by an `end` token."""
    parts, start, depth = [], 0, 0
    for index, token in enumerate(tokens):
        depth += (token.kind == "(") - (token.kind == ")")
        if token.kind == "end" or (depth == 0 and token.text.lower() == word):
            parts.append(_closed(tokens, start, index))
            start = index + 1
    return parts


def _refuse(cause: str, tokens: Sequence[Token], advice: str = _EXAMPLES) -> FormulaError:
    return FormulaError(cause, tokens[0].start, max(tokens[-1].start, tokens[0].end), advice)


class _Reader:
    def __init__(self, inputs: Sequence[str], curves: Sequence[str]) -> None:
        self.inputs = inputs
        self.curves = curves
        aliases = {} if "y" in (*inputs, *curves) else {"y": curves[0]}
        self.scope = Scope([*inputs, *curves], aliases=aliases)

    def clauses(self, tokens: list[Token]) -> list[Clause]:
        if tokens[0].text.lower() != "if":
            return [Clause(claim) for claim in self.claims(tokens)]
        parts = _split(tokens[1:], "then")
        if len(parts) != 2:
            raise _refuse("'if' needs one 'then'", tokens)
        condition = self.expression(parts[0])
        if not isinstance(condition, Call) or condition.function not in LOGIC:
            raise _refuse(
                "A condition is missing", parts[0], "Compare an input with a value, as in 't > 900'."
            )
        if names(condition).keys() & set(self.curves):
            raise _refuse("The condition uses the response", parts[0], "It may use the inputs only.")
        branches = _split(parts[1], "else")
        if len(branches) > 2:
            raise _refuse("A second 'else'", branches[2], "Write it as another rule.")
        conditions = (condition, Call("not", (condition,)))
        return [
            Clause(c, where)
            for part, where in zip(branches, conditions, strict=False)
            for c in self.claims(part)
        ]

    def claims(self, tokens: list[Token]) -> list[Claim]:
        return [claim for part in _split(tokens, "and") for claim in self.claim(part)]

    def claim(self, tokens: list[Token]) -> Sequence[Claim]:
        curve = self.scope.aliases.get(tokens[0].text, tokens[0].text)
        rest = tokens[1 + (tokens[1].text == "is") :] if curve in self.curves else tokens
        curve = curve if curve in self.curves else self.curves[0]
        words = [token.text.lower() for token in rest[:2]]
        if words[0] in TRENDS:
            return [Trend(curve, self.along(rest[1:], rest), *TRENDS[words[0]])]
        if words == ["turning", "points"]:
            sign = next((i for i, token in enumerate(rest) if token.kind in _RELATIONS), None)
            if sign is None or not (rest[sign + 1].kind == "number" and rest[sign + 1].text.isdigit()):
                raise _refuse("A whole number of turning points is missing", rest)
            along = self.along([*rest[2:sign], *rest[sign + 2 :]], rest)
            count = int(rest[sign + 1].text) + {"<": -1, ">": 1}.get(rest[sign].kind, 0)
            if count < 0:
                raise _refuse("No curve has fewer than 0 turning points", rest)
            return [TurningPoints(curve, along, _RELATIONS[rest[sign].kind], count)]
        if not any(token.kind in _RELATIONS for token in tokens):
            close = get_close_matches(words[0], TRENDS, n=1)
            raise _refuse("Not a rule", tokens, f"Did you mean '{close[0]}'?" if close else _EXAMPLES)
        return self.bounds(tokens)

    def along(self, tokens: list[Token], claim: list[Token]) -> str:
        """The input in `in t`, which may be left out where there is only one."""
        if len(tokens) == 1 and len(self.inputs) == 1:
            return self.inputs[0]
        if len(tokens) == 3 and tokens[0].text.lower() in ("in", "with") and tokens[1].text in self.inputs:
            return tokens[1].text
        choices = " or ".join(f"'in {name}'" for name in self.inputs[:6])
        raise _refuse("The rule must name an input", claim, f"End it with {choices}." if choices else "")

    def bounds(self, tokens: list[Token]) -> list[Bound]:
        found = []
        pending = [self.expression(tokens)]
        while pending:
            match pending.pop():
                case Call("and", parts):
                    pending += reversed(parts)
                case Call(sign, (Name(curve), limit)) if self.limits(sign, curve, limit):
                    found.append(Bound(curve, _RELATIONS[sign], limit))
                case Call(sign, (limit, Name(curve))) if self.limits(sign, curve, limit):
                    found.append(Bound(curve, _MIRRORED[_RELATIONS[sign]], limit))
                case _:
                    advice = f"Put {self.curves[0]} alone on one side, as in '{self.curves[0]} <= 100'."
                    raise _refuse("Not a bound on the response", tokens, advice)
        return found

    def limits(self, sign: str, curve: str, limit: Node) -> bool:
        return sign in _RELATIONS and curve in self.curves and curve not in names(limit)

    def expression(self, tokens: list[Token]) -> Node:
        tree = parse_tokens(tokens)
        if any(isinstance(node, Text) for node in walk(tree)):
            raise _refuse("Quoted text", tokens, "A rule takes numbers and the names of inputs.")
        return bind(tree, self.scope).tree
