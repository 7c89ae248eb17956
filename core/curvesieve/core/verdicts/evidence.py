"""What the measurements say, worked out once for all formulas."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.verdicts.thresholds import Thresholds

DEFAULTS = Thresholds()


@dataclass(frozen=True, eq=False)
class Evidence:
    """The ranges in which a formula must hold, and the measurements that it is judged against."""

    axes: tuple[Axis, ...]
    response: str
    unit: str
    thresholds: Thresholds
    span: float


def gather_evidence(
    sample: Sample, axes: Sequence[Axis], response: str, unit: str, thresholds: Thresholds = DEFAULTS
) -> Evidence:
    """Everything about a verdict that depends on the data alone."""
    return Evidence(
        tuple(axes), response, unit, thresholds, float(sample.response.max() - sample.response.min())
    )
