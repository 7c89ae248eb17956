"""Flaws, features and breaches as a few plain sentences."""

import math

from curvesieve.core.arrays import Floats
from curvesieve.core.verdicts.breaches import Breach
from curvesieve.core.verdicts.evidence import Evidence
from curvesieve.core.verdicts.features import Feature
from curvesieve.core.verdicts.flaws import Flaw
from curvesieve.core.verdicts.proof import MOST_FAULTS, Survey
from curvesieve.core.verdicts.ranges import point_on
from curvesieve.core.verdicts.safe_range import SafeRange, beside, narrower_box
from curvesieve.core.verdicts.subject import Subject
from curvesieve.core.verdicts.verdict import Finding, Kind, Severity
from curvesieve.core.verdicts.wording import amount, coordinate, place, places, stretch, times

_KINDS: dict[str, Kind] = {
    "pole": "pole", "overflow": "pole", "undefined": "undefined", "hole": "undefined", "jump": "jump",
    "step": "jump", "restless": "oscillation", "crowded": "oscillation", "unseen": "oscillation",
    "spike": "spike", "plunge": "spike",
}  # fmt: skip
_SAME_PLACE = 1e-3
"""Findings of one kind within this share of the range are one."""
_MOST_SPIKES, _MOST_WEIGHED = 2, 24
_LONG = 4


class Writer:
    """Writes the findings about one formula."""

    def __init__(self, subject: Subject, evidence: Evidence) -> None:
        self.subject, self.evidence, self.axes = subject, evidence, evidence.ranges.axes

    def flaws(self, proof: Survey) -> list[Finding]:
        """With several inputs, lines cross the same surface again and again, so each kind is told once."""
        several = len(self.subject.free) > 1
        flaws = (several and proof.faults) or [*proof.filled, *proof.flaws]
        flaws = [flaw for flaw in flaws if flaw.nature in _KINDS]
        if several:
            flaws = sorted(flaws[:_MOST_WEIGHED], key=lambda flaw: not self._is_near(flaw.box()))
        told: list[Flaw] = []
        for flaw in flaws:
            room = sum(other.nature == flaw.nature for other in told) < (1 if several else MOST_FAULTS)
            if room and not any(self._repeats(flaw, other) for other in told):
                told.append(flaw)
        safe = self._safe_range(proof) if proof.faults else None
        return [self._flaw(flaw, safe if flaw.is_fault else None) for flaw in told]

    def features(self, features: list[Feature]) -> list[Finding]:
        """The worst oscillation and the worst spikes."""
        ranked = sorted(features, key=lambda feature: (not feature.is_fault, -abs(feature.size)))
        waves = [feature for feature in ranked if _KINDS[feature.nature] == "oscillation"][:1]
        spikes = [feature for feature in ranked if _KINDS[feature.nature] == "spike"]
        if waves and waves[0].is_fault:
            # Every crest of a long oscillation would count as a spike too.
            spikes = [spike for spike in spikes if spike.is_fault and waves[0].turns < _LONG]
        alone, safe = not waves and len(self.subject.free) == 1, None
        if alone and (tips := [(spike.position,) * 2 for spike in spikes if spike.is_fault]):
            safe = beside(self.evidence, spikes[0].axis, tips, True)
        told = waves + spikes[: _MOST_SPIKES if alone else 1]
        return [self._feature(feature, safe if feature.is_fault else None) for feature in told]

    def breach(self, rule: str, breach: Breach) -> Finding:
        evidence, axis = self.evidence, self.axes[breach.axis]
        name, value, at = evidence.response, breach.value, float(breach.point[breach.axis])
        inputs = breach.inputs if axis.name else []
        where = f" at {places(self.axes, breach.point, inputs)}" if inputs else ""
        if breach.nature == "value":
            what = (
                f"{name} is {amount(value, evidence.unit, 6) if math.isfinite(value) else 'unbounded'}{where}"
            )
        elif breach.nature == "turns":
            what = f"{name} turns {times(int(value), breach.counted_all)}" if value else f"{name} never turns"
            what += f" along {axis.name}" + self._others(breach.point, breach.axis)
        elif breach.nature == "derivative":
            words = (("falls", "rises"), ("bends downwards", "bends upwards"))[breach.order - 1]
            what = f"{name} {words[value > 0]}{f' with {axis.name}' if len(inputs) > 1 else ''}{where}"
        elif breach.order:
            what = f"{name} has a kink {'upwards' if value > 0 else 'downwards'}{where}"
        else:
            size = f" by {amount(abs(value), evidence.unit, 3)}" if math.isfinite(value) else ""
            what = f"{name} jumps {'up' if value > 0 else 'down'}{size}{where}"
        view = (axis.low, axis.high) if breach.nature == "turns" else self._view(breach.axis, at, at)
        message = f"Breaks the rule '{rule}': {what}"
        return Finding("rule", "fault", evidence.ranges.named(breach.point), message, axis.name, view)

    def _flaw(self, flaw: Flaw, safe: SafeRange | None) -> Finding:
        axis, unit, ranges = self.axes[flaw.axis], self.evidence.unit, self.evidence.ranges
        point = flaw.point()
        least = 64 * ranges.atom(flaw.axis, flaw.position)
        if flaw.nature not in ("undefined", "overflow"):
            least = 1e-2 * ranges.extent(flaw.axis, flaw.position) if flaw.nature == "pole" else math.inf
        covered = (flaw.low, flaw.high) if flaw.high - flaw.low > least else None
        where = stretch(axis, *covered) if covered else f"at {place(axis, flaw.position)}"
        where += self._others(point, flaw.axis) + self._whereabouts(
            flaw.box(), flaw.axis, *(covered or (flaw.position,) * 2)
        )
        if not self.subject.free:
            where = "everywhere in the range"
        jump = f"{'up' if flaw.size > 0 else 'down'} by {amount(abs(flaw.size), unit, 3)}"
        limit = f"it tends to {amount(flaw.size, unit)}" if math.isfinite(flaw.size) else "it stays finite"
        message = {
            "pole": f"Unbounded {where}",
            "overflow": f"Too large to compute {where}",
            "undefined": f"Undefined {where}",
            "restless": f"Oscillates ever faster {where}",
            "jump": f"Jumps {jump} {where}",
            "step": f"Your 'if' steps {jump} {where}",
            "hole": f"Undefined only {where}; {limit} there",
        }[flaw.nature]
        view = self._view(flaw.axis, *(covered or (flaw.position,) * 2), narrow=bool(covered))
        severity: Severity = "fault" if flaw.is_fault else "warning"
        return Finding(_KINDS[flaw.nature], severity, ranges.named(point), message, axis.name, view, safe)

    def _feature(self, feature: Feature, safe: SafeRange | None) -> Finding:
        evidence, axis = self.evidence, self.axes[feature.axis]
        point = point_on(feature.line, feature.axis, feature.position)
        size, value = amount(abs(feature.size), evidence.unit, 3), amount(feature.value, evidence.unit)
        others = self._others(point, feature.axis)
        if _KINDS[feature.nature] == "oscillation":
            covered = feature.low, feature.high
            where = (
                stretch(axis, *covered) + others + self._whereabouts(feature.box(), feature.axis, *covered)
            )
            turns = times(feature.turns, feature.counted_all)
            message = f"Oscillates {where}: it turns {turns}, with swings of up to {size}"
            message += " that the measurements do not show" if feature.nature == "unseen" else ""
            view = self._view(feature.axis, *covered, narrow=True)
        else:
            where = f"at {place(axis, feature.position)}{others}"
            where += self._whereabouts(feature.box(), feature.axis, feature.position, feature.position)
            if feature.nature == "plunge":
                verb = "Soars" if feature.size > 0 else "Plunges"
                message = f"{verb} to {value} {where}; only a guard constant stops it"
            else:
                verb, side = ("Spikes", "above") if feature.size > 0 else ("Dips", "below")
                message = f"{verb} to {value} {where}: {size} {side} the curve on either side"
            view = self._spike_view(feature)
        severity: Severity = "fault" if feature.is_fault else "warning"
        at = evidence.ranges.named(point)
        return Finding(_KINDS[feature.nature], severity, at, message, axis.name, view, safe)

    def _safe_range(self, proof: Survey) -> SafeRange | None:
        if len(self.subject.free) > 1:
            return narrower_box(self.subject, self.evidence, proof)
        faults = [
            (flaw.low, flaw.high) for flaw in proof.flaws if flaw.is_fault or flaw.nature == "unresolved"
        ]
        axis = proof.faults[0].axis
        return beside(self.evidence, axis, faults, proof.complete)

    def _repeats(self, flaw: Flaw, other: Flaw) -> bool:
        close = _SAME_PLACE * self.evidence.ranges.extent(flaw.axis, flaw.position)
        alike = (_KINDS[flaw.nature], flaw.is_fault, flaw.axis) == (
            _KINDS[other.nature],
            other.is_fault,
            other.axis,
        )
        return alike and flaw.low - close <= other.high and other.low <= flaw.high + close

    def _is_near(self, box: Floats) -> bool:
        nearby = self.evidence.nearby
        return not nearby or nearby.meets(box, self.subject.free)

    def _others(self, point: Floats, axis: int) -> str:
        others = [k for k in self.subject.free if k != axis]
        return f" with {places(self.axes, point, others)}" if others else ""

    def _whereabouts(self, box: Floats, axis: int, low: float, high: float) -> str:
        """Where something lies in relation to the measurements."""
        if len(self.subject.free) > 1:
            return ", among your measurements" if self._is_near(box) else ", away from your measurements"
        ends, settings = self.axes[axis], self.evidence.tracks[axis].settings
        first, stop = int(settings.searchsorted(low)), int(settings.searchsorted(high, "right"))
        if first < stop:
            return ", where you have measurements" if low < high else ", where you have a measurement"
        if first in (0, len(settings)):
            side, nearest = (
                ("below your lowest", settings[0]) if first == 0 else ("above your highest", settings[-1])
            )
            return f", {side} measurement at {coordinate(float(nearest), ends)}"
        before, after = settings[first - 1 : first + 1].tolist()
        pair = (coordinate(setting, ends, after - before) for setting in (before, after))
        return ", between your measurements at {} and {}".format(*pair)

    def _view(self, axis: int, low: float, high: float, narrow: bool = False) -> tuple[float, float]:
        """Room beside a stretch: its own width if it is to fill the view, else part of the range."""
        ends = self.axes[axis]
        room = high - low if narrow and high > low else self.evidence.ranges.extent(axis, low) / 10
        return max(ends.low, low - room), min(ends.high, high + room)

    def _spike_view(self, spike: Feature) -> tuple[float, float]:
        """The spike's gap, or a few of its widths if it would be too thin to see there."""
        reaches = [(spike.high - spike.low) / 4**power for power in range(1, 27)]
        side = 1 if spike.high - spike.position > spike.position - spike.low else -1
        values = self.subject.along(spike.line, spike.axis, [spike.position + side * r for r in reaches])[
            :, 3
        ].tolist()
        half = next(
            (r for r, y in zip(reaches, values, strict=True) if abs(y - spike.value) < abs(spike.size) / 2), 0
        )
        if 50 * half > spike.high - spike.low:
            return self._view(spike.axis, spike.low, spike.high, narrow=True)
        return self._view(spike.axis, spike.position - 8 * half, spike.position + 8 * half, narrow=True)
