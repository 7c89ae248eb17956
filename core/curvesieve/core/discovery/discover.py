"""Search the training rows for the cheapest rule of a kind, for each input or pair of curves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.discovery import sentences
from curvesieve.core.discovery.costs import trees_of
from curvesieve.core.discovery.evolution import evolve
from curvesieve.core.discovery.grammar import Grammar, Phrase, parts, read_grammar
from curvesieve.core.discovery.kinds import Kind, automatic_values
from curvesieve.core.discovery.recombination import MAX_PHRASES, Options, cheapest
from curvesieve.core.errors import InputError, about
from curvesieve.core.progress import Progress, in_parallel
from curvesieve.core.rules.reading import read_rule

MIN_ROWS = 4


@dataclass(frozen=True)
class Found:
    """The best rule for one input and one curve, or pair of curves."""

    text: str
    cost: float
    input: str
    curves: tuple[str, ...]
    proven: bool
    """Every rule of the grammar was priced, so none is cheaper."""
    generations: int


@dataclass(frozen=True)
class Search:
    """`grammar` is None for the kind's built-in one."""

    kind: Kind
    grammar: str | None = None
    seed: int = 0
    always_evolve: bool = True
    """If False, the evolution is left out where it could not change the answer."""


def discover(
    search: Search,
    inputs: Mapping[str, Floats],
    curves: Mapping[str, Floats],
    progress: Progress | None = None,
) -> list[Found]:
    """The best rule for each input, curve by curve with the cheapest first. Classes are given as 0 and 1."""
    progress = progress or Progress()
    groups: Sequence[tuple[str, ...]] = [(name,) for name in curves]
    if search.kind.name == "ordering":
        groups = list(pairwise(curves))
        if not groups:
            raise InputError("An ordering rule needs two or more curves that are fitted together.")
    for name, values in (*inputs.items(), *curves.items()):
        if len(values) < MIN_ROWS:
            raise InputError(
                f"A search for rules needs at least {MIN_ROWS} training rows, not {len(values)}."
            )
        if not np.ptp(values):
            raise InputError(f"'{name}' is constant on the training rows, so no rule can be found for it.")
    tasks = [(name, group) for group in groups for name in inputs]

    def work(task: tuple[str, tuple[str, ...]]) -> Found:
        name, group = task
        return _search(search, name, group, np.array([inputs[name], *(curves[c] for c in group)]), progress)

    found: list[Found] = []
    with about(f"In the {search.kind.name} grammar"):
        for rule in in_parallel(work, tasks):
            found.append(rule)
            progress.report(len(found) / len(tasks), "Searching for rules")
    return sorted(found, key=lambda rule: (groups.index(rule.curves), rule.cost))


def check_grammar(text: str, kind: Kind) -> None:
    """Raise `InputError` for the faults of a grammar that show without a search."""
    read_grammar(text, kind, dict.fromkeys(kind.variables, (0.0,)))


def _search(search: Search, name: str, curves: tuple[str, ...], columns: Floats, progress: Progress) -> Found:
    kind = search.kind
    columns = np.ascontiguousarray(columns[:, np.argsort(columns[0], kind="stable")], np.float64)
    x, y = sentences.Standard.of(name, columns[0]), sentences.Standard.of(curves[0], columns[1])
    if not kind.two_tests:
        columns[0] = (columns[0] - x.mean) / x.deviation
    if kind.name == "piecewise":
        columns[1] = (columns[1] - y.mean) / y.deviation
    automatic = {v: automatic_values(v, values) for v, values in zip(kind.variables, columns, strict=False)}
    grammar = read_grammar(kind.grammar if search.grammar is None else search.grammar, kind, automatic)
    rule, cost, proven, generations = _best(search, grammar, columns, progress)
    if cost == math.inf:
        raise InputError(f"No rule was found that is short enough and has a value on every row of '{name}'.")
    trees = trees_of(rule, kind)
    if kind.two_tests:
        text = sentences.two_tests(trees, dict(zip(kind.variables, (name, *curves), strict=True)))
    else:
        text = sentences.branches(trees, kind, x, y)
    with about(f"It produced '{text}'"):
        read_rule(text, [name], curves)
    return Found(text, cost, name, curves, proven, generations)


def _best(
    search: Search, grammar: Grammar, columns: Floats, progress: Progress
) -> tuple[Phrase, float, bool, int]:
    """Evolve a rule, then recombine its parts with the simplest phrases that could stand in their places."""
    shapes = [[grammar.simplest(part, MAX_PHRASES) for part in parts(s)] for s in grammar.productions[0]]
    proven, generations = all(complete for shape in shapes for _, complete in shape), 0
    own: Sequence[list[Phrase]] = [[]] * len(shapes[0])
    if search.always_evolve or not proven:
        evolved = evolve(grammar, search.kind, columns, search.seed, progress)
        generations = evolved.generations
        if evolved.rule and not proven:
            own = [[part] for part in parts(evolved.rule)]
    # Parts of different alternatives of the first line must not be mixed: the grammar may not allow it.
    choices = [own] + [[phrases for phrases, _ in shape] for shape in shapes]
    if len(shapes) == 1:
        choices = [[simple + found for simple, found in zip(choices[1], own, strict=True)]]
    priced = [cheapest(list(map(Options, c)), search.kind, columns, progress) for c in choices if all(c)]
    rule, cost = min(priced, key=lambda pair: pair[1], default=((), math.inf))
    return rule, cost, proven, generations
