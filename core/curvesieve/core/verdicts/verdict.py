"""What was found out about a formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Status = Literal["accepted", "rejected", "undecided"]
Kind = Literal["pole", "undefined", "jump", "oscillation", "spike", "rule"]
Severity = Literal["fault", "warning"]


@dataclass(frozen=True)
class Finding:
    """One thing wrong with a curve, at a point that gives every input."""

    kind: Kind
    severity: Severity
    at: Mapping[str, float]
    message: str
    along: str
    """The input along which it shows best."""
    view: tuple[float, float]
    """A range of that input in which it can be seen plainly."""
    safe_range: tuple[str, float, float] | None = None
    """A narrower range of one input that avoids it."""

    @property
    def identity(self) -> str:
        """What stays the same while the range and the data change: the kind, and for a point its place."""
        is_point = self.kind in ("pole", "jump", "spike") and len(self.at) == 1
        return f"{self.kind} at {self.at[self.along]:.3g}" if is_point else self.kind


@dataclass(frozen=True)
class Verdict:
    """`accepted` means proven. Faults come before warnings, and `reason` says why a proof is undecided."""

    status: Status
    findings: tuple[Finding, ...] = ()
    reason: str = ""
