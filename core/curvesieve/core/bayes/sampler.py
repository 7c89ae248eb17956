"""Draws from a posterior: independent tempered runs start many chains, which go on until they agree."""

import math
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.laplace import laplace, obedient
from curvesieve.core.bayes.posterior import GUIDE, SMOOTH, STEPPED, Posterior
from curvesieve.core.bayes.proposal import Mixture
from curvesieve.core.bayes.tempering import POSTERIOR, WITHOUT_STEPS, Population
from curvesieve.core.bayes.warp import Warp
from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress

CHAINS = 128
MAX_R_HAT = 1.01
MIN_EFFECTIVE = 1000
"""Chains that never moved would count as `CHAINS` draws, so this must be several times that."""
_ENOUGH = 1200
"""The effective draws that slow chains aim for."""
_KEPT = 128
"""The most draws stored of each chain."""
_COMPONENTS = 8
_QUICK = 150
_PILOT = 80
"""Moves of a second warm-up, for a proposal that the first showed to be poor."""


@dataclass(frozen=True)
class Effort:
    runs: int = 4
    points: int = 256
    """Of each tempered run; more where there are many parameters."""
    effective: int = 4000
    """The effective draws aimed for."""
    moves: int = 12_000
    """The most of each chain; fewer where a move is slow."""
    seconds: float = 120.0
    """Of estimated work, not of the clock, which would make a run unrepeatable."""


@dataclass(frozen=True)
class Convergence:
    """The worst over all coordinates."""

    effective: float
    """The variance of the draws over that of the chains' means, times the number of chains."""
    r_hat: float
    """Between the first and second halves of the chains that each tempered run started."""

    @property
    def converged(self) -> bool:
        return self.effective >= MIN_EFFECTIVE and self.r_hat <= MAX_R_HAT


@dataclass(frozen=True, eq=False)
class Draws:
    """Points as columns, move by move with `CHAINS` columns for each."""

    points: Floats
    convergence: Convergence


def sample(posterior: Posterior, random: np.random.Generator, effort: Effort, progress: Progress) -> Draws:
    """Sample until the draws are enough or the effort is spent. The number of cores changes no digit."""
    if not len(posterior.start):
        raise InputError("Every parameter is fixed, so there is nothing to fit.")
    mode, root = laplace(lambda p: posterior.terms(p, smooth_only=True)[SMOOTH], posterior.start)
    posterior.focus_on(mode, root)
    if posterior.is_dear:
        effort = replace(effort, effective=min(effort.effective, _ENOUGH))
    warp = Warp(posterior, mode, root)
    chains, components = _dispersed(
        warp, Mixture.around(mode, root), posterior.is_stepped, random, effort, progress
    )
    budget = min(effort.moves, max(int(effort.seconds * 1e9 / (posterior.cost * CHAINS)), 200))
    moves, warming = 24 if posterior.is_stepped else 8, True
    while True:
        history = _run(chains, moves, progress, 0.4 if warming else 1.0)
        budget -= moves
        convergence, fresh = judge(history, effort.runs), chains.tune()
        # Slow chains settle for less, though never for less than convergence needs.
        aim = effort.effective if moves < _QUICK else min(effort.effective, _ENOUGH)
        if not warming and (
            (convergence.effective >= aim and convergence.r_hat <= MAX_R_HAT) or budget < moves
        ):
            return Draws(warp.restore(history.reshape(len(history), -1))[0], convergence)
        if not warming or fresh < 0.5 or components > 1:
            # A refitted proposal starts the count again, so the draws that are kept come from one fixed kernel.
            components = _COMPONENTS if fresh < 0.3 or moves > _QUICK else components
            recent = history[:, history.shape[1] // 4 :].reshape(len(history), -1)
            chains.refit(recent, max(convergence.effective, CHAINS), components)
        if warming and fresh < 0.4 and moves < _PILOT < budget / 4:
            moves = _PILOT
            continue
        if warming:
            wanted = 2.4 * effort.effective / CHAINS / max(fresh, 0.3) * (1 + posterior.is_stepped / 2)
        else:
            wanted = moves * min(max(1.5 * aim / max(convergence.effective, 1), 1.3), 4)
        moves, warming = max(min(math.ceil(wanted), budget), 8), False


def _run(chains: Population, moves: int, progress: Progress, end: float) -> Floats:
    """Move all chains, and give some of their points, indexed [coordinate, move, chain]."""
    every, kept = -(-moves // _KEPT), []
    for move in range(moves):
        if not move % 16:
            progress.report(0.4 + (end - 0.4) * move / moves, "Sampling")
        chains.move()
        if move % every == 0:
            kept.append(chains.points.copy())
    return np.stack(kept, axis=1)


def _dispersed(
    warp: Warp, guess: Mixture, stepped: bool, random: np.random.Generator, effort: Effort, progress: Progress
) -> tuple[Population, int]:
    """Chains started from independent tempered runs, and how many components their proposal needs.

    Where hardly any curve that fits the data obeys the rules, the posterior may have one mode that obeys
    them and one that does not. Every second run then starts at the first, and the chains weigh the two.
    """
    count, other = max(effort.points, effort.points * guess.means.size // 20), None
    if stepped and np.mean(warp.terms(guess.draw(count, random))[GUIDE] == 0) < 0.02:
        other = Mixture.around(*obedient(warp.terms, guess.means[0], guess.roots[0]))
    ends, components = [], effort.runs if other else 1
    for run in range(effort.runs):
        progress.report(0.4 * run / effort.runs, "Tempering")
        start = other if other and run % 2 else guess
        points = Population(warp.terms, start, start.draw(count, random), random)
        if start is guess and not points.temper(WITHOUT_STEPS):
            raise InputError(
                "The model has no finite value on the training rows anywhere its priors were tried."
            )
        if (start is guess and not points.is_stepped) or points.temper(POSTERIOR):
            ends.append(points)
    if not ends:
        raise InputError(
            "The rules contradict the data: no curve within their reach meets a single check. Check the rules."
        )
    starts = [random.permutation(ends[run % len(ends)].points, axis=1) for run in range(effort.runs)]
    chains = Population(warp.terms, guess, np.hstack([s[:, : CHAINS // effort.runs] for s in starts]), random)
    chains.weights, chains.mixture = POSTERIOR, ends[0].mixture
    chains.refit(np.hstack(starts), len(ends) * count / 2, components)
    return chains, components


def judge(history: Floats, runs: int) -> Convergence:
    """Convergence of draws indexed [coordinate, move, chain], in their means and in their spreads."""
    centred = history - history.mean(axis=(1, 2), keepdims=True)
    spread = np.abs(centred)
    series = np.concatenate([centred, spread - spread.mean(axis=(1, 2), keepdims=True)])
    variance = np.mean(series**2, axis=(1, 2))
    if not variance.all():
        return Convergence(0.0, math.inf)
    chains = history.shape[2]
    effective = chains * variance / series.mean(axis=1).var(axis=1, ddof=1)
    halves = [
        half.mean(axis=1).reshape(len(series), runs, -1).mean(axis=2) for half in np.array_split(series, 2, 1)
    ]
    between = np.hstack(halves).var(axis=1, ddof=1)
    return Convergence(
        float(min(effective.min(), history[0].size)), math.sqrt(1 + (between / variance).max())
    )


def most_probable(posterior: Posterior, points: Floats, random: np.random.Generator) -> Floats:
    """The highest point of the density of the parameter values, by a search that steps do not trouble."""

    def heights(trials: Floats) -> Floats:
        return np.asarray(posterior.terms(trials, natural=True)[[SMOOTH, STEPPED]].sum(axis=0))

    some = points[:, :: max(points.shape[1] // 256, 1)]
    centred = some - some.mean(axis=1, keepdims=True)
    mode = laplace(lambda p: posterior.terms(p, True, True)[SMOOTH], points.mean(axis=1))[0]
    trials = np.column_stack([mode, some])
    for reach in 0.5 * 0.85 ** np.arange(30 if posterior.is_stepped else 0):
        best = trials[:, [heights(trials).argmax()]]
        towards_mode = (mode[:, np.newaxis] - best) * (reach * random.random(63))
        trials = np.hstack([best, best + towards_mode + reach * centred[:, random.choice(some.shape[1], 63)]])
    return trials[:, heights(trials).argmax()]
