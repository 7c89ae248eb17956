"""Grammatical evolution with the (1 + 8) evolution strategy."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Bools, Floats, Ints, Ints32
from curvesieve.core.discovery.costs import pattern_of, rule_program
from curvesieve.core.discovery.grammar import MAX_SYMBOLS, Grammar, Phrase
from curvesieve.core.discovery.kinds import Kind
from curvesieve.core.kernels import kernel, subkernel
from curvesieve.core.numerics.evaluator import BLOCK, run
from curvesieve.core.progress import Progress

GENERATIONS = 10_000
PATIENCE = 2_000
"""Generations without a gain after which the search ends."""
MUTANTS, NEWCOMERS = 6, 2
READINGS = 3
"""A genome is read at most this often."""
CODONS = 49
"""The longest genome whose codons mutate with probability 0.1."""
_ROWS = 2_000
_PATTERNS, _STEPS = 2_000, 256
_SLICE = 250
_VALUE = -1
"""The symbol of a value from a range. Pieces of text count down from it, and non-terminals up from 0."""

Tables = tuple[Ints, Ints, Ints, Floats]
"""Where each non-terminal's alternatives start, where each alternative's symbols do, those, and values."""
Programs = tuple[Ints, Ints, Ints32, Floats]
"""By pattern: its hash; its number of steps and its result; its code; its numbers."""


@dataclass(frozen=True)
class Evolved:
    """The last parent, or None if no genome gave a rule of finite cost."""

    rule: Phrase | None
    generations: int


def evolve(grammar: Grammar, kind: Kind, columns: Floats, seed: int, progress: Progress) -> Evolved:
    """Search for the cheapest rule on `columns`, of which a long table gives a random sample."""
    random = np.random.default_rng(seed)
    if columns.shape[1] > _ROWS:
        columns = np.ascontiguousarray(columns[:, random.choice(columns.shape[1], _ROWS, replace=False)])
    tables, texts = _tables(grammar)
    codes, numbers = np.empty((_PATTERNS, _STEPS, 4), np.int32), np.empty((_PATTERNS, _STEPS))
    hashes, shapes = np.zeros(_PATTERNS, np.int64), np.zeros((_PATTERNS, 2), np.int64)
    genomes = np.zeros((3, CODONS), np.int64)
    symbols, values = np.empty(2 * MAX_SYMBOLS, np.int64), np.empty(MAX_SYMBOLS)
    scratch = (
        symbols,
        values,
        np.empty((1, columns.shape[1])),
        np.empty((_STEPS, BLOCK)),
        np.empty(_STEPS, bool),
    )
    state, lowest = np.zeros(4, np.int64), np.array([math.inf])
    dice = random.integers(2**63, size=1, dtype=np.uint64)
    # With a multiple of each small count of alternatives as the range, `codon mod n` is close to fair.
    span = 12 * max(map(len, grammar.productions))

    def phrase(length: int) -> Phrase:
        slots = iter(values.tolist())
        return tuple(next(slots) if s == _VALUE else texts[_VALUE - 1 - s] for s in symbols[:length].tolist())

    known = generation = 0
    while generation < GENERATIONS and generation - state[1] < PATIENCE and known < _PATTERNS:
        progress.check()
        programs = hashes[:known], shapes, codes, numbers
        until = min(generation + _SLICE, GENERATIONS)
        if length := _breed(tables, programs, columns, genomes, span, state, lowest, dice, until, scratch):
            program = rule_program(pattern_of(phrase(length))[0], kind)
            hashes[known], steps = state[2], len(program.code)
            if steps <= _STEPS:
                shapes[known] = steps, program.result
                codes[known, :steps], numbers[known, :steps] = program.code, program.numbers
            known += 1
        generation = int(state[0]) // (MUTANTS + NEWCOMERS)
    if lowest[0] == math.inf:
        return Evolved(None, generation)
    return Evolved(phrase(_express_best(tables, genomes, symbols, values)), generation)


def _tables(grammar: Grammar) -> tuple[Tables, list[str]]:
    options = [option for production in grammar.productions for option in production]
    texts = list(dict.fromkeys(s for option in options for s in option if type(s) is str))
    codes: dict[object, int] = {text: _VALUE - 1 - k for k, text in enumerate(texts)}
    symbols = [s if type(s) is int else codes.get(s, _VALUE) for option in options for s in option]
    return (
        np.cumsum([0, *map(len, grammar.productions)], dtype=np.int64),
        np.cumsum([0, *map(len, options)], dtype=np.int64),
        np.array(symbols, np.int64),
        np.array([option[0] if type(option[0]) is float else 0.0 for option in options]),
    ), texts


@kernel
def _express_best(tables: Tables, genomes: Ints, symbols: Ints, values: Floats) -> int:
    return _express(tables, genomes[1], symbols, values)


@subkernel
def _express(tables: Tables, genome: Ints, symbols: Ints, values: Floats) -> int:
    """Expand the leftmost non-terminal by `codon mod n` until none is left; the length, or 0 on failure.

    The phrase grows from the front of `symbols`, and what is still to expand is a stack at its back.
    """
    first_option, first_symbol, option_symbols, option_values = tables
    length = filled = read = 0
    top = len(symbols) - 1
    symbols[top] = 0
    while top < len(symbols):
        symbol = symbols[top]
        top += 1
        if symbol < 0:
            symbols[length] = symbol
            length += 1
            continue
        option, choices = first_option[symbol], first_option[symbol + 1] - first_option[symbol]
        if choices > 1:
            if read == READINGS * len(genome):
                return 0
            option += genome[read % len(genome)] % choices
            read += 1
        start, stop = first_symbol[option], first_symbol[option + 1]
        if length + len(symbols) - top + stop - start > MAX_SYMBOLS:
            return 0
        if option_symbols[start] == _VALUE:
            values[filled] = option_values[option]
            filled += 1
        for k in range(stop - 1, start - 1, -1):
            top -= 1
            symbols[top] = option_symbols[k]
    return length


@subkernel
def _uniform(dice: NDArray[np.uint64]) -> float:
    """The next number in [0, 1) of a 64-bit linear congruential generator."""
    dice[0] = dice[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(dice[0] >> np.uint64(11)) / 9007199254740992.0


@kernel
def _breed(
    tables: Tables,
    programs: Programs,
    columns: Floats,
    genomes: Ints,
    span: int,
    state: Ints,
    lowest: Floats,
    dice: NDArray[np.uint64],
    until: int,
    scratch: tuple[Ints, Floats, Floats, Floats, Bools],
) -> int:
    """Breed up to generation `until` and return 0, or stop at a child of a new pattern and return its length.

    `genomes` holds the parent, the cheapest so far and the child. `state` holds the number of children, the
    generation of the last gain and the child's hash. After a stop the same child is bred again.
    O(children x rows x steps). Only a cheaper child replaces the best, so the parent wins ties.
    """
    hashes, shapes, codes, numbers = programs
    symbols, values, costs, registers, varies = scratch
    chance, brood = min(0.1, 5 / (1 + CODONS)), MUTANTS + NEWCOMERS
    while state[0] < until * brood:
        turn, before = state[0] % brood, dice[0]
        for k in range(CODONS):
            if turn == 0:
                genomes[0, k] = genomes[1, k]
            genomes[2, k] = genomes[0, k]
            if turn >= MUTANTS:
                genomes[2, k] = int(_uniform(dice) * span)
            elif _uniform(dice) < chance:
                # A step of up to half the range either way, wrapped, which leaves any codon equally likely.
                genomes[2, k] = (genomes[2, k] + span // 2 + int(_uniform(dice) * span)) % span
        length = _express(tables, genomes[2], symbols, values)
        code = filled = pattern = 0
        for k in range(length):
            code = (code * 1_000_003 - symbols[k]) & 0x3FFFFFFFFFFFFFFF
            filled += symbols[k] == _VALUE
        while pattern < len(hashes) and hashes[pattern] != code:
            pattern += 1
        if length and pattern == len(hashes):
            dice[0], state[2] = before, code
            return length
        if length and shapes[pattern, 0]:
            for k in range(filled):
                numbers[pattern, len(columns) + k] = values[k]
            program = codes[pattern][: shapes[pattern, 0]]
            run(program, numbers[pattern], columns, shapes[pattern][1:], costs, registers, varies)
            cost = 0.0
            for row in range(costs.shape[1]):
                cost += costs[0, row]
            if cost < lowest[0]:
                lowest[0], state[1] = cost, state[0] // brood
                for k in range(CODONS):
                    genomes[1, k] = genomes[2, k]
        state[0] += 1
    return 0
