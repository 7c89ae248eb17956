"""The lowest cost of each built-in grammar, by trying every rule."""

import operator

import numpy as np

COMPARISONS = (operator.gt, operator.lt, operator.ge, operator.le)


def steps(low, high, step):
    return np.round(np.arange(low, high + step / 2, step), 10)


def standard(values):
    return (values - values.mean()) / values.std(ddof=1)


def threshold(x, y, xs, ys, by_distance=False):
    return min(
        np.sum((first(x, xv) != second(y, yv)) * ((y - yv) ** 2 if by_distance else 1))
        for first in COMPARISONS
        for second in COMPARISONS
        for xv in xs
        for yv in ys
    )


def ordering(x, u1, u2, xs):
    return min(np.sum((x > xv) != compare(u1, u2)) for compare in COMPARISONS for xv in xs)


def piecewise(x, y):
    z, constants = standard(x), steps(-5, 5, 0.05)
    operations = (operator.add, operator.sub, operator.mul)
    branches = [c + 0 * z for c in constants] + [f(z, other) for f in operations for other in (z, *constants)]
    squares = (np.array(branches) - standard(y)) ** 2
    sides = [compare(z, t) for compare in COMPARISONS for t in steps(-2, 2, 0.05)]
    return min((squares @ side).min() + (squares @ ~side).min() for side in sides)


def classes(x, truth, thresholds):
    return min(np.sum(compare(standard(x), t) != truth) for compare in COMPARISONS for t in thresholds)
