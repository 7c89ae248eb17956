"""Recurrence measures and density read off the whole matrix."""

import numpy as np

from tests.naive.entropy import match_matrix


def run_lengths(rows):
    """The length of every unbroken run of ones."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], *(np.append(row, 0) for row in rows)])))
    return edges[1::2] - edges[::2]


def recurrence(values, m, r):
    """The measures by name."""
    matrix = match_matrix(values, m, r)
    diagonals = run_lengths(matrix.diagonal(k) for k in range(1 - len(matrix), len(matrix)) if k)
    verticals = run_lengths(matrix.T)
    lines, traps = diagonals[diagonals > 1], verticals[verticals > 1]
    shares = np.unique(lines, return_counts=True)[1] / len(lines)
    return {
        "recurrence_rate": matrix.mean(),
        "determinism": lines.sum() / diagonals.sum() if len(diagonals) else np.nan,
        "laminarity": traps.sum() / verticals.sum(),
        "mean_line": lines.mean() if len(lines) else np.nan,
        "longest_line": diagonals.max(initial=0),
        "line_entropy": -(shares * np.log(shares)).sum() if len(lines) else np.nan,
        "trapping_time": traps.mean() if len(traps) else np.nan,
    }


def density(values, m, r, pixels):
    """The mean of the matrix over each pixel."""
    matrix = match_matrix(values, m, r)
    borders = np.arange(pixels + 1) * len(matrix) // pixels
    spans = list(map(slice, borders, borders[1:]))
    return np.array([[matrix[rows, columns].mean() for columns in spans] for rows in spans])
