"""The series that the entropy and recurrence benchmarks time."""

import numpy as np

CURVES = {
    "line": lambda x: x,
    "quartic": lambda x: (x - 0.1) * (x - 0.4) * (x - 0.7) * (x - 0.95),
    "logarithmic pole": lambda x: np.log(np.abs(x - 0.41234567)),
    "damped wave": lambda x: np.exp(-3 * x) * np.sin(40 * x),
    "H2 model 1": lambda x: 8.9065269419 / np.cos(np.cos(np.exp(np.sin(751 + 350 * x)) - 2)),
    "1,000 cycles": lambda x: np.sin(2000 * np.pi * x),
    "chirp": lambda x: x * np.sin(20_000 * x**2),
    "aliased wave": lambda x: np.sin(1e6 * x),
    "tangent": lambda x: np.tan(40 * x),
    "narrow peaks": lambda x: np.exp(-300 * np.sin(40 * x) ** 2),
    "peaks on a plateau": lambda x: 1 + np.exp(-300 * np.sin(401 * x) ** 2),
    "noise": lambda x: np.random.default_rng(0).normal(size=len(x)),
}


def sample(name, points):
    return CURVES[name](np.linspace(0, 1, points))
