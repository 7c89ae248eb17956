"""Template matching straight from the definitions, with the whole matrix in memory."""

import numpy as np


def match_matrix(values, length, r):
    """Which templates of `length` values match which."""
    values = np.asarray(values, float)
    with np.errstate(over="ignore"):
        close = np.abs(values[:, None] - values[None, :]) <= r
    size = len(values) - length + 1
    return np.logical_and.reduce([close[k : k + size, k : k + size] for k in range(length)])


def entropies(values, m, r):
    """ApEn and SampEn."""
    short, long = match_matrix(values, m, r), match_matrix(values, m + 1, r)
    apen = np.log(short.mean(axis=1)).mean() - np.log(long.mean(axis=1)).mean()
    a, b = np.triu(long, 1).sum(), np.triu(short[:-1, :-1], 1).sum()
    return apen, -np.log(a / b) if a else np.nan


def counts_of(values, start, length, r):
    """How many templates match the one at `start`, for series too long for the matrix."""
    size = len(values) - length + 1
    close = [np.abs(values[k : k + size] - values[start + k]) <= r for k in range(length)]
    return int(np.logical_and.reduce(close).sum())
