"""Discovered rules, and the trial by which they earn a place in the recommended fit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesieve.core.arrays import Floats
from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.claims import ReadRule, read_choice
from curvesieve.core.bayes.fitted import build_model
from curvesieve.core.bayes.model import Model
from curvesieve.core.bayes.posterior import Posterior
from curvesieve.core.bayes.sampler import Effort, sample
from curvesieve.core.bayes.scores import predict_rows, thinned
from curvesieve.core.bayes.setup import BayesRule, BayesSetup
from curvesieve.core.discovery.discover import Found, Search, discover
from curvesieve.core.discovery.kinds import kind_named
from curvesieve.core.errors import InputError
from curvesieve.core.formulas.tree import names
from curvesieve.core.progress import CORES, Progress, in_parallel
from curvesieve.core.rules.rule import Bound

FOLDS = 5
MIN_ROWS = 10
ONE_FOLD_FROM = 10_000
"""With this many rows, one fold holds enough of them to judge by."""
MIN_GAIN = 2.0
"""In log density. A smaller gain is not worth a rule, however steady."""
_EFFORT = Effort(runs=2, points=128, effective=500, moves=100, seconds=20)


@dataclass(frozen=True)
class Proposal:
    """A rule that a search found, ready to be accepted."""

    rule: BayesRule
    found: Found
    best: bool
    """No other input gave a cheaper rule for the same curves."""


@dataclass(frozen=True)
class Gain:
    """How much higher the log predictive density of some rows is with rules, and its standard error."""

    total: float
    error: float
    rows: int

    @classmethod
    def of(cls, by_row: Floats) -> "Gain":
        with np.errstate(invalid="ignore"):
            return cls(float(by_row.sum()), float(by_row.std(ddof=1)) * math.sqrt(len(by_row)), len(by_row))

    @property
    def clear(self) -> bool:
        return self.total > max(2 * self.error, MIN_GAIN)


def suitable_kinds(setup: BayesSetup) -> tuple[str, ...]:
    """The kinds of rule that can be searched for with this model, the most usual first."""
    if setup.model == "logistic":
        return ("class",)
    return ("ordering",) * bool(setup.model == "spline" and setup.curves) + (
        "threshold",
        "distance",
        "piecewise",
    )


def propose_rules(
    case: Case, kind_name: str, inputs: Sequence[str], progress: Progress, always_evolve: bool = True
) -> list[Proposal]:
    """Search the training rows, for each of these inputs."""
    kind, setup = kind_named(kind_name), case.setup
    if (kind_name == "class") != (setup.model == "logistic"):
        raise InputError("Class rules go with the logistic model, and the other kinds with the other models.")
    if strangers := [name for name in inputs if name not in case.inputs]:
        raise InputError(f"Rules cannot be searched for on '{strangers[0]}', which is not an input.")
    curves = {name: sample.response for name, sample in case.train.items()}
    if kind_name == "class":
        # The response's own name would suggest its units, where the rule is about a probability.
        curves = {"y" if "y" not in case.inputs else case.curves[0]: case.first.response}
    search = Search(kind, setup.edited_grammar(kind_name), setup.seed, always_evolve)
    found = discover(search, {name: case.inputs[name] for name in inputs}, curves, progress)
    proposals = []
    for place, rule in enumerate(found):
        beaten = tuple(other.input for other in found[place:] if other.curves == rule.curves)
        choice = BayesRule(
            rule.text, kind.confidence, kind.term, grammar=kind_name, searched=beaten, cost=rule.cost
        )
        proposals.append(Proposal(choice, rule, len(beaten) == len(inputs)))
    return proposals


def try_discovered(case: Case, progress: Progress) -> Gain:
    """What the rules on trial gain on training rows that their search did not see.

    Each fold is held out in turn. The search is repeated on the other rows, and the fit with what it finds
    there is compared with the fit without. Test rows take no part.
    """
    count = len(case.first)
    if count < MIN_ROWS:
        raise InputError(f"{count} training rows are too few to hold some out.")
    random = np.random.default_rng([case.setup.seed, FOLDS])
    order = random.permutation(count)
    if case.setup.model == "logistic":
        order = order[np.argsort(case.first.response[order], kind="stable")]
    folds = np.empty(count, np.int64)
    folds[order] = np.arange(count) % FOLDS
    trusted = [rule for rule in case.rules if not rule.on_trial]
    quiet, runs = progress.silent(), 1 if count >= ONE_FOLD_FROM else FOLDS
    tasks = []
    for fold in range(runs):
        progress.report(0.3 * fold / runs)
        part = case.holding_out(folds == fold)
        model = build_model(part, quiet)
        for rules in (trusted, [*trusted, *_found_again(part, quiet)]):
            tasks.append((model, [read_choice(rule, part) for rule in rules], random.spawn(1)[0]))
    # Threads pay only where the kernels outweigh the Python between them.
    by_fold = runs > 1 and tasks[0][0].cost > 2000

    def draws(task: tuple[Model, list[ReadRule], np.random.Generator]) -> Floats:
        posterior = Posterior(task[0], task[1], quiet, 1 if by_fold else CORES)
        return posterior.values(sample(posterior, task[2], _EFFORT, quiet).points)

    densities = []
    for (model, _, _), values in zip(tasks, (in_parallel if by_fold else map)(draws, tasks), strict=True):
        by_curve = predict_rows(model, thinned(values, 2000), model.case.test, quiet).log_density
        densities.append(by_curve.reshape(len(case.curves), -1).sum(axis=0))
        progress.report(0.3 + 0.7 * len(densities) / len(tasks))
    return Gain.of(np.concatenate(densities[1::2]) - np.concatenate(densities[::2]))


def _found_again(part: Case, progress: Progress) -> Iterator[BayesRule]:
    """For each rule on trial, what its search finds on these training rows."""
    searches: dict[tuple[str, tuple[str, ...]], list[Proposal]] = {}
    for rule in part.rules:
        if rule.on_trial:
            inputs = tuple(name for name in rule.searched if name in part.inputs) or tuple(part.inputs)
            if (rule.grammar, inputs) not in searches:
                searches[rule.grammar, inputs] = propose_rules(part, rule.grammar, inputs, progress, False)
            curves = _curves(rule, part)
            for proposal in searches[rule.grammar, inputs]:
                if proposal.best and _curves(proposal.rule, part) == curves:
                    yield replace(rule, text=proposal.rule.text)


def _curves(rule: BayesRule, case: Case) -> set[str]:
    claims = [clause.claim for clause in read_choice(rule, case).clauses]
    limits = {name for claim in claims if isinstance(claim, Bound) for name in names(claim.limit)}
    return {claim.curve for claim in claims} | (limits & set(case.curves))
