"""The limits of a verdict that a user may change."""

import math
from dataclasses import dataclass, fields

from curvesieve.core.errors import InputError

MAX_EFFORT = 1000
MAX_TURNS = 1000


@dataclass(frozen=True)
class Thresholds:
    """Heights are shares of the span of the measured response."""

    swing: float = 0.05
    """Smaller swings and jumps do not count."""
    spike_warning: float = 0.15
    """Leaving the band between two neighbouring settings by more than this warns."""
    spike_fault: float = 0.5
    """Leaving it by more than this rejects."""
    turns_between: int = 2
    """This many turning points between two neighbouring settings are an oscillation."""
    turns_unseen: int = 3
    """So are this many overall that the measurements do not show."""
    effort: float = 1.0
    """Multiplies the work allowed before a formula is called undecided."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
                raise InputError(f"The threshold '{field.name}' must be a positive number, not {value!r}.")
            if field.type is int and (value != int(value) or value > MAX_TURNS):
                raise InputError(
                    f"The threshold '{field.name}' must be a whole number up to {MAX_TURNS:,}, not {value:g}."
                )
            if field.type is int:
                object.__setattr__(self, field.name, int(value))  # A saved project must hold a whole number.
        if self.spike_warning > self.spike_fault:
            raise InputError("The threshold 'spike_warning' must not be above 'spike_fault'.")
        if self.effort > MAX_EFFORT:
            raise InputError(f"The threshold 'effort' must be at most {MAX_EFFORT:,}, not {self.effort:g}.")
