"""Importing many formulas beside SymPy's parser, and finding the columns behind a stated loss."""

import numpy as np
import sympy

from curvesieve.core.importers.reading import import_formulas
from curvesieve.core.tables.building import table_from_columns
from tests.benchmarks.timing import best_time, show

PEER_FORMULAS = 200
PREFIX = {name: sympy.Function(name) for name in ("add", "sub", "mul", "div")}


def expression(rng, operations, names, prefix=False):
    """A random formula as a search tool prints it."""
    if operations == 0:
        number = f"{rng.normal():.3f}" if prefix else f"{rng.normal():.7g}"
        return names[rng.integers(len(names))] if rng.random() < 0.55 else number
    if rng.random() < 0.15:
        return f"{rng.choice(['sin', 'log', 'sqrt'])}({expression(rng, operations - 1, names, prefix)})"
    left = int(rng.integers(operations))
    a, b = (expression(rng, count, names, prefix) for count in (left, operations - 1 - left))
    slot = rng.integers(4)
    return f"{('add', 'sub', 'mul', 'div')[slot]}({a}, {b})" if prefix else f"({a} {'+-*/'[slot]} {b})"


def many_formulas(rng):
    table = table_from_columns({name: rng.uniform(1, 2, 200) for name in ("t", "p", "c", "y")})
    show("text", "formulas", "operations each", "ours (s)", "SymPy's parser (s)", "times faster")
    show(*["---"] * 6)
    for kind, count, operations in [
        ("plain", 100, 8), ("plain", 10_000, 8), ("plain", 100_000, 8), ("plain", 10_000, 25),
        ("PySR with losses", 10_000, 8), ("gplearn", 10_000, 8),
    ]:  # fmt: skip
        lines = [expression(rng, operations, "tpc", kind == "gplearn") for _ in range(count)]
        text = "\n".join(lines)
        if kind.startswith("PySR"):
            text = "\n".join(["Complexity,Loss,Equation", *(f'9,0.25,"{line}"' for line in lines)])
        ours = best_time(lambda text=text: import_formulas(text, "file", table, "y"), 3)
        some = lines[:PEER_FORMULAS]
        peer = best_time(
            lambda some=some: [sympy.parse_expr(line, PREFIX, evaluate=False) for line in some], 2
        )
        peer *= count / len(some)
        show(kind, f"{count:,}", operations, ours, peer, peer / ours)
    print(f"\nSymPy only parses, and its time is scaled up from {PEER_FORMULAS} formulas.\n")


def finding_columns(rng):
    show("columns", "rows", "losses", "time (s)", "all four inputs found")
    show(*["---"] * 5)
    for width, rows, is_true in [
        (10, 200, True), (300, 1000, True), (500, 1000, True), (2000, 1000, True),
        (10, 1_000_000, True), (300, 1000, False),
    ]:  # fmt: skip
        columns = {f"c{i}": rng.uniform(1, 3, rows) for i in range(width)}
        chosen = [f"c{i}" for i in rng.choice(width, 4, replace=False)]
        a, b, c, d = (columns[name] for name in chosen)
        measured = a * b + np.sin(c) / d
        curves = {"x0 * 2.2": a * 2.2, "x0 * x1": a * b}
        curves["(x0 * x1) + (sin(x2) / (x3 + 0.1))"] = a * b + np.sin(c) / (d + 0.1)
        lines = [
            f'5,{np.mean((curve - measured) ** 2) * (1 if is_true else 0.37):.8g},"{text}"'
            for text, curve in curves.items()
        ]
        text = "\n".join(["Complexity,Loss,Equation", *lines])
        table = table_from_columns(columns | {"y": measured})

        def work(text=text, table=table):
            return import_formulas(text, "file", table, "y")

        found = [variable.proposal for variable in work().variables] == chosen
        show(width, f"{rows:,}", "true" if is_true else "false", best_time(work, 2), "yes" if found else "no")


if __name__ == "__main__":
    many_formulas(np.random.default_rng(0))
    finding_columns(np.random.default_rng(0))
