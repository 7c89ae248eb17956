"""Other ways to write a formula, with the same values and tighter enclosures."""

from collections.abc import Iterator

from curvesieve.core.formulas.tree import Call, Name, Node, Number, call, fold, walk
from curvesieve.core.rules.rule import orderings

_MOST_GUARDS = 50


class Labels:
    """Numbers that are equal for parts that are written alike. They are negative for constant parts."""

    def __init__(self) -> None:
        self._by_key: dict[object, int] = {}
        self._by_node: dict[Node, int] = {}
        self.parts: dict[int, Node] = {}
        """One part with each label."""

    def __call__(self, tree: Node) -> int:
        for node in walk(tree) if tree not in self._by_node else ():
            key: object = node.value if isinstance(node, Number) else node
            varies = isinstance(node, Name)
            if isinstance(node, Name):
                key = node.name
            elif isinstance(node, Call):
                parts = [self._by_node[argument] for argument in node.arguments]
                key, varies = (node.function, *parts), max(parts, default=-1) > 0
            self._by_node[node] = self._by_key.setdefault(
                key, (len(self._by_key) + 1) * (1 if varies else -1)
            )
            self.parts.setdefault(self._by_node[node], node)
        return self._by_node[tree]


def with_guards(tree: Node) -> Node:
    """Each branch of an `if` told what its condition implies, as in `if(p > q, sqrt(max(p - q, 0)), 0)`.

    A cell that straddles the condition encloses both branches over all of itself, and with several inputs
    no number of cells gets around that.
    """
    left = _MOST_GUARDS

    def visit(node: Node, arguments: list[Node]) -> Node:
        nonlocal left
        if not isinstance(node, Call):
            return node
        if node.function == "if" and (left := left - 1) >= 0:
            condition, then, otherwise = arguments
            arguments = [condition, assuming(condition, then), assuming(call("not", condition), otherwise)]
        return Call(node.function, tuple(arguments))

    return fold(tree, visit)


def assuming(condition: Node, tree: Node) -> Node:
    """A tree with the same values where the condition holds, whose parts keep to what it says of them."""
    label = Labels()
    label(tree)
    clamps: dict[int, list[tuple[str, Node | float]]] = {}
    for smaller, larger in filter(None, orderings(condition)):
        limits: list[tuple[Node, str, Node | float]] = [
            (call("-", larger, smaller), "max", 0),
            (call("-", smaller, larger), "min", 0),
        ]
        if min(label(smaller), label(larger)) < 0:
            limits += [(larger, "max", smaller), (smaller, "min", larger)]
        for part, function, limit in limits:
            if label(part) > 0:
                clamps.setdefault(label(part), []).append((function, limit))

    def visit(node: Node, arguments: list[Node]) -> Node:
        result = Call(node.function, tuple(arguments)) if isinstance(node, Call) else node
        for function, limit in clamps.get(label(node), ()):
            result = call(function, result, limit)
        return result

    return fold(tree, visit)


def branch_margins(tree: Node) -> Iterator[Node]:
    """For each branch of each `if`, outer ones first, a formula that is negative where the branch is taken."""
    margins: dict[Node, Node] = {}
    for node in reversed(walk(tree)):
        if not isinstance(node, Call):
            continue
        outer = margins.get(node)
        margins |= dict.fromkeys(node.arguments, outer) if outer else {}
        if node.function == "if":
            holds = fold(node.arguments[0], _margin)
            for branch, margin in zip(node.arguments[1:], (holds, call("negate", holds)), strict=True):
                margins[branch] = call("max", outer, margin) if outer else margin
                yield margins[branch]


def _margin(node: Node, margins: list[Node]) -> Node:
    """How far a condition is from holding. Unlike its truth, this shows the way to where it does."""
    match node:
        case Call("<" | "<=", (smaller, larger)) | Call(">" | ">=", (larger, smaller)):
            return call("-", smaller, larger)
        case Call("and" | "or" | "not" as word):
            return call({"and": "max", "or": "min", "not": "negate"}[word], *margins)
    return call("if", node, -1, 1)


def with_single_saturations(tree: Node) -> Node:
    """Each `k*s/(c + m*s)` as `k/m*(1 - c/(c + m*s))`.

    Logistic, Hill and Langmuir terms then use `s` once, so their slopes keep their sign on the plateau.
    """
    label = Labels()
    label(tree)
    written: dict[Node, Node] = {}

    def factors(node: Node) -> tuple[Node, int]:
        """A constant, and the label of what it multiplies."""
        match node:
            case Call("*", (a, b)) if min(label(a), label(b)) < 0:
                return (a, label(b)) if label(a) < 0 else (b, label(a))
        return Number(1), label(node)

    def visit(node: Node, arguments: list[Node]) -> Node:
        written[node] = Call(node.function, tuple(arguments)) if isinstance(node, Call) else node
        match node:
            case Call("/", (above, Call("+", terms) as below)):
                constant, term = sorted(terms, key=label)
                for k, s in ((Number(1), label(above)), factors(above)):
                    for m, other in ((Number(1), label(term)), factors(term)):
                        if s == other and label(constant) < 0 < s and isinstance(m, Number) and m.value:
                            rest = call("-", 1, call("/", constant, written[below]))
                            written[node] = call("*", call("/", k, m), rest)
        return written[node]

    return fold(tree, visit)
