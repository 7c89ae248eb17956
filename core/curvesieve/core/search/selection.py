"""Which of the archive's formulas to offer, and which one first.

A few noisy settings leave many formulas about equally likely, and the likeliest is partly so by luck. Their
average curve, weighted by likelihood, is nearer the truth, so the formula nearest to that curve comes first.
"""

from collections.abc import Callable, Sequence
from itertools import chain, takewhile

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.formulas.tree import size
from curvesieve.core.metrics.description_length import count_constants
from curvesieve.core.progress import in_parallel
from curvesieve.core.search.archive import Archive, Entry
from curvesieve.core.search.examiner import Examiner
from curvesieve.core.search.plausibility import implausibility
from curvesieve.core.verdicts.recommendation import INDISTINCT

SIZES = 9
"""Formulas of about so many sizes are offered."""
CONSIDERED = 1000
"""So many of the shortest descriptions make up the average curve."""
_LENGTH_WEIGHT = 0.12
"""When choosing the first formula, a nat counts as this share of the usual squared distance from the average."""
_BATCH, _GRACE = 8, 0.25
_ALIKE = 0.1
"""Curves that differ by less than this many standard errors of the fit are near-duplicates."""
_AS_GOOD = 0.1
"""A rival may be this share of the usual squared distance further from the average than the first formula."""

Offer = tuple[Entry, Formula]


def select(archive: Archive, examiner: Examiner, most: int, delay: Callable[[], float]) -> list[Offer]:
    """The first formula, then the best few of each size, up to `most` in all.

    None of the others could be recommended in place of the first, unless it is about as near the average.
    `delay` gives the seconds by which the answer is overdue. The later it is, the fewer are proven.
    """
    entries = archive.ranked()
    if not entries:
        return []
    curves = np.array([entry.curve for entry in entries]) * archive.probes.scales
    distances, merits = _weigh(archive, entries, curves)
    order = np.argsort(merits, kind="stable").tolist()
    places = {entry: place for place, entry in enumerate(entries)}
    # Should the best all fail, one that has been a parent has passed the short proof, and a simple one may pass.
    hopefuls = chain(
        order[:3],
        takewhile(lambda _: delay() <= 0, order[: 20 * most]),
        [place for place, entry in enumerate(entries) if entry.visits][:most],
        [places[entry] for entry in archive.elite(4 * most)],
    )
    first = next((place for place in hopefuls if examiner.sound(entries[place])), None)
    if first is None:
        return []
    leader = entries[first]
    noise = leader.deviation**2 * max(leader.constants, 1) / archive.points.count

    def printed_length(place: int) -> float:
        formula = examiner.sound(entries[place])
        assert formula
        return archive.points.length(
            entries[place].squares, size(formula.tree), count_constants(formula.tree)
        )

    bar = printed_length(first) + INDISTINCT + 0.1
    is_welcome = distances <= distances[first] + _AS_GOOD

    def is_new(place: int, others: Sequence[int]) -> bool:
        gaps = np.square(curves[others] - curves[place]).mean(axis=1)
        return bool(gaps.min() > _ALIKE**2 * noise)

    chosen = [first]
    eligible = [
        p
        for p, entry in enumerate(entries)
        if p != first and entry.deviation < 1 and (is_welcome[p] or entry.length > bar)
    ]
    queue = _showcase(entries, eligible, leader.sketch.size + 6)[: 4 * most]
    cut_off = max(delay(), 0) + _GRACE
    while queue and len(chosen) < (most if delay() <= 0 else 0.6 * most) and delay() < cut_off:
        batch, queue = [place for place in queue[:_BATCH] if is_new(place, chosen)], queue[_BATCH:]
        for place, formula in zip(
            batch, in_parallel(lambda p: examiner.sound(entries[p]), batch), strict=True
        ):
            if formula and is_new(place, chosen) and (is_welcome[place] or printed_length(place) > bar):
                chosen.append(place)
    chosen = [first, *sorted(chosen[1:most], key=printed_length)]
    return [(entries[place], formula) for place in chosen if (formula := examiner.sound(entries[place]))]


def _weigh(archive: Archive, entries: Sequence[Entry], curves: Floats) -> tuple[Floats, Floats]:
    """Each curve's squared distance from the average, in units of the usual one, and its merit as the first."""
    lengths = np.array([entry.length for entry in entries])
    count = min(CONSIDERED, int(np.searchsorted(lengths, lengths[0] + 25)))
    lengths[:count] = implausibility(entries[:count], archive)
    lengths[count:] = np.inf
    lengths -= lengths.min()
    odds = np.exp(-lengths[:count])
    odds /= odds.sum()
    distances = np.square(curves - (odds[:, np.newaxis] * curves[:count]).sum(axis=0)).mean(axis=1)
    distances /= np.sum(odds * distances[:count]) + 1e-300
    return distances, distances + _LENGTH_WEIGHT * lengths


def _showcase(entries: Sequence[Entry], eligible: Sequence[int], largest: int) -> list[int]:
    """Places of the entries that show the trade of size against fit: rivals of the first, then each size."""
    shelves: dict[int, list[int]] = {}
    for place in eligible:
        shelves.setdefault(entries[place].sketch.size, []).append(place)
    front, least = [], np.inf
    for length, shelf in sorted(shelves.items()):
        if length <= largest and entries[shelf[0]].squares < least:
            front.append(shelf)
            least = entries[shelf[0]].squares
    # The seconds of each size need room too, so a long front is thinned evenly.
    front = [
        front[i]
        for i in np.unique(np.linspace(0, len(front) - 1, min(len(front), SIZES)).round().astype(int))
    ]
    layers = [shelf[rank] for rank in range(5) for shelf in front[::-1] if rank < len(shelf)]
    return list(dict.fromkeys([*eligible[:3], *layers, *eligible[3:]]))
