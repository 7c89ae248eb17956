"""Fewer points for a line on paper, with no visible change."""

import numpy as np

from curvesieve.core.arrays import Floats, Ints


def points_to_keep(x: Floats, y: Floats, tolerance: float) -> Ints:
    """The points of a line, broken at NaN, that keep every other within `tolerance` of it.

    Each pass halves the stretches that stray, all at once: O(n log n).
    """
    known = np.isfinite(x) & np.isfinite(y)
    edges = np.flatnonzero(known[1:] != known[:-1])
    kept = np.unique(np.concatenate([[0, len(x) - 1], edges, edges + 1])) if len(x) else edges
    places = np.where(known, x, 0) + 1j * np.where(known, y, 0)
    pending = np.setdiff1d(np.flatnonzero(known), kept, assume_unique=True)
    while len(pending):
        stretch = np.searchsorted(kept, pending)
        start = places[kept[stretch - 1]]
        chord, offset = places[kept[stretch]] - start, places[pending] - start
        share = np.clip((offset * chord.conj()).real / np.maximum(np.abs(chord) ** 2, 1e-30), 0, 1)
        strays = np.zeros(len(kept), bool)
        strays[stretch[np.abs(offset - share * chord) > tolerance]] = True
        ends = np.flatnonzero(strays)
        middles = (kept[ends - 1] + kept[ends]) // 2
        pending = pending[strays[stretch] & (pending != (kept[stretch - 1] + kept[stretch]) // 2)]
        kept = np.insert(kept, ends, middles)
    return kept
