"""Posteriors by quadrature, written straight from the method's definitions."""

import numpy as np


def moments(log_density, grids):
    """The mean and deviation of each parameter on a grid; `log_density` takes broadcast arrays."""
    mesh = np.meshgrid(*grids, indexing="ij", sparse=True)
    with np.errstate(divide="ignore"):
        heights = log_density(*mesh)
    weights = np.exp(heights - heights.max())
    weights /= weights.sum()
    means = [np.sum(weights * axis) for axis in mesh]
    return [
        (mean, np.sqrt(np.sum(weights * (axis - mean) ** 2))) for axis, mean in zip(mesh, means, strict=True)
    ]


def normal(value, mean, deviation):
    return -0.5 * ((value - mean) / deviation) ** 2 - np.log(deviation)


def proportion(excesses, k):
    """log Beta(p; 1, k) for a list of checks, each positive where it is broken."""
    return (k - 1) * np.log1p(-sum(excess > 0 for excess in excesses) / len(excesses))


def distance(excesses, rate):
    return -rate * sum(np.maximum(excess, 0) for excess in excesses)
