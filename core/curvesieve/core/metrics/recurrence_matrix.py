"""The recurrence matrix, 64 entries at a time and never stored. Entry (i, j) says templates i and j match."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.kernels import inlined, kernel
from curvesieve.core.machine_words import WORD, close_bits, count_bits, lowest_bit, unsigned
from curvesieve.core.metrics.series import Series
from curvesieve.core.progress import CORES, Progress, side_by_side

# Blocks of WORD rows are first tried this many at a time.
_LEAP = 32
_AT_ONCE = 3
# Templates: for a further core to pay, and between two looks at whether to stop.
_WORTH_A_CORE, _PER_TURN = 2000, 512


def count_lines(series: Series, diagonal: bool, progress: Progress) -> tuple[int, Ints]:
    """The recurrent points, and for each length from 2 the number of lines of that length.

    Vertical lines come from the whole matrix, diagonal ones from above the main diagonal.
    """
    size = len(series.values) - series.m + 1
    blocks = size // WORD + 2
    # Infinity matches nothing, not even itself, so every line ends at the edge of the matrix.
    values = np.full((blocks + _LEAP + 2) * WORD, np.inf)
    values[: len(series.values)] = series.values
    lows, highs = (_extremes(values, series.m, pick) for pick in (np.min, np.max))
    m, r, slope = series.m, series.r, int(diagonal)
    hands = max(min(CORES, size // _WORTH_A_CORE), 1)
    turns = hands * -(-size // _PER_TURN)

    def scan(hand: int) -> tuple[int, Ints]:
        # Diagonals shorten from band to band, so each turn takes its bands from all over the matrix.
        lines, began = np.zeros(size + 1, np.int64), np.zeros(WORD, np.int64)
        changes, points = np.empty(WORD * WORD + _AT_ONCE, np.int64), 0
        for first in range(hand, turns, hands):
            progress.check()
            points += _scan_bands(
                values, m, r, lows, highs, first, turns, slope, blocks, lines, began, changes
            )
        return points, lines

    found = side_by_side(scan, range(hands))
    lines = np.sum([lines for _, lines in found], axis=0)
    lines[:2] = 0
    return sum(points for points, _ in found), lines


def _extremes(values: Floats, m: int, pick: Callable[..., Floats]) -> Floats:
    """Over the templates of each block (row 0), and of the _LEAP blocks from there (row 1)."""
    blocks = pick(sliding_window_view(values, WORD + m)[::WORD], axis=1)
    leaps = pick(sliding_window_view(blocks, _LEAP), axis=1)
    return np.stack([blocks[: len(leaps)], leaps])


@kernel
def _scan_bands(
    values: Floats,
    m: int,
    r: float,
    lows: Floats,
    highs: Floats,
    first: int,
    step: int,
    slope: int,
    blocks: int,
    lines: Ints,
    began: Ints,
    changes: Ints,
) -> int:
    points = 0
    for band in range(first, blocks - 1, step):
        points += _scan_band(
            values, m, r, lows, highs, band, slope, blocks - band * slope, lines, began, changes
        )
    return points


@inlined
def _scan_band(
    values: Floats,
    m: int,
    r: float,
    lows: Floats,
    highs: Floats,
    band: int,
    slope: int,
    blocks: int,
    lines: Ints,
    began: Ints,
    changes: Ints,
) -> int:
    """Follow 64 neighbouring columns (slope 0) or diagonals (slope 1) downwards, one bit each.

    The extremes of a block of rows and of its columns often show that all match or none, and then the block
    is skipped. Otherwise a row costs a few vector operations, and each end of a line a few more.
    Invariant: `running` marks where the last two rows both matched, so lone points never cost a step.
    """
    # The main diagonal is bit 0 of the first band.
    wanted = -2 if slope and band == 0 else -1
    points = previous = running = block = 0
    while block < blocks:
        left = band + slope * block
        for level in range(block % _LEAP == 0, -1, -1):
            low = min(lows[level, left], lows[level, left + slope])
            high = max(highs[level, left], highs[level, left + slope])
            full = high - lows[level, block] <= r and highs[level, block] - low <= r
            uniform = full or low - highs[level, block] > r or lows[level, block] - high > r
            if uniform:
                break
        taken, word = _LEAP if level else 1, wanted if full else 0
        points += taken * WORD * count_bits(word)
        listed = 0
        # Two rows of a uniform block are enough to start and end its lines.
        for row in range(block * WORD, block * WORD + (2 if uniform else WORD)):
            if not uniform:
                word = wanted
                for offset in range(m):
                    word &= close_bits(
                        values, band * WORD + slope * row + offset, values[unsigned(row + offset)], r
                    )
                points += count_bits(word)
            if running != word & previous or not uniform:
                listed = _list_changes(running, word & previous, row, changes, listed)
            running, previous = word & previous, word
        _tally_lines(changes, listed, began, lines)
        block += taken
    return points


@inlined
def _list_changes(before: int, now: int, row: int, changes: Ints, listed: int) -> int:
    """Append the row and lane of each line that starts or ends here; return the new length of the list."""
    changed = before ^ now
    total: int = listed + count_bits(changed)
    while True:
        # Writing a few too many makes the number of turns predictable.
        for extra in range(_AT_ONCE):
            changes[unsigned(listed + extra)] = row * WORD + lowest_bit(changed)
            changed &= changed - 1
        listed += _AT_ONCE
        if not changed:
            return total


@inlined
def _tally_lines(changes: Ints, listed: int, began: Ints, lines: Ints) -> None:
    """In each lane, starts and ends take turns. `began` is a running line's second row, else zero."""
    for change in range(listed):
        row, lane = changes[change] >> 6, changes[change] & (WORD - 1)
        running = -(began[lane] > 0)
        # A start lands on length 0 or 1, which are not lines.
        lines[unsigned(((row - began[lane] + 1) & running) | (change & 1 & ~running))] += 1
        began[lane] = row & ~running


@kernel
def fill_density(samples: Floats, sizes: Ints, r: float, row: int, image: Floats) -> None:
    """Fill one row of the image, and its mirror, with the share of two pixels' samples that match.

    `samples[p, k]` holds value k of each of the `sizes[p]` templates of pixel p, padded to 64 with infinity.
    """
    m = samples.shape[1]
    for column in range(row + 1):
        matches = 0
        for sample in range(sizes[row]):
            word = -1
            for offset in range(m):
                word &= close_bits(samples, (column * m + offset) * WORD, samples[row, offset, sample], r)
            matches += count_bits(word)
        image[row, column] = image[column, row] = matches / (sizes[row] * sizes[column])
