"""What must go with a formula when it leaves: its ranges, verdict, precision and check values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvesieve.core.analysis.fields import cell_text
from curvesieve.core.analysis.results import Analysis, Assessment
from curvesieve.core.analysis.using import is_proven, used_axes
from curvesieve.core.arrays import Floats
from curvesieve.core.digits import significant
from curvesieve.core.errors import InputError
from curvesieve.core.export.code.precision import Precision, measure_precision, probe_points
from curvesieve.core.export.code.steps import Points, node_values
from curvesieve.core.formulas.compounds import written_out
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.printer import number_text
from curvesieve.core.formulas.tree import Node
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.product import product
from curvesieve.core.tables.table import Column

_CHECKS, _TRIES = 5, 40
_LONGEST_QUOTE = 2000


@dataclass(frozen=True)
class Check:
    """The value that the formula must give, within `tolerance`, for inputs in the order of the axes."""

    inputs: tuple[float, ...]
    value: float
    tolerance: float


@dataclass(frozen=True, eq=False)
class Handover:
    analysis: Analysis
    row: Assessment
    formula: Formula
    axes: tuple[Axis, ...]
    points: Points
    precision: Precision
    checks: tuple[Check, ...]

    @property
    def response(self) -> Column:
        return self.analysis.study.rows.response

    def notes(self, names: Mapping[str, str]) -> list[str]:
        """Sentences for whoever takes the formula over. `names` are what the inputs are called there."""
        row, text = self.row, self.formula.text
        said = [f"“{row.name}” for {self.response.label}, from {product()}", verdict_sentence(row)]
        said += [f"{self.response.identifier} = {text}"] * (len(text) <= _LONGEST_QUOTE)
        said += [self._describe(axis, names[axis.name]) for axis in self.axes]
        for title, score in (("training", row.train), ("test", row.test)):
            if score:
                miss = f"{cell_text(score.rmse)} {self.response.unit if score.rmse == score.rmse else ''}"
                said.append(f"RMSE on {score.n:,} {title} rows: {miss}".rstrip())
        said += self.precision.sentences(self.response.unit)
        for check in self.checks:
            pairs = zip(self.axes, check.inputs, strict=True)
            place = ", ".join(f"{names[axis.name]} = {number_text(value)}" for axis, value in pairs)
            said.append(f"Check: {place} gives {number_text(check.value)}")
        return said

    def _describe(self, axis: Axis, name: str) -> str:
        data = self.analysis.project.data
        column = data.table.column(axis.name)
        details = [
            f", computed as {extra.formula}" for extra in data.computed if extra.identifier == axis.name
        ]
        details += [", in days since 1899-12-30"] * (column.kind == "datetime")
        ends = f"from {number_text(axis.low)} to {number_text(axis.high)}"
        return f"Input {name}: {column.label}{''.join(details)}, {ends}"


def verdict_sentence(row: Assessment) -> str:
    """How far a formula can be trusted, for a reader who has never seen the program."""
    if is_proven(row):
        parts = ["Verdict: accepted. It is proven defined, bounded and continuous over the operating range."]
    elif row.status == "accepted":
        parts = ["Verdict: accepted by overruling. It is NOT PROVEN sound."]
    elif row.status == "rejected":
        parts = ["Verdict: REJECTED. Do not rely on this formula."]
    else:
        parts = ["Verdict: UNDECIDED. It is NOT PROVEN sound."]
    parts += [finding.message for finding in row.findings[:5]]
    parts.append(row.verdict.reason if row.verdict else "")
    parts.append(f"Overruled: {row.overruling.reason}" if row.overruling else "")
    return " ".join(part if part.endswith((".", "!", "?")) else f"{part}." for part in parts if part)


def hand_over(analysis: Analysis, row: Assessment) -> Handover:
    """Measure what the notes state. A constant formula takes the first input, and ignores it."""
    rows, axes = analysis.study.rows, used_axes(analysis, row) or analysis.study.grid.axes[:1]
    if not axes:
        raise InputError("Choose an input before exporting a formula.")
    assert row.model
    formula, points = row.model.formula, probe_points(axes, rows, row.model.formula.tree)
    places = _check_places(axes)
    values = evaluate(row.model.program, places, _TRIES)
    tolerances = _tolerances(formula.tree, places, values)
    # Where a value hangs on the last bit, as at a jump, a correct copy of the formula could fail the check.
    steady = np.isfinite(values) & (tolerances <= 1e-4 * (np.abs(values) + np.ptp(rows.train.response)))
    found = {
        inputs: Check(inputs, float(values[i]), significant(tolerances[i], 1))
        for i in np.flatnonzero(steady)
        for inputs in [tuple(float(places[axis.name][i]) for axis in axes)]
    }
    checks = sorted(list(found.values())[:_CHECKS], key=lambda check: check.inputs)
    precision = measure_precision(formula, points, rows.everything.response)
    return Handover(analysis, row, formula, axes, points, precision, tuple(checks))


def _check_places(axes: tuple[Axis, ...]) -> Points:
    """Both ends, then round numbers between them, in another order for each input so that a mix-up shows."""
    places = {}
    for index, axis in enumerate(axes):
        inner = axis.grid(102)[1 + (50 + 17 * index + 31 * np.arange(_TRIES - 2)) % 100]
        width = axis.high - axis.low
        digits = 3 + (int(np.log10(max(abs(axis.low), abs(axis.high)) / width + 1)) if width else 14)
        values = [axis.low, axis.high, *(significant(value, digits) for value in inner)]
        places[axis.name] = np.clip(values, axis.low, axis.high)
    return places


def _tolerances(tree: Node, places: Points, values: Floats) -> Floats:
    """Ten times the change when each inexact step is off by up to 1e-14, as another library's might be."""
    plain, rng = written_out(tree), np.random.default_rng(0)

    def disturbed(found: Floats) -> Floats:
        return np.where(found % 1 == 0, found, found * (1 + rng.uniform(-1e-14, 1e-14, len(found))))

    with np.errstate(all="ignore"):
        changes = np.max([np.abs(node_values(plain, places, disturbed)[plain] - values) for _ in range(3)], 0)
    usual = np.median(np.abs(values[np.isfinite(values)])) if np.isfinite(values).any() else 0.0
    tolerances: Floats = np.maximum(10 * changes, 1e-10 * np.abs(values) + 1e-13 * usual + 1e-300)
    return tolerances
