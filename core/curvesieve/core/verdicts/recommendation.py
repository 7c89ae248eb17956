"""Which of the accepted formulas to use, in one sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curvesieve.core.metrics.accuracy import Accuracy
from curvesieve.core.metrics.description_length import Parsimony
from curvesieve.core.metrics.replicates import Noise

MIN_R2 = 0.1
INDISTINCT = 3.0
"""Description lengths within this many nats, odds of 20 to 1, are more than the data can tell apart."""


class Contender(NamedTuple):
    """An accepted formula with its training accuracy."""

    name: str
    accuracy: Accuracy
    parsimony: Parsimony
    entropy_rank: int | None
    overruled: bool = False


@dataclass(frozen=True)
class Recommendation:
    """No names means "none"; several are tied."""

    names: tuple[str, ...]
    sentence: str


def recommend(
    accepted: Sequence[Contender],
    formulas: int,
    settings: int,
    noise: Noise | None,
    weights: str = "equal",
    has_rules: bool = False,
) -> Recommendation:
    """Of the accepted formulas that describe the data about equally briefly, those of the lowest entropy."""
    useful = [contender for contender in accepted if contender.accuracy.r2 >= MIN_R2]
    if not useful:
        if not formulas:
            return Recommendation((), "There is no formula to judge yet.")
        cause = "no formula is proven sound over the operating range" + " and within your rules" * has_rules
        if accepted:
            cause = f"no sound formula explains the measurements (training R² of {MIN_R2} or more)"
        return Recommendation((), f"Trust none: {cause}.")
    shortest = min(contender.parsimony.description_length for contender in useful)
    close = [c for c in useful if c.parsimony.description_length <= shortest + INDISTINCT]
    calmest = min(contender.entropy_rank or math.inf for contender in close)
    chosen = [contender for contender in close if (contender.entropy_rank or math.inf) == calmest]
    chosen.sort(key=lambda contender: contender.parsimony.description_length)
    best = chosen[0]
    sound = "accepted" if any(contender.overruled for contender in accepted) else "sound"
    basis = {"equal": "", "relative": ", by relative error"}.get(weights, ", by weighted error")
    if len(chosen) > 1:
        reason = f"they are {sound}, and neither the data nor the entropy tells them apart"
    elif len(accepted) == 1:
        scope = "and within your rules" if has_rules else "over the operating range"
        proven = "you accepted" if best.overruled else f"proven sound {scope}"
        reason = f"it is the only formula {proven}" if formulas > 1 or best.overruled else f"it is {proven}"
    elif len(close) == 1:
        reason = f"of the {len(accepted):,} {sound} formulas it fits best for its size{basis}"
    else:
        reason = (
            f"it has the lowest entropy of the {len(close):,} {sound} formulas that fit equally well{basis}"
        )
    doubts = _doubts(best, "it" if len(chosen) == 1 else best.name, settings, noise)
    names = tuple(contender.name for contender in chosen)
    return Recommendation(names, f"Trust {_either(names)}: {reason}{doubts}.")


def _either(names: Sequence[str]) -> str:
    words = [f"“{name}”" for name in names[:3]] + ([f"{len(names) - 3:,} more"] if names[3:] else [])
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _doubts(best: Contender, subject: str, settings: int, noise: Noise | None) -> str:
    constants, fit = best.parsimony.constants, best.accuracy
    doubts = []
    if noise and _exceeds(fit, constants, noise):
        doubts.append(
            f"misses by more than the replicate noise (RMSE {fit.rmse:.2g} against {noise.deviation:.2g})"
        )
    if constants > max(settings - 2, 1):
        doubts.append(f"has {constants} constants for only {settings} settings")
    return f", though {subject} {' and '.join(doubts)}" if doubts else ""


def _exceeds(fit: Accuracy, constants: int, noise: Noise) -> bool:
    """A one-sided F test at 5 %, by Paulson's normal approximation."""
    freedom = max(fit.n - constants, 1)
    root = math.cbrt(fit.mse * fit.n / freedom / noise.deviation**2)
    above, below = 2 / (9 * freedom), 2 / (9 * noise.freedom)
    score = ((1 - below) * root - (1 - above)) / math.sqrt(above + below * root**2)
    return score > 1.645 and fit.rmse > noise.deviation
