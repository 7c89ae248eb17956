"""Seeded series of the kinds that trip up template matching."""

import numpy as np

KINDS = {
    "noise": lambda rng, x: rng.normal(size=len(x)),
    "walk": lambda rng, x: rng.normal(size=len(x)).cumsum() / 10,
    "tenths": lambda rng, x: rng.integers(0, 12, len(x)) * 0.1,
    "integers": lambda rng, x: rng.integers(-2, 3, len(x)) * 1.0,
    "constant": lambda rng, x: np.full(len(x), rng.normal()),
    "line": lambda rng, x: np.arange(len(x)) * rng.choice([-0.01, 0.1]),
    "slow wave": lambda rng, x: np.sin(rng.uniform(1, 25) * x + rng.normal()) + rng.normal() * x,
    "stairs": lambda rng, x: np.round(np.sin(rng.uniform(1, 12) * x), 1),
    "aliased": lambda rng, x: np.sin(rng.uniform(1e3, 1e5) * x),
    "periodic": lambda rng, x: np.sin(np.arange(len(x)) * np.pi / rng.integers(2, 12)),
    "pole": lambda rng, x: 0.01 / (x - rng.random()),
    "spikes": lambda rng, x: (rng.random(len(x)) < 0.02) * rng.normal(size=len(x)),
    "tails": lambda rng, x: np.exp(-300 * np.sin(40 * x) ** 2),
}


def cases(kind, sizes):
    """A series and a tolerance for each size. Half the tolerances equal a difference in the series."""
    rng = np.random.default_rng(list(KINDS).index(kind))
    for size in sizes:
        values = KINDS[kind](rng, np.linspace(0, 1, size))
        exact = abs(rng.choice(values) - rng.choice(values))
        yield values, float(rng.choice([0, 0.1, 0.2 * values.std(), exact, exact, exact / 4]))
