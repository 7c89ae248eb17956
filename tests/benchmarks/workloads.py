"""Seeded inputs for the benchmarks of whole jobs."""

import numpy as np

from curvesieve.core.examples import EXAMPLES

GASIFICATION = EXAMPLES / "gasification.csv"


def regression_formulas(count, seed=0):
    """Formulas in t with 8 to 30 nodes, as symbolic regression gives them: smooth, waving, some with poles."""
    rng = np.random.default_rng(seed)

    def grow(size):
        if size <= 2:
            return (
                f"({rng.uniform(0.5, 3) / 900:.6g}*t)" if rng.random() < 0.7 else f"{rng.uniform(0.2, 3):.6g}"
            )
        if rng.random() < 0.3:
            shapes = [
                "exp(-{}^2)",
                "log(abs({}))",
                "sqrt(abs({}))",
                "sin({})",
                "cos(90*{})",
                "log({})",
                "(1/({} - 1))",
                "tanh({})",
                "({}^2)",
            ]
            return rng.choice(shapes).format(grow(size - 1))
        left = rng.integers(1, size - 1)
        return f"({grow(left)} {rng.choice(list('++-**/'))} {grow(size - 1 - left)})"

    formulas = []
    while len(formulas) < count:
        if "*t)" in (body := grow(rng.integers(4, 16))):
            formulas.append(f"{rng.uniform(8, 12):.6g} + {rng.uniform(0.5, 2):.6g}*{body}")
    return formulas


def write_plant_table(path, rows, seed=0):
    """Nine inputs and a response y that depends on two of them."""
    import pyarrow
    import pyarrow.csv

    rng = np.random.default_rng(seed)
    columns = {f"x{i}": rng.uniform(1, 10, rows).round(4) for i in range(1, 10)}
    columns["y"] = (3 + 2 * np.log(columns["x1"]) + 0.1 * columns["x2"] + rng.normal(0, 0.1, rows)).round(4)
    pyarrow.csv.write_csv(pyarrow.table(columns), path)


def write_reactor_log(path, rows, inputs, spare=0, seed=0):
    """A time stamp, a batch name, a temperature t, further inputs u1, u2, ..., `spare` more of them, and a yield y."""
    import pandas

    rng = np.random.default_rng(seed)
    t = rng.uniform(750, 1100, rows).round(2)
    others = {f"u{i}": rng.lognormal(1, 0.3, rows).round(4) for i in range(1, max(inputs, 2) + spare)}
    y = 14 - 6 * np.exp(-(t - 750) / 120) + rng.normal(0, 0.2, rows)
    y += sum(np.log(others[f"u{i}"]) / i for i in range(1, inputs))
    columns = {
        "time": pandas.date_range("2020-01-01", periods=rows, freq="min"),
        "batch": rng.choice(["A", "B", "C"], rows),
        "t (°C)": t,
        **others,
        "y (%)": y.round(3),
    }
    pandas.DataFrame(columns).to_csv(path, index=False)
