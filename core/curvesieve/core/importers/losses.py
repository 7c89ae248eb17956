"""The losses that a file states, computed again from the table."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import Program
from curvesieve.core.tables.table import Table

# Many tools compute in single precision, which shifts both the constants and the residuals.
_RELATIVE = 1e-4
_ROUND_OFF = 4e-7
_BITS = 30
_BITS_SPREAD = 1.6
"""The standard deviation of log2 of a normal residual's size."""


@dataclass(frozen=True)
class Loss:
    """Losses are compared as the size of a typical residual, which puts all on one scale."""

    size: Callable[[Floats], Floats]
    """From residuals, along the last axis."""
    to_size: Callable[[float, int], float]
    from_size: Callable[[float, int], float]


def _root_mean_square(residuals: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(residuals).mean(axis=-1)))


def _geometric(residuals: Floats) -> Floats:
    """AI Feynman skips the rows where a formula fails."""
    bits = np.log2(1 + np.abs(residuals) * 2.0**_BITS)
    return np.asarray((2 ** (np.nansum(bits, axis=-1) / (bits == bits).sum(axis=-1)) - 1) / 2**_BITS)


LOSSES = {
    "MSE": Loss(_root_mean_square, lambda loss, n: math.sqrt(loss), lambda size, n: size * size),
    "SSE": Loss(_root_mean_square, lambda loss, n: math.sqrt(loss / n), lambda size, n: n * size * size),
    "RMSE": Loss(_root_mean_square, lambda loss, n: loss, lambda size, n: size),
    "MAE": Loss(lambda r: np.asarray(np.abs(r).mean(axis=-1)), lambda loss, n: loss, lambda size, n: size),
    "error in bits": Loss(
        _geometric,
        lambda loss, n: (2 ** min(loss, 1000) - 1) / 2**_BITS,
        lambda size, n: math.log2(1 + size * 2**_BITS),
    ),
}


def half_unit(number: str) -> float:
    """The most that rounding to the digits shown can have changed a number."""
    digits, _, exponent = number.lower().partition("e")
    return float(f"0.{'0' * len(digits.partition('.')[2])}5e{exponent or 0}")


@dataclass(frozen=True, eq=False)
class Claim:
    """A formula, whose inputs are the names in the file, and the loss stated for it."""

    index: int
    program: Program
    loss: float
    precision: float


@dataclass(frozen=True, eq=False)
class Agreement:
    """How well one mapping reproduces the claims. Both mappings are by the index of the formula."""

    kind: str
    losses: Mapping[int, float]
    matches: frozenset[int]


class Measurements:
    """The numeric columns on the rows that losses are computed over."""

    def __init__(self, table: Table, rows: Bools | None, *, standardised: bool = False) -> None:
        self._columns = {
            column.identifier: column.values for column in table.columns if column.kind != "text"
        }
        self._rows = slice(None) if rows is None or rows.all() else rows
        self._taken: dict[str, Floats] = {}
        self._standardised = standardised
        self.identifiers = list(self._columns)
        self.count = table.rows if rows is None else int(rows.sum())

    def response(self, identifier: str) -> Floats:
        values: Floats = self._columns[identifier][self._rows]
        return values

    def input(self, identifier: str) -> Floats:
        if identifier not in self._taken:
            values = self.response(identifier)
            if self._standardised and (known := values[np.isfinite(values)]).size:
                values = (values - known.mean()) / (known.std() or 1.0)
            self._taken[identifier] = values
        return self._taken[identifier]


@dataclass(frozen=True, eq=False)
class LossCheck:
    """Compares claims with the errors against one response. Call it with numpy's warnings off."""

    data: Measurements
    response: str
    kinds: Sequence[str]
    stated_rows: int = 0

    @cached_property
    def measured(self) -> Floats:
        return self.data.response(self.response)

    @cached_property
    def _floor(self) -> float:
        known = self.measured[np.isfinite(self.measured)]
        return _ROUND_OFF * float(_root_mean_square(known)) if known.size else 0.0

    def residuals(self, program: Program, mapping: Mapping[str, str]) -> Floats:
        """On the rows where the response and the inputs were measured."""
        values = {name: self.data.input(mapping[name]) for name in program.inputs}
        residuals = evaluate(program, values, self.data.count) - self.measured
        if np.isnan(residuals).any():
            return residuals[~np.isnan(sum(values.values(), self.measured))]
        return residuals

    def gaps(self, claim: Claim, residuals: Floats, rows: int) -> list[tuple[float, float]]:
        """For each kind of loss, its value and its distance from the claim, where up to 1 is a match."""
        found = []
        sizes: dict[object, float] = {}
        # A loss over a random part of the rows differs from ours by a few standard errors.
        part = max(1 / self.stated_rows - 1 / rows, 0.0) if self.stated_rows else 0.0
        relative = _RELATIVE + 2 ** (3 * _BITS_SPREAD * math.sqrt(part)) - 1
        for kind in self.kinds:
            loss = LOSSES[kind]
            if loss.size not in sizes:
                sizes[loss.size] = float(loss.size(residuals))
            size, stated = sizes[loss.size], loss.to_size(claim.loss, rows)
            printed = loss.to_size(claim.loss + min(claim.precision, 0.05 * claim.loss), rows) - stated
            gap = abs(size - stated) / (relative * stated + printed + self._floor + 1e-300)
            found.append((loss.from_size(size, rows), gap if gap == gap else math.inf))
        return found

    def agreement(self, claims: Sequence[Claim], mapping: Mapping[str, str]) -> Agreement:
        """The kind of loss that matches most of the claims whose names are all mapped to numbers."""
        found: dict[int, list[tuple[float, float]]] = {}
        numeric = set(self.data.identifiers)
        for claim in claims:
            if all(mapping.get(name) in numeric for name in claim.program.inputs):
                residuals = self.residuals(claim.program, mapping)
                if residuals.size:
                    found[claim.index] = self.gaps(claim, residuals, residuals.size)
        agreements = [
            Agreement(
                kind,
                {index: gaps[slot][0] for index, gaps in found.items()},
                frozenset(index for index, gaps in found.items() if gaps[slot][1] <= 1),
            )
            for slot, kind in enumerate(self.kinds)
        ]
        return max(agreements, key=lambda agreement: len(agreement.matches))
