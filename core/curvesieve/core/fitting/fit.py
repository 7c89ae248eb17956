"""Fit the constants of a formula to measurements."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import Equation
from curvesieve.core.fitting.optimum import search, settle, share_a_basin
from curvesieve.core.fitting.problem import (
    FINAL_ROWS,
    SEARCH_ROWS,
    Optimum,
    Problem,
    pose,
    prepare_curve,
    spread_rows,
)
from curvesieve.core.fitting.straightening import rescaled
from curvesieve.core.fitting.symmetry import conventional
from curvesieve.core.fitting.uncertainty import Uncertainty, listing, statements, uncertainty
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import Call, Name, Node, Number, fold, substitute
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.progress import Progress

MAX_CONSTANTS = 200
KEPT_ROWS = 20_000
FEW_ROWS = 100
"""On so few, most of a fit's time goes to Python, and threads would only wait for each other."""
MAX_SECOND_OPINION = 12
"""With more nonlinear constants than this, a search has little chance against the user's own starts."""


@dataclass(frozen=True)
class Estimate:
    """The standard error is NaN for a constant that is fixed, on a bound or undetermined."""

    value: float
    stderr: float


@dataclass(frozen=True, eq=False)
class Solution:
    """What bands and cross-validation need of a fit. All of it is on the scale of the left side."""

    problem: Problem
    """On at most about `KEPT_ROWS` rows, so that many fits of a long table take little memory."""
    rows: Ints
    """Their places among the rows that have a weight."""
    values: Floats
    uncertainty: Uncertainty
    inverse: Node | None


@dataclass(frozen=True, eq=False)
class Fit:
    """A formula with its constants filled in, and how far they can be trusted."""

    formula: Formula
    constants: Mapping[str, Estimate]
    notes: tuple[str, ...]
    freedom: int
    """The rows less the constants that they determine."""
    solution: Solution | None = field(repr=False)
    """None if every constant was fixed."""


def fit(
    formula: Formula,
    sample: Sample,
    constants: Sequence[Constant] = (),
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> Fit:
    """The least-squares fit. `constants` need list only those with a start, a bound or a fixed value.

    `weights` are proportional to one over the variance of each row's response. A row of weight 0 is left out.
    """
    progress = progress or Progress()
    free, fixed = _split(formula, constants)
    estimates = {name: Estimate(fixed.get(name, math.nan), math.nan) for name in formula.constants}
    if not free:
        return Fit(fill(formula, fixed), estimates, (), len(sample), None)
    starts = {constant.name: constant.start for constant in free if constant.start is not None}
    with np.errstate(all="ignore"):
        problem = _pose(formula, sample, free, fixed, weights)
        # Imported formulas carry redundant numbers, which cost no rows; only the fit can count them.
        check_size(problem, len(free) if len(starts) < len(free) else 1)
        optimum, notes = _solve(problem, starts, progress)
        found = uncertainty(problem, optimum)
        check_size(problem, found.rank)
        names = problem.curve.names
        if found.idle.all():
            raise InputError(
                f"The fit did not converge: changing {listing(names)} does not move the curve at any "
                "measurement. Check the formula, or give other start values."
            )
        estimates.update(
            zip(names, map(Estimate, optimum.values.tolist(), found.errors.tolist()), strict=True)
        )
        notes += statements(names, optimum.values, found, formula.constants)
    filled = fill(formula, {name: estimate.value for name, estimate in estimates.items()})
    inverse = formula.inverse if isinstance(formula, Equation) else None
    kept = spread_rows([*problem.inputs, problem.response], KEPT_ROWS)
    solution = Solution(problem.take(kept), kept, optimum.values, found, inverse)
    return Fit(filled, estimates, tuple(notes), len(problem) - found.rank, solution)


def fill(formula: Formula, values: Mapping[str, float]) -> Formula:
    """The formula with a number in place of each constant."""

    def visit(node: Node, arguments: list[Node]) -> Node:
        if isinstance(node, Call):
            if node.function == "negate" and isinstance(arguments[0], Number):
                return Number(-arguments[0].value)
            return Call(node.function, tuple(arguments))
        return Number(values[node.name]) if isinstance(node, Name) and node.name in values else node

    return Formula(fold(formula.tree, visit), formula.inputs)


def check_size(problem: Problem, count: int) -> None:
    """Refuse rows that `count` constants could match whatever was measured."""
    wanted = f"{count} constant{'s' * (count != 1)}"
    if len(problem) <= count:
        raise InputError(f"Too few points: fitting {wanted} takes at least {count + 1}, not {len(problem)}.")
    if np.ptp(problem.response) == 0:
        raise InputError("The response is the same on every row, so there is no curve to fit.")
    for rows in (
        problem.inputs[:, :SEARCH_ROWS],
        problem.inputs[:, :: len(problem) // FINAL_ROWS + 1],
        problem.inputs,
    ):
        settings = int(np.diff(rows[:, np.lexsort(rows)]).any(axis=0).sum()) + 1 if len(rows) else 1
        if settings >= count:
            return
    raise InputError(
        f"Too few points: fitting {wanted} takes at least {count} different settings of the inputs, "
        f"not {settings}. Replicates do not count."
    )


def _split(formula: Formula, constants: Sequence[Constant]) -> tuple[list[Constant], dict[str, float]]:
    """The constants to fit, and the values of the fixed ones."""
    if len(formula.constants) > MAX_CONSTANTS:
        raise InputError(f"{len(formula.constants):,} constants pass the limit of {MAX_CONSTANTS} for a fit.")
    given = {constant.name: constant for constant in constants}
    free, fixed = [], {}
    for name in formula.constants:
        constant = given.get(name) or Constant(name)
        constant.check()
        if constant.fixed and constant.start is not None:
            fixed[name] = float(constant.start)
        elif constant.low == constant.high:
            fixed[name] = float(constant.low)
        else:
            free.append(constant)
    return free, fixed


def _pose(
    formula: Formula, sample: Sample, free: list[Constant], fixed: dict[str, float], weights: Floats | None
) -> Problem:
    scales = np.ones(len(sample))
    if weights is not None:
        if len(weights) != len(sample) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("Each row needs a weight that is a finite number and not negative.")
        if not weights.all():
            sample, weights = sample.take(weights > 0), weights[weights > 0]
        scales = np.sqrt(weights, dtype=np.float64)
    if not len(sample):
        raise InputError("Too few points: there are no rows to fit.")
    inputs = {name: sample.inputs[name] for name in formula.inputs}
    tree, response = formula.tree, sample.response
    if isinstance(formula, Equation):
        tree = formula.right
        response, stretch = rescaled(formula.left, inputs, response)
        scales = scales if weights is None else scales / stretch
        if len(failed := np.flatnonzero(~np.isfinite(response * scales))):
            place = f"row {sample.rows[failed[0]] + 1}, where the response is {sample.response[failed[0]]:g}"
            raise InputError(f"The left side cannot be used on {place}. Solve the formula for the response.")
    if fixed:
        tree = substitute(tree, {name: Number(value) for name, value in fixed.items()})
    return pose(prepare_curve(tree, formula.inputs, free), inputs, response, scales)


def _solve(problem: Problem, starts: dict[str, float], progress: Progress) -> tuple[Optimum, list[str]]:
    """The optimum that the starts lead to, unless they lead nowhere; without starts, the best one found."""
    curve, notes = problem.curve, []
    first = search(problem, starts, progress)
    optimum = settle(problem, first, progress)
    if starts.keys() & curve.names[curve.linear :] and len(curve.names) - curve.linear <= MAX_SECOND_OPINION:
        rival = search(problem, {}, progress)
        is_same = (
            optimum.converged and len(problem) > SEARCH_ROWS and share_a_basin(problem, optimum.values, rival)
        )
        other = optimum if is_same else settle(problem, rival, progress)
        if other.converged and (not optimum.converged or other.squares < 0.99 * optimum.squares - 1e-20):
            if not optimum.converged or _firmness(problem, optimum) < _firmness(problem, other):
                optimum = other
                notes.append("The start values led to no clear optimum, so others were used.")
            else:
                ratio = other.squares / optimum.squares
                notes.append(
                    f"This is the optimum nearest to the start values. Without them the fit is closer, "
                    f"with {ratio:.2g} times the sum of squares."
                )
    if optimum.squares == math.inf:
        raise InputError(_why_undefined(problem, first))
    if not optimum.converged:
        raise InputError(
            "The fit did not converge: the constants keep drifting. The formula may not suit these data; "
            "try bounds, start values or fewer constants."
        )
    if (usual := conventional(problem, optimum.values, starts)) is not None:
        optimum = settle(problem, usual, progress)
    return optimum, notes


def _firmness(problem: Problem, optimum: Optimum) -> int:
    """How many mixes of constants the data determine, less the constants that they hardly see."""
    found = uncertainty(problem, optimum)
    return found.rank + int(found.bounded.sum() - np.sum(found.errors > 10 * np.abs(optimum.values)))


def _why_undefined(problem: Problem, values: Floats) -> str:
    failed = np.flatnonzero(~np.isfinite(problem.curve.slopes(problem.columns(), values)[0]))
    if not len(failed):
        return "The fit did not converge: the formula's values are too large to compute with."
    place = ", ".join(f"{name} = {x[failed[0]]:g}" for name, x in list(problem.columns().items())[:3])
    return f"The formula has no finite value on every row for any constants tried. It fails at {place}."
